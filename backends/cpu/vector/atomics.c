/* Atomic updates, with as few locked instructions as their addresses allow. */
#include "backends/cpu/vector/address.h"

#include <stddef.h>

static const struct {
    LLVMAtomicRMWBinOp operation;
    LLVMOpcode opcode;
    const char *intrinsic;
} updates[] = {
    {LLVMAtomicRMWBinOpXchg, 0, NULL},        {LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL},
    {LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL},   {LLVMAtomicRMWBinOpOr, LLVMOr, NULL},
    {LLVMAtomicRMWBinOpXor, LLVMXor, NULL},   {LLVMAtomicRMWBinOpFAdd, LLVMFAdd, NULL},
    {LLVMAtomicRMWBinOpMax, 0, "llvm.smax"},  {LLVMAtomicRMWBinOpMin, 0, "llvm.smin"},
    {LLVMAtomicRMWBinOpUMax, 0, "llvm.umax"}, {LLVMAtomicRMWBinOpUMin, 0, "llvm.umin"},
};

/* Past the table's end for the rarer operations, which keep their lock. */
static size_t row_of(LLVMValueRef update) {
    size_t row = 0;
    while (row < COUNT_OF(updates) && updates[row].operation != LLVMGetAtomicRMWBinOp(update))
        row++;
    return row;
}

/* What the update leaves in memory, for numbers or for vectors of them. */
static LLVMValueRef updated(Widener *w, LLVMValueRef update, LLVMValueRef old, LLVMValueRef operand) {
    size_t row = row_of(update);
    if (updates[row].opcode)
        return LLVMBuildBinOp(w->builder, updates[row].opcode, old, operand, "");
    if (updates[row].intrinsic)
        return ir_intrinsic(w->builder, updates[row].intrinsic, LLVMTypeOf(old), VALUES(old, operand));
    return operand;
}

/* Updates `cell` if there is one, and else the lane's own address. */
static LLVMValueRef update_unlocked(Widener *w, LLVMValueRef update, LLVMValueRef *operands,
                                    LLVMValueRef cell) {
    LLVMValueRef pointer = cell ? cell : operands[0];
    LLVMValueRef old = LLVMBuildLoad2(w->builder, LLVMTypeOf(operands[1]), pointer, "");
    LLVMBuildStore(w->builder, updated(w, update, old, operands[1]), pointer);
    return old;
}

static LLVMValueRef swap_unlocked(Widener *w, LLVMValueRef swap, LLVMValueRef *operands,
                                  LLVMValueRef unused) {
    (void)unused;
    LLVMValueRef old = LLVMBuildLoad2(w->builder, LLVMTypeOf(operands[1]), operands[0], "");
    LLVMValueRef is_equal = LLVMBuildICmp(w->builder, LLVMIntEQ, old, operands[1], "");
    LLVMBuildStore(w->builder, LLVMBuildSelect(w->builder, is_equal, operands[2], old, ""), operands[0]);
    return make_struct(w, LLVMTypeOf(swap), VALUES(old, is_equal));
}

/* The lanes take their turns on a copy, which one compare-and-swap then publishes. */
static void update_one_address(Widener *w, LLVMValueRef update) {
    LLVMBuilderRef builder = w->builder;
    LLVMTypeRef type = LLVMTypeOf(update), bits = bits_of(w, type);
    LLVMValueRef pointer = get_scalar(w, LLVMGetOperand(update, 0)), cell = new_variable(w, type);
    LLVMBasicBlockRef attempt = next_block(w);
    LLVMBuildBr(builder, attempt);
    LLVMPositionBuilderAtEnd(builder, attempt);
    LLVMValueRef seen = LLVMBuildLoad2(builder, bits, pointer, "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMBuildStore(builder, LLVMBuildBitCast(builder, seen, type, ""), cell);

    widen_by_action(w, update, update_unlocked, cell);

    LLVMValueRef final = LLVMBuildBitCast(builder, LLVMBuildLoad2(builder, type, cell, ""), bits, "");
    LLVMValueRef swap =
        LLVMBuildAtomicCmpXchg(builder, pointer, seen, final, LLVMAtomicOrderingSequentiallyConsistent,
                               LLVMAtomicOrderingMonotonic, false);
    LLVMBasicBlockRef done = next_block(w);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, swap, 1, ""), done, attempt);
    LLVMPositionBuilderAtEnd(builder, done);
}

static bool is_sum(LLVMValueRef update) {
    return LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpAdd ||
           LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpFAdd;
}

/* The active lanes whose update would change what is in memory now. A weak fence counts on the update's lock
 * to publish the stores before it: a flag that is seen set may be cleared next by their reader. */
