/* Shuffles, ballots and whole-warp calls that generated code cannot finish by itself. The lanes meet in
 * their Warp: each fragment leaves its operands there, and the last to come works out all results.
 * A shuffle from a lane that takes no part gives 0. */
#include "backends/cpu/runtime/block.h"

/* All ones in the lanes of a chunk that are in `set`. */
static inline Words lanes_in(uint32_t set) {
    const Words bits = {1, 2, 4, 8, 16, 32, 64, 128};
    return (Words)((set & bits) == bits);
}

static inline Words choose(Words mask, Words chosen, Words other) {
    return (chosen & mask) | (other & ~mask);
}

static inline Words chunk_of(const uint32_t *lanes, uint32_t first) {
    return *(const Words *)&lanes[first];
}

static inline void set_chunk(uint32_t *lanes, uint32_t first, uint32_t set, Words values) {
    if (__builtin_expect((set & WHOLE_CHUNK) != WHOLE_CHUNK, 0))
        values = choose(lanes_in(set), values, chunk_of(lanes, first));
    *(Words *)&lanes[first] = values;
}

static inline uint32_t lanes_that_hold(const uint32_t *lanes, uint32_t value) {
    uint32_t set = 0;
    for (uint32_t first = 0; first < WARP_SIZE; first += CHUNK)
        set |= LANES_WHERE(chunk_of(lanes, first) == value) << first;
    return set;
}

static void permute(Warp *warp, uint32_t lanes) {
    Words values[WARP_SIZE / CHUNK];
    for (uint32_t first = 0; first < WARP_SIZE; first += CHUNK)
        values[first / CHUNK] = chunk_of(warp->values, first) & lanes_in(lanes >> first);
    for (uint32_t first = 0; first < WARP_SIZE; first += CHUNK) {
        const Words sources = chunk_of(warp->sources, first);
        const Words is_odd = (Words)((sources & CHUNK) != 0), is_high = (Words)((sources & 2 * CHUNK) != 0);
        Words picked[WARP_SIZE / CHUNK];
        for (uint32_t i = 0; i < WARP_SIZE / CHUNK; i++)
            picked[i] = __builtin_shufflevector(values[i], sources);
        set_chunk(
            warp->results, first, lanes >> first,
            choose(is_high, choose(is_odd, picked[3], picked[2]), choose(is_odd, picked[1], picked[0])));
    }
}

static void call_as_warp(Group *any_group, uint32_t lanes) {
    Group whole;
    __builtin_memcpy(&whole, any_group, offsetof(Group, histories));
    whole.lanes = lanes;
    whole.first_lane = 0;
    whole.results = whole.warp->results;
    whole.warp->calling = 0;
    whole.warp->function(&whole, lanes, whole.warp->operands);
}

static void wake_fragments(Block *block, Warp *warp) {
    /* The list has the latest first, and they should run in the order in which they came. */
    Fragment *woken = NULL;
    for (Fragment **link = &warp->waiting; *link;) {
        Fragment *fragment = *link;
        if (fragment->lanes << fragment->group->first_lane & warp->meeting) {
            link = &fragment->next;
            continue;
        }
        *link = fragment->next;
        fragment->next = woken;
        woken = fragment;
    }
    while (woken) {
        Fragment *fragment = woken;
        woken = fragment->next;
        queue_push(&block->ready, fragment);
    }
}

/* Completes the meetings that `lanes` are in, where every live member has come with the same mask. Lanes
 * outside their own mask do not wait by themselves, since its members may have met and gone. */
static void complete_meetings(Group *group, uint32_t lanes) {
    Warp *warp = group->warp;
    uint32_t complete = 0;
    while (lanes) {
        const uint32_t members = warp->members[__builtin_ctz(lanes)];
        const uint32_t present = lanes_that_hold(warp->members, members) & warp->meeting;
        lanes &= ~present;
        if ((members & present) && (members & warp->live & ~present))
            continue;
        complete |= present;
        if (present & warp->voting)
            for (uint32_t first = 0; first < WARP_SIZE; first += CHUNK)
                set_chunk(warp->results, first, present >> first, warp->votes & present & members);
    }
    if (!complete)
        return;
    const uint32_t shuffling = complete & ~warp->voting & ~warp->calling;
    warp->meeting &= ~complete;
    warp->voting &= ~complete;
    warp->votes &= ~complete;
    if (shuffling)
        permute(warp, shuffling);
    if (complete & warp->calling)
        call_as_warp(group, complete);
    wake_fragments(group->block, warp);
}

