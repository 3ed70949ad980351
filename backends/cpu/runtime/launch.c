/* The entry points of an image: they lay out the worker's scratch memory, deal the threads of a block
 * to groups, and run block after block. */
#include "backends/cpu/runtime/block.h"

#include <xmmintrin.h>

enum {
    PAGE = 4096,
    STACK_MARGIN = 64 * 1024, /* for this runtime, the shim's callbacks and signal handlers */
    /* A stack that grows gets this much, and more if the program raises its limit: our frames are
     * larger than NVIDIA's, by which programs size that limit. */
    GROWTH_MINIMUM = 256 * 1024,
    GROWTH_FACTOR = 16,
    DEFAULT_FLOAT_MODE = 0x1F80, /* no traps, round to nearest, keep subnormals */
    ZERO_SUBNORMAL_OPERANDS = 0x40,
};

CpuScratchSize cpu_scratch_size;
CpuRunBlocks cpu_run_blocks;

/* Offsets in the scratch memory. */
typedef struct {
    uint64_t shared, stacks, stack_stride, saved_stacks, end;
} Plan;

static uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) & -multiple;
}

static Plan plan_scratch(const LaunchRecord *launch) {
    uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
    uint64_t at_once = cpu_facts.suspends ? threads : 1;
    uint64_t growth =
        cpu_facts.stack_grows ? GROWTH_MINIMUM + (uint64_t)GROWTH_FACTOR * launch->stack_size : 0;
    Plan plan;
    plan.shared = round_up(sizeof(Block), PAGE) + PAGE;
    plan.stacks = plan.shared + CPU_MAX_SHARED + PAGE;
    /* An odd number of cache lines, so that the stacks' tops fall in different cache sets. */
    plan.stack_stride = round_up(cpu_facts.stack_size + growth + STACK_MARGIN + 256, 64) | 64;
    plan.saved_stacks = plan.stacks + at_once * plan.stack_stride;
    plan.end = plan.saved_stacks + (cpu_facts.width > 1 ? at_once * plan.stack_stride : 0);
    return plan;
}

/* NULL if this image is the one for the launch. */
static const CpuImageHeader *other_image(const LaunchRecord *launch) {
    bool has_short_rows = launch->block[0] <= cpu_facts.short_row && launch->block[1] * launch->block[2] > 1;
    return has_short_rows ? (const CpuImageHeader *)((uintptr_t)&cpu_facts + cpu_facts.second_image) : NULL;
}

uint64_t cpu_scratch_size(const LaunchRecord *launch) {
    const CpuImageHeader *other = other_image(launch);
    if (other)
        return ((CpuScratchSize *)((uintptr_t)other + other->scratch_size))(launch);
    return plan_scratch(launch).end;
}

/* Adds the group of `count` threads from its lane `lane` on; `thread` is the linear id of the first. */
static Group *add_group(Block *block, const Plan *plan, uint32_t thread, uint32_t lane, uint32_t count) {
    char *scratch = (char *)block;
    uint64_t slot = cpu_facts.suspends ? block->group_count : 0;
    Group *group = &block->groups[block->group_count++];
    group->parameters = block->worker->parameters;
    group->launch = block->worker->launch;
    group->shared = scratch + plan->shared;
    group->private_start = (uint64_t)(scratch + plan->stacks);
    group->private_size = plan->saved_stacks - plan->stacks;
    group->stack_top = scratch + plan->stacks + (slot + 1) * plan->stack_stride;
    group->stack_limit = group->stack_top - plan->stack_stride + STACK_MARGIN + cpu_facts.stack_size;
    const uint32_t *grid = group->launch->grid;
    group->launch_threads = (uint64_t)grid[0] * grid[1] * grid[2] * block->thread_count;
    group->block = block;
    group->warp = &block->warps[thread / WARP_SIZE];
    group->live = &group->warp->live;
    group->first_lane = thread % WARP_SIZE & -cpu_facts.width;
    group->results = &group->warp->results[group->first_lane];
    group->operands = &group->warp->operands[0][group->first_lane];
    group->lanes = group->all_lanes = (uint32_t)(((1ull << count) - 1) << lane);
    return group;
}

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static void deal_row(Block *block, const Plan *plan, uint32_t y, uint32_t z) {
    const uint32_t *shape = block->worker->launch->block;
    const uint32_t width = cpu_facts.width, shift = __builtin_ctz(width);
    for (uint32_t x = 0, count; x < shape[0]; x += count) {
        uint32_t thread = (z * shape[1] + y) * shape[0] + x, column = x & (width - 1);
        uint32_t lane = cpu_facts.layout == LAYOUT_ROWS ? 0 : thread & (width - 1);
        count = smaller(shape[0] - x, smaller(width - column, width - lane));
        Group *group = add_group(block, plan, thread, lane, count);
        group->thread_id[0] = x >> shift;
        group->thread_id[1] = y;
        group->thread_id[2] = z;
        group->column = (int32_t)(column - lane);
    }
}