static LLVMValueRef lanes_that_change(Widener *w, LLVMValueRef update) {
    LLVMTypeRef type = LLVMTypeOf(update), bits = vector_type(w, bits_of(w, type));
    if (w->kernel->has_weak_fences)
        LLVMBuildFence(w->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    keep_order(w, update);
    LLVMValueRef old = access_number(w, type, NULL, update);
    LLVMValueRef new = updated(w, update, old, get_vector(w, LLVMGetOperand(update, 1)));
    LLVMValueRef changes = LLVMBuildICmp(w->builder, LLVMIntNE, LLVMBuildBitCast(w->builder, old, bits, ""),
                                         LLVMBuildBitCast(w->builder, new, bits, ""), "");
    return LLVMBuildAnd(w->builder, w->mask, vector_to_mask(w, changes), "");
}

/* A sum is worth that look only if some lane adds 0. */
static LLVMValueRef lanes_that_add(Widener *w, LLVMValueRef update) {
    LLVMBuilderRef builder = w->builder;
    LLVMValueRef terms = get_vector(w, LLVMGetOperand(update, 1));
    if (LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpAdd)
        return LLVMBuildAnd(builder, w->mask, vector_to_mask(w, LLVMBuildIsNotNull(builder, terms, "")), "");
    LLVMValueRef zeros =
        vector_to_mask(w, LLVMBuildFCmp(builder, LLVMRealOEQ, terms, LLVMConstNull(LLVMTypeOf(terms)), ""));
    Fork fork =
        begin_usual_way(w, LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, zeros, w->mask, ""), ""));
    begin_rare_way(w, &fork, lanes_that_change(w, update));
    return join_ways(w, &fork, w->mask);
}

static bool is_word_sum(const Widener *w, LLVMValueRef instruction) {
    return LLVMIsAAtomicRMWInst(instruction) && access_size(w, instruction) >= sizeof(uint32_t) &&
           is_sum(instruction);
}

static void store_places(Widener *w, LLVMValueRef places) {
    store_vector(w, places, exchange_field(w, offsetof(Exchange, index)), VECTOR_ALIGNMENT);
}

/* `family` is the function's name up to its type. Only those for shared memory take a `base`. */
static void sum_in_runtime(Widener *w, LLVMValueRef update, const char *family, LLVMValueRef base) {
    LLVMValueRef data = exchange_field(w, offsetof(Exchange, data));
    store_vector(w, get_vector(w, LLVMGetOperand(update, 1)), data, VECTOR_ALIGNMENT);
    char kind = LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpAdd ? 'i' : 'f';
    call_with_exchange(w, arena_printf(w->arena, "%s_%c%u", family, kind, 8 * access_size(w, update)), &base,
                       base ? 1 : 0);
    define(w, update, load_vector(w, vector_type(w, LLVMTypeOf(update)), data, VECTOR_ALIGNMENT));
}

static void sum_in_shared_memory(Widener *w, LLVMValueRef update) {
    LLVMValueRef base = cpu_read_group(w->builder, w->pointer, offsetof(Group, shared));
    LLVMValueRef term = LLVMGetOperand(update, 1);
    const Address address = address_of(w, pointer_of(update));
    store_places(w, address_offsets(w, &address, base));
    if (LLVMGetFirstUse(update))
        sum_in_runtime(w, update, "cpu_fetch_and_add", base);
    else if (LLVMTypeOf(term) == w->i32 && shape_is_uniform(w->shapes, term))
        call_with_exchange(w, "cpu_count", VALUES(base, get_scalar(w, term)), 2);
    else
        sum_in_runtime(w, update, "cpu_add", base);
}

static void update_with_locks(Widener *w, LLVMValueRef instruction) {
    if (!is_word_sum(w, instruction)) {
        widen_lane_by_lane(w, instruction);
        return;
    }
    store_places(w, get_vector(w, pointer_of(instruction)));
    sum_in_runtime(w, instruction, "cpu_global_add", NULL);
}

/* A relaxed update that changes nothing and whose result is not used needs no lock. That holds for most of a
 * sparse histogram's sums, and for most minima and maxima. */
static void update_where_needed(Widener *w, LLVMValueRef update) {
    LLVMValueRef all = w->mask;
    w->mask = (is_sum(update) ? lanes_that_add : lanes_that_change)(w, update);
    Fork fork = begin_usual_way(w, LLVMBuildIsNotNull(w->builder, w->mask, ""));
    update_with_locks(w, update);
    begin_rare_way(w, &fork, NULL);
    join_ways(w, &fork, NULL);
    w->mask = all;
}

void widen_atomic(Widener *w, LLVMValueRef instruction) {
    LLVMValueRef pointer = LLVMGetOperand(instruction, 0);
    bool is_swap = LLVMIsAAtomicCmpXchgInst(instruction) != NULL;
    bool is_common = !is_swap && row_of(instruction) < COUNT_OF(updates) &&
                     LLVMGetIntTypeWidth(bits_of(w, LLVMTypeOf(instruction))) <= 64;
    /* A block runs on one processor, so its shared memory needs no lock. */
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_SHARED && (is_swap || is_common)) {
        keep_order(w, instruction);
        if (is_word_sum(w, instruction))
            sum_in_shared_memory(w, instruction);
        else
            widen_by_action(w, instruction, is_swap ? swap_unlocked : update_unlocked, NULL);
        keep_order(w, instruction);
    } else if (is_common && shape_is_uniform(w->shapes, pointer)) {
        update_one_address(w, instruction);
    } else if (is_common && access_size(w, instruction) && !LLVMGetFirstUse(instruction) &&
               LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic) {
        update_where_needed(w, instruction);
    } else {
        update_with_locks(w, instruction);
    }
}
