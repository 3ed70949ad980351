/* Accesses whose step is a few times their size: one member of an array of small structs, or one channel of
 * pixels. They move whole registers from the first lane's item to the last one's, with a permutation for
 * each. A part is the lanes whose items fill one register, and a piece is one of the registers that they
 * span. */
#include "backends/cpu/vector/address.h"

enum { WIDEST_SPREAD = 4 };

bool is_spread(const Widener *w, int64_t step, unsigned size, bool is_store) {
    const CpuLevel *level = w->kernel->level;
    return (is_store ? level->has_mask_registers : level->vector_lanes >= 8) && !w->kernel->is_huge &&
           size < QUAD_SIZE && step > size && step <= (int64_t)WIDEST_SPREAD * size && step % size == 0;
}

typedef struct {
    unsigned pieces, count; /* of each part */
    LLVMTypeRef type;       /* of a piece */
    LLVMValueRef first;
} Spread;

static Spread spread_of(Widener *w, const Access *access) {
    const unsigned lanes = w->kernel->level->vector_lanes * sizeof(uint32_t) / access->size;
    const unsigned count = lanes < w->width ? lanes : w->width;
    return (Spread){address_step(&access->address) / access->size, count,
                    LLVMVectorType(LLVMGetElementType(access->type), count),
                    address_first(w, &access->address)};
}

static LLVMValueRef piece_pointer(Widener *w, const Spread *spread, unsigned part, unsigned start) {
    LLVMValueRef offset = word(w, part * spread->count * spread->pieces + start);
    return LLVMBuildGEP2(w->builder, LLVMGetElementType(spread->type), spread->first, &offset, 1, "");
}

static LLVMValueRef load_part(Widener *w, const Spread *spread, unsigned part) {
    const unsigned count = spread->count, pieces = spread->pieces;
    LLVMValueRef items = LLVMGetPoison(spread->type), places[WARP_SIZE];
    for (unsigned piece = 0; piece < pieces; piece++) {
        /* The last piece is moved back, to end with the last item. */
        unsigned start = piece * count - (piece + 1 == pieces ? pieces - 1 : 0);
        for (unsigned lane = 0; lane < count; lane++)
            places[lane] = word(w, lane * pieces - start < count ? count + lane * pieces - start : lane);
        LLVMValueRef loaded = load_vector(w, spread->type, piece_pointer(w, spread, part, start), 1);
        items = LLVMBuildShuffleVector(w->builder, items, loaded, LLVMConstVector(places, count), "");
    }
    return items;
}

LLVMValueRef load_spread_lanes(Widener *w, const Access *access) {
    const Spread spread = spread_of(w, access);
    LLVMValueRef parts[WARP_SIZE] = {0};
    for (unsigned part = 0; part < w->width / spread.count; part++)
        parts[part] = load_part(w, &spread, part);
    for (size_t left = w->width / spread.count; left > 1; left /= 2)
        for (size_t i = 0; i < left / 2; i++)
            parts[i] = join_vectors(w, parts[2 * i], parts[2 * i + 1]);
    return parts[0];
}

static void store_piece(Widener *w, const Spread *spread, LLVMValueRef data, unsigned part, unsigned start) {
    LLVMBuilderRef builder = w->builder;
    const unsigned first_lane = part * spread->count + (start + spread->pieces - 1) / spread->pieces;
    LLVMValueRef sources[WARP_SIZE];
    uint32_t taken = 0;
    for (unsigned place = 0, lane = first_lane; place < spread->count; place++) {
        bool is_item = (start + place) % spread->pieces == 0;
        sources[place] = is_item ? word(w, lane++) : LLVMGetPoison(w->i32);
        taken |= (uint32_t)is_item << place;
    }
    LLVMValueRef active = LLVMBuildLShr(builder, w->mask, word(w, first_lane), "");
    LLVMValueRef places = ir_intrinsic(builder, "llvm.x86.bmi.pdep.32", NULL, VALUES(active, word(w, taken)));
    places = LLVMBuildTrunc(builder, places, LLVMIntTypeInContext(w->kernel->context, spread->count), "");
    store_masked(w, LLVMBuildShuffleVector(builder, data, data, LLVMConstVector(sources, spread->count), ""),
                 piece_pointer(w, spread, part, start),
                 LLVMBuildBitCast(builder, places, LLVMVectorType(w->i1, spread->count), ""));
}

LLVMValueRef store_spread_lanes(Widener *w, const Access *access) {
    const Spread spread = spread_of(w, access);
    for (unsigned part = 0; part < w->width / spread.count; part++)
        for (unsigned piece = 0; piece < spread.pieces; piece++)
            store_piece(w, &spread, access->data, part, piece * spread.count);
    return NULL;
}
