/* Gives each barrier, warp operation and yield of the kernel one of three forms: the hardware's own
 * operation where its threads are proved to be together; the same behind a check, where only a program
 * that is wrong or very unusual would have them apart; and otherwise a stop in a scheduler's loop. */
#include "backends/gpu/failures.h"
#include "backends/gpu/scheduler.h"
#include "backends/gpu/sites.h"

typedef struct {
    Gpu *gpu;
    const Convergence *convergence;
    Regions regions;
    Map schedulers;    /* by region */
    bool *out_of_step; /* by position: lanes may come there in different rounds */
    LLVMValueRef live; /* a variable: the lanes that had not exited when the warp was last together */
} Plan;

static ValueList sites_of(Arena *arena, const Station *station) {
    ValueList sites = {0};
    IR_EACH_INSTRUCTION (instruction, station->flow->block)
        if (convergence_site_kind(instruction))
            LIST_PUSH(arena, sites, instruction);
    return sites;
}

/* A lane that stops while others run on falls behind them, until a barrier that all come to. */
static void find_out_of_step(Plan *plan) {
    const Convergence *convergence = plan->convergence;
    bool barriers_realign = true;
    LIST_EACH (station, convergence->order)
        barriers_realign &= !((*station)->holds & SITE_BARRIER && (*station)->apart_for_barriers);

    plan->out_of_step = ARENA_ARRAY(plan->gpu->arena, bool, convergence->order.count);
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (each, convergence->order) {
            const Station *station = *each;
            if (plan->out_of_step[station->position] || !map_get_pointer(&plan->regions.by_station, station))
                continue;
            bool behind = station->holds & SITE_YIELD ||
                          (station->holds & SITE_WARP && (station->apart_for_warps || station->doubtful)) ||
                          (station->holds & SITE_BARRIER && !barriers_realign);
            if (!(station->holds & SITE_BARRIER))
                LIST_EACH (from, station->flow->predecessors)
                    behind |= plan->out_of_step[convergence_station(convergence, *from)->position];
            plan->out_of_step[station->position] = behind;
            changed |= behind;
        }
    }
}

/* Where a warp is together, its active lanes are just those that have not exited. */
static void note_live_lanes(Plan *plan, const Station *station) {
    Gpu *gpu = plan->gpu;
    bool parts = false;
    LIST_EACH (successor, station->flow->successors)
        parts |= convergence_station(plan->convergence, *successor)->apart_for_warps;
    if (!parts || station->apart_for_warps || map_get_pointer(&plan->regions.by_station, station))
        return;
    LLVMPositionBuilderBefore(gpu->builder, LLVMGetBasicBlockTerminator(station->flow->block));
    LLVMBuildStore(gpu->builder, gpu_call(gpu, "__gpu_ballot", "ww", VALUES(gpu_word(gpu, 1))), plan->live);
}

static void check_members(Plan *plan, LLVMValueRef site) {
    Gpu *gpu = plan->gpu;
    LLVMPositionBuilderBefore(gpu->builder, site);
    LLVMValueRef live = LLVMBuildLoad2(gpu->builder, gpu->word, plan->live, "");
    gpu_call(gpu, "__gpu_check_members", "vw",
             VALUES(LLVMBuildAnd(gpu->builder, site_members(gpu, site), live, "")));
}

static void lower_station(Plan *plan, const Station *station) {
    Gpu *gpu = plan->gpu;
    const Region *region = map_get_pointer(&plan->regions.by_station, station);
    Scheduler *scheduler = region ? map_get_pointer(&plan->schedulers, region) : NULL;
    bool out_of_step = plan->out_of_step[station->position];
    /* Within a block, lanes that have met stay together until the next stop. */
    LLVMValueRef met = NULL, checked = NULL;
    ValueList sites = sites_of(gpu->arena, station);
    LIST_EACH (site, sites) {
        LLVMValueRef members = convergence_site_kind(*site) == SITE_WARP ? site_members(gpu, *site) : NULL;
        if (scheduler && (!members || (out_of_step && (members != met || station->doubtful)))) {
            bool stays = calls_defined_callee(*site);
            scheduler_add_stop(gpu, scheduler, *site, plan->live);
            met = members;
            checked = NULL;
            if (!stays)
                continue;
        }
        if (members && members != checked && (out_of_step || station->apart_for_warps)) {
            check_members(plan, *site);
            checked = members;
        }
        site_lower_directly(gpu, *site);
    }
}

