/* Loads and stores: chooses for each the quickest way that its address allows. */
#include "backends/cpu/vector/address.h"

static LLVMValueRef both(Widener *w, LLVMValueRef a, LLVMValueRef b) {
    return LLVMIsConstant(a) && !LLVMIsNull(a) ? b : LLVMBuildAnd(w->builder, a, b, "");
}

static LLVMValueRef transfer_if(Widener *w, LLVMValueRef condition, Transfer *usual, const Access *likely,
                                Transfer *rare, const Access *access) {
    if (LLVMIsConstant(condition) && !LLVMIsNull(condition))
        return usual(w, likely);
    Fork fork = begin_usual_way(w, condition);
    begin_rare_way(w, &fork, usual(w, likely));
    return join_ways(w, &fork, rare(w, access));
}

static LLVMValueRef store_over_private(Widener *w, const Access *access) {
    LLVMValueRef old = load_vector(w, access->type, address_first(w, &access->address), 1);
    LLVMSetVolatile(old, true); /* or LLVM makes a masked store of it */
    Access all = *access;
    all.data = LLVMBuildSelect(w->builder, mask_to_vector(w, w->mask), access->data, old, "");
    return transfer_all_lanes(w, &all);
}

/* AVX2's masked moves are slow on some processors: stores always, and loads that miss the cache. */
static LLVMValueRef access_with_step(Widener *w, const Access *access) {
    bool is_quad = access->size == QUAD_SIZE, can_mask = w->kernel->level->has_mask_registers && !is_quad;
    if (access->address.is_private && !access->data)
        return transfer_all_lanes(w, access);
    if (access->address.is_private && !can_mask && !is_quad)
        return store_over_private(w, access);
    prefetch_next_turn(w, access, address_first(w, &access->address), w->width * access->size);
    LLVMValueRef is_simple = address_does_not_wrap(w, &access->address);
    if (can_mask)
        return transfer_if(w, is_simple, transfer_active_lanes, access, transfer_in_runtime, access);
    return transfer_if(w, both(w, is_simple, all_lanes_active(w)), transfer_all_lanes, access,
                       access->size < sizeof(uint32_t) ? transfer_in_runtime : transfer_anywhere, access);
}

static LLVMValueRef store_or_stream(Widener *w, const Access *access) {
    LLVMValueRef streams = both(w, address_does_not_wrap(w, &access->address), is_worth_streaming(w, access));
    streams = both(w, streams, all_lanes_active(w));
    return transfer_if(w, LLVMBuildNot(w->builder, streams, ""), access_with_step, access, stream_all_lanes,
                       access);
}

static LLVMValueRef access_spread(Widener *w, const Access *access) {
    LLVMValueRef is_simple = address_does_not_wrap(w, &access->address);
    if (!access->data && !access->address.is_private)
        is_simple = both(w, is_simple, all_lanes_active(w));
    prefetch_next_turn(w, access, address_first(w, &access->address),
                       w->width * address_step(&access->address));
    return transfer_if(w, is_simple, access->data ? store_spread_lanes : load_spread_lanes, access,
                       access->data ? transfer_in_runtime : transfer_anywhere, access);
}

static LLVMValueRef perform(Widener *w, const Access *access) {
    int64_t step = address_step(&access->address);
    if (may_stream(w, access))
        return store_or_stream(w, access);
    if (step == access->size || (step > QUAD_SIZE && access->size == QUAD_SIZE))
        return access_with_step(w, access);
    if (is_spread(w, step, access->size, access->data))
        return access_spread(w, access);
    if (may_load_from_windows(w, access))
        return load_from_windows(w, access);

    Access guess = *access;
    LLVMValueRef is_right = address_guess_step(w, &access->address, access->size, &guess.address);
    if (!is_right)
        return transfer_anywhere(w, access);
    is_right = both(w, both(w, is_right, address_does_not_wrap(w, &guess.address)), all_lanes_active(w));
    return transfer_if(w, is_right, transfer_all_lanes, &guess, transfer_anywhere, access);
}

