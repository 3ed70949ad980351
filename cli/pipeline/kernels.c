#include "cli/pipeline/kernels.h"

#include "cli/system/text.h"
#include "support/map.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

enum { BITCODE_ZSTD_LEVEL = 1, IMAGE_ZSTD_LEVEL = 12, LONG_SECONDS = 60 };

/* What every kernel is called in stored bitcode. PTX cannot use such a name. */
#define STORED_NAME "cuport.kernel"

/* Microseconds of one core for a kernel, and for each kilobyte of its PTX. They order the work, balance the
 * shards and give the first estimate. */
typedef struct {
    uint64_t each, per_kilobyte;
} Rate;

static const Rate lowering_rate = {500, 120};

typedef struct {
    Arena *arena;
    Session *session;
    Spool *spool;
    const char *file;
    KernelSet *set;
    bool estimate_shown;
    Diagnostics *diag;
} Build;

typedef struct {
    const Build *build;
    const Task *lowering;
    Target target;
} Compilation;

static Rate compile_rate(Target target) {
    if (target.backend == &cpu_backend)
        return (Rate){30000, 8000};
    if (target.backend == &amd_backend)
        return (Rate){40000, 4000};
    return strcmp(target.name, "spirv") == 0 ? (Rate){10000, 2000} : (Rate){300000, 30000};
}

static uint64_t cost_of(const PtxKernel *kernel, Rate rate) {
    return rate.each + rate.per_kilobyte * kernel->text_size / 1000;
}

/* Once for a file, and only if the wait is long. */
static void show_estimate(Build *build, uint64_t cost) {
    const Settings *settings = &build->session->settings;
    double seconds = cost / 1e6 / settings->workers.count;
    if (build->estimate_shown || seconds < LONG_SECONDS || settings->predict)
        return;
    build->estimate_shown = true;
    Arena *arena = build->arena;
    print_notice("%s: %s for %s will take about %s with -j %u\n"
                 "  --target native compiles only for this machine; a stopped convert resumes from the cache",
                 build->file, text_count(arena, build->set->kernels.count, "kernel"),
                 text_count(arena, settings->targets.count, "target"), text_duration(arena, seconds),
                 settings->workers.count);
}

static KernelFacts facts_of(const LoweredKernel *lowered, Bytes bitcode) {
    const NeutralKernel *neutral = &lowered->neutral;
    KernelFacts facts = {.parameter_size = neutral->parameter_size,
                         .static_shared = neutral->static_shared,
                         .max_threads = neutral->max_threads,
                         .local_size = lowered->local_size,
                         .needs = lowered->needs};
    facts.digest = digest_bytes(digest_bytes((Digest){0}, &facts, sizeof facts), bitcode.data, bitcode.size);
    return facts;
}

static void rename_kernel(LLVMModuleRef module, const char *from, const char *to) {
    LLVMSetValueName2(LLVMGetNamedFunction(module, from), to, strlen(to));
}

/* Bitcode also holds what its context has seen before, so each kernel gets a new one. */
static bool lower(Arena *arena, const Task *task, TaskOutput *output, Diagnostics *diag) {
    const Kernel *kernel = task->input;
    LLVMContextRef context = LLVMContextCreate();
    LoweredKernel lowered;
    bool ok = ptx_lower_kernel(kernel->program, kernel->ptx, context, &lowered, diag);
    if (ok) {
        rename_kernel(lowered.neutral.module, lowered.neutral.name, STORED_NAME);
        LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(lowered.neutral.module);
        size_t size = LLVMGetBufferSize(bitcode);
        output->bytes = (Bytes){arena_copy(arena, LLVMGetBufferStart(bitcode), size), size};
        output->facts = facts_of(&lowered, output->bytes);
        LLVMDisposeMemoryBuffer(bitcode);
        LLVMDisposeModule(lowered.neutral.module);
    }
    LLVMContextDispose(context);
    return ok;
}

