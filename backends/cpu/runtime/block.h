/* The state of the one block that a worker runs, which lives at the start of its scratch memory.
 *
 * Each group runs as a coroutine. When some of its lanes must wait and the others are elsewhere in the
 * code, it splits into fragments: copies of the coroutine that take turns on the group's stack. So any
 * lane can wait for any other, as on Volta, and groups that stay converged pay nothing for that. */
#pragma once

#include "backends/cpu/runtime/interface.h"

#include <stdbool.h>
#include <stddef.h>

#define INLINE __attribute__((always_inline)) static inline

enum { BARRIER_COUNT = 16, MAX_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

/* The runtime works on lanes in chunks, of which a group has a whole number. */
enum { CHUNK = 8, WHOLE_CHUNK = (1 << CHUNK) - 1 };
typedef uint32_t Words __attribute__((ext_vector_type(CHUNK), aligned(4)));
typedef uint64_t Longs __attribute__((ext_vector_type(CHUNK), aligned(8)));
typedef bool Bits __attribute__((ext_vector_type(CHUNK)));

#define LANES_WHERE(comparison) \
    (uint32_t)__builtin_bit_cast(uint8_t, __builtin_convertvector(comparison, Bits))

typedef enum { I32, I64, F32, F64 } SumKind;

#define WITH_TYPE_OF(kind, DO)  \
    do {                        \
        if ((kind) == I32)      \
            DO(uint32_t);       \
        else if ((kind) == I64) \
            DO(uint64_t);       \
        else if ((kind) == F32) \
            DO(float);          \
        else                    \
            DO(double);         \
    } while (0)

#define EACH_LANE(lane, set)                                                                             \
    for (uint32_t lane##_left = (set), lane; lane##_left && ((lane) = __builtin_ctz(lane##_left), true); \
         lane##_left &= lane##_left - 1)

typedef struct Fragment {
    void *stack_pointer;
    struct Fragment *next; /* in the queue that it is in */
    Group *group;
    uint32_t lanes;
    uint32_t votes; /* what its named barrier counted */
} Fragment;

typedef struct {
    Fragment *first, **end;
} Queue;

typedef struct {
    Queue waiting;
    uint32_t votes;
    uint32_t threads;            /* how many it waits for; 0 for all */
    uint32_t arrived[MAX_WARPS]; /* lanes */
} NamedBarrier;

typedef struct Warp {
    uint32_t live;
    uint32_t meeting; /* lanes that wait for others: those that are not voting or calling shuffle */
    uint32_t voting, calling, votes;
    uint32_t converging; /* lanes that wait in an activemask */
    Fragment *waiting;
    CpuWarpFunction *function;
    _Alignas(64) CpuOperand members, values, sources, results, operands[MAX_WARP_OPERANDS];
    const void *sites[WARP_SIZE];
} Warp;

typedef struct Block {
    Queue ready;
    void *scheduler;  /* its stack pointer, while a fragment runs */
    Fragment *unborn; /* split off, and waiting for the scheduler to copy its parent's frames */
    uint32_t live;    /* threads */
    uint32_t pauses;
    bool failed;

    /* The one barrier of a kernel that names none. */
    Queue at_barrier;
    uint32_t arrived, votes, counted;

    uint32_t barriers_in_use; /* a bit for each */
    NamedBarrier barriers[BARRIER_COUNT];

    const CpuWorker *worker;
    uint64_t first, count; /* the blocks to run */
    uint32_t thread_count, group_count, warp_count, fragment_count;
    uint64_t stack_stride;
    char *saved_stacks; /* for each fragment, its frames while another has the stack */

    _Alignas(64) uint32_t thread_ids[3][MAX_BLOCK_THREADS];
    Group groups[MAX_BLOCK_THREADS];
    Fragment fragments[MAX_BLOCK_THREADS];
    Warp warps[MAX_WARPS];
} Block;

extern __attribute__((visibility("hidden"))) const CpuFacts cpu_facts;

static inline void queue_clear(Queue *queue) {
    *queue = (Queue){NULL, &queue->first};
}

static inline void queue_push(Queue *queue, Fragment *fragment) {
    fragment->next = NULL;
    *queue->end = fragment;
    queue->end = &fragment->next;
}

static inline void queue_move_all(Queue *to, Queue *from) {
    if (!from->first)
        return;
    *to->end = from->first;
    to->end = from->end;
    queue_clear(from);
}

static inline Fragment *queue_pop(Queue *queue) {
    Fragment *first = queue->first;
    queue->first = first->next;
    if (!first->next)
        queue->end = &queue->first;
    return first;
}

/* Where the stack pointer to go on with is: the next fragment's if it is in place, else the scheduler's. */
static inline void **next_context(Block *block) {
    const Fragment *next = block->ready.first;
    return next && next->group->running == next ? &queue_pop(&block->ready)->stack_pointer
                                                : &block->scheduler;
}

static inline bool runs_whole_warp(const Group *group) {
    return group->lanes << group->first_lane == group->warp->live;
}

static inline bool launch_has_failed(const Block *block) {
    return *(const volatile uint32_t *)block->worker->launch->error != 0;
}

/* ring.c */
typedef SWITCHES void GroupFunction(Group *group); /* never returns */
void run_on_first_stack(Block *block, GroupFunction *function);
/* Returns when the block has ended, or when a fragment needs the scheduler. */
void ring_run(Block *block);
void ring_dissolve(Group *running);

/* Goes before any use of fragments and queues. */
static inline void leave_ring(Group *group) {
    if (group->ring_lanes)
        ring_dissolve(group);
}

/* scheduler.c */
void run_block_suspending(Block *block);
_Noreturn void leave_for(void **context);
/* Leaves the running fragment with only the `active` lanes. False in the fragment of the others. */
bool keep_only(Group *group, uint32_t active);
/* Saves the stack pointer, and then loads one, which may be the same. */
SWITCHES void switch_context(void **save, void **load);
/* Gives each fragment that is ready one turn. */
void take_turns(Group *group);

/* Called when threads have exited, which counts as arriving. */
void barriers_recheck(Block *block);
void collectives_recheck(Group *group);

/* Runs other fragments until this one has been queued as ready and its turn has come. As the last thing in a
 * function that SWITCHES, it goes straight from one kernel frame to the next. */
INLINE void suspend(Group *group) {
    switch_context(&group->running->stack_pointer, next_context(group->block));
}