static void deal_warps(Block *block, const Plan *plan) {
    const uint32_t *shape = block->worker->launch->block;
    uint32_t thread = 0;
    for (uint32_t z = 0; z < shape[2]; z++)
        for (uint32_t y = 0; y < shape[1]; y++)
            for (uint32_t x = 0; x < shape[0]; x++, thread++) {
                block->thread_ids[0][thread] = x;
                block->thread_ids[1][thread] = y;
                block->thread_ids[2][thread] = z;
            }
    for (uint32_t first = 0; first < thread; first += WARP_SIZE)
        add_group(block, plan, first, 0, smaller(thread - first, WARP_SIZE))->thread_ids =
            &block->thread_ids[0][first];
}

/* Threads that run alone and never wait all use one group, and their kernel runs a whole row. */
static bool threads_share_a_group(void) {
    return cpu_facts.layout == LAYOUT_THREADS && !cpu_facts.suspends;
}

static Block *prepare_block(const CpuWorker *worker) {
    const uint32_t *shape = worker->launch->block;
    const Plan plan = plan_scratch(worker->launch);
    Block *block = worker->scratch;
    block->worker = worker;
    block->failed = false;
    block->thread_count = shape[0] * shape[1] * shape[2];
    block->warp_count = (block->thread_count + WARP_SIZE - 1) / WARP_SIZE;
    block->group_count = 0;
    block->stack_stride = plan.stack_stride;
    block->saved_stacks = (char *)block + plan.saved_stacks;
    /* A block leaves its warps like this for the next. */
    for (Warp *warp = block->warps, *end = warp + block->warp_count; cpu_facts.suspends && warp < end;
         warp++) {
        warp->live = warp->meeting = warp->voting = warp->calling = warp->votes = warp->converging = 0;
        warp->waiting = NULL;
    }
    if (threads_share_a_group()) {
        add_group(block, &plan, 0, 0, 1);
        return block;
    }
    if (cpu_facts.layout == LAYOUT_WARPS) {
        deal_warps(block, &plan);
        return block;
    }
    for (uint32_t z = 0; z < shape[2]; z++)
        for (uint32_t y = 0; y < shape[1]; y++)
            deal_row(block, &plan, y, z);
    return block;
}

static void run_groups_in_turn(Block *block) {
    for (Group *group = block->groups, *end = group + block->group_count; group < end; group++)
        cpu_kernel(group);
}

static void run_threads_in_turn(Block *block) {
    const uint32_t *shape = block->worker->launch->block;
    Group *group = block->groups;
    uint32_t *id = group->thread_id, thread = 0;
    for (id[2] = 0; id[2] < shape[2]; id[2]++)
        for (id[1] = 0; id[1] < shape[1]; id[1]++, thread += shape[0]) {
            group->first_lane = thread % WARP_SIZE;
            cpu_kernel(group);
        }
}

static inline void for_each_block(Block *block, void (*run)(Block *)) {
    const uint32_t *grid = block->worker->launch->grid;
    uint64_t row = block->first / grid[0];
    uint32_t x = block->first % grid[0], y = row % grid[1], z = row / grid[1];
    for (uint64_t left = block->count; left && !launch_has_failed(block); left--) {
        for (Group *group = block->groups, *end = group + block->group_count; group < end; group++) {
            group->block_id[0] = x;
            group->block_id[1] = y;
            group->block_id[2] = z;
        }
        run(block);
        if (++x == grid[0]) {
            x = 0;
            if (++y == grid[1]) {
                y = 0;
                z++;
            }
        }
    }
}

SWITCHES static void run_blocks_directly(Group *any_group) {
    if (threads_share_a_group())
        for_each_block(any_group->block, run_threads_in_turn);
    else
        for_each_block(any_group->block, run_groups_in_turn);
    leave_for(&any_group->block->scheduler);
}

void cpu_run_blocks(const CpuWorker *worker, uint64_t first, uint64_t count) {
    const CpuImageHeader *other = other_image(worker->launch);
    if (other) {
        ((CpuRunBlocks *)((uintptr_t)other + other->run_blocks))(worker, first, count);
        return;
    }
    const unsigned host_mode = _mm_getcsr();
    _mm_setcsr(DEFAULT_FLOAT_MODE | (cpu_facts.zeroes_subnormals ? ZERO_SUBNORMAL_OPERANDS : 0));
    Block *block = prepare_block(worker);
    block->first = first;
    block->count = count;
    if (cpu_facts.suspends)
        for_each_block(block, run_block_suspending);
    else
        run_on_first_stack(block, run_blocks_directly);
    _mm_sfence(); /* for stores that went round the caches */
    _mm_setcsr(host_mode);
#ifdef __AVX__
    /* Nothing else in the image does this, and the host's SSE code would be slow without it. */
    __asm__ volatile("vzeroupper");
#endif
}

uint64_t cpu_nanoseconds(Group *group) {
    return group->block->worker->nanoseconds();
}

uint32_t cpu_processor_id(Group *group) {
    return group->block->worker->processor;
}
