/* In lockstep, a lane that spins would keep the lane that it waits for from ever running. This pass puts
 * a yield in each loop that may wait, and spares two common kinds that end whatever others do. */
#include "backends/common/waiting.h"
#include "backends/gpu/convergence.h"

enum { MAX_SHORT_COUNT = 64 };

typedef struct {
    Gpu *gpu;
    const Flow *flow;
    const FlowLoop *loop;
    const FlowBlock *latch;
    LLVMValueRef back_edge; /* the latch's branch */
} Loop;

static bool is_inside(const Loop *loop, LLVMValueRef value) {
    return LLVMIsAInstruction(value) &&
           flow_loop_contains(loop->loop, flow_block(loop->flow, LLVMGetInstructionParent(value)));
}

static bool is_header_phi(const Loop *loop, LLVMValueRef value) {
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->loop->header->block;
}

typedef struct {
    Map seen;
    bool may_be_large; /* something other than a small constant goes into it */
} Count;

/* Whether a value comes from nothing but arithmetic on what the loop started with. */
static bool is_arithmetic(const Loop *loop, LLVMValueRef value, Count *count) {
    if (!is_inside(loop, value)) {
        count->may_be_large |= !LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64 ||
                               LLVMConstIntGetZExtValue(value) > MAX_SHORT_COUNT;
        return true;
    }
    if (map_get_pointer(&count->seen, value))
        return true;
    map_put_pointer(loop->gpu->arena, &count->seen, value, value);
    bool is_constant_load =
        LLVMIsALoadInst(value) && gpu_space_of(LLVMGetOperand(value, 0)) == SPACE_CONSTANT;
    if (!is_header_phi(loop, value) && !LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value) &&
        !LLVMIsACmpInst(value) && !LLVMIsAGetElementPtrInst(value) && !is_constant_load)
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!is_arithmetic(loop, LLVMGetOperand(value, i), count))
            return false;
    return true;
}

/* A long count beside another exit may be the time-out of a wait, and does not make the loop a counted one.
 */
static bool is_counted(const Loop *loop) {
    unsigned exits = 0, counted_exits = 0;
    LIST_EACH (block, loop->loop->blocks)
        LIST_EACH (successor, (*block)->successors) {
            if (flow_loop_contains(loop->loop, *successor))
                continue;
            exits++;
            Count count = {0};
            if (!flow_dominates(*block, loop->latch) ||
                !is_arithmetic(loop, LLVMGetCondition(LLVMGetBasicBlockTerminator((*block)->block)), &count))
                continue;
            if (!count.may_be_large)
                return true;
            counted_exits++;
        }
    return exits > 0 && counted_exits == exits;
}

/* The compare-and-swap of which `value` is the given field, or NULL. */
static LLVMValueRef exchange_behind(LLVMValueRef value, unsigned field) {
    return LLVMIsAExtractValueInst(value) && LLVMGetIndices(value)[0] == field
               ? LLVMIsAAtomicCmpXchgInst(LLVMGetOperand(value, 0))
               : NULL;
}

/* A loop that ends when its compare-and-swap succeeds, and otherwise expects what it just saw, repeats
 * only because another thread got ahead. LLVM has by now made the usual test into the success flag. */
static bool is_lock_free(const Loop *loop) {
    if (!LLVMIsConditional(loop->back_edge) ||
        LLVMGetSuccessor(loop->back_edge, 0) == loop->loop->header->block)
        return false;
    LLVMValueRef exchange = exchange_behind(LLVMGetCondition(loop->back_edge), 1);
    LLVMValueRef expected = exchange ? LLVMGetOperand(exchange, 1) : NULL;
    if (!expected || !is_header_phi(loop, expected))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(expected); i++)
        if (LLVMGetIncomingBlock(expected, i) == loop->latch->block)
            return exchange_behind(LLVMGetIncomingValue(expected, i), 0) == exchange;
    return false;
}

static bool holds_yield(const FlowBlock *block) {
    IR_EACH_INSTRUCTION (instruction, block->block)
        if (builtin_of(instruction) == BUILTIN_YIELD)
            return true;
    return false;
}

static bool always_yields(const Loop *loop) {
    for (const FlowBlock *block = loop->latch; !holds_yield(block); block = block->dominator)
        if (block == loop->loop->header)
            return false;
    return true;
}

/* There is only one, but an inner loop's blocks may follow it. */
static const FlowBlock *latch_of(const FlowLoop *loop) {
    FlowBlock *const *from = loop->header->predecessors.items;
    while (!flow_loop_contains(loop, *from))
        from++;
    return *from;
}

static void mark_function(Gpu *gpu, LLVMValueRef function, const Map *pollers) {
    const Flow *flow = flow_analyze(gpu->arena, function);
    LIST_EACH (each, flow->loops) {
        const FlowBlock *latch = latch_of(*each);
        Loop loop = {gpu, flow, *each, latch, LLVMGetBasicBlockTerminator(latch->block)};
        if (!waiting_loop_waits(gpu->arena, flow, *each, pollers) || is_counted(&loop) ||
            is_lock_free(&loop) || always_yields(&loop))
            continue;
        LLVMPositionBuilderBefore(gpu->builder, loop.back_edge);
        builtin_call(gpu->builder, BUILTIN_YIELD, NULL);
    }
}

bool gpu_mark_waiting_loops(Gpu *gpu) {
    Map pollers = calls_reaching(gpu->arena, gpu->module, waiting_is_poll);
    if (pollers.count == 0)
        return true;
    if (!gpu_run_passes(gpu, CONVERGENCE_FORM))
        return false;
    IR_EACH_FUNCTION (function, gpu->module)
        if (map_get_pointer(&pollers, function) && !neutral_is_cold(function))
            mark_function(gpu, function, &pollers);
    return true;
}
