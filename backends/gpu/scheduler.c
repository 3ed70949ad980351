#include "backends/gpu/scheduler.h"

#include "backends/gpu/device/lane.h"
#include "backends/gpu/liveness.h"
#include "backends/gpu/sites.h"

#define GET(field) \
    LLVMBuildLoad2(gpu->builder, gpu->word, gpu_offset(gpu, scheduler->lane, offsetof(Lane, field)), "")
#define SET(field, value) \
    LLVMBuildStore(gpu->builder, value, gpu_offset(gpu, scheduler->lane, offsetof(Lane, field)))

static LLVMBasicBlockRef return_block(const Convergence *convergence) {
    LIST_EACH (station, convergence->order)
        if ((*station)->holds & HOLDS_RETURN)
            return (*station)->flow->block;
    return NULL;
}

Scheduler *scheduler_open(Gpu *gpu, const Convergence *convergence, const Region *region) {
    Scheduler *scheduler = ARENA_NEW(gpu->arena, Scheduler);
    LLVMBasicBlockRef end = region->end ? region->end->flow->block : return_block(convergence);
    if (end)
        scheduler->exit = gpu_split_before(gpu, ir_after_phis(end));
    if (!region->end)
        scheduler->facts =
            SCHEDULE_ENDS_KERNEL | (gpu->family->waves_can_leave ? 0 : SCHEDULE_KEEPS_ARRIVING);
    scheduler->lane =
        gpu_add_variable(gpu, gpu_entry(gpu), LLVMArrayType2(gpu->word, sizeof(Lane) / sizeof(uint32_t)));
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(region->start->flow->block);
    LLVMPositionBuilderBefore(gpu->builder, branch);
    for (size_t offset = 0; offset < sizeof(Lane); offset += sizeof(uint32_t))
        LLVMBuildStore(gpu->builder, gpu_word(gpu, 0), gpu_offset(gpu, scheduler->lane, offset));
    LIST_PUSH(gpu->arena, scheduler->stops, gpu_split_before(gpu, branch));
    return scheduler;
}

static LaneState state_at(LLVMValueRef site) {
    switch (builtin_of(site)) {
    case BUILTIN_YIELD:
        return LANE_YIELDED;
    case BUILTIN_BARRIER:
        return LANE_AT_BARRIER;
    case BUILTIN_SHUFFLE:
        return LANE_AT_SHUFFLE;
    case BUILTIN_BALLOT:
        return LANE_AT_BALLOT;
    default:
        return LANE_AT_WARP_SYNC;
    }
}

void scheduler_add_stop(Gpu *gpu, Scheduler *scheduler, LLVMValueRef site, LLVMValueRef live) {
    LaneState state = state_at(site);
    scheduler->facts |= state == LANE_YIELDED      ? SCHEDULE_YIELDS
                        : state == LANE_AT_BARRIER ? SCHEDULE_BARRIERS
                                                   : SCHEDULE_WARP_OPERATIONS;
    LLVMPositionBuilderBefore(gpu->builder, site);
    SET(state, gpu_word(gpu, state));
    SET(place, gpu_word(gpu, scheduler->stops.count));
    if (state >= LANE_AT_SHUFFLE)
        SET(members, site_members(gpu, site));
    if (state == LANE_AT_SHUFFLE || state == LANE_AT_BALLOT)
        SET(value, LLVMGetOperand(site, 1));
    if (state == LANE_AT_SHUFFLE)
        SET(source, LLVMGetOperand(site, 2));
    LIST_PUSH(gpu->arena, scheduler->stops, gpu_split_before(gpu, site));

    LLVMPositionBuilderBefore(gpu->builder, site);
    if (state >= LANE_AT_SHUFFLE)
        LLVMBuildStore(gpu->builder, GET(live), live);
    if (!calls_defined_callee(site))
        gpu_replace(site, GET(value));
}

/* While a lane has stopped, its variables are in carriers that all stops share. Otherwise each variable
 * of each stop would hold a register of its own around the whole loop. */
typedef struct {
    LLVMValueRef variable;
    const void *taken_by; /* the last stop that used it */
} Carrier;

typedef struct {
    Gpu *gpu;
    Liveness liveness;
    LIST(Carrier) carriers;
} Carrying;

static LLVMValueRef take_carrier(Carrying *carrying, LLVMTypeRef type, const void *stop) {
    LIST_EACH (carrier, carrying->carriers)
        if (carrier->taken_by != stop && LLVMGetAllocatedType(carrier->variable) == type) {
            carrier->taken_by = stop;
            return carrier->variable;
        }
    LLVMValueRef variable = gpu_add_variable(carrying->gpu, gpu_entry(carrying->gpu), type);
    LIST_PUSH(carrying->gpu->arena, carrying->carriers, (Carrier){variable, stop});
    return variable;
}

static void copy_before(Gpu *gpu, LLVMValueRef place, LLVMValueRef from, LLVMValueRef to) {
    LLVMPositionBuilderBefore(gpu->builder, place);
    LLVMBuildStore(gpu->builder, LLVMBuildLoad2(gpu->builder, LLVMGetAllocatedType(from), from, ""), to);
}

