#include "cli/system/workers.h"

#include "cli/system/files.h"
#include "cli/system/jobserver.h"
#include "cli/system/resources.h"
#include "cli/system/text.h"
#include "support/interruption.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define DEFAULT_MEMORY_LIMIT 8000000000ull
enum {
    STACK_SIZE = 64 << 20,
    STACK_GUARD_SIZE = 1 << 20,
    DEFAULT_TIME_LIMIT = 30 * 60,
    TICK_MILLISECONDS = 250,
    LOG_TAIL_SIZE = 16 * 1024,
    LONGEST_CAUSE = 300,
    /* A process keeps the memory that a large job took, so one that has grown this much is replaced. */
    RETIRING_GROWTH_KIB = 512 * 1024,
};

typedef struct {
    uint64_t size; /* of the bytes that follow */
    uint64_t retiring;
} ReplyHeader;

typedef struct {
    pid_t process; /* 0 if there is none */
    int socket;
    int log; /* its stdout and stderr */
    bool busy;
    size_t job;
    double deadline, next_weighing;
    uint64_t memory_at_start;
} Worker;

typedef struct {
    const Jobs *jobs;
    WorkerLimits limits;
    Worker *workers;
    struct pollfd *polls; /* one for each worker, and one for the jobserver */
    size_t next_job, finished_count;
    bool wants_slot;
} Pool;

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

WorkerLimits workers_default_limits(void) {
    return (WorkerLimits){usable_processors(), DEFAULT_TIME_LIMIT, DEFAULT_MEMORY_LIMIT};
}

static long peak_memory_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void kill_own_group(int signal_number) {
    (void)signal_number;
    kill(0, SIGKILL);
}

/* A worker leads a process group, so that the tools that it starts end with it. */
static void become_worker(pid_t parent, int log) {
    setpgid(0, 0);
    signal(SIGTERM, kill_own_group);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(1);
    prctl(PR_SET_NAME, "cuport-worker");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
}

static const Jobs *served_jobs;
static bool is_retiring;

void workers_retire(void) {
    is_retiring = true;
}

_Noreturn static void serve(int socket) {
    const Jobs *jobs = served_jobs;
    long memory_at_start = peak_memory_kib();
    size_t job;
    while (read_all(socket, &job, sizeof job)) {
        if (ftruncate(STDERR_FILENO, 0) != 0 || lseek(STDERR_FILENO, 0, SEEK_SET) != 0)
            break;
        Arena *arena = arena_new();
        Bytes reply = jobs->run(arena, jobs->context, job);
        ReplyHeader header = {reply.size,
                              is_retiring || peak_memory_kib() - memory_at_start > RETIRING_GROWTH_KIB};
        if (!write_all(socket, &header, sizeof header) || !write_all(socket, reply.data, reply.size))
            break;
        arena_free(arena);
    }
    kill_own_group(SIGKILL);
    _exit(1);
}

/* Compilers recurse deeply. On the process's own stack, ulimit would decide which kernels crash them. */
_Noreturn static void serve_on_own_stack(const Jobs *jobs, int socket) {
    ucontext_t context;
    getcontext(&context);
    void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack != MAP_FAILED && mprotect(stack, STACK_GUARD_SIZE, PROT_NONE) == 0) {
        served_jobs = jobs;
        context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
        context.uc_link = NULL;
        makecontext(&context, (void (*)(void))serve, 1, socket);
        setcontext(&context);
    }
    fputs("out of memory\n", stderr);
    _exit(1);
}

static bool start_worker(const Pool *pool, Worker *worker, Diagnostics *diag) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return diag_fail(diag, "cannot start a worker: %s", strerror(errno));
    int log = memfd_create("cuport-worker-log", MFD_CLOEXEC);
    fflush(NULL);
    pid_t parent = getpid(), process = log < 0 ? -1 : fork();
    if (process == 0) {
        close(sockets[0]);
        become_worker(parent, log);
        serve_on_own_stack(pool->jobs, sockets[1]);
    }
    int error = errno;
    close(sockets[1]);
    if (process < 0) {
        close(sockets[0]);
        if (log >= 0)
            close(log);
        return diag_fail(diag, "cannot start a worker: %s", strerror(error));
    }
    setpgid(process, process);
    *worker = (Worker){
        .process = process, .socket = sockets[0], .log = log, .memory_at_start = process_memory(parent)};
    return true;
}

