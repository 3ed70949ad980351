/* Loads and stores for all the lanes of a group, where generated code could not prove the addresses
 * contiguous. They often are, or nearly, so each hardware vector is tested before going lane by lane. */
#include "backends/cpu/runtime/block.h"

typedef uint32_t Quad __attribute__((ext_vector_type(4), aligned(1)));

typedef enum { BY_LANE, BY_INDEX32, BY_INDEX64 } Indexing;

typedef struct {
    Exchange *exchange;
    uint64_t base, scale;
    uint32_t start, stride;
    Indexing indexing;
    size_t size;
    bool is_store;
} Transfer;

INLINE char *address_of(const Transfer *t, uint32_t lane) {
    if (t->indexing == BY_INDEX64)
        return (char *)(t->base + t->scale * t->exchange->index.u64[lane]);
    uint32_t index = t->indexing == BY_LANE ? lane : t->exchange->index.u32[lane];
    return (char *)(t->base + t->scale * (int32_t)(t->start + t->stride * index));
}

INLINE void move(const Transfer *t, uint32_t lane, char *address, size_t count) {
    char *data = (char *)&t->exchange->data + lane * t->size;
    __builtin_memcpy(t->is_store ? address : data, t->is_store ? data : address, count * t->size);
}

/* Whether the chunk that starts at lane `first` has its elements next to each other. */
INLINE bool is_contiguous(const Transfer *t, uint32_t first) {
    const Words lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    if (address_of(t, first + CHUNK - 1) - address_of(t, first) != (ptrdiff_t)((CHUNK - 1) * t->size))
        return false;
    if (t->indexing == BY_LANE)
        return t->scale * (int32_t)t->stride == t->size;
    if (t->indexing == BY_INDEX32) {
        const Words index = *(const Words *)&t->exchange->index.u32[first];
        const uint32_t step = index[1] - index[0];
        return t->scale * (int32_t)(t->stride * step) == t->size &&
               !__builtin_reduce_or(index ^ (index[0] + lanes * step));
    }
    const Longs index = *(const Longs *)&t->exchange->index.u64[first];
    const uint32_t step = (uint32_t)(index[1] - index[0]);
    return t->scale * step == t->size &&
           !__builtin_reduce_or(index ^ (index[0] + __builtin_convertvector(lanes * step, Longs)));
}

INLINE void transfer(const Transfer *t, uint32_t active) {
    for (uint32_t first = 0; active; first += CHUNK, active >>= CHUNK) {
        if ((active & WHOLE_CHUNK) != WHOLE_CHUNK) {
            EACH_LANE (lane, active & WHOLE_CHUNK)
                move(t, first + lane, address_of(t, first + lane), 1);
        } else if (is_contiguous(t, first)) {
            move(t, first, address_of(t, first), CHUNK);
        } else {
            for (uint32_t lane = 0; lane < CHUNK; lane++)
                move(t, first + lane, address_of(t, first + lane), 1);
        }
    }
}

INLINE void transpose_squares(Words vectors[4]) {
    Words mixed[4];
    for (uint32_t i = 0; i < 4; i += 2) {
        mixed[i] = __builtin_shufflevector(vectors[i], vectors[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        mixed[i + 1] = __builtin_shufflevector(vectors[i], vectors[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (uint32_t i = 0; i < 4; i += 2) {
        vectors[i] = __builtin_shufflevector(mixed[i / 2], mixed[i / 2 + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        vectors[i + 1] = __builtin_shufflevector(mixed[i / 2], mixed[i / 2 + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

/* Lanes that are not active move their 16 bytes from or to a dummy, since branches would be mispredicted. */
INLINE void transfer_quads(const Transfer *t, uint32_t active) {
    Quad dummy = 0;
    for (uint32_t first = 0; active; first += CHUNK, active >>= CHUNK) {
        Words vectors[4];
        for (uint32_t i = 0; i < 4 && t->is_store; i++)
            vectors[i] = *(Words *)&t->exchange->data.quad[i][first];
        if (t->is_store)
            transpose_squares(vectors);
#pragma unroll
        for (uint32_t lane = 0; lane < CHUNK; lane++) {
            Quad *wanted = (Quad *)address_of(t, first + lane);
            __asm__("" : "+r"(wanted)); /* or LLVM skips working it out */
            Quad *quad = __builtin_unpredictable(active >> lane & 1) ? wanted : &dummy;
            if (t->is_store)
                *quad = lane < 4 ? vectors[lane].lo : vectors[lane - 4].hi;
            else if (lane < 4)
                vectors[lane] = quad->xyzwxyzw;
            else
                vectors[lane - 4].hi = *quad;
        }
        if (!t->is_store)
            transpose_squares(vectors);
        for (uint32_t i = 0; i < 4 && !t->is_store; i++)
            *(Words *)&t->exchange->data.quad[i][first] = vectors[i];
    }
}

#define TRANSFER(name, indexing, size, is_store)                                                  \
    KEEPS_REGISTERS CpuTransfer name;                                                             \
    KEEPS_REGISTERS void name(Exchange *exchange, uint32_t active, uint64_t base, uint64_t scale, \
                              uint32_t start, uint32_t stride) {                                  \
        const Transfer t = {exchange, base, scale, start, stride, indexing, size, is_store};      \
        (size) == sizeof(Quad) ? transfer_quads(&t, active) : transfer(&t, active);               \
    }

#define TRANSFERS_OF_SIZE(size)                                \
    TRANSFER(cpu_load_lane_##size, BY_LANE, size, false)       \
    TRANSFER(cpu_load_index32_##size, BY_INDEX32, size, false) \
    TRANSFER(cpu_load_index64_##size, BY_INDEX64, size, false) \
    TRANSFER(cpu_store_lane_##size, BY_LANE, size, true)       \
    TRANSFER(cpu_store_index32_##size, BY_INDEX32, size, true) \
    TRANSFER(cpu_store_index64_##size, BY_INDEX64, size, true)

TRANSFERS_OF_SIZE(1)
TRANSFERS_OF_SIZE(2)
TRANSFERS_OF_SIZE(4)
TRANSFERS_OF_SIZE(8)
TRANSFERS_OF_SIZE(16)
