/* Fits a kernel's waiting, atomics and barriers to a block that runs on one processor. */
#include "backends/cpu/cpu.h"

#include "backends/common/waiting.h"

#include <string.h>

static void mark_loop(CpuKernel *kernel, const FlowLoop *loop) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef type = LLVMInt32TypeInContext(kernel->context);
    LLVMPositionBuilderBefore(builder, ir_after_phis(loop->header->block));
    LLVMValueRef round = LLVMBuildPhi(builder, type, "round");
    LLVMValueRef next = LLVMBuildAdd(builder, round, LLVMConstInt(type, 1, false), "");
    ir_call(builder, ir_declare(kernel->module, CPU_SPIN, "vw"), &round);
    LIST_EACH (from, loop->header->predecessors)
        LLVMAddIncoming(round, VALUES(flow_loop_contains(loop, *from) ? next : LLVMConstNull(type)),
                        &(*from)->block, 1);
}

/* nvcc reads memory again after __threadfence(), so old code waits with that in place of `volatile`. */
static bool is_full_fence(LLVMValueRef instruction) {
    return LLVMIsAFenceInst(instruction) && LLVMGetOrdering(instruction) >= LLVMAtomicOrderingAcquireRelease;
}

static bool may_wait(LLVMValueRef instruction) {
    return waiting_is_poll(instruction) || is_full_fence(instruction);
}

void cpu_mark_waiting_loops(CpuKernel *kernel) {
    Map pollers = calls_reaching(kernel->arena, kernel->module, may_wait);
    IR_EACH_FUNCTION (function, kernel->module) {
        if (!map_get_pointer(&pollers, function) || cpu_call_form(function) == CALL_BY_LANE)
            continue;
        const Flow *flow = flow_analyze(kernel->arena, function);
        LIST_EACH (loop, flow->loops)
            if (flow_loop_holds(*loop, is_full_fence) ||
                waiting_loop_waits(kernel->arena, flow, *loop, &pollers))
                mark_loop(kernel, *loop);
    }
}

static bool has_block_scope(const CpuKernel *kernel, LLVMValueRef instruction) {
    return LLVMGetAtomicSyncScopeID(instruction) ==
           LLVMGetSyncScopeID(kernel->context, NEUTRAL_SCOPE_BLOCK, strlen(NEUTRAL_SCOPE_BLOCK));
}

/* Every x86 with AVX does an aligned 16-byte move in one piece, and LLVM widens two halves far better
 * than one i128. */
static void split_wide_atomic(CpuKernel *kernel, LLVMValueRef access) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef whole = LLVMInt128TypeInContext(kernel->context),
                half = LLVMInt64TypeInContext(kernel->context), pair = LLVMVectorType(half, 2);
    LLVMValueRef zero = LLVMConstInt(half, 0, false), one = LLVMConstInt(half, 1, false);
    LLVMValueRef shift = LLVMConstInt(whole, 64, false), first = LLVMGetOperand(access, 0), move;
    LLVMPositionBuilderBefore(builder, access);
    LLVMBuildFence(builder, LLVMAtomicOrderingRelease, true, "");
    if (LLVMIsAStoreInst(access)) {
        LLVMValueRef high = LLVMBuildTrunc(builder, LLVMBuildLShr(builder, first, shift, ""), half, "");
        LLVMValueRef halves = LLVMBuildInsertElement(builder, LLVMGetPoison(pair),
                                                     LLVMBuildTrunc(builder, first, half, ""), zero, "");
        move = LLVMBuildStore(builder, LLVMBuildInsertElement(builder, halves, high, one, ""),
                              LLVMGetOperand(access, 1));
    } else {
        move = LLVMBuildLoad2(builder, pair, first, "");
        LLVMValueRef low =
            LLVMBuildZExt(builder, LLVMBuildExtractElement(builder, move, zero, ""), whole, "");
        LLVMValueRef high =
            LLVMBuildZExt(builder, LLVMBuildExtractElement(builder, move, one, ""), whole, "");
        LLVMReplaceAllUsesWith(access, LLVMBuildOr(builder, LLVMBuildShl(builder, high, shift, ""), low, ""));
    }
    LLVMBuildFence(builder, LLVMAtomicOrderingAcquire, true, "");
    LLVMSetVolatile(move, true);
    LLVMSetAlignment(move, 16);
    LLVMInstructionEraseFromParent(access);
}

static bool is_wide_access(const CpuKernel *kernel, LLVMValueRef instruction) {
    LLVMValueRef value =
        LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : LLVMIsALoadInst(instruction);
    return value && LLVMTypeOf(value) == LLVMInt128TypeInContext(kernel->context);
}

