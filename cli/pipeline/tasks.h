/* A stage of the pipeline is a list of tasks, each a pure function of what its key digests. A task's
 * product comes from the cache, or else from a worker and goes into the cache at once, so that a stopped
 * run loses only what was under way. */
#pragma once

#include "cli/pipeline/session.h"
#include "cli/pipeline/spool.h"

/* What lowering a kernel tells about it. */
typedef struct {
    Digest digest; /* of the neutral module and the facts that a back end sees, but for the kernel's name */
    uint32_t parameter_size, static_shared, max_threads, local_size, needs;
} KernelFacts;

typedef struct {
    bool is_gap;
    const char *note; /* a gap's diagnostic, or why the kernel takes the general path; else NULL */
    BundleBlob blob;  /* in the spool: bitcode or an image */
    KernelFacts facts;
} Product;

typedef struct {
    Digest key;
    uint64_t cost;      /* a guess, in microseconds of one core */
    const char *kernel; /* for messages */
    const char *target; /* likewise; NULL when lowering */
    const void *input;
    Product product;
} Task;

typedef LIST(Task *) TaskList;

/* What a task's function fills in, inside a worker. */
typedef struct {
    Bytes bytes;
    KernelFacts facts;
    const char *note;
    bool transient; /* with a failure: it is no gap, and fails the file */
} TaskOutput;

typedef struct {
    const char *file, *activity;
    TaskList tasks;
    /* False means a gap, with its cause in `diag`. */
    bool (*perform)(Arena *arena, const Task *task, TaskOutput *output, Diagnostics *diag);
    int zstd_level;
    bool uncached;
} Stage;

/* Gives each task that the cache knows its product, and lists the others, costliest first. */
bool stage_recall(Arena *arena, Session *session, Spool *spool, const Stage *stage, TaskList *missing,
                  Diagnostics *diag);
/* Performs those others. A crash is a gap, and is not cached; false means that the file has failed. */
bool stage_perform(Arena *arena, Session *session, Spool *spool, const Stage *stage, const TaskList *missing,
                   Diagnostics *diag);

/* Costliest first, and in the same order on every machine. */
void tasks_sort(TaskList *tasks);
uint64_t tasks_cost(const TaskList *tasks);
