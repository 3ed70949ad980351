/* Builds the function that runs a group of threads from the one that runs a single thread.
 *
 * A uniform value stays as it is, and a linear one keeps only its offset. A varying value has a wide
 * form: a vector, with pointers as integers; for an i1, a mask, which is an i32 with a bit for each
 * lane; for a struct, array or vector, an aggregate of its members' wide forms. The lanes that are not
 * active hold anything, and nothing runs with no lane active. */
#pragma once

#include "backends/cpu/vector/shapes.h"

enum {
    WIDEST_INTEGER = 128,
    REGISTER_WORDS = 16,   /* with AVX-512 */
    VECTOR_ALIGNMENT = 64, /* of variables, and of the fields of an Exchange */
};

typedef struct {
    const CpuKernel *kernel;
    Arena *arena;
    LLVMBuilderRef builder;
    unsigned width;
    LLVMTypeRef i1, i32, i64, pointer;
    const Map *wideners;      /* of the module, by old function */
    const Map *lane_changers; /* old functions that reach cpu_may_change_lanes */

    LLVMValueRef old, function;
    CallForm form;
    Locals locals;
    Schedule *schedule;
    const Shapes *shapes;
    Map values;
    Map neighbours;             /* by old load or store */
    LLVMBasicBlockRef *entries; /* of each step */
    LLVMValueRef *pending;      /* for each step, a variable with the lanes that have come to it */
    LLVMValueRef exchange;      /* an Exchange, made on first use */
    LLVMValueRef operands;      /* the same for the operands of whole-warp calls */
    ValueList slots;            /* and for those of loops over lanes */
    LLVMValueRef group;         /* a variable with the Group, in a function that has a barrier */
    unsigned histories;         /* how many of the Group's histories are taken */
    ValueList prefetched;       /* old accesses */

    const Step *step;
    LLVMValueRef mask; /* the active lanes */
} Widener;

/* normalize.c */
Locals normalize_function(const CpuKernel *kernel, LLVMValueRef function);

/* lists.c */
bool only_walks_lists(const Widener *w);

/* values.c */
LLVMTypeRef wide_type(const Widener *w, LLVMTypeRef type);
LLVMTypeRef vector_type(const Widener *w, LLVMTypeRef element);
/* The integer type of a linear value's offset. */
LLVMTypeRef offset_type(const Widener *w, LLVMValueRef old);
LLVMTypeRef bits_of(const Widener *w, LLVMTypeRef type);
/* 0 for a type that has no members. */
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);

/* The forms of a value of the old function. `get_vector` is `get_wide`, but gives an i1 as a vector. */
LLVMValueRef get_scalar(Widener *w, LLVMValueRef old);
LLVMValueRef get_offset(Widener *w, LLVMValueRef old);
LLVMValueRef get_wide(Widener *w, LLVMValueRef old);
LLVMValueRef get_vector(Widener *w, LLVMValueRef old);
bool has_vector_at_hand(const Widener *w, LLVMValueRef old);
/* `value` is the scalar, the offset or the wide form, as the shape of `old` says. */
void define(Widener *w, LLVMValueRef old, LLVMValueRef value);
void define_vector(Widener *w, LLVMValueRef old, LLVMValueRef vector);

LLVMValueRef word(const Widener *w, uint32_t value);
LLVMValueRef splat(Widener *w, LLVMValueRef scalar);
/* The constant 0, step, 2 * step and so on. */
LLVMValueRef lane_multiples(const Widener *w, LLVMTypeRef type, int64_t step);
LLVMValueRef scalar_member(Widener *w, LLVMValueRef scalar, unsigned index);
LLVMValueRef mask_to_vector(Widener *w, LLVMValueRef mask);
LLVMValueRef vector_to_mask(Widener *w, LLVMValueRef vector);
LLVMValueRef all_lanes_active(Widener *w);
/* The lowest lane in a mask that is not 0. */
LLVMValueRef first_lane(Widener *w, LLVMValueRef mask);
/* Takes `chosen` in the lanes of `mask`. `type` is the narrow type of both. */
LLVMValueRef blend(Widener *w, LLVMTypeRef type, LLVMValueRef mask, LLVMValueRef chosen, LLVMValueRef other);
LLVMValueRef new_variable(Widener *w, LLVMTypeRef type);
LLVMValueRef exchange_field(Widener *w, size_t offset);
/* Calls a function of the runtime that takes the Exchange and the mask, and then `arguments`. */
void call_with_exchange(Widener *w, const char *name, LLVMValueRef *arguments, unsigned count);
LLVMValueRef load_vector(Widener *w, LLVMTypeRef type, LLVMValueRef address, unsigned alignment);
void store_vector(Widener *w, LLVMValueRef vector, LLVMValueRef address, unsigned alignment);