static void adapt_fence(CpuKernel *kernel, LLVMValueRef fence) {
    LLVMAtomicOrdering ordering = LLVMGetOrdering(fence);
    bool is_within_block = has_block_scope(kernel, fence);
    LLVMSetAtomicSingleThread(fence, is_within_block);
    kernel->has_weak_fences |= !is_within_block && (ordering == LLVMAtomicOrderingRelease ||
                                                    ordering == LLVMAtomicOrderingAcquireRelease);
}

/* A fence within a block has only the compiler to hold back. x86 knows no other scope but the system. */
void cpu_adapt_atomics(CpuKernel *kernel) {
    IR_EACH_FUNCTION (function, kernel->module)
        IR_EACH_BLOCK (block, function)
            IR_EACH_INSTRUCTION (instruction, block) {
                if (!LLVMIsAtomic(instruction))
                    continue;
                if (LLVMIsAFenceInst(instruction))
                    adapt_fence(kernel, instruction);
                else
                    LLVMSetAtomicSingleThread(instruction, false);
                if (is_wide_access(kernel, instruction) && kernel->level->vector_lanes > 4)
                    split_wide_atomic(kernel, instruction);
            }
}

static bool is_used(const CpuKernel *kernel, Builtin builtin) {
    LLVMValueRef function = builtin_find(kernel->module, builtin);
    return function && LLVMGetFirstUse(function);
}

/* Barrier 0 may be reached by name too, so beside named barriers it has to be one of them. */
void cpu_unify_barriers(CpuKernel *kernel) {
    if (!is_used(kernel, BUILTIN_NAMED_BARRIER) && !is_used(kernel, BUILTIN_BARRIER_ARRIVE))
        return;
    LLVMValueRef zero = LLVMConstNull(LLVMInt32TypeInContext(kernel->context));
    for (Builtin builtin = BUILTIN_BARRIER; builtin <= BUILTIN_BARRIER_COUNT; builtin++) {
        ValueList calls = calls_of(kernel->arena, builtin_find(kernel->module, builtin));
        LIST_EACH (call, calls) {
            bool counts = builtin == BUILTIN_BARRIER_COUNT;
            LLVMPositionBuilderBefore(kernel->builder, *call);
            LLVMValueRef named = builtin_call(kernel->builder, BUILTIN_NAMED_BARRIER,
                                              VALUES(zero, zero, counts ? LLVMGetOperand(*call, 0) : zero));
            if (counts)
                LLVMReplaceAllUsesWith(*call, named);
            LLVMInstructionEraseFromParent(*call);
        }
    }
}

void cpu_keep_warps_in_step(CpuKernel *kernel) {
    IR_EACH_FUNCTION (function, kernel->module)
        IR_EACH_BLOCK (block, function)
            IR_EACH_INSTRUCTION (instruction, block)
                if (cpu_is_warp_synchronous(instruction) && cpu_call_form(function) != CALL_BY_LANE) {
                    LLVMPositionBuilderBefore(kernel->builder, instruction);
                    cpu_call_runtime(kernel->builder, "cpu_stay_in_step", "vp", NULL);
                }
}

bool cpu_calls(LLVMValueRef instruction, const char *name) {
    return LLVMIsACallInst(instruction) && strcmp(ir_name(LLVMGetCalledValue(instruction)), name) == 0;
}

bool cpu_may_change_lanes(LLVMValueRef instruction) {
    switch (builtin_of(instruction)) {
    case BUILTIN_BARRIER:
    case BUILTIN_BARRIER_COUNT:
    case BUILTIN_NAMED_BARRIER:
    case BUILTIN_SHUFFLE:
    case BUILTIN_BALLOT:
    case BUILTIN_WARP_SYNC:
    case BUILTIN_EXIT:
        return true;
    default:
        return cpu_calls(instruction, CPU_SPIN) ||
               (calls_defined_callee(instruction) &&
                cpu_call_form(LLVMGetCalledValue(instruction)) == CALL_AS_WARP);
    }
}

static bool needs_scheduler(LLVMValueRef instruction) {
    return cpu_may_change_lanes(instruction) || builtin_of(instruction) == BUILTIN_BARRIER_ARRIVE ||
           cpu_calls(instruction, "cpu_pause") || cpu_calls(instruction, "cpu_stay_in_step");
}

bool cpu_suspends(const CpuKernel *kernel) {
    return calls_reaching(kernel->arena, kernel->module, needs_scheduler).count != 0;
}
