/* What generated code and the runtime that is linked into each CPU image agree on. Both come from the
 * same build, so none of this is part of a file format. */
#pragma once

#include "support/cpu_abi.h"

/* How a block's threads are dealt to groups. A group is the threads that run together as SIMD lanes. */
typedef enum {
    /* Up to `width` neighbours in one row: x rises with the lane, y and z are the same for all. */
    LAYOUT_ROWS,
    /* The same, but also within one warp, at their places in it. Odd rows make more and emptier groups. */
    LAYOUT_WARP_ROWS,
    /* Whole warps, with their thread ids in a table. */
    LAYOUT_WARPS,
    /* One thread: the general path, and kernels that are quicker so. */
    LAYOUT_THREADS,
} Layout;

/* The linker puts this in the image as `cpu_facts`. */
typedef struct {
    uint32_t layout, width;
    uint32_t suspends;          /* a group may stop part-way, so each needs its own stack */
    uint32_t stack_grows;       /* through recursion or alloca */
    uint32_t zeroes_subnormals; /* the processor reads subnormal operands as zeros */
    /* Blocks of several rows that are no longer than this go to a second image, which starts
     * `second_image` bytes after these facts and has whole warps. 0 if there is none. */
    uint32_t short_row;
    uint64_t second_image;
    uint64_t stack_size; /* of all the kernel's frames */
} CpuFacts;

enum { GROUP_HISTORIES = 64 };

/* The first argument of every generated function. */
typedef struct Group {
    const void *parameters;
    const LaunchRecord *launch;
    char *shared; /* 32 KiB before and after it may be read, and a vector's length written back */
    uint32_t block_id[3];
    uint32_t lanes; /* of the running fragment; a call that suspends may take some away */

    /* While the block is a ring. A group goes on at `parked.code`, with its own address in r12. */
    uint32_t ring_lanes; /* 0 once the ring is dissolved */
    struct Group *next, *previous;
    struct {
        void *stack, *frame, *code;
    } parked;

    /* In the row layouts a thread's x is thread_id[0] * width + column + lane. */
    uint32_t thread_id[3];
    int32_t column;
    uint32_t first_lane;        /* the place in its warp of the group's lane 0, a multiple of the width */
    uint32_t single_lane;       /* the lane for which a scalar function runs */
    const uint32_t *thread_ids; /* LAYOUT_WARPS: indexed by axis * MAX_BLOCK_THREADS + lane */
    const uint32_t *live;       /* the lanes of its warp that have not exited */

    const uint32_t *results;  /* of a shuffle or ballot, by lane */
    const uint32_t *operands; /* the same for a whole-warp call, with a CpuOperand for each word */

    uint64_t private_start, private_size; /* the addresses of all local memory */
    const char *stack_limit;
    uint64_t launch_threads;

    /* The runtime's own. */
    struct Block *block;
    struct Warp *warp;
    struct Fragment *running; /* the fragment whose frames are on the stack */
    char *stack_top;
    uint32_t all_lanes;

    uint64_t histories[GROUP_HISTORIES]; /* where the kernel's accesses last went */
} Group;

/* Vectors go to and from the runtime through this, on the caller's stack. */
typedef struct {
    _Alignas(64) union {
        uint8_t u8[WARP_SIZE];
        uint16_t u16[WARP_SIZE];
        uint32_t u32[WARP_SIZE];
        uint64_t u64[WARP_SIZE];
        uint32_t quad[4][WARP_SIZE]; /* 16 bytes for each lane, word by word */
    } data;
    union {
        uint32_t u32[WARP_SIZE];
        uint64_t u64[WARP_SIZE];
    } index;
    uint32_t members[WARP_SIZE];
} Exchange;

/* Where a function takes `active`, those are the lanes that make the call. If it has to wait while the
 * fragment has other lanes, it returns twice, like fork: once for each set, told apart by `lanes`. */

/* For calls that mostly go on in another coroutine. The caller saves just the registers that it needs, and
 * those that never change only once. */
