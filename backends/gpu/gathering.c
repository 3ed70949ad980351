/* A thread can wait, end or use the software stack only in the kernel's own function, so this pass inlines
 * whatever does. Large functions that just exchange values in a whole warp, as a matrix product does, stay
 * calls. */
#include "backends/gpu/sites.h"
#include "backends/gpu/stack.h"

static bool waits_or_exits(LLVMValueRef instruction) {
    return convergence_site_kind(instruction) || builtin_of(instruction) == BUILTIN_EXIT ||
           stack_is_used_by(instruction) || stack_grows_at(instruction);
}

static bool waits_exits_or_fails(LLVMValueRef instruction) {
    return waits_or_exits(instruction) || builtin_of(instruction) == BUILTIN_FAIL;
}

typedef struct {
    Gpu *gpu;
    bool (*belongs_in_kernel)(LLVMValueRef instruction);
    Map reaching; /* the functions that reach such an instruction */
    Map settled;  /* those that have become whole-warp functions */
} Gathering;

static bool is_unsettled(const Gathering *gathering, LLVMValueRef function) {
    return function && function != gpu_entry(gathering->gpu) &&
           map_get_pointer(&gathering->reaching, function) && !map_get_pointer(&gathering->settled, function);
}

static bool calls_unsettled(const Gathering *gathering, ValueList body) {
    LIST_EACH (instruction, body)
        if (is_unsettled(gathering, calls_defined_callee(*instruction)))
            return true;
    return false;
}

static bool suits_whole_warp(const Gathering *gathering, LLVMValueRef function, ValueList body) {
    Gpu *gpu = gathering->gpu;
    if (!ir_has_attribute(function, "noinline"))
        return false;
    const Convergence *convergence = convergence_analyze(gpu, function);
    LIST_EACH (each, body) {
        if (!gathering->belongs_in_kernel(*each))
            continue;
        const FlowBlock *block = flow_block(convergence->flow, LLVMGetInstructionParent(*each));
        if (convergence_site_kind(*each) != SITE_WARP ||
            site_members(gpu, *each) != gpu_word(gpu, UINT32_MAX) ||
            convergence_station(convergence, block)->apart)
            return false;
    }
    return true;
}

static void settle(Gathering *gathering, LLVMValueRef function, ValueList body) {
    if (!suits_whole_warp(gathering, function, body)) {
        ir_remove_attribute(function, "noinline");
        ir_add_attribute(function, "alwaysinline");
        return;
    }
    LIST_EACH (each, body)
        if (convergence_site_kind(*each))
            site_lower_directly(gathering->gpu, *each);
    ir_add_string_attribute(function, WHOLE_WARP_FUNCTION, "");
    map_put_pointer(gathering->gpu->arena, &gathering->settled, function, function);
}

static bool is_anything(LLVMValueRef instruction) {
    return instruction != NULL;
}

/* What must be inlined cannot stay recursive. Run-time allocas never use a hardware stack: on AMD, LLVM 22
 * scales their sizes by the wave's whether or not the processor's stack pointer is scaled. */
static bool use_software_stack(const Gathering *gathering) {
    Gpu *gpu = gathering->gpu;
    gpu_drop_hints(gpu);
    if (!gpu_remove_recursion(gpu, gpu->family->has_stack ? gathering->belongs_in_kernel : is_anything))
        return false;
    IR_EACH_FUNCTION (function, gpu->module)
        stack_move_allocas(gpu, function, false);
    return gpu_link_library(gpu);
}

/* Works from the leaves of the call graph towards the kernel, a layer at a time. */
static bool inline_waiting_functions(Gathering *gathering) {
    Gpu *gpu = gathering->gpu;
    for (;;) {
        gathering->reaching = calls_reaching(gpu->arena, gpu->module, gathering->belongs_in_kernel);
        ValueList unsettled = {0}, leaves = {0};
        IR_EACH_FUNCTION (function, gpu->module)
            if (is_unsettled(gathering, function))
                LIST_PUSH(gpu->arena, unsettled, function);
        if (unsettled.count == 0)
            return true;
        LIST_EACH (function, unsettled)
            if (!calls_unsettled(gathering, gpu_instructions(gpu, *function)))
                LIST_PUSH(gpu->arena, leaves, *function);
        if (!gpu_run_passes(gpu, CONVERGENCE_FORM))
            return false;
        LIST_EACH (function, leaves)
            settle(gathering, *function, gpu_instructions(gpu, *function));
        if (!gpu_run_passes(gpu, "always-inline,globaldce"))
            return false;
    }
}

/* Nothing runs after a call that does not return, so its block can end in a return instead. */
static void return_after(Gpu *gpu, LLVMValueRef call) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
    gpu_replace(LLVMGetBasicBlockTerminator(block), NULL);
    LLVMPositionBuilderAtEnd(gpu->builder, block);
    LLVMBuildRetVoid(gpu->builder);
    ir_remove_attribute(calls_holder(call), "noreturn");
}

static LLVMValueRef lower_exit(Gpu *gpu, LLVMValueRef call) {
    return_after(gpu, call);
    return NULL;
}

static LLVMValueRef lower_fail(Gpu *gpu, LLVMValueRef call) {
    gpu_call(gpu, "__gpu_report", "vw", VALUES(LLVMGetOperand(call, 0)));
    return gpu_call(gpu, "__gpu_abort", "v", NULL);
}

static LLVMValueRef lower_fail_as_exit(Gpu *gpu, LLVMValueRef call) {
    lower_fail(gpu, call);
    return lower_exit(gpu, call);
}

bool gpu_gather_collectives(Gpu *gpu) {
    bool fails_by_exiting = !gpu->family->waves_can_leave;
    const GpuRule rules[] = {{"__cuport_exit", lower_exit},
                             {"__cuport_fail", fails_by_exiting ? lower_fail_as_exit : lower_fail}};
    Gathering gathering = {.gpu = gpu,
                           .belongs_in_kernel = fails_by_exiting ? waits_exits_or_fails : waits_or_exits};
    /* simplifycfg ends each block at its first call that does not return. */
    if (!use_software_stack(&gathering) || !inline_waiting_functions(&gathering) ||
        !gpu_run_passes(gpu, "function(simplifycfg)"))
        return false;
    stack_place(gpu);
    gpu_apply_rules(gpu, rules, COUNT_OF(rules));
    return true;
}