/* Returns its wait status, which a worker that has died already keeps. */
static int stop_worker(Worker *worker) {
    int status = 0;
    kill(-worker->process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
    close(worker->socket);
    close(worker->log);
    *worker = (Worker){0};
    return status;
}

static const char *read_log_tail(Arena *arena, int log) {
    char *tail = arena_alloc(arena, 1, LOG_TAIL_SIZE + 1);
    off_t size = lseek(log, 0, SEEK_END);
    return pread(log, tail, LOG_TAIL_SIZE, size > LOG_TAIL_SIZE ? size - LOG_TAIL_SIZE : 0) > 0 ? tail : "";
}

/* The cause goes into the converted file, whose bytes must not depend on where a worker's heap lay. */
static const char *without_addresses(Arena *arena, const char *line) {
    enum { SHORTEST_ADDRESS = 7 };
    char *text = arena_strdup(arena, line);
    for (char *number = text; (number = strstr(number, "0x"));) {
        number += strlen("0x");
        size_t digits = strspn(number, "0123456789abcdef");
        if (digits >= SHORTEST_ADDRESS) {
            memmove(number + 1, number + digits, strlen(number + digits) + 1);
            *number = '?';
        }
    }
    return arena_strndup(arena, text, strnlen(text, LONGEST_CAUSE));
}

static JobResult explain_death(Arena *arena, Worker *worker) {
    const char *log = read_log_tail(arena, worker->log);
    int status = stop_worker(worker);
    const char *interruption = interruption_of(arena, status, log);
    if (interruption)
        return (JobResult){JOB_INTERRUPTED, .cause = arena_printf(arena, "the worker %s", interruption)};

    const char *error = strstr(log, "LLVM ERROR: ") ?: strstr(log, "error: ");
    const char *cause = error                 ? without_addresses(arena, text_first_line(arena, error))
                        : WIFSIGNALED(status) ? arena_printf(arena, "SIG%s", sigabbrev_np(WTERMSIG(status)))
                                              : arena_printf(arena, "exit status %d", WEXITSTATUS(status));
    return (JobResult){JOB_CRASHED, .cause = arena_printf(arena, "the compiler failed: %s", cause)};
}

static JobResult receive(Arena *arena, Worker *worker) {
    ReplyHeader header;
    if (!read_all(worker->socket, &header, sizeof header))
        return explain_death(arena, worker);
    uint8_t *reply = arena_alloc(arena, 1, header.size);
    if (!read_all(worker->socket, reply, header.size))
        return explain_death(arena, worker);
    worker->busy = false;
    if (header.retiring)
        stop_worker(worker);
    return (JobResult){JOB_DONE, .reply = {reply, header.size}};
}

/* NULL while a busy worker is within its limits. */
static const char *limit_passed(Arena *arena, const WorkerLimits *limits, Worker *worker, double now) {
    if (now >= worker->deadline)
        return arena_printf(arena, "no result after %s (--time-limit)",
                            text_duration(arena, limits->time_limit));
    if (now < worker->next_weighing)
        return NULL;
    worker->next_weighing = now + TICK_MILLISECONDS * 1e-3;
    return process_tree_memory(worker->process) > worker->memory_at_start + limits->memory_limit
               ? arena_printf(arena, "it takes more than %s of memory (--memory-limit)",
                              text_size(arena, limits->memory_limit))
               : NULL;
}

static unsigned count_busy(const Pool *pool) {
    return pool->next_job - pool->finished_count;
}

static bool hand_out_jobs(Pool *pool, Diagnostics *diag) {
    pool->wants_slot = false;
    for (unsigned i = 0; i < pool->limits.count && pool->next_job < pool->jobs->count; i++) {
        Worker *worker = &pool->workers[i];
        if (worker->busy)
            continue;
        pool->wants_slot = !jobserver_reserve(count_busy(pool) + 1);
        if (pool->wants_slot)
            break;
        if (!worker->process && !start_worker(pool, worker, diag))
            return false;
        double now = monotonic_seconds();
        worker->busy = true;
        worker->job = pool->next_job++;
        worker->deadline = now + pool->limits.time_limit;
        worker->next_weighing = now + TICK_MILLISECONDS * 1e-3;
        /* If the worker has died, reading its reply will tell. */
        send(worker->socket, &worker->job, sizeof worker->job, MSG_NOSIGNAL);
    }
    jobserver_release(count_busy(pool));
    return true;
}

static bool collect_result(Pool *pool, Worker *worker, bool has_replied, double now) {
    Arena *arena = arena_new();
    size_t job = worker->job;
    JobResult result =
        has_replied ? receive(arena, worker)
                    : (JobResult){JOB_INTERRUPTED, .cause = limit_passed(arena, &pool->limits, worker, now)};
    bool ok = true;
    if (has_replied || result.cause) {
        if (!has_replied)
            stop_worker(worker);
        ok = pool->jobs->finish(pool->jobs->context, job, &result);
        pool->finished_count++;
    }
    arena_free(arena);
    return ok;
}

static bool collect_results(Pool *pool) {
    unsigned count = pool->limits.count;
    for (unsigned i = 0; i < count; i++)
        pool->polls[i] = (struct pollfd){pool->workers[i].busy ? pool->workers[i].socket : -1, POLLIN, 0};
    pool->polls[count] = (struct pollfd){pool->wants_slot ? jobserver_descriptor() : -1, POLLIN, 0};
    /* Taken before the poll, so that a job that ended while this process was stopped is not late. */
    double now = monotonic_seconds();
    if (poll(pool->polls, count + 1, TICK_MILLISECONDS) < 0)
        return true;
    for (unsigned i = 0; i < count; i++)
        if (pool->workers[i].busy && !collect_result(pool, &pool->workers[i], pool->polls[i].revents, now))
            return false;
    return true;
}

bool workers_run(const Jobs *jobs, WorkerLimits limits, Diagnostics *diag) {
    if (limits.count > jobs->count)
        limits.count = jobs->count;
    /* A caller that ignores this signal would pass that on, and a worker's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    Arena *arena = arena_new();
    Pool pool = {.jobs = jobs,
                 .limits = limits,
                 .workers = ARENA_ARRAY(arena, Worker, limits.count),
                 .polls = ARENA_ARRAY(arena, struct pollfd, limits.count + 1)};
    bool ok = true;
    while (ok && pool.finished_count < jobs->count) {
        ok = hand_out_jobs(&pool, diag) && collect_results(&pool);
        if (jobs->tick)
            jobs->tick(jobs->context);
    }
    for (unsigned i = 0; i < limits.count; i++)
        if (pool.workers[i].process)
            stop_worker(&pool.workers[i]);
    jobserver_release(0);
    arena_free(arena);
    return ok;
}
