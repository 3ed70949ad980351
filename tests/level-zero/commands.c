/* Immediate command lists. A thread runs each list in order, but a GPU need not: so commands that could
 * touch the same memory must have a barrier between them. */
#include "tests/level-zero/driver.h"

#include <stdlib.h>
#include <string.h>
#include <xmmintrin.h>

typedef struct {
    char *start;
    size_t row_pitch;
} Rows;

typedef struct Command {
    enum { BARRIER, COPY, FILL, TIMESTAMP, LAUNCH } kind;
    Rows to, from;
    size_t bytes, rows, pattern_size;
    char pattern[MAX_FILL_PATTERN];
    Launch *launch;
    ze_event_handle_t signal, wait;
    struct Command *next;
} Command;

struct _ze_command_list_handle_t {
    ze_device_handle_t device;
    pthread_t thread;
    Command *first, **end;
    bool is_destroyed;
    /* Since the last barrier. Transfers that go up through memory may follow one another. */
    bool is_busy;
    const char *written_end; /* NULL after any other command */
};

static void execute(const Command *command) {
    if (command->kind == LAUNCH)
        launch_run(command->launch);
    if (command->kind == TIMESTAMP)
        *(uint64_t *)command->to.start = host_nanoseconds() / TIMER_NANOSECONDS % (1ULL << TIMER_BITS);
    for (size_t row = 0; row < command->rows; row++) {
        char *to = command->to.start + row * command->to.row_pitch;
        if (command->kind == COPY)
            memcpy(to, command->from.start + row * command->from.row_pitch, command->bytes);
        else if (command->pattern_size == 1)
            memset(to, command->pattern[0], command->bytes);
        else
            for (size_t offset = 0; offset < command->bytes; offset += command->pattern_size)
                memcpy(to + offset, command->pattern, command->pattern_size);
    }
}

static void *serve(void *argument) {
    ze_command_list_handle_t list = argument;
    _mm_setcsr(_MM_MASK_MASK); /* a GPU knows nothing of the program's floating-point mode */
    pthread_mutex_lock(&state_lock);
    while (!list->is_destroyed) {
        Command *command = list->first;
        if (!command || (command->wait && !command->wait->is_signalled)) {
            pthread_cond_wait(&state_changed, &state_lock);
            continue;
        }
        pthread_mutex_unlock(&state_lock);
        execute(command);
        pthread_mutex_lock(&state_lock);
        if (command->wait)
            command->wait->waiters--;
        if (command->signal)
            command->signal->is_signalled = true;
        pthread_cond_broadcast(&state_changed);
        list->first = command->next;
        if (!list->first)
            list->end = &list->first;
        free(command);
    }
    pthread_mutex_unlock(&state_lock);
    return NULL;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *description,
                                         ze_command_list_handle_t *out) {
    (void)context;
    REQUIRE(description->stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, "wrong stype");
    REQUIRE(description->ordinal == COMPUTE_ORDINAL && description->index == 0, "that queue runs no kernels");
    REQUIRE(description->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, "this driver's lists are asynchronous");
    ze_command_list_handle_t list = *out = new_zeroed(sizeof *list);
    list->device = device;
    list->end = &list->first;
    return pthread_create(&list->thread, NULL, serve, list) == 0 ? ZE_RESULT_SUCCESS
                                                                 : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list) {
    pthread_mutex_lock(&state_lock);
    REQUIRE(!list->first || list->device->is_lost, "the list still has commands");
    list->is_destroyed = true;
    pthread_cond_broadcast(&state_changed);
    pthread_mutex_unlock(&state_lock);
    pthread_join(list->thread, NULL);
    free(list);
    return ZE_RESULT_SUCCESS;
}

static void check_order(ze_command_list_handle_t list, const Command *command) {
    if (command->kind == BARRIER) {
        /* One that waits for an event does not wait for earlier commands. */
        list->is_busy &= command->wait != NULL;
        return;
    }
    REQUIRE(!list->is_busy || (command->rows && list->written_end && command->to.start >= list->written_end),
            "no barrier keeps this command behind the one before");
    list->is_busy = true;
    list->written_end = command->rows
                            ? command->to.start + (command->rows - 1) * command->to.row_pitch + command->bytes
                            : NULL;
}

