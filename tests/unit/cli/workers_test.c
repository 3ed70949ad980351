#include "cli/system/workers.h"
#include "tests/unit/cli/test.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOISY, ABORTS, EXITS, FAULTS, KILLED, HANGS, NO_MEMORY, LARGE, JOB_COUNT };
enum { LARGE_SIZE = 5 << 20, GIGABYTE = 1 << 30 };

typedef struct {
    JobResult results[JOB_COUNT];
    size_t finished_count, stop_after;
} Outcomes;

static void die_of(int signal_number, const char *last_words) {
    fputs(last_words, stderr);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static Bytes misbehave(Arena *own, void *context, size_t job) {
    (void)context;
    if (job == NOISY)
        fputs("LLVM ERROR: of an earlier job\n", stderr);
    if (job == ABORTS)
        die_of(SIGABRT, "warning: first\nLLVM ERROR: Cannot select: 0x55d0c0ffee10: i32 = and 0xff\nmore\n");
    if (job == EXITS)
        _exit(7);
    if (job == FAULTS || job == KILLED)
        die_of(job == FAULTS ? SIGSEGV : SIGKILL, "");
    if (job == HANGS)
        pause();
    if (job == NO_MEMORY)
        die_of(SIGABRT, "LLVM ERROR: out of memory\n");
    size_t size = job == LARGE ? LARGE_SIZE : 1;
    return (Bytes){memset(arena_alloc(own, 1, size), 'x', size), size};
}

static bool record(void *context, size_t job, const JobResult *result) {
    Outcomes *outcomes = context;
    outcomes->results[job] =
        (JobResult){result->end,
                    {arena_copy(arena, result->reply.data, result->reply.size), result->reply.size},
                    arena_strdup(arena, result->cause ?: "")};
    return ++outcomes->finished_count != outcomes->stop_after;
}

static void assert_ended(const JobResult *result, JobEnd end, const char *cause) {
    assert_int_equal(result->end, end);
    assert_string_equal(result->cause, cause);
}

static void assert_no_worker_is_left(void) {
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

TEST(each_end_is_told_apart) {
    Outcomes outcomes = {0};
    const JobResult *results = outcomes.results;
    assert_true(workers_run(&(Jobs){JOB_COUNT, &outcomes, misbehave, record, NULL},
                            (WorkerLimits){1, 3, GIGABYTE}, &diag));
    assert_ended(&results[NOISY], JOB_DONE, "");
    assert_ended(&results[ABORTS], JOB_CRASHED,
                 "the compiler failed: LLVM ERROR: Cannot select: 0x?: i32 = and 0xff");
    assert_ended(&results[EXITS], JOB_CRASHED, "the compiler failed: exit status 7");
    assert_ended(&results[FAULTS], JOB_CRASHED, "the compiler failed: SIGSEGV");
    assert_ended(&results[KILLED], JOB_INTERRUPTED, "the worker was killed (SIGKILL)");
    assert_ended(&results[HANGS], JOB_INTERRUPTED, "no result after 3 s (--time-limit)");
    assert_ended(&results[NO_MEMORY], JOB_INTERRUPTED, "the worker ran out of memory");
    assert_int_equal(results[LARGE].reply.size, LARGE_SIZE);
    assert_int_equal(results[LARGE].reply.data[LARGE_SIZE - 1], 'x');
    assert_no_worker_is_left();
}

TEST(stopping_ends_the_jobs_under_way) {
    Outcomes outcomes = {.stop_after = JOB_COUNT - 1};
    assert_false(workers_run(&(Jobs){JOB_COUNT, &outcomes, misbehave, record, NULL},
                             (WorkerLimits){3, 600, GIGABYTE}, &diag));
    assert_null(outcomes.results[HANGS].cause);
    assert_no_worker_is_left();
}

int main(void) {
    const struct CMUnitTest tests[] = {RUN(each_end_is_told_apart), RUN(stopping_ends_the_jobs_under_way)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
