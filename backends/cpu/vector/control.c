/* The widened function's control flow: the steps of the schedule, their masks and their phis. Masks and
 * phis are variables here, and mem2reg turns them back into values. */
#include "backends/cpu/vector/widen.h"

#include <stddef.h>

#define EACH_PHI(phi, block)                                                     \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi); \
         (phi) = LLVMGetNextInstruction(phi))

enum { USUAL_WEIGHT = 2000 };

typedef struct {
    Widener *w;
    Map phi_variables;
    LLVMValueRef result; /* the variable of the return value, if there is one */
} Body;

LLVMBasicBlockRef next_block(Widener *w) {
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(w->kernel->context, w->function, "");
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(w->builder));
    return block;
}

Fork begin_usual_way(Widener *w, LLVMValueRef condition) {
    LLVMContextRef context = w->kernel->context;
    Fork fork = {.after = next_block(w)};
    fork.rare = next_block(w);
    LLVMBasicBlockRef usual = next_block(w);
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(context, "branch_weights", 14),
                                 LLVMValueAsMetadata(word(w, USUAL_WEIGHT)), LLVMValueAsMetadata(word(w, 1))};
    cpu_set_metadata(w->kernel, LLVMBuildCondBr(w->builder, condition, usual, fork.rare), "prof", weights,
                     COUNT_OF(weights));
    LLVMPositionBuilderAtEnd(w->builder, usual);
    return fork;
}

void begin_rare_way(Widener *w, Fork *fork, LLVMValueRef usual_value) {
    fork->usual_value = usual_value;
    fork->usual_end = LLVMGetInsertBlock(w->builder);
    LLVMBuildBr(w->builder, fork->after);
    LLVMPositionBuilderAtEnd(w->builder, fork->rare);
}

LLVMValueRef join_ways(Widener *w, Fork *fork, LLVMValueRef rare_value) {
    LLVMBasicBlockRef ends[] = {fork->usual_end, LLVMGetInsertBlock(w->builder)};
    LLVMBuildBr(w->builder, fork->after);
    LLVMPositionBuilderAtEnd(w->builder, fork->after);
    if (!rare_value)
        return NULL;
    LLVMValueRef phi = LLVMBuildPhi(w->builder, LLVMTypeOf(rare_value), "");
    LLVMAddIncoming(phi, VALUES(fork->usual_value, rare_value), ends, 2);
    return phi;
}

static LLVMBasicBlockRef entry_of(const Widener *w, const Step *step) {
    return w->entries[step->position];
}

static void skip_if_empty(Widener *w, LLVMValueRef mask) {
    LLVMBasicBlockRef rest = next_block(w);
    LLVMBuildCondBr(w->builder, LLVMBuildIsNotNull(w->builder, mask, ""), rest, entry_of(w, w->step->skip));
    LLVMPositionBuilderAtEnd(w->builder, rest);
}

static LLVMValueRef still_here(Widener *w, LLVMValueRef mask) {
    return LLVMBuildAnd(w->builder, mask, cpu_read_group(w->builder, w->i32, offsetof(Group, lanes)), "");
}

void leave_if_lanes_are_gone(Widener *w) {
    /* With nothing deferred, the kernel's active lanes are all there are, and a fragment keeps some. */
    if (w->step->deferred || w->form != CALL_AS_KERNEL)
        skip_if_empty(w, still_here(w, w->mask));
}

void narrow_to_remaining_lanes(Widener *w) {
    w->mask = still_here(w, w->mask);
    leave_if_lanes_are_gone(w);
}

static LLVMValueRef read_variable(Widener *w, LLVMValueRef variable) {
    return LLVMBuildLoad2(w->builder, LLVMGetAllocatedType(variable), variable, "");
}

static LLVMValueRef phi_variable(Body *body, LLVMValueRef phi) {
    Widener *w = body->w;
    LLVMValueRef variable = map_get_pointer(&body->phi_variables, phi);
    if (!variable) {
        ShapeKind kind = shape_of(w->shapes, phi).kind;
        LLVMTypeRef type = LLVMTypeOf(phi);
        variable = new_variable(w, kind == SHAPE_UNIFORM  ? type
                                   : kind == SHAPE_LINEAR ? offset_type(w, phi)
                                                          : wide_type(w, type));
        map_put_pointer(w->arena, &body->phi_variables, phi, variable);
    }
    return variable;
}

/* The block whose phis take their values on the edges into a step. */
static LLVMBasicBlockRef phi_block(const Step *step) {
    return step->repeats ? step->repeats->block->block : step->block ? step->block->block : NULL;
}

/* Without this, a variable would carry its old value round an outer loop. Masks are combined bit by
 * bit, so they cannot start as poison. */
static void forget_variable(Widener *w, LLVMValueRef variable) {
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    LLVMBuildStore(w->builder,
                   LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetPoison(type) : LLVMConstNull(type),
                   variable);
}

static void open_child(Body *body, const Step *child) {
    Widener *w = body->w;
    if (!child->is_guarded)
        return;
    LLVMBuildStore(w->builder, word(w, 0), w->pending[child->position]);
    if (phi_block(child))
        EACH_PHI (phi, phi_block(child))
            forget_variable(w, phi_variable(body, phi));
    else if (body->result)
        forget_variable(w, body->result);
}

static void assign_wide(Widener *w, LLVMValueRef variable, LLVMValueRef old, const Step *target,
                        LLVMValueRef mask) {
    LLVMValueRef value = get_wide(w, old);
    if (target->joins)
        value = blend(w, LLVMTypeOf(old), mask, value, read_variable(w, variable));
    LLVMBuildStore(w->builder, value, variable);
}

