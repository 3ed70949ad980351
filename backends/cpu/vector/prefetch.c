/* Prefetches for accesses to global memory. Between two of a group's turns at an access, all the
 * other groups run, or a loop leaps over what they will read. The processor's own prefetcher cannot follow
 * that, but the next leap is mostly as long as the last. */
#include "backends/cpu/vector/address.h"

#include <stddef.h>

enum { BLOCKS_AHEAD = 2, ROUNDS_AHEAD = 4, NEAREST = 2 * CACHE_LINE, RECENT = 8, STRIDE_DEPTH = 5 };
enum { PAGE = 4096, PAGES_AHEAD = 4, PAGE_PARTS = 4 };

typedef enum { INTO_SECOND_LEVEL = 2, INTO_FIRST_LEVEL } Locality; /* as llvm.prefetch counts it */

static bool holds_lane_change(const Widener *w, const FlowLoop *loop) {
    LIST_EACH (block, loop->blocks)
        if (w->schedule->by_block[(*block)->index]->changes_lanes)
            return true;
    return false;
}

static bool is_multiple_of_grid(LLVMValueRef value, unsigned depth) {
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMRet;
    bool keeps_factors = opcode == LLVMMul || opcode == LLVMShl || opcode == LLVMSExt || opcode == LLVMZExt;
    for (int i = 0; keeps_factors && depth && i < LLVMGetNumOperands(value); i++)
        if (is_multiple_of_grid(LLVMGetOperand(value, i), depth - 1))
            return true;
    return cpu_is_grid_width(value);
}

static bool adds_grid_stride(LLVMValueRef instruction) {
    return LLVMGetInstructionOpcode(instruction) == LLVMAdd &&
           (is_multiple_of_grid(LLVMGetOperand(instruction, 0), STRIDE_DEPTH) ||
            is_multiple_of_grid(LLVMGetOperand(instruction, 1), STRIDE_DEPTH));
}

static void prefetch_lines(Widener *w, LLVMValueRef start, unsigned size, Locality locality) {
    for (unsigned offset = 0; offset < size; offset += CACHE_LINE) {
        LLVMValueRef line = LLVMBuildAdd(w->builder, start, LLVMConstInt(w->i64, offset, false), "");
        ir_intrinsic(w->builder, "llvm.prefetch", w->pointer,
                     VALUES(LLVMBuildIntToPtr(w->builder, line, w->pointer, ""), word(w, 0),
                            word(w, locality), word(w, 1)));
    }
}

/* A history holds the address of the last turn, or at first anything. One in the Group outlasts the block,
 * which a loop of one round needs too. */
static void prefetch_leaps_ahead(Widener *w, LLVMValueRef now, unsigned size, unsigned leaps) {
    LLVMBuilderRef builder = w->builder;
    const bool group_has_room = w->form == CALL_AS_KERNEL && w->histories < GROUP_HISTORIES;
    if (!group_has_room && !w->step->block->loop)
        return;
    LLVMValueRef history =
        group_has_room
            ? cpu_group_field(builder, offsetof(Group, histories) + w->histories++ * sizeof(uint64_t))
            : new_variable(w, w->i64);
    LLVMValueRef before = LLVMBuildFreeze(builder, LLVMBuildLoad2(builder, w->i64, history, ""), "");
    LLVMBuildStore(builder, now, history);
    LLVMValueRef distance =
        LLVMBuildMul(builder, LLVMBuildSub(builder, now, before, ""), LLVMConstInt(w->i64, leaps, false), "");
    prefetch_lines(w, LLVMBuildAdd(builder, now, distance, ""), size, INTO_FIRST_LEVEL);
}

/* A loop over the grid mostly leaps by a power of two, so its own next rounds would crowd each other out of
 * the caches. It fetches for the same round of a later group instead. */
static void prefetch_for_later_group(Widener *w, LLVMValueRef now, unsigned size) {
    LLVMValueRef distance = LLVMConstInt(w->i64, size > NEAREST ? size : NEAREST, false);
    prefetch_lines(w, LLVMBuildAdd(w->builder, now, distance, ""), size, INTO_SECOND_LEVEL);
}

/* The processor's own prefetcher stops at the end of a page, but can follow several at once. This sets it
 * going in a later page, by fetching the first part of that in step with the whole of this one. */
static void open_later_page(Widener *w, LLVMValueRef now, unsigned size) {
    LLVMBuilderRef builder = w->builder;
    LLVMValueRef offset = LLVMBuildAnd(builder, now, LLVMConstInt(w->i64, PAGE - 1, false), "");
    LLVMValueRef page = LLVMBuildAdd(builder, LLVMBuildSub(builder, now, offset, ""),
                                     LLVMConstInt(w->i64, (uint64_t)PAGES_AHEAD * PAGE, false), "");
    offset = LLVMBuildUDiv(builder, offset, LLVMConstInt(w->i64, PAGE_PARTS, false), "");
    prefetch_lines(w, LLVMBuildAdd(builder, page, offset, ""), size / PAGE_PARTS, INTO_SECOND_LEVEL);
}

/* Notes the access, unless a recent one has fetched the same lines. */
static bool is_new(Widener *w, LLVMValueRef access) {
    for (size_t i = w->prefetched.count > RECENT ? w->prefetched.count - RECENT : 0; i < w->prefetched.count;
         i++)
        if (follows_within(access, w->prefetched.items[i], CACHE_LINE / 2))
            return false;
    LIST_PUSH(w->arena, w->prefetched, access);
    return true;
}

void prefetch_next_turn(Widener *w, const Access *access, LLVMValueRef start, unsigned size) {
    if (access->address.is_private || !is_new(w, access->old))
        return;
    const FlowLoop *loop = w->step->block->loop;
    LLVMValueRef now = LLVMBuildPtrToInt(w->builder, start, w->i64, "");
    if (may_sweep_arrays(w))
        open_later_page(w, now, size);
    if (!loop)
        prefetch_leaps_ahead(w, now, size, BLOCKS_AHEAD);
    else if (holds_lane_change(w, loop))
        prefetch_leaps_ahead(w, now, size, 1);
    else if (flow_loop_holds(loop, adds_grid_stride))
        prefetch_for_later_group(w, now, size);
    else
        prefetch_leaps_ahead(w, now, size, ROUNDS_AHEAD);
}
