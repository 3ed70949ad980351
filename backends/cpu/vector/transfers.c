/* The ways to move one access's data: vector moves, gathers, scatters and calls of the runtime. */
#include "backends/cpu/vector/address.h"

#include <stddef.h>
#include <string.h>

static LLVMValueRef masked_intrinsic(const Widener *w, const char *name, LLVMTypeRef type,
                                     LLVMValueRef where) {
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(where)};
    return LLVMGetIntrinsicDeclaration(w->kernel->module, LLVMLookupIntrinsicID(name, strlen(name)),
                                       overloads, 2);
}

static LLVMValueRef call_masked(Widener *w, const char *name, LLVMTypeRef type, LLVMValueRef data,
                                LLVMValueRef where) {
    LLVMValueRef function = masked_intrinsic(w, name, type, where), lanes = mask_to_vector(w, w->mask);
    if (!data)
        return ir_call(w->builder, function, VALUES(where, lanes, LLVMConstNull(type)));
    ir_call(w->builder, function, VALUES(data, where, lanes));
    return NULL;
}

void store_masked(Widener *w, LLVMValueRef vector, LLVMValueRef pointer, LLVMValueRef places) {
    ir_call(w->builder, masked_intrinsic(w, "llvm.masked.store", LLVMTypeOf(vector), pointer),
            VALUES(vector, pointer, places));
}

static LLVMValueRef quad_word(Widener *w, LLVMValueRef quad, unsigned index) {
    return LLVMBuildExtractValue(w->builder, quad, index, "");
}

static LLVMValueRef exchange_word(Widener *w, unsigned index) {
    return exchange_field(w, offsetof(Exchange, data) + index * sizeof(CpuOperand));
}

static void write_exchange(Widener *w, const Access *access) {
    if (access->size < QUAD_SIZE)
        store_vector(w, access->data, exchange_word(w, 0), VECTOR_ALIGNMENT);
    for (unsigned i = 0; i < QUAD_WORDS && access->size == QUAD_SIZE; i++)
        store_vector(w, quad_word(w, access->data, i), exchange_word(w, i), VECTOR_ALIGNMENT);
}

static LLVMValueRef read_exchange(Widener *w, const Access *access) {
    if (access->size < QUAD_SIZE)
        return load_vector(w, access->type, exchange_word(w, 0), VECTOR_ALIGNMENT);
    LLVMValueRef quad = LLVMGetPoison(access->type);
    for (unsigned i = 0; i < QUAD_WORDS; i++)
        quad = LLVMBuildInsertValue(
            w->builder, quad, load_vector(w, vector_type(w, w->i32), exchange_word(w, i), VECTOR_ALIGNMENT),
            i, "");
    return quad;
}

LLVMValueRef transfer_in_runtime(Widener *w, const Access *access) {
    const Address address = address_made_signed(w, access->address);
    const char *indexing = "lane";
    if (address.index) {
        indexing = address.may_wrap ? "index32" : "index64";
        store_vector(w, get_vector(w, address.index), exchange_field(w, offsetof(Exchange, index)),
                     VECTOR_ALIGNMENT);
    }
    if (access->data)
        write_exchange(w, access);
    const char *name =
        arena_printf(w->arena, "cpu_%s_%s_%u", access->data ? "store" : "load", indexing, access->size);
    call_with_exchange(w, name,
                       VALUES(address.base, LLVMConstInt(w->i64, address.scale, true), address.start,
                              word(w, address.stride)),
                       4);
    return access->data ? NULL : read_exchange(w, access);
}

/* x86 gathers nothing shorter than a word. The aligned one around an element is always on its page. */
static LLVMValueRef gather_within_words(Widener *w, const Access *access) {
    LLVMBuilderRef builder = w->builder;
    LLVMTypeRef words = vector_type(w, w->i32);
    LLVMValueRef pointers = address_pointers(w, &access->address), shift = LLVMConstNull(words);
    if (!access->address.is_private) {
        LLVMValueRef numbers = LLVMBuildPtrToInt(builder, pointers, vector_type(w, w->i64), "");
        LLVMValueRef aligned = LLVMBuildAnd(builder, numbers, splat(w, LLVMConstInt(w->i64, -4, true)), "");
        pointers = LLVMBuildIntToPtr(builder, aligned, LLVMTypeOf(pointers), "");
        shift = LLVMBuildShl(builder, LLVMBuildTrunc(builder, numbers, words, ""), splat(w, word(w, 3)), "");
        shift = LLVMBuildAnd(builder, shift, splat(w, word(w, 24)), "");
    }
    LLVMValueRef bits =
        LLVMBuildLShr(builder, call_masked(w, "llvm.masked.gather", words, NULL, pointers), shift, "");
    bits = LLVMBuildTrunc(builder, bits, vector_type(w, bits_of(w, LLVMGetElementType(access->type))), "");
    return LLVMBuildBitCast(builder, bits, access->type, "");
}