/* Sends a branch to `meeting`, and returns a block that takes a lane on to where the branch went. */
static LLVMBasicBlockRef divert(Carrying *carrying, LLVMValueRef branch, LLVMBasicBlockRef meeting) {
    Gpu *gpu = carrying->gpu;
    LLVMBasicBlockRef target = LLVMGetSuccessor(branch, 0);
    LLVMBasicBlockRef resume = LLVMInsertBasicBlockInContext(gpu->context, target, "resume");
    LLVMPositionBuilderAtEnd(gpu->builder, resume);
    LLVMValueRef onward = LLVMBuildBr(gpu->builder, target);
    ValueList live = liveness_at(&carrying->liveness, target);
    LIST_EACH (variable, live) {
        LLVMValueRef carrier = take_carrier(carrying, LLVMGetAllocatedType(*variable), branch);
        copy_before(gpu, branch, *variable, carrier);
        copy_before(gpu, onward, carrier, *variable);
    }
    LLVMSetSuccessor(branch, 0, meeting);
    return resume;
}

static LLVMBasicBlockRef end_block(Gpu *gpu, const Scheduler *scheduler) {
    if (scheduler->exit)
        return LLVMGetInstructionParent(scheduler->exit);
    LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(gpu->context, gpu_entry(gpu), "");
    LLVMPositionBuilderAtEnd(gpu->builder, end);
    LLVMBuildRetVoid(gpu->builder);
    return end;
}

static BlockList find_blocks(Gpu *gpu, const Scheduler *scheduler, LLVMBasicBlockRef end) {
    BlockList blocks = {0};
    Map seen = {0};
    LIST_PUSH(gpu->arena, blocks, LLVMGetSuccessor(scheduler->stops.items[0], 0));
    for (size_t next = 0; next < blocks.count; next++) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(blocks.items[next]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
            if (successor != end && !map_get_pointer(&seen, successor)) {
                map_put_pointer(gpu->arena, &seen, successor, successor);
                LIST_PUSH(gpu->arena, blocks, successor);
            }
        }
    }
    return blocks;
}

/* Leads every way out of the region through one block, and returns that block's branch. A lane that
 * fails goes there too: as an exit from the loop, its report would be put off until the loop had ended. */
static LLVMValueRef gather_exits(Gpu *gpu, const Scheduler *scheduler, BlockList blocks,
                                 LLVMBasicBlockRef end) {
    LLVMBasicBlockRef done = LLVMInsertBasicBlockInContext(gpu->context, end, "done");
    LIST_EACH (block, blocks) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(*block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
            if (LLVMGetSuccessor(terminator, i) == end)
                LLVMSetSuccessor(terminator, i, done);
        if (LLVMIsAUnreachableInst(terminator)) {
            LLVMPositionBuilderBefore(gpu->builder, terminator);
            gpu_replace(terminator, LLVMBuildBr(gpu->builder, done));
        }
    }
    LLVMPositionBuilderAtEnd(gpu->builder, done);
    SET(state, gpu_word(gpu, LANE_DONE));
    return LLVMBuildBr(gpu->builder, end);
}

void scheduler_close(Gpu *gpu, Scheduler *scheduler) {
    LLVMBuilderRef builder = gpu->builder;
    LLVMBasicBlockRef end = end_block(gpu, scheduler);
    BlockList blocks = find_blocks(gpu, scheduler, end);
    Carrying carrying = {.gpu = gpu, .liveness = liveness_analyze(gpu, gpu_entry(gpu), blocks)};
    LLVMValueRef done = gather_exits(gpu, scheduler, blocks, end);
    LLVMBasicBlockRef round = LLVMInsertBasicBlockInContext(gpu->context, blocks.items[0], "round");
    LLVMBasicBlockRef meeting = LLVMInsertBasicBlockInContext(gpu->context, end, "meeting");

    LLVMPositionBuilderAtEnd(builder, round);
    LLVMValueRef ready = LLVMBuildICmp(builder, LLVMIntEQ, GET(state), gpu_word(gpu, LANE_READY), "");
    LLVMValueRef place = LLVMBuildSelect(builder, ready, GET(place), gpu_word(gpu, UINT32_MAX), "");
    LLVMValueRef dispatch = LLVMBuildSwitch(builder, place, meeting, scheduler->stops.count);
    for (size_t i = 0; i < scheduler->stops.count; i++)
        LLVMAddCase(dispatch, gpu_word(gpu, i),
                    divert(&carrying, scheduler->stops.items[i], i ? meeting : round));
    LLVMBasicBlockRef after = divert(&carrying, done, meeting);

    LLVMPositionBuilderAtEnd(builder, meeting);
    LLVMValueRef more =
        gpu_call(gpu, "__gpu_schedule", "wpw", VALUES(scheduler->lane, gpu_word(gpu, scheduler->facts)));
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, more, ""), round, after);
}