/* A kernel that the cache has not seen lowered has hardly been compiled either. */
static uint64_t cost_from_scratch(const Settings *settings, const TaskList *lowerings) {
    uint64_t compiling = 0;
    LIST_EACH (task, *lowerings)
        LIST_EACH (target, settings->targets)
            compiling += cost_of(((const Kernel *)(*task)->input)->ptx, compile_rate(*target));
    return tasks_cost(lowerings) + compiling / (settings->shard.count ?: 1);
}

static bool lower_all(Build *build, const DeviceCode *code) {
    Stage stage = {build->file, "translating", .perform = lower, .zstd_level = BITCODE_ZSTD_LEVEL};
    LIST_EACH (kernel, build->set->kernels) {
        const Digest *ptx = &code->modules.items[kernel->module].digest;
        Task *task = ARENA_NEW(build->arena, Task);
        *task = (Task){
            .key = digest_text(digest_bytes(build->session->build, ptx, sizeof *ptx), kernel->ptx->name),
            .cost = cost_of(kernel->ptx, lowering_rate),
            .kernel = kernel->ptx->name,
            .input = kernel};
        kernel->lowering = task;
        LIST_PUSH(build->arena, stage.tasks, task);
    }
    TaskList missing = {0};
    if (!stage_recall(build->arena, build->session, build->spool, &stage, &missing, build->diag))
        return false;
    show_estimate(build, cost_from_scratch(&build->session->settings, &missing));
    return stage_perform(build->arena, build->session, build->spool, &stage, &missing, build->diag);
}

static bool load_kernel(Arena *arena, const Compilation *compilation, LLVMContextRef context,
                        NeutralKernel *kernel, Diagnostics *diag) {
    const Product *lowered = &compilation->lowering->product;
    *kernel = (NeutralKernel){.name = compilation->lowering->kernel,
                              .parameter_size = lowered->facts.parameter_size,
                              .static_shared = lowered->facts.static_shared,
                              .max_threads = lowered->facts.max_threads};
    Bytes bitcode;
    if (!spool_unpack(arena, compilation->build->spool, &lowered->blob, &bitcode, diag))
        return false;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange((const char *)bitcode.data, bitcode.size, "kernel", false);
    bool failed = LLVMParseBitcodeInContext2(context, buffer, &kernel->module);
    LLVMDisposeMemoryBuffer(buffer);
    if (failed)
        return diag_fail(diag, "cannot read its bitcode back");
    rename_kernel(kernel->module, STORED_NAME, kernel->name);
    return true;
}

static bool run_backend(Arena *arena, const Compilation *compilation, const NeutralKernel *kernel,
                        TaskOutput *output, Diagnostics *diag) {
    const Settings *settings = &compilation->build->session->settings;
    Target target = compilation->target;
    if (settings->predict)
        return target.backend->check(arena, target.name, kernel, diag);
    CompileRequest request = {.target = target,
                              .emit = EMIT_IMAGE,
                              .kernels = kernel,
                              .kernel_count = 1,
                              .general_path = settings->general_path};
    CompileResult result = {0};
    if (target.backend->spoils_process)
        workers_retire();
    bool ok = target.backend->compile(arena, &request, &result, diag);
    *output = (TaskOutput){
        .bytes = result.output, .note = result.general_path_reason, .transient = result.transient};
    return ok;
}

static bool compile(Arena *arena, const Task *task, TaskOutput *output, Diagnostics *diag) {
    LLVMContextRef context = LLVMContextCreate();
    NeutralKernel kernel;
    output->transient = !load_kernel(arena, task->input, context, &kernel, diag);
    bool ok = !output->transient && run_backend(arena, task->input, &kernel, output, diag);
    if (output->note)
        output->note = arena_strdup(arena, output->note);
    LLVMContextDispose(context);
    return ok;
}

