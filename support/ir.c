#include "support/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

enum { MAX_SIGNATURE = 16 };

const char *ir_name(LLVMValueRef value) {
    size_t length;
    return LLVMGetValueName2(value, &length);
}

LLVMValueRef ir_after_phis(LLVMBasicBlockRef block) {
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

LLVMModuleRef ir_module_of(LLVMBuilderRef builder) {
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void ir_add_attribute(LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute =
        LLVMCreateEnumAttribute(LLVMGetValueContext(function), attribute_kind(name), 0);
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
}

void ir_remove_attribute(LLVMValueRef function, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

bool ir_has_attribute(LLVMValueRef function, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name)) != NULL;
}

bool ir_has_string_attribute(LLVMValueRef function, const char *key) {
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key)) != NULL;
}

void ir_add_string_attribute(LLVMValueRef function, const char *key, const char *value) {
    LLVMAttributeRef attribute =
        LLVMCreateStringAttribute(LLVMGetValueContext(function), key, strlen(key), value, strlen(value));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
}

static LLVMTypeRef type_of_letter(LLVMContextRef context, char letter) {
    switch (letter) {
    case 'w':
        return LLVMInt32TypeInContext(context);
    case 'l':
        return LLVMInt64TypeInContext(context);
    case 'f':
        return LLVMFloatTypeInContext(context);
    case 'd':
        return LLVMDoubleTypeInContext(context);
    case 'p':
        return LLVMPointerTypeInContext(context, 0);
    case 'g':
        return LLVMPointerTypeInContext(context, 1);
    case 's':
        return LLVMPointerTypeInContext(context, 3);
    case 'c':
        return LLVMPointerTypeInContext(context, 4);
    default:
        return LLVMVoidTypeInContext(context);
    }
}

LLVMValueRef ir_declare(LLVMModuleRef module, const char *name, const char *signature) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function)
        return function;
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef parameters[MAX_SIGNATURE];
    unsigned count = 0;
    for (const char *letter = signature + 1; *letter; letter++)
        parameters[count++] = type_of_letter(context, *letter);
    LLVMTypeRef type = LLVMFunctionType(type_of_letter(context, signature[0]), parameters, count, false);
    function = LLVMAddFunction(module, name, type);
    ir_add_attribute(function, "nounwind");
    return function;
}

LLVMValueRef ir_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments) {
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments,
                                       LLVMCountParams(function), "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef overload,
                          LLVMValueRef *arguments) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return ir_call(builder,
                   LLVMGetIntrinsicDeclaration(ir_module_of(builder), id, &overload, overload != NULL),
                   arguments);
}

bool ir_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine,
                   Diagnostics *diag) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error)
        return true;
    char *message = LLVMGetErrorMessage(error);
    diag_record(diag, "LLVM refuses its passes: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

bool ir_verify(LLVMModuleRef module, Diagnostics *diag) {
    char *message = NULL;
    bool valid = !LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    if (!valid)
        diag_record(diag, "cuport made invalid IR: %.600s", message);
    LLVMDisposeMessage(message);
    return valid;
}

Bytes ir_print(Arena *arena, LLVMModuleRef module) {
    char *text = LLVMPrintModuleToString(module);
    Bytes bytes = {(const uint8_t *)arena_strdup(arena, text), strlen(text)};
    LLVMDisposeMessage(text);
    return bytes;
}