#ifdef __clang__
#define SWITCHES __attribute__((preserve_none))
#else
#define SWITCHES /* the compiler's side only reads these declarations */
#endif

/* Else the caller would spill every vector around the call, also where it hardly ever makes it. */
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

__attribute__((visibility("hidden"))) void cpu_kernel(Group *group);

SWITCHES void cpu_barrier(Group *group, uint32_t active);
/* `votes` is a set of lanes. */
uint32_t cpu_barrier_count(Group *group, uint32_t active, uint32_t votes);
uint32_t cpu_named_barrier(Group *group, uint32_t active, uint32_t id, uint32_t threads, uint32_t votes);
void cpu_barrier_arrive(Group *group, uint32_t active, uint32_t id, uint32_t threads);

/* Values come in the exchange's `data`, and sources in its `index`. */
#define MEMBERS_BY_LANE (1ull << WARP_SIZE) /* each lane has its own `members` in the exchange */
SWITCHES void cpu_shuffle(Group *group, uint32_t active, uint64_t members, const Exchange *exchange);
SWITCHES void cpu_ballot(Group *group, uint32_t active, uint64_t members, const Exchange *exchange,
                         uint32_t votes);
uint32_t cpu_active_mask(Group *group, uint32_t active);

/* Gathers `count` words of arguments from all the groups of a warp, and calls `function` once with them.
 * It leaves its results in their place. */
enum { MAX_WARP_OPERANDS = 48 };
typedef uint32_t CpuOperand[WARP_SIZE];
typedef void CpuWarpFunction(Group *group, uint32_t active, CpuOperand *operands);
SWITCHES void cpu_call_as_warp(Group *group, uint32_t active, CpuWarpFunction *function,
                               const CpuOperand *operands, uint32_t count);

uint32_t cpu_thread_shuffle(Group *group, uint32_t members, uint32_t value, uint32_t source);
uint32_t cpu_thread_ballot(Group *group, uint32_t members, uint32_t vote);

/* Called in each round of a loop that may be waiting for another thread. */
void cpu_spin(Group *group, uint32_t active, uint32_t round);
/* Lets the block's other fragments run. */
void cpu_pause(Group *group);
/* Called before each access that may count on the warp running in step. */
void cpu_stay_in_step(Group *group);
/* Lets the block's other threads run as far, once. */
void cpu_let_others_read(Group *group);
void cpu_exit(Group *group, uint32_t active);
_Noreturn void cpu_fail(Group *group, uint32_t error);
void cpu_check_stack(Group *group, uint64_t wanted);
uint64_t cpu_nanoseconds(Group *group);
uint32_t cpu_processor_id(Group *group);

/* Loads into `data` and stores from it, for elements of 1, 2, 4, 8 and 16 bytes. A lane's address is
 *   cpu_load_lane_N:     base + scale * (int32_t)(start + stride * lane)
 *   cpu_load_index32_N:  base + scale * (int32_t)(start + stride * index.u32[lane])
 *   cpu_load_index64_N:  base + scale * index.u64[lane]
 * and cpu_store_* are alike. These and all the functions below are KEEPS_REGISTERS. */
typedef void CpuTransfer(Exchange *exchange, uint32_t active, uint64_t base, uint64_t scale, uint32_t start,
                         uint32_t stride);

/* cpu_add_i32, _i64, _f32 and _f64 add each active lane's `data` at base + index.u32[lane] in shared memory.
 * cpu_fetch_and_add_* also leave in `data` what was there. */
typedef void CpuSharedSum(Exchange *exchange, uint32_t active, char *base);
/* cpu_count is cpu_add_i32 for one term in all lanes. */
typedef void CpuCount(Exchange *exchange, uint32_t active, char *base, uint32_t term);

/* cpu_global_add_* add atomically at the address index.u64[lane], and always leave what was there. */
typedef void CpuGlobalSum(Exchange *exchange, uint32_t active);
