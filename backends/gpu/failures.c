#include "backends/gpu/failures.h"

bool failures_may_occur(LLVMValueRef function) {
    IR_EACH_BLOCK (block, function)
        if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)))
            return true;
    return false;
}

/* The blocks behind one edge, and their copies. */
typedef struct {
    Gpu *gpu;
    LLVMBasicBlockRef from, onward; /* the branch's block, and its successor that is not doomed */
    FlowBlockList blocks;
    Map copies; /* of blocks and instructions */
} Copy;

static LLVMBasicBlockRef copy_of_block(const Copy *copy, LLVMBasicBlockRef block) {
    return LLVMValueAsBasicBlock(map_get_pointer(&copy->copies, LLVMBasicBlockAsValue(block)));
}

static LLVMValueRef copy_of(const Copy *copy, LLVMValueRef value) {
    return map_get_pointer(&copy->copies, value) ?: value;
}

static void add_block(Copy *copy, FlowBlock *block) {
    Gpu *gpu = copy->gpu;
    if (copy_of_block(copy, block->block))
        return;
    LLVMBasicBlockRef twin = LLVMInsertBasicBlockInContext(gpu->context, copy->onward, "");
    map_put_pointer(gpu->arena, &copy->copies, LLVMBasicBlockAsValue(block->block),
                    LLVMBasicBlockAsValue(twin));
    LIST_PUSH(gpu->arena, copy->blocks, block);
    LLVMPositionBuilderAtEnd(gpu->builder, twin);
    IR_EACH_INSTRUCTION (instruction, block->block) {
        LLVMValueRef clone = LLVMIsAPHINode(instruction)
                                 ? LLVMBuildPhi(gpu->builder, LLVMTypeOf(instruction), "")
                                 : LLVMInstructionClone(instruction);
        if (!LLVMIsAPHINode(clone))
            LLVMInsertIntoBuilder(gpu->builder, clone);
        map_put_pointer(gpu->arena, &copy->copies, instruction, clone);
    }
}

static void link_instruction(const Copy *copy, LLVMValueRef instruction, bool is_entered) {
    LLVMValueRef clone = copy_of(copy, instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = copy_of(copy, LLVMGetOperand(instruction, i));
        if (!LLVMIsAPHINode(instruction)) {
            LLVMSetOperand(clone, i, operand);
            continue;
        }
        LLVMBasicBlockRef source = LLVMGetIncomingBlock(instruction, i);
        source = is_entered && source == copy->from ? source : copy_of_block(copy, source);
        if (source)
            LLVMAddIncoming(clone, &operand, &source, 1);
    }
}

static void lead_onward(const Copy *copy, LLVMBasicBlockRef end) {
    gpu_replace(LLVMGetBasicBlockTerminator(end), NULL);
    LLVMPositionBuilderAtEnd(copy->gpu->builder, end);
    LLVMBuildBr(copy->gpu->builder, copy->onward);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(copy->onward); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != copy->from)
            edge++;
        LLVMAddIncoming(phi, VALUES(LLVMGetIncomingValue(phi, edge)), &end, 1);
    }
}

static LLVMBasicBlockRef copy_failure(Copy *copy, FlowBlock *first) {
    add_block(copy, first);
    for (size_t next = 0; next < copy->blocks.count; next++) {
        const FlowBlock *block = copy->blocks.items[next];
        LIST_EACH (successor, block->successors)
            add_block(copy, *successor);
    }
    LIST_EACH (block, copy->blocks) {
        IR_EACH_INSTRUCTION (instruction, (*block)->block)
            link_instruction(copy, instruction, *block == first);
        if ((*block)->successors.count == 0)
            lead_onward(copy, copy_of_block(copy, (*block)->block));
    }
    return copy_of_block(copy, first->block);
}

static bool is_doomed(const Convergence *convergence, const FlowBlock *block) {
    return convergence_is_doomed(convergence_station(convergence, block));
}

static bool leads_to(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(from);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (LLVMGetSuccessor(terminator, i) == to)
            return true;
    return false;
}

/* The C API cannot take an edge out of a phi. */
static void forget_lost_edges(Gpu *gpu, LLVMBasicBlockRef block) {
    IR_EACH_INSTRUCTION (old, block) {
        if (!LLVMIsAPHINode(old))
            return;
        LLVMPositionBuilderBefore(gpu->builder, old);
        LLVMValueRef phi = LLVMBuildPhi(gpu->builder, LLVMTypeOf(old), "");
        for (unsigned i = 0; i < LLVMCountIncoming(old); i++) {
            LLVMBasicBlockRef source = LLVMGetIncomingBlock(old, i);
            if (leads_to(source, block))
                LLVMAddIncoming(phi, VALUES(LLVMGetIncomingValue(old, i)), &source, 1);
        }
        gpu_replace(old, phi);
    }
}

bool failures_can_rejoin(const Convergence *convergence, const FlowBlock *from, const FlowBlock *to) {
    const FlowBlockList *sides = &from->successors;
    return sides->count == 2 && is_doomed(convergence, to) &&
           !is_doomed(convergence, sides->items[sides->items[0] == to]);
}

void failures_rejoin(Gpu *gpu, const Convergence *convergence) {
    LIST_EACH (block, convergence->flow->blocks) {
        const FlowBlockList *sides = &(*block)->successors;
        for (unsigned side = 0; side < sides->count; side++) {
            if (!failures_can_rejoin(convergence, *block, sides->items[side]))
                continue;
            Copy copy = {gpu, (*block)->block, .onward = sides->items[!side]->block};
            LLVMSetSuccessor(LLVMGetBasicBlockTerminator(copy.from), side,
                             copy_failure(&copy, sides->items[side]));
        }
    }
    LIST_EACH (block, convergence->flow->blocks)
        if (is_doomed(convergence, *block))
            forget_lost_edges(gpu, (*block)->block);
}

bool failures_follow_sites(const Convergence *convergence) {
    LIST_EACH (station, convergence->order)
        if ((*station)->reaches & ANY_SITE && !((*station)->reaches & HOLDS_RETURN))
            return true;
    return false;
}

void failures_return(Gpu *gpu, LLVMValueRef function) {
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    ir_remove_attribute(function, "noreturn");
    IR_EACH_BLOCK (block, function) {
        LLVMValueRef end = LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block));
        if (!end)
            continue;
        LLVMPositionBuilderBefore(gpu->builder, end);
        gpu_replace(end,
                    LLVMBuildRet(gpu->builder,
                                 LLVMGetTypeKind(type) == LLVMVoidTypeKind ? NULL : LLVMConstNull(type)));
    }
}