LLVMValueRef transfer_anywhere(Widener *w, const Access *access) {
    const CpuLevel *level = w->kernel->level;
    bool is_short = access->size < sizeof(uint32_t);
    bool has_instruction = access->data ? level->has_mask_registers && !is_short : level->has_gathers;
    if (!has_instruction || access->size == QUAD_SIZE)
        return transfer_in_runtime(w, access);
    if (is_short)
        return gather_within_words(w, access);
    return call_masked(w, access->data ? "llvm.masked.scatter" : "llvm.masked.gather", access->type,
                       access->data, address_pointers(w, &access->address));
}

/* In each four lanes, takes the words that `pattern` names: 0 to 3 are of `a`, and 4 to 7 of `b`. */
static LLVMValueRef shuffle_fours(Widener *w, LLVMValueRef a, LLVMValueRef b, const unsigned *pattern) {
    LLVMValueRef places[WARP_SIZE];
    for (unsigned lane = 0; lane < w->width; lane++)
        places[lane] = word(w, pattern[lane % 4] / 4 * w->width + pattern[lane % 4] % 4 + lane / 4 * 4);
    return LLVMBuildShuffleVector(w->builder, a, b, LLVMConstVector(places, w->width), "");
}

/* Each four lanes of the four vectors are a square. Transposed, vector i holds the quads of lanes 4n + i. */
static void transpose_squares(Widener *w, LLVMValueRef vectors[QUAD_WORDS]) {
    static const unsigned words[2][4] = {{0, 4, 1, 5}, {2, 6, 3, 7}},
                          pairs[2][4] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
    LLVMValueRef mixed[QUAD_WORDS];
    for (unsigned i = 0; i < QUAD_WORDS; i++)
        mixed[i] = shuffle_fours(w, vectors[i & 2], vectors[i | 1], words[i % 2]);
    for (unsigned i = 0; i < QUAD_WORDS; i++)
        vectors[i] = shuffle_fours(w, mixed[i / 2], mixed[i / 2 + 2], pairs[i % 2]);
}

static LLVMValueRef lane_pointer(Widener *w, LLVMValueRef first, const Access *access, unsigned lane) {
    LLVMValueRef offset = LLVMConstInt(w->i64, lane * address_step(&access->address), false);
    return LLVMBuildGEP2(w->builder, LLVMInt8TypeInContext(w->kernel->context), first, &offset, 1, "");
}

/* The quads of `count` lanes, from `lane` on and four apart, as one vector. */
static LLVMValueRef load_quads(Widener *w, LLVMValueRef first, const Access *access, unsigned lane,
                               unsigned count) {
    if (count == 1)
        return load_vector(w, LLVMVectorType(w->i32, QUAD_WORDS), lane_pointer(w, first, access, lane), 1);
    LLVMValueRef low = load_quads(w, first, access, lane, count / 2);
    return join_vectors(w, low, load_quads(w, first, access, lane + 2 * count, count / 2));
}

static LLVMValueRef transfer_all_quads(Widener *w, const Access *access) {
    LLVMValueRef first = address_first(w, &access->address), vectors[QUAD_WORDS];
    for (unsigned i = 0; i < QUAD_WORDS; i++)
        vectors[i] =
            access->data ? quad_word(w, access->data, i) : load_quads(w, first, access, i, w->width / 4);
    transpose_squares(w, vectors);
    if (!access->data)
        return make_struct(w, access->type, vectors);
    for (unsigned lane = 0; lane < w->width; lane++)
        store_vector(w, part_of_vector(w, vectors[lane % 4], lane / 4 * QUAD_WORDS, QUAD_WORDS),
                     lane_pointer(w, first, access, lane), 1);
    return NULL;
}

LLVMValueRef transfer_all_lanes(Widener *w, const Access *access) {
    if (access->size == QUAD_SIZE)
        return transfer_all_quads(w, access);
    LLVMValueRef pointer = address_first(w, &access->address);
    if (!access->data)
        return load_vector(w, access->type, pointer, 1);
    store_vector(w, access->data, pointer, 1);
    return NULL;
}

LLVMValueRef transfer_active_lanes(Widener *w, const Access *access) {
    return call_masked(w, access->data ? "llvm.masked.store" : "llvm.masked.load", access->type, access->data,
                       address_first(w, &access->address));
}