LLVMValueRef access_number(Widener *w, LLVMTypeRef type, LLVMValueRef data, LLVMValueRef old) {
    unsigned size = LLVMGetIntTypeWidth(bits_of(w, type)) / 8;
    return perform(w, &(Access){data, vector_type(w, type), size, address_of(w, pointer_of(old)), old});
}

/* `type` is a short vector, and `wide` its wide form to store, or NULL to load it. */
static LLVMValueRef access_short_vector(Widener *w, LLVMTypeRef type, LLVMValueRef wide, LLVMValueRef old) {
    if (LLVMGetIntTypeWidth(bits_of(w, type)) < 8 * QUAD_SIZE) {
        LLVMValueRef bits = access_number(w, bits_of(w, type), wide ? pack_bits(w, wide, type) : NULL, old);
        return wide ? NULL : unpack_bits(w, bits, type);
    }
    LLVMTypeRef quad = LLVMVectorType(w->i32, QUAD_WORDS);
    LLVMValueRef data = wide ? recast_members(w, wide, type, quad) : NULL;
    LLVMValueRef words =
        perform(w, &(Access){data, wide_type(w, quad), QUAD_SIZE, address_of(w, pointer_of(old)), old});
    return wide ? NULL : recast_members(w, words, quad, type);
}

static void access_neighbours(Widener *w, const Neighbours *neighbours) {
    LLVMValueRef first = neighbours->accesses[0], members[QUAD_SIZE], wide = NULL;
    LLVMTypeRef integer = bits_of(w, LLVMTypeOf(value_of(first))),
                type = LLVMVectorType(integer, neighbours->count);
    if (LLVMIsAStoreInst(first)) {
        for (unsigned i = 0; i < neighbours->count; i++)
            members[i] = LLVMBuildBitCast(w->builder, get_vector(w, value_of(neighbours->accesses[i])),
                                          vector_type(w, integer), "");
        wide = make_struct(w, wide_type(w, type), members);
    }
    wide = access_short_vector(w, type, wide, first);
    for (unsigned i = 0; wide && i < neighbours->count; i++)
        if (neighbours->accesses[i])
            define(w, neighbours->accesses[i],
                   LLVMBuildBitCast(w->builder, LLVMBuildExtractValue(w->builder, wide, i, ""),
                                    vector_type(w, LLVMTypeOf(neighbours->accesses[i])), ""));
}

void keep_order(Widener *w, LLVMValueRef instruction) {
    if (LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction))
        LLVMBuildFence(w->builder, LLVMAtomicOrderingAcquireRelease, true, "");
}

static void access_alone(Widener *w, LLVMValueRef instruction) {
    LLVMValueRef pointer = pointer_of(instruction), value = value_of(instruction);
    LLVMValueRef data = LLVMIsAStoreInst(instruction) ? get_vector(w, value) : NULL;
    keep_order(w, instruction);
    if (shape_is_uniform(w->shapes, pointer)) /* of the lanes that write one address, any may be the last */
        store_vector(w, LLVMBuildExtractElement(w->builder, data, first_lane(w, w->mask), ""),
                     get_scalar(w, pointer), 1);
    else
        define(w, instruction, access_number(w, LLVMTypeOf(value), data, instruction));
    keep_order(w, instruction);
}

void widen_access(Widener *w, LLVMValueRef instruction) {
    bool is_uniform = shape_is_uniform(w->shapes, pointer_of(instruction));
    const Neighbours *neighbours = is_uniform ? NULL : find_neighbours(w, instruction);
    if (!access_size(w, instruction))
        widen_lane_by_lane(w, instruction);
    else if (!neighbours)
        access_alone(w, instruction);
    else if (instruction == neighbours->accesses[LLVMIsAStoreInst(instruction) ? neighbours->count - 1 : 0])
        access_neighbours(w, neighbours);
}