void collectives_recheck(Group *group) {
    complete_meetings(group, group->warp->meeting);
}

/* Takes lanes whose operands are in the warp, and their `members`, or 0 if those differ. Returns whether the
 * running fragment has to be suspended. */
static inline bool join_meeting(Group *group, uint32_t active, uint32_t members) {
    Warp *warp = group->warp;
    const uint32_t lanes = active << group->first_lane;
    warp->meeting |= lanes;
    if (!(members & lanes) || !(members & warp->live & ~warp->meeting))
        complete_meetings(group, lanes);
    if (!(warp->meeting & lanes) ||
        ((group->lanes != active || group->ring_lanes) && !keep_only(group, active)))
        return false;
    group->running->next = warp->waiting;
    warp->waiting = group->running;
    return true;
}

/* Copies the `active` lanes' words to their places in their warp. */
INLINE void deposit(const Group *group, uint32_t active, uint32_t *warp_words, const uint32_t *words) {
    for (uint32_t first = 0; active; first += CHUNK, active >>= CHUNK)
        set_chunk(warp_words, group->first_lane + first, active, chunk_of(words, first));
}

INLINE void meet(Group *group, uint32_t active, uint64_t members, const Exchange *exchange) {
    for (uint32_t first = 0, left = active; left; first += CHUNK, left >>= CHUNK)
        set_chunk(group->warp->members, group->first_lane + first, left,
                  members == MEMBERS_BY_LANE ? chunk_of(exchange->members, first) : (uint32_t)members);
    if (join_meeting(group, active, (uint32_t)members))
        suspend(group);
}

SWITCHES void cpu_shuffle(Group *group, uint32_t active, uint64_t members, const Exchange *exchange) {
    deposit(group, active, group->warp->values, exchange->data.u32);
    deposit(group, active, group->warp->sources, exchange->index.u32);
    meet(group, active, members, exchange);
}

static inline void cast_votes(Group *group, uint32_t active, uint32_t votes) {
    group->warp->voting |= active << group->first_lane;
    group->warp->votes |= (votes & active) << group->first_lane;
}

SWITCHES void cpu_ballot(Group *group, uint32_t active, uint64_t members, const Exchange *exchange,
                         uint32_t votes) {
    cast_votes(group, active, votes);
    meet(group, active, members, exchange);
}

SWITCHES void cpu_call_as_warp(Group *group, uint32_t active, CpuWarpFunction *function,
                               const CpuOperand *operands, uint32_t count) {
    Warp *warp = group->warp;
    for (uint32_t i = 0; i < count; i++)
        deposit(group, active, warp->operands[i], operands[i]);
    warp->function = function;
    warp->calling |= active << group->first_lane;
    meet(group, active, UINT32_MAX, NULL);
}

static uint32_t meet_as_thread(Group *group, uint32_t members) {
    group->warp->members[group->first_lane] = members;
    if (join_meeting(group, 1, members))
        suspend(group);
    return *group->results;
}

uint32_t cpu_thread_shuffle(Group *group, uint32_t members, uint32_t value, uint32_t source) {
    group->warp->values[group->first_lane] = value;
    group->warp->sources[group->first_lane] = source;
    return meet_as_thread(group, members);
}

uint32_t cpu_thread_ballot(Group *group, uint32_t members, uint32_t vote) {
    cast_votes(group, 1, vote != 0);
    return meet_as_thread(group, members);
}

/* Fragments count as converged if they reach the same activemask within one round of the scheduler. */
uint32_t cpu_active_mask(Group *group, uint32_t active) {
    Warp *warp = group->warp;
    const uint32_t lanes = active << group->first_lane;
    if (runs_whole_warp(group))
        return lanes;
    const void *site = __builtin_return_address(0);
    EACH_LANE (lane, lanes)
        warp->sites[lane] = site;
    warp->converging |= lanes;
    take_turns(group);
    if (warp->converging & lanes) {
        uint32_t together = 0;
        EACH_LANE (lane, warp->converging)
            together |= (uint32_t)(warp->sites[lane] == site) << lane;
        EACH_LANE (lane, together)
            warp->results[lane] = together;
        warp->converging &= ~together;
    }
    return warp->results[__builtin_ctz(lanes)];
}
