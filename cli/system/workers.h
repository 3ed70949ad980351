/* Runs jobs in forked processes, since LLVM ends the process on what it dislikes. A worker sees the
 * memory that its parent had when it started, and dies with its parent. */
#pragma once

#include "support/bytes.h"
#include "support/diagnostics.h"

typedef enum {
    JOB_DONE,
    JOB_CRASHED,     /* by its own fault, as far as can be told */
    JOB_INTERRUPTED, /* killed, out of time or out of memory: another try may succeed */
} JobEnd;

typedef struct {
    JobEnd end;
    Bytes reply;       /* of a job that is done */
    const char *cause; /* of any other end, in one line */
} JobResult;

typedef struct {
    unsigned count;        /* fewer run while make's jobserver has no slots for them */
    unsigned time_limit;   /* for one job, in seconds */
    uint64_t memory_limit; /* for what a worker and its tools take beyond what it started with */
} WorkerLimits;

typedef struct {
    size_t count;
    void *context;
    /* In a worker. Jobs start in the order of their numbers. */
    Bytes (*run)(Arena *arena, void *context, size_t job);
    /* In the parent, in any order; the result lasts for the call. False stops all jobs. */
    bool (*finish)(void *context, size_t job, const JobResult *result);
    /* In the parent, at least once a second. May be NULL. */
    void (*tick)(void *context);
} Jobs;

/* False if `finish` stopped the jobs, or if no worker could start. No worker is left either way. */
bool workers_run(const Jobs *jobs, WorkerLimits limits, Diagnostics *diag);

/* Makes the job that calls it the last of its worker. */
void workers_retire(void);

/* A worker for each CPU that this process may use. */
WorkerLimits workers_default_limits(void);

double monotonic_seconds(void);
