/* Atomic additions to memory that other processors share. A locked instruction holds up all that follows, so
 * every cache line is asked for before the first, and lanes that lie in one aligned cell of 16 bytes share
 * one compare-and-swap. */
#include "backends/cpu/runtime/block.h"

enum { CELL = 16 };

typedef unsigned __int128 Cell;
typedef uint32_t CellWords __attribute__((vector_size(CELL), aligned(4), may_alias));

/* The lanes at which a cell starts that the next lanes fill, whether they are active or not. */
INLINE uint32_t find_cells(const uint64_t *addresses, uint32_t active, uint32_t size) {
    uint32_t starts = 0, followed = 0;
    for (uint32_t first = 0; active; first += CHUNK, active >>= CHUNK) {
        const Longs own = *(const Longs *)&addresses[first];
        starts |= LANES_WHERE(own % CELL == 0) << first;
        followed |= LANES_WHERE(__builtin_shufflevector(own, own, 1, 2, 3, 4, 5, 6, 7, 7) == own + size)
                    << first;
    }
    for (uint32_t place = 0; place + 1 < CELL / size; place++)
        starts &= followed >> place;
    return starts;
}

/* The lanes that go with each kind of instruction. */
typedef struct {
    uint32_t cells, singles;
} Shares;

INLINE Shares share_and_prefetch(const uint64_t *addresses, uint32_t active, uint32_t size) {
    uint32_t needed = 0;
    for (uint32_t place = 0; place < CELL / size; place++)
        needed |= active >> place;
    const uint32_t cells = find_cells(addresses, active, size) & needed;
    const Shares shares = {cells, active & ~(cells * ((1 << CELL / size) - 1))};
    EACH_LANE (lane, shares.cells | shares.singles)
        __asm__ volatile("prefetchw (%0)" ::"r"(addresses[lane]));
    return shares;
}

INLINE uint32_t size_of(SumKind kind) {
    return kind == I32 || kind == F32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

INLINE CellWords add_cells(CellWords a, CellWords b, SumKind kind) {
    typedef uint64_t Integers __attribute__((vector_size(CELL)));
    typedef float Floats __attribute__((vector_size(CELL)));
    typedef double Doubles __attribute__((vector_size(CELL)));
    return kind == I32   ? a + b
           : kind == I64 ? (CellWords)((Integers)a + (Integers)b)
           : kind == F32 ? (CellWords)((Floats)a + (Floats)b)
                         : (CellWords)((Doubles)a + (Doubles)b);
}

/* `active` starts with the cell's first lane. */
INLINE void add_to_cell(uint64_t address, CellWords *terms, uint32_t active, SumKind kind) {
    const CellWords bits =
        size_of(kind) == sizeof(uint32_t) ? (CellWords){1, 2, 4, 8} : (CellWords){1, 1, 2, 2};
    const CellWords chosen = (CellWords)((bits & active) == bits);
    CellWords old, new;
    do {
        old = *(const volatile CellWords *)address;
        new = (add_cells(old, *terms, kind) & chosen) | (old & ~chosen);
    } while (!__sync_bool_compare_and_swap((Cell *)address, (Cell)old, (Cell)new));
    *terms = old;
}

#define ADD(Type)                                                             \
    do {                                                                      \
        typedef Type Item __attribute__((may_alias));                         \
        Item *term = (Item *)&exchange->data + lane;                          \
        *term = __atomic_fetch_add((Type *)address, *term, __ATOMIC_SEQ_CST); \
    } while (0)

INLINE void add_alone(uint64_t address, Exchange *exchange, uint32_t lane, SumKind kind) {
    WITH_TYPE_OF(kind, ADD);
}

INLINE void sum(Exchange *exchange, uint32_t active, SumKind kind) {
    const uint64_t *addresses = exchange->index.u64;
    const Shares shares = share_and_prefetch(addresses, active, size_of(kind));
    EACH_LANE (lane, shares.cells)
        add_to_cell(addresses[lane], (CellWords *)((char *)&exchange->data + (size_t)lane * size_of(kind)),
                    active >> lane, kind);
    EACH_LANE (lane, shares.singles)
        add_alone(addresses[lane], exchange, lane, kind);
}

#define GLOBAL_SUM(name, kind)                                       \
    KEEPS_REGISTERS CpuGlobalSum name;                               \
    KEEPS_REGISTERS void name(Exchange *exchange, uint32_t active) { \
        sum(exchange, active, kind);                                 \
    }

GLOBAL_SUM(cpu_global_add_i32, I32)
GLOBAL_SUM(cpu_global_add_i64, I64)
GLOBAL_SUM(cpu_global_add_f32, F32)
GLOBAL_SUM(cpu_global_add_f64, F64)
