/* Atomic additions to shared memory, as in a histogram. They need no lock, but lanes may meet at one
 * address, so they go in turn. A chunk's offsets are all read before its first store, which the processor
 * might otherwise wait for. */
#include "backends/cpu/runtime/block.h"

#define ADD(Type)                                     \
    do {                                              \
        typedef Type Cell __attribute__((may_alias)); \
        Cell *value = (Cell *)&exchange->data + lane; \
        const Cell old = *(Cell *)cell;               \
        *(Cell *)cell = old + *value;                 \
        if (fetches)                                  \
            *value = old;                             \
    } while (0)

INLINE void add(Exchange *exchange, uint32_t lane, char *cell, SumKind kind, bool fetches) {
    WITH_TYPE_OF(kind, ADD);
}

INLINE void sum(Exchange *exchange, uint32_t active, char *base, SumKind kind, bool fetches) {
    uint32_t first = 0;
    for (; (active & WHOLE_CHUNK) == WHOLE_CHUNK; active >>= CHUNK, first += CHUNK) {
        uint64_t offsets[CHUNK];
        for (uint32_t i = 0; i < CHUNK; i++)
            offsets[i] = (exchange->index.u32 + first)[i];
        for (uint32_t i = 0; i < CHUNK; i++)
            add(exchange, first + i, base + offsets[i], kind, fetches);
    }
    EACH_LANE (lane, active)
        add(exchange, first + lane, base + exchange->index.u32[first + lane], kind, fetches);
}

#define SHARED_SUM(name, kind, fetches)                                          \
    KEEPS_REGISTERS CpuSharedSum name;                                           \
    KEEPS_REGISTERS void name(Exchange *exchange, uint32_t active, char *base) { \
        sum(exchange, active, base, kind, fetches);                              \
    }

#define SHARED_SUMS(type, kind)             \
    SHARED_SUM(cpu_add_##type, kind, false) \
    SHARED_SUM(cpu_fetch_and_add_##type, kind, true)

SHARED_SUMS(i32, I32)
SHARED_SUMS(i64, I64)
SHARED_SUMS(f32, F32)
SHARED_SUMS(f64, F64)

KEEPS_REGISTERS CpuCount cpu_count;
KEEPS_REGISTERS void cpu_count(Exchange *exchange, uint32_t active, char *base, uint32_t term) {
    const uint32_t *index = exchange->index.u32;
    for (; (active & WHOLE_CHUNK) == WHOLE_CHUNK; active >>= CHUNK, index += CHUNK) {
        uint64_t offsets[CHUNK];
        for (uint32_t i = 0; i < CHUNK; i++)
            offsets[i] = index[i];
        for (uint32_t i = 0; i < CHUNK; i++)
            *(uint32_t *)(base + offsets[i]) += term;
    }
    EACH_LANE (lane, active)
        *(uint32_t *)(base + index[lane]) += term;
}
