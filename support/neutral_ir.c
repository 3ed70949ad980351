#include "support/neutral_ir.h"

#include "support/ir.h"

#include <string.h>

#define PREFIX "__cuport_"

typedef enum { PLAIN, FIXED, COLLECTIVE, FINAL } BuiltinKind;

/* A signature is the result, then the parameters: void, word, long, constant or shared pointer. */
static const struct {
    const char *name, *signature;
    BuiltinKind kind;
} builtins[BUILTIN_COUNT] = {
    [BUILTIN_THREAD_ID] = {PREFIX "thread_id", "ww", FIXED},
    [BUILTIN_BLOCK_ID] = {PREFIX "block_id", "ww", FIXED},
    [BUILTIN_LANE_ID] = {PREFIX "lane_id", "w", FIXED},
    [BUILTIN_PARAMETERS] = {PREFIX "parameters", "c", FIXED},
    [BUILTIN_LAUNCH] = {PREFIX "launch", "c", FIXED},
    [BUILTIN_SHARED_BASE] = {PREFIX "shared_base", "s", FIXED},
    [BUILTIN_IS_SHARED] = {PREFIX "is_shared", "wl", FIXED},
    [BUILTIN_IS_LOCAL] = {PREFIX "is_local", "wl", FIXED},
    [BUILTIN_BARRIER] = {PREFIX "barrier", "v", COLLECTIVE},
    [BUILTIN_BARRIER_COUNT] = {PREFIX "barrier_count", "ww", COLLECTIVE},
    [BUILTIN_NAMED_BARRIER] = {PREFIX "named_barrier", "wwww", COLLECTIVE},
    [BUILTIN_BARRIER_ARRIVE] = {PREFIX "barrier_arrive", "vww", COLLECTIVE},
    [BUILTIN_SHUFFLE] = {PREFIX "shuffle", "wwww", COLLECTIVE},
    [BUILTIN_BALLOT] = {PREFIX "ballot", "www", COLLECTIVE},
    [BUILTIN_WARP_SYNC] = {PREFIX "warp_sync", "vw", COLLECTIVE},
    [BUILTIN_ACTIVE_MASK] = {PREFIX "active_mask", "w", COLLECTIVE},
    [BUILTIN_YIELD] = {PREFIX "yield", "v", PLAIN},
    [BUILTIN_CLOCK] = {PREFIX "clock", "l", PLAIN},
    [BUILTIN_NANOSECONDS] = {PREFIX "nanoseconds", "l", PLAIN},
    [BUILTIN_PROCESSOR_ID] = {PREFIX "processor_id", "w", PLAIN},
    [BUILTIN_EXIT] = {PREFIX "exit", "v", FINAL},
    [BUILTIN_FAIL] = {PREFIX "fail", "vw", FINAL},
};

static LLVMValueRef declare(LLVMModuleRef module, Builtin builtin) {
    LLVMValueRef function = builtin_find(module, builtin);
    if (function)
        return function;
    function = ir_declare(module, builtins[builtin].name, builtins[builtin].signature);
    switch (builtins[builtin].kind) {
    case FIXED:
        ir_add_attribute(function, "memory"); /* with the value 0, memory(none) */
        ir_add_attribute(function, "willreturn");
        ir_add_attribute(function, "speculatable");
        break;
    case COLLECTIVE:
        ir_add_attribute(function, "convergent");
        break;
    case FINAL:
        ir_add_attribute(function, "noreturn");
        break;
    case PLAIN:
        break;
    }
    return function;
}

bool neutral_is_cold(LLVMValueRef function) {
    return ir_has_attribute(function, "cold") && ir_has_attribute(function, "noinline");
}

LLVMValueRef builtin_call(LLVMBuilderRef builder, Builtin builtin, LLVMValueRef *arguments) {
    return ir_call(builder, declare(ir_module_of(builder), builtin), arguments);
}

Builtin builtin_of(LLVMValueRef value) {
    LLVMValueRef function = LLVMIsACallInst(value) ? LLVMGetCalledValue(value) : value;
    if (!LLVMIsAFunction(function) || strncmp(ir_name(function), PREFIX, strlen(PREFIX)) != 0)
        return BUILTIN_NONE;
    for (Builtin builtin = BUILTIN_NONE + 1; builtin < BUILTIN_COUNT; builtin++)
        if (strcmp(ir_name(function), builtins[builtin].name) == 0)
            return builtin;
    return BUILTIN_NONE;
}

LLVMValueRef builtin_find(LLVMModuleRef module, Builtin builtin) {
    return LLVMGetNamedFunction(module, builtins[builtin].name);
}
