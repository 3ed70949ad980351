#include "cli/pipeline/tasks.h"

#include "cli/report/progress.h"
#include "cli/system/resources.h"
#include "cli/system/text.h"
#include "support/bundle_write.h"

#include <stdlib.h>
#include <string.h>

typedef enum { VERDICT_MADE, VERDICT_GAP, VERDICT_TRANSIENT } Verdict;

/* A product as it travels from a worker and lies in the cache: this, the note with its NUL, and the
 * packed bytes. Keys include the build, so the layout may change freely. */
typedef struct {
    BundleBlob blob;
    KernelFacts facts;
    uint32_t verdict;
    uint32_t note_size;
} Record;

typedef struct {
    Arena *arena;
    Session *session;
    Spool *spool;
    const Stage *stage;
    const TaskList *tasks;
    Progress progress;
    Diagnostics *diag;
} Run;

static Bytes encode(Arena *arena, Record record, const char *note, Bytes packed) {
    Buffer buffer = {.arena = arena};
    record.note_size = note ? strlen(note) + 1 : 0;
    buffer_append(&buffer, &record, sizeof record);
    buffer_append(&buffer, note, record.note_size);
    buffer_append(&buffer, packed.data, packed.size);
    return buffer_bytes(&buffer);
}

static bool fail_task(const Run *run, const Task *task, const char *cause) {
    return diag_fail(run->diag, "kernel %s%s%s: %s", text_demangle(run->arena, task->kernel),
                     task->target ? " for " : "", task->target ?: "", cause);
}

static bool take_product(const Run *run, Task *task, Bytes encoded) {
    Reader reader = {.bytes = encoded};
    Record record;
    read_into(&reader, 0, &record, sizeof record);
    const char *note = record.note_size ? read_string(&reader, sizeof record) : NULL;
    Bytes packed = read_bytes(&reader, sizeof record + record.note_size, record.blob.packed_size);
    if (reader.failed)
        return fail_task(run, task, "its result is malformed");
    if (record.verdict == VERDICT_TRANSIENT)
        return fail_task(run, task, note);
    task->product = (Product){.is_gap = record.verdict == VERDICT_GAP,
                              .note = note ? arena_strdup(run->arena, note) : NULL,
                              .blob = record.blob,
                              .facts = record.facts};
    return spool_add(run->spool, packed, &task->product.blob, run->diag);
}

bool stage_recall(Arena *arena, Session *session, Spool *spool, const Stage *stage, TaskList *missing,
                  Diagnostics *diag) {
    Run run = {.arena = arena, .spool = spool, .diag = diag};
    bool ok = true;
    for (size_t i = 0; ok && i < stage->tasks.count; i++) {
        Task *task = stage->tasks.items[i];
        Arena *scratch = arena_new();
        Bytes encoded;
        if (!stage->uncached && cache_load(scratch, &session->cache, task->key, &encoded))
            ok = take_product(&run, task, encoded);
        else
            LIST_PUSH(arena, *missing, task);
        arena_free(scratch);
    }
    tasks_sort(missing);
    return ok;
}

static Bytes perform_in_worker(Arena *arena, void *context, size_t job) {
    const Run *run = context;
    Diagnostics diag = {.arena = arena};
    TaskOutput output = {0};
    if (!run->stage->perform(arena, run->tasks->items[job], &output, &diag))
        return encode(arena, (Record){.verdict = output.transient ? VERDICT_TRANSIENT : VERDICT_GAP},
                      diag.message ?: "the compiler failed", (Bytes){0});
    Record record = {.facts = output.facts};
    Bytes packed = bundle_pack(arena, output.bytes, run->stage->zstd_level, &record.blob);
    return encode(arena, record, output.note, packed);
}

/* A crash may be this machine's doing, and so may a tool's refusal under a tight ulimit, whether it leaves a
 * gap or a stand-in. Remembered, either would hold for every later run, and every machine that shares the
 * cache. */
static bool is_repeatable(const Task *task, const JobResult *result) {
    return result->end == JOB_DONE && !(task->product.note && resources_are_confined());
}

static bool finish_in_parent(void *context, size_t job, const JobResult *result) {
    Run *run = context;
    Task *task = run->tasks->items[job];
    if (result->end == JOB_INTERRUPTED)
        return fail_task(run, task, result->cause);
    Bytes encoded = result->end == JOB_DONE
                        ? result->reply
                        : encode(run->arena, (Record){.verdict = VERDICT_GAP}, result->cause, (Bytes){0});
    if (!take_product(run, task, encoded))
        return false;
    if (!run->stage->uncached && is_repeatable(task, result))
        cache_store(&run->session->cache, task->key, encoded);
    run->progress.done += task->cost;
    return true;
}

static void show_progress(void *context) {
    progress_show(&((Run *)context)->progress);
}

bool stage_perform(Arena *arena, Session *session, Spool *spool, const Stage *stage, const TaskList *missing,
                   Diagnostics *diag) {
    Run run = {arena, session, spool,
               stage, missing, progress_start(stage->file, stage->activity, tasks_cost(missing)),
               diag};
    Jobs jobs = {missing->count, &run, perform_in_worker, finish_in_parent, show_progress};
    bool ok = workers_run(&jobs, session->settings.workers, diag);
    progress_end(&run.progress);
    return ok;
}

static int costliest_first(const void *left, const void *right) {
    const Task *a = *(Task *const *)left, *b = *(Task *const *)right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return memcmp(a->key.bytes, b->key.bytes, sizeof a->key.bytes);
}

void tasks_sort(TaskList *tasks) {
    if (tasks->items)
        qsort(tasks->items, tasks->count, sizeof *tasks->items, costliest_first);
}

uint64_t tasks_cost(const TaskList *tasks) {
    uint64_t cost = 0;
    LIST_EACH (task, *tasks)
        cost += (*task)->cost;
    return cost;
}