/* `planned` has the tasks so far, by key. */
static Task *plan_compilation(const Build *build, const Kernel *kernel, size_t target_index, Map *planned,
                              TaskList *tasks) {
    const Settings *settings = &build->session->settings;
    Target target = settings->targets.items[target_index];
    const Digest *digest = &kernel->lowering->product.facts.digest;
    Digest key = digest_bytes(build->session->target_digests[target_index], digest, sizeof *digest);
    if (target.backend->images_hold_names)
        key = digest_text(key, kernel->ptx->name);
    Task *task = map_get(planned, (const char *)&key, sizeof key);
    if (task)
        return task;

    Compilation *input = ARENA_NEW(build->arena, Compilation);
    *input = (Compilation){build, kernel->lowering, target};
    task = ARENA_NEW(build->arena, Task);
    *task = (Task){.key = key,
                   .cost = cost_of(kernel->ptx, compile_rate(target)),
                   .kernel = kernel->ptx->name,
                   .target = target.name,
                   .input = input};
    map_put(build->arena, planned, (const char *)&task->key, sizeof key, task);
    if (!settings->predict || target.backend->check)
        LIST_PUSH(build->arena, *tasks, task);
    return task;
}

/* Every shard deals all the tasks in the same way, whatever its cache holds, and keeps its own. What an
 * earlier file had too is not dealt again, or another shard would get it. */
static TaskList take_share(const Build *build, TaskList all) {
    Session *session = build->session;
    Shard shard = session->settings.shard;
    uint64_t *loads = session->shard_loads;
    TaskList share = {0};
    tasks_sort(&all);
    LIST_EACH (task, all) {
        const Digest *key = &(*task)->key;
        if (map_get(&session->dealt, (const char *)key, sizeof *key))
            continue;
        map_put(session->arena, &session->dealt, arena_copy(session->arena, key, sizeof *key), sizeof *key,
                session);
        unsigned lightest = 0;
        for (unsigned i = 1; i < shard.count; i++)
            lightest = loads[i] < loads[lightest] ? i : lightest;
        loads[lightest] += (*task)->cost;
        if (lightest == shard.index)
            LIST_PUSH(build->arena, share, *task);
    }
    return share;
}

static bool compile_all(Build *build) {
    const Settings *settings = &build->session->settings;
    Stage stage = {build->file, settings->predict ? "checking" : "compiling", .perform = compile,
                   .zstd_level = IMAGE_ZSTD_LEVEL, .uncached = settings->predict};
    Map planned = {0};
    LIST_EACH (kernel, build->set->kernels) {
        if (kernel->lowering->product.is_gap)
            continue;
        kernel->compilations = ARENA_ARRAY(build->arena, Task *, settings->targets.count);
        for (size_t i = 0; i < settings->targets.count; i++)
            kernel->compilations[i] = plan_compilation(build, kernel, i, &planned, &stage.tasks);
    }
    if (settings->shard.count)
        stage.tasks = take_share(build, stage.tasks);

    TaskList missing = {0};
    if (!stage_recall(build->arena, build->session, build->spool, &stage, &missing, build->diag))
        return false;
    if (!settings->predict) {
        build->set->compiled_count = missing.count;
        build->set->cached_count = stage.tasks.count - missing.count;
    }
    show_estimate(build, tasks_cost(&missing));
    return stage_perform(build->arena, build->session, build->spool, &stage, &missing, build->diag);
}

bool kernels_build(Arena *arena, Session *session, Spool *spool, const char *file, const DeviceCode *code,
                   KernelSet *set, Diagnostics *diag) {
    *set = (KernelSet){0};
    for (size_t i = 0; i < code->modules.count; i++) {
        const PtxProgram *program = code->modules.items[i].program;
        if (program)
            LIST_EACH (ptx, program->kernels)
                LIST_PUSH(arena, set->kernels, (Kernel){.module = i, .program = program, .ptx = ptx});
    }
    Build build = {
        .arena = arena, .session = session, .spool = spool, .file = file, .set = set, .diag = diag};
    return lower_all(&build, code) && compile_all(&build);
}