static void assign_phi(Body *body, LLVMValueRef phi, const Step *target, LLVMValueRef mask) {
    Widener *w = body->w;
    unsigned edge = 0;
    while (LLVMGetIncomingBlock(phi, edge) != w->step->block->block)
        edge++;
    LLVMValueRef old = LLVMGetIncomingValue(phi, edge), variable = phi_variable(body, phi);
    ShapeKind kind = shape_of(w->shapes, phi).kind;
    if (kind != SHAPE_VARYING)
        LLVMBuildStore(w->builder, kind == SHAPE_UNIFORM ? get_scalar(w, old) : get_offset(w, old), variable);
    else if (!target->joins || !LLVMIsUndef(old))
        assign_wide(w, variable, old, target, mask);
}

/* Hands the lanes of `mask` to `target`, with the values that they bring. */
static void send_lanes(Body *body, const Step *target, LLVMValueRef mask) {
    Widener *w = body->w;
    if (phi_block(target))
        EACH_PHI (phi, phi_block(target))
            assign_phi(body, phi, target, mask);
    else if (body->result)
        assign_wide(w, body->result, LLVMGetOperand(LLVMGetBasicBlockTerminator(w->step->block->block), 0),
                    target, mask);
    LLVMValueRef pending = w->pending[target->position];
    LLVMBuildStore(w->builder,
                   target->joins ? LLVMBuildOr(w->builder, read_variable(w, pending), mask, "") : mask,
                   pending);
}

static void take_target(Body *body, unsigned index) {
    Widener *w = body->w;
    send_lanes(body, w->step->targets[index], w->mask);
    LLVMBuildBr(w->builder, entry_of(w, w->step->next[index]));
}

static void widen_terminator(Body *body, LLVMValueRef terminator) {
    Widener *w = body->w;
    const Step *step = w->step;
    if (step->target_count == 0) {
        LLVMBuildBr(w->builder, entry_of(w, step->skip));
    } else if (step->target_count == 1) {
        take_target(body, 0);
    } else if (step->diverges) {
        LLVMValueRef taken = LLVMBuildAnd(w->builder, w->mask, get_wide(w, LLVMGetCondition(terminator)), "");
        send_lanes(body, step->targets[0], taken);
        send_lanes(body, step->targets[1], LLVMBuildXor(w->builder, w->mask, taken, ""));
        LLVMBuildBr(w->builder, entry_of(w, step->next[0]));
    } else {
        LLVMBasicBlockRef edges[2];
        edges[1] = next_block(w);
        edges[0] = next_block(w);
        LLVMBuildCondBr(w->builder, get_scalar(w, LLVMGetCondition(terminator)), edges[0], edges[1]);
        for (unsigned i = 0; i < 2; i++) {
            LLVMPositionBuilderAtEnd(w->builder, edges[i]);
            take_target(body, i);
        }
    }
}

static void widen_block(Body *body, LLVMBasicBlockRef block) {
    Widener *w = body->w;
    EACH_PHI (phi, block)
        define(w, phi, read_variable(w, phi_variable(body, phi)));
    LIST_EACH (child, w->step->children)
        open_child(body, *child);
    IR_EACH_INSTRUCTION (instruction, block) {
        if (LLVMIsATerminatorInst(instruction))
            widen_terminator(body, instruction);
        else if (!LLVMIsAPHINode(instruction))
            widen_instruction(w, instruction);
    }
}

static void widen_step(Body *body, const Step *step) {
    Widener *w = body->w;
    w->step = step;
    LLVMPositionBuilderAtEnd(w->builder, entry_of(w, step));
    if (step == w->schedule->exit) {
        return_result(w, body->result ? read_variable(w, body->result) : NULL);
        return;
    }
    w->mask = read_variable(w, w->pending[step->position]);
    if (step->is_guarded) {
        if (map_get_pointer(w->lane_changers, w->old))
            w->mask = still_here(w, w->mask);
        skip_if_empty(w, w->mask);
    }
    if (step->repeats) {
        LLVMBuildStore(w->builder, w->mask, w->pending[step->repeats->position]);
        LLVMBuildBr(w->builder, entry_of(w, step->repeats));
    } else {
        widen_block(body, step->block->block);
    }
}

/* Makes the entry block, which holds only variables, and then sets the first step's mask. */
static void begin_body(Body *body) {
    Widener *w = body->w;
    LLVMContextRef context = w->kernel->context;
    LLVMPositionBuilderAtEnd(w->builder, LLVMAppendBasicBlockInContext(context, w->function, ""));
    LLVMBasicBlockRef start = next_block(w);
    LLVMBuildBr(w->builder, start);
    LLVMPositionBuilderAtEnd(w->builder, start);

    size_t count = w->schedule->steps.count;
    w->entries = ARENA_ARRAY(w->arena, LLVMBasicBlockRef, count);
    w->pending = ARENA_ARRAY(w->arena, LLVMValueRef, count);
    for (size_t i = 0; i < count; i++) {
        w->entries[i] = LLVMAppendBasicBlockInContext(context, w->function, "");
        w->pending[i] = new_variable(w, w->i32);
    }
    LLVMTypeRef result_type = LLVMGetReturnType(LLVMGlobalGetValueType(w->old));
    if (LLVMGetTypeKind(result_type) != LLVMVoidTypeKind)
        body->result = new_variable(w, wide_type(w, result_type));
    LLVMBuildStore(w->builder, receive_arguments(w), w->pending[0]);
    LLVMBuildBr(w->builder, w->entries[0]);
}

void widen_body(Widener *w) {
    Body body = {.w = w};
    begin_body(&body);
    LIST_EACH (step, w->schedule->steps)
        widen_step(&body, *step);
    if (w->group)
        read_group_from_variable(w);
}