/* Regions begin and end between blocks. */
static bool normalize(Gpu *gpu) {
    if (!gpu_run_passes(gpu, CONVERGENCE_FORM))
        return false;
    ValueList instructions = gpu_instructions(gpu, gpu_entry(gpu));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(gpu_entry(gpu));
    LIST_EACH (each, instructions) {
        unsigned kind = convergence_site_kind(*each);
        if (kind == SITE_BARRIER || LLVMIsAReturnInst(*each) ||
            (kind && LLVMGetInstructionParent(*each) == entry)) {
            gpu_split_before(gpu, *each);
            entry = LLVMGetEntryBasicBlock(gpu_entry(gpu));
        }
    }
    return true;
}

/* NULL on failure. */
static const Convergence *analyze_kernel(Gpu *gpu) {
    if (!normalize(gpu))
        return NULL;
    LLVMValueRef kernel = gpu_entry(gpu);
    const Convergence *convergence = convergence_analyze(gpu, kernel);
    if (!gpu->family->waves_can_leave)
        return convergence;
    /* Others may wait for threads that cannot rejoin them, so those are scheduled like any that exit. */
    if (convergence->order.items[0]->reaches & SITE_YIELD && failures_follow_sites(convergence) &&
        failures_may_occur(kernel)) {
        failures_return(gpu, kernel);
        return analyze_kernel(gpu);
    }
    failures_rejoin(gpu, convergence);
    IR_EACH_FUNCTION (function, gpu->module)
        if (function != kernel && failures_may_occur(function)) {
            failures_rejoin(gpu, convergence_analyze(gpu, function));
            failures_return(gpu, function);
        }
    return convergence;
}

static bool lower_sites(Gpu *gpu) {
    Plan plan = {.gpu = gpu, .convergence = analyze_kernel(gpu)};
    if (!plan.convergence)
        return false;
    plan.regions = regions_find(gpu, plan.convergence);
    plan.live = gpu_add_variable(gpu, gpu_entry(gpu), gpu->word);
    find_out_of_step(&plan);

    /* Opening a region splits its first block, so that block's own sites go first. */
    LIST_EACH (station, plan.convergence->order)
        if (!map_get_pointer(&plan.regions.by_station, *station)) {
            note_live_lanes(&plan, *station);
            lower_station(&plan, *station);
        }
    if (plan.regions.regions.count == 0)
        return true;
    LIST_EACH (region, plan.regions.regions) {
        map_put_pointer(gpu->arena, &plan.schedulers, *region,
                        scheduler_open(gpu, plan.convergence, *region));
        LIST_EACH (station, (*region)->stations)
            lower_station(&plan, *station);
    }
    if (!gpu_run_passes(gpu, "function(reg2mem)"))
        return false;
    LIST_EACH (region, plan.regions.regions)
        scheduler_close(gpu, map_get_pointer(&plan.schedulers, *region));
    return true;
}

static LLVMValueRef lower_active_mask(Gpu *gpu, LLVMValueRef call) {
    (void)call;
    return gpu_call(gpu, "__gpu_ballot", "ww", VALUES(gpu_word(gpu, 1)));
}

bool gpu_lower_collectives(Gpu *gpu) {
    gpu_apply_rules(gpu, &(GpuRule){"__cuport_active_mask", lower_active_mask}, 1);
    ValueList instructions = gpu_instructions(gpu, NULL);
    LIST_EACH (each, instructions)
        if (convergence_site_kind(*each) || (gpu->family->waves_can_leave && LLVMIsAUnreachableInst(*each)))
            return lower_sites(gpu);
    return true;
}
