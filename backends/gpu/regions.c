#include "backends/gpu/regions.h"

#include "backends/gpu/failures.h"

typedef struct {
    Gpu *gpu;
    const Convergence *convergence;
    bool barriers_need_scheduler;
    bool may_end_at_joins;
} Search;

/* A thread that writes and then exits counts as arrived, so the others may read what it wrote after
 * their next barrier. In lockstep its side of the branch might run last. */
static bool exits_after_writing(const Convergence *convergence, const Station *station) {
    unsigned stays = 0, writes = 0;
    LIST_EACH (successor, station->flow->successors) {
        unsigned reaches = convergence_station(convergence, *successor)->reaches;
        if (reaches & SITE_BARRIER)
            stays++;
        else if (reaches & HOLDS_WRITE)
            writes++;
    }
    return stays && writes && (station->branches_apart || station->apart_for_barriers);
}

static bool barriers_need_scheduler(const Gpu *gpu, const Convergence *convergence) {
    LIST_EACH (each, convergence->order) {
        const Station *station = *each;
        bool misses_threads = gpu->family->waves_can_leave ? station->apart_for_barriers : station->apart;
        if ((station->holds & SITE_BARRIER && misses_threads) || exits_after_writing(convergence, station))
            return true;
    }
    return false;
}

static bool needs_scheduler(const Search *search, const Station *station) {
    return station->holds & SITE_YIELD || (station->holds & SITE_WARP && station->doubtful) ||
           (station->holds & SITE_BARRIER && station->apart && search->barriers_need_scheduler);
}

/* The blocks from `start` to `end`; NULL unless those are the only ways in and out. */
static Region *try_region(const Search *search, const Station *start, const Station *end) {
    Arena *arena = search->gpu->arena;
    Region *region = ARENA_NEW(arena, Region);
    *region = (Region){.start = start, .end = end};
    Map seen = {0};
    for (size_t next = 0; next <= region->stations.count; next++) {
        const Station *from = next ? region->stations.items[next - 1] : start;
        LIST_EACH (successor, from->flow->successors) {
            Station *station = convergence_station(search->convergence, *successor);
            if (station == end || (!end && station->holds & HOLDS_RETURN) || map_get_pointer(&seen, station))
                continue;
            if (search->gpu->family->waves_can_leave &&
                failures_can_rejoin(search->convergence, from->flow, *successor))
                continue;
            if (station == start || station->holds & HOLDS_RETURN ||
                !flow_dominates(start->flow, station->flow))
                return NULL;
            map_put_pointer(arena, &seen, station, station);
            LIST_PUSH(arena, region->stations, station);
        }
    }
    LIST_EACH (station, region->stations)
        LIST_EACH (predecessor, (*station)->flow->predecessors)
            if (*predecessor != start->flow &&
                !map_get_pointer(&seen, convergence_station(search->convergence, *predecessor)))
                return NULL;
    return region;
}

/* The first place after `trouble` that holds all of `contents`, and that all threads come to together. */
static const Station *next_meeting(const Search *search, const Station *start, const Station *trouble,
                                   unsigned contents) {
    for (size_t i = trouble->position + 1; i < search->convergence->order.count; i++) {
        const Station *station = search->convergence->order.items[i];
        if ((station->holds & contents) == contents && !station->apart && !convergence_is_doomed(station) &&
            station->flow->loop == start->flow->loop && flow_dominates(start->flow, station->flow))
            return station;
    }
    return NULL;
}

/* A thread that stays behind could be waiting for what lies past the end, or those at the end could be
 * counted at its barrier. Neither happens where only barriers hold threads up, and every way passes as many.
 */
static bool is_balanced(const Search *search, const Region *region) {
    /* For each station, one more than the barriers before it. */
    unsigned *passed = ARENA_ARRAY(search->gpu->arena, unsigned, search->convergence->order.count);
    passed[region->start->position] = 1;
    for (size_t next = 0; next <= region->stations.count; next++) {
        const Station *from = next ? region->stations.items[next - 1] : region->start;
        if (next && (from->holds & SITE_YIELD || from->doubtful))
            return false;
        unsigned count = passed[from->position] + (next && from->holds & SITE_BARRIER);
        LIST_EACH (successor, from->flow->successors) {
            const Station *to = convergence_station(search->convergence, *successor);
            if (passed[to->position] && passed[to->position] != count && !convergence_is_doomed(to))
                return false;
            passed[to->position] = count;
        }
    }
    return true;
}

static bool has_partial_barrier(const Region *region) {
    LIST_EACH (station, region->stations)
        if ((*station)->holds & SITE_BARRIER && (*station)->apart)
            return true;
    return false;
}

static bool contains(const Region *region, const Station *station) {
    LIST_EACH (each, region->stations)
        if (*each == station)
            return true;
    return false;
}

static Region *region_up_to(const Search *search, const Station *start, const Station *trouble,
                            unsigned contents) {
    const Station *end = next_meeting(search, start, trouble, contents);
    Region *region = end ? try_region(search, start, end) : NULL;
    return region && contains(region, trouble) ? region : NULL;
}

/* One that ends before the kernel does. No thread passes a barrier before all have come, so none can be
 * waiting for what lies behind it; but at a barrier that only some reach, those that wait at the end would
 * count too. */
static Region *inner_region(const Search *search, const Station *start, const Station *trouble) {
    enum { ANY_JOIN = 0 };
    Region *region = search->may_end_at_joins ? region_up_to(search, start, trouble, ANY_JOIN) : NULL;
    if (region && is_balanced(search, region))
        return region;
    region = region_up_to(search, start, trouble, SITE_BARRIER);
    return region && !has_partial_barrier(region) ? region : NULL;
}

static Region *smallest_region(const Search *search, const Station *trouble) {
    for (const FlowBlock *block = trouble->flow->dominator; block; block = block->dominator) {
        const Station *start = convergence_station(search->convergence, block);
        if (start->apart)
            continue;
        /* A wave that gives up inside a region must be able to skip the barriers after it. */
        Region *region = search->gpu->family->waves_can_leave ? inner_region(search, start, trouble) : NULL;
        region = region ?: try_region(search, start, NULL);
        if (region)
            return region;
    }
    return NULL;
}

/* False if it overlaps an earlier one. */
static bool add_region(Arena *arena, Regions *regions, Region *region) {
    if (!region || map_get_pointer(&regions->by_station, region->start))
        return false;
    LIST_EACH (station, region->stations) {
        if (map_get_pointer(&regions->by_station, *station))
            return false;
        map_put_pointer(arena, &regions->by_station, *station, region);
    }
    LIST_PUSH(arena, regions->regions, region);
    return true;
}

static bool find_small_regions(const Search *search, Regions *regions) {
    *regions = (Regions){0};
    LIST_EACH (station, search->convergence->order)
        if (needs_scheduler(search, *station) && !map_get_pointer(&regions->by_station, *station) &&
            !add_region(search->gpu->arena, regions, smallest_region(search, *station)))
            return false;
    return true;
}

Regions regions_find(Gpu *gpu, const Convergence *convergence) {
    Search search = {gpu, convergence, barriers_need_scheduler(gpu, convergence), .may_end_at_joins = true};
    Regions regions;
    if (find_small_regions(&search, &regions))
        return regions;
    search.may_end_at_joins = false;
    if (find_small_regions(&search, &regions))
        return regions;
    regions = (Regions){0};
    add_region(gpu->arena, &regions, try_region(&search, convergence->order.items[0], NULL));
    return regions;
}