static ze_result_t append(ze_command_list_handle_t list, Command command, ze_event_handle_t signal,
                          uint32_t wait_count, ze_event_handle_t *waits) {
    REQUIRE(wait_count <= 1, "this driver waits for one event at a time");
    command.signal = signal;
    command.wait = wait_count ? *waits : NULL;
    pthread_mutex_lock(&state_lock);
    bool is_lost = list->device->is_lost;
    if (!is_lost) {
        check_order(list, &command);
        /* Lists share the hardware, which would stand still meanwhile. */
        REQUIRE(!command.wait || command.wait->signaller, "nothing that was appended signals the event");
        REQUIRE(!signal || !signal->signaller, "the event has not been reset");
        if (command.wait)
            command.wait->waiters++;
        if (signal)
            signal->signaller = list->device;
        *list->end = memcpy(new_zeroed(sizeof command), &command, sizeof command);
        list->end = &(*list->end)->next;
        pthread_cond_broadcast(&state_changed);
    }
    pthread_mutex_unlock(&state_lock);
    return is_lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define APPEND(...) append(list, __VA_ARGS__, signal, wait_count, waits)

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, EVENTS) {
    return APPEND((Command){.kind = BARRIER});
}

static Command checked_copy(ze_command_list_handle_t list, Rows to, Rows from, size_t bytes, size_t rows) {
    REQUIRE(bytes && rows, "an empty copy");
    memory_check(list->device, to.start, (rows - 1) * to.row_pitch + bytes);
    memory_check(list->device, from.start, (rows - 1) * from.row_pitch + bytes);
    return (Command){COPY, to, from, bytes, .rows = rows};
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
                                          size_t size, EVENTS) {
    if ((uintptr_t)to < (uintptr_t)from + size && (uintptr_t)from < (uintptr_t)to + size)
        return ZE_RESULT_ERROR_OVERLAPPING_REGIONS;
    return APPEND(checked_copy(list, (Rows){to, 0}, (Rows){(char *)from, 0}, size, 1));
}

static Rows rows_of(const void *base, const ze_copy_region_t *region, uint32_t pitch) {
    REQUIRE(region->depth <= 1 && region->originZ == 0, "this driver copies one slice");
    REQUIRE(region->originX + region->width <= pitch, "a row is longer than its pitch");
    return (Rows){(char *)base + (size_t)region->originY * pitch + region->originX, pitch};
}

ze_result_t zeCommandListAppendMemoryCopyRegion(ze_command_list_handle_t list, void *to,
                                                const ze_copy_region_t *to_region, uint32_t to_pitch,
                                                uint32_t to_slice_pitch, const void *from,
                                                const ze_copy_region_t *from_region, uint32_t from_pitch,
                                                uint32_t from_slice_pitch, EVENTS) {
    (void)to_slice_pitch, (void)from_slice_pitch;
    REQUIRE(to_region->width == from_region->width && to_region->height == from_region->height,
            "the regions differ");
    return APPEND(checked_copy(list, rows_of(to, to_region, to_pitch), rows_of(from, from_region, from_pitch),
                               to_region->width, to_region->height));
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t list, void *to, const void *pattern,
                                          size_t pattern_size, size_t size, EVENTS) {
    REQUIRE(__builtin_popcountll(pattern_size) == 1 && pattern_size <= MAX_FILL_PATTERN &&
                size % pattern_size == 0,
            "a pattern of %zu bytes for %zu", pattern_size, size);
    if (!memory_check(list->device, to, size))
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    Command command = {FILL, .to.start = to, .bytes = size, .rows = 1, .pattern_size = pattern_size};
    memcpy(command.pattern, pattern, pattern_size);
    return APPEND(command);
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t list, uint64_t *to, EVENTS) {
    REQUIRE(memory_check(list->device, to, sizeof *to), "the device cannot write to %p", (void *)to);
    return APPEND((Command){TIMESTAMP, .to.start = (char *)to});
}

/* The program may now exit without waiting, and OpenCL would crash if it were still at work. */
static void lose_device(ze_command_list_handle_t list) {
    pthread_mutex_lock(&state_lock);
    while (list->first)
        pthread_cond_wait(&state_changed, &state_lock);
    list->device->is_lost = true;
    pthread_mutex_unlock(&state_lock);
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                            const ze_group_count_t *groups, EVENTS) {
    static _Atomic long launches;
    Command command = {.kind = LAUNCH};
    ze_result_t result = launch_prepare(list->device, kernel, groups, &command.launch);
    if (result == ZE_RESULT_SUCCESS)
        result = APPEND(command);
    const char *fatal = getenv("TEST_ZE_LOSE_AT");
    if (fatal && ++launches == strtol(fatal, NULL, 10))
        lose_device(list);
    return result;
}

ze_result_t zeCommandListAppendLaunchCooperativeKernel(ze_command_list_handle_t list,
                                                       ze_kernel_handle_t kernel,
                                                       const ze_group_count_t *groups, EVENTS) {
    if ((uint64_t)groups->groupCountX * groups->groupCountY * groups->groupCountZ > resident_groups())
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return zeCommandListAppendLaunchKernel(list, kernel, groups, signal, wait_count, waits);
}