/* packing.c */
LLVMValueRef make_struct(Widener *w, LLVMTypeRef type, const LLVMValueRef *members);
LLVMValueRef part_of_vector(Widener *w, LLVMValueRef vector, unsigned first, unsigned count);
LLVMValueRef join_vectors(Widener *w, LLVMValueRef low, LLVMValueRef high);
/* With AVX-512 only: for each of 16 or 32 lanes, the one of 32 words that its `places` names, modulo 32. */
LLVMValueRef permute_words(Widener *w, LLVMValueRef words, LLVMValueRef places);
/* A bit cast to or from a short vector goes through one integer for each lane. */
LLVMValueRef pack_bits(Widener *w, LLVMValueRef wide, LLVMTypeRef type);
LLVMValueRef unpack_bits(Widener *w, LLVMValueRef packed, LLVMTypeRef type);
/* The same between two short vectors, whose lengths are powers of two, through smaller integers. */
LLVMValueRef recast_members(Widener *w, LLVMValueRef wide, LLVMTypeRef from, LLVMTypeRef to);

/* control.c */
void widen_body(Widener *w);
LLVMBasicBlockRef next_block(Widener *w);
/* After a call that may have split the fragment: leaves the step in the part that has no lanes here. */
void leave_if_lanes_are_gone(Widener *w);
/* The same after a call in which single lanes may have exited. */
void narrow_to_remaining_lanes(Widener *w);

/* A usual and a rare way to compute one value, which may be NULL for both. */
typedef struct {
    LLVMBasicBlockRef usual_end, rare, after;
    LLVMValueRef usual_value;
} Fork;

Fork begin_usual_way(Widener *w, LLVMValueRef condition);
void begin_rare_way(Widener *w, Fork *fork, LLVMValueRef usual_value);
LLVMValueRef join_ways(Widener *w, Fork *fork, LLVMValueRef rare_value);

/* operations.c */
void widen_instruction(Widener *w, LLVMValueRef instruction);

/* comparisons.c */
void widen_comparison(Widener *w, LLVMValueRef instruction);

/* device_calls.c */
void widen_device_call(Widener *w, LLVMValueRef call);
LLVMTypeRef widened_function_type(const Widener *w);
/* Defines the old function's parameters, and returns the mask of the lanes that called it. */
LLVMValueRef receive_arguments(Widener *w);
void return_result(Widener *w, LLVMValueRef wide);

/* intrinsics.c */
void widen_intrinsic(Widener *w, LLVMValueRef call);
/* `names` are separated by spaces, and lack their "llvm.". */
bool calls_intrinsic_among(LLVMValueRef instruction, const char *names);
/* Whether the level has no vector form of a conversion between these types. */
bool converts_lane_by_lane(const Widener *w, LLVMTypeRef from, LLVMTypeRef to);

/* memory.c */
void widen_access(Widener *w, LLVMValueRef load_or_store);
/* Goes before and after the plain accesses that stand for an atomic or volatile one. x86 orders them as
 * acquire and release need, so only the compiler has to be held back. */
void keep_order(Widener *w, LLVMValueRef instruction);

/* atomics.c */
void widen_atomic(Widener *w, LLVMValueRef instruction);

/* dot_products.c */
bool is_dot_product(LLVMValueRef function);
void widen_dot_product(Widener *w, LLVMValueRef call);

/* collectives.c */
void widen_builtin(Widener *w, LLVMValueRef call);

/* ring.c */
void widen_barrier(Widener *w);
/* Finishes a function that has a `group`, so that it uses the address that its last barrier left. */
void read_group_from_variable(Widener *w);

/* lane_by_lane.c: the last resort, a loop over the active lanes. */
void widen_lane_by_lane(Widener *w, LLVMValueRef instruction);
/* The same with something else in the instruction's place, which gets a lane's operands. */
typedef LLVMValueRef LaneAction(Widener *w, LLVMValueRef instruction, LLVMValueRef *operands,
                                LLVMValueRef context);
void widen_by_action(Widener *w, LLVMValueRef instruction, LaneAction *action, LLVMValueRef context);
