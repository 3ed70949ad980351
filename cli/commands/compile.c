/* Compiles the kernels of one PTX file into one output. They are first tried all together; if that
 * fails, each is tried alone to find the gaps, and the others are then compiled without them. */
#include "cli/commands/commands.h"
#include "cli/commands/compile_bundle.h"
#include "cli/report/report.h"
#include "cli/system/files.h"
#include "cli/system/paths.h"
#include "cli/system/text.h"
#include "cli/system/workers.h"
#include "ptx2llvm/ptx2llvm.h"

#include <argp.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *path, *output, *target_name;
    EmitKind emit;
    bool is_bundle, general_path;
} Options;

typedef enum { ATTEMPT_MADE, ATTEMPT_GAP, ATTEMPT_INTERRUPTED } AttemptEnd;

typedef struct {
    LIST(const PtxKernel *) kernels;
    AttemptEnd end;
    const char *note; /* the cause of a failure, or why a kernel takes the general path; else "" */
    Bytes output;
} Attempt;

typedef struct {
    Arena *arena;
    Options options;
    Target target;
    const PtxProgram *program;
    Attempt *attempts; /* those under way */
    FindingList gaps;
    Diagnostics diag;
} Compilation;

/* The reply is the AttemptEnd in a byte, the note with its NUL, and the output. */
static Bytes encode(Arena *arena, AttemptEnd end, const char *note, Bytes output) {
    Buffer reply = {.arena = arena};
    buffer_append(&reply, &(uint8_t){end}, 1);
    buffer_append(&reply, note, strlen(note) + 1);
    buffer_append(&reply, output.data, output.size);
    return buffer_bytes(&reply);
}

static Bytes attempt_in_worker(Arena *arena, void *context, size_t job) {
    const Compilation *compilation = context;
    const Attempt *attempt = &compilation->attempts[job];
    Diagnostics diag = {.arena = arena};
    LLVMContextRef llvm = LLVMContextCreate();
    NeutralKernel *kernels = ARENA_ARRAY(arena, NeutralKernel, attempt->kernels.count);
    bool ok = true;
    for (size_t i = 0; ok && i < attempt->kernels.count; i++) {
        LoweredKernel lowered;
        ok = ptx_lower_kernel(compilation->program, attempt->kernels.items[i], llvm, &lowered, &diag);
        if (ok)
            kernels[i] = lowered.neutral;
    }
    CompileRequest request = {.target = compilation->target,
                              .emit = compilation->options.emit,
                              .kernels = kernels,
                              .kernel_count = attempt->kernels.count,
                              .general_path = compilation->options.general_path};
    CompileResult result = {0};
    if (request.target.backend->spoils_process)
        workers_retire();
    Bytes reply = ok && request.target.backend->compile(arena, &request, &result, &diag)
                      ? encode(arena, ATTEMPT_MADE, result.general_path_reason ?: "", result.output)
                      : encode(arena, result.transient ? ATTEMPT_INTERRUPTED : ATTEMPT_GAP,
                               diag.message ?: "the compiler failed", (Bytes){0});
    LLVMContextDispose(llvm);
    return reply;
}

static bool finish_attempt(void *context, size_t job, const JobResult *result) {
    Compilation *compilation = context;
    Attempt *attempt = &compilation->attempts[job];
    if (result->end == JOB_DONE) {
        const uint8_t *reply = arena_copy(compilation->arena, result->reply.data, result->reply.size);
        attempt->end = reply[0];
        attempt->note = (const char *)reply + 1;
        size_t start = 1 + strlen(attempt->note) + 1;
        attempt->output = (Bytes){reply + start, result->reply.size - start};
    } else {
        attempt->end = result->end == JOB_CRASHED ? ATTEMPT_GAP : ATTEMPT_INTERRUPTED;
        attempt->note = arena_strdup(compilation->arena, result->cause);
    }
    return attempt->end != ATTEMPT_INTERRUPTED ||
           diag_fail(&compilation->diag, "%s: %s", compilation->options.path, attempt->note);
}

static bool run_attempts(Compilation *compilation, Attempt *attempts, size_t count) {
    compilation->attempts = attempts;
    Jobs jobs = {.count = count, .context = compilation, .run = attempt_in_worker, .finish = finish_attempt};
    return workers_run(&jobs, workers_default_limits(), &compilation->diag);
}

/* Leaves in `all` the kernels that compile alone. */
static bool weed_out_gaps(Compilation *compilation, Attempt *all) {
    Arena *arena = compilation->arena;
    size_t count = all->kernels.count;
    Attempt *singles = ARENA_ARRAY(arena, Attempt, count);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, singles[i].kernels, all->kernels.items[i]);
    if (!run_attempts(compilation, singles, count))
        return false;
    all->kernels.count = 0;
    for (size_t i = 0; i < count; i++) {
        const PtxKernel *kernel = singles[i].kernels.items[0];
        if (singles[i].end == ATTEMPT_MADE)
            LIST_PUSH(arena, all->kernels, kernel);
        else
            LIST_PUSH(arena, compilation->gaps,
                      finding_from_message(arena, SUBJECT_KERNEL, kernel->name, singles[i].note));
    }
    return true;
}

static bool compile_program(Compilation *compilation, Attempt *all) {
    const char *path = compilation->options.path;
    LIST_EACH (kernel, compilation->program->kernels)
        LIST_PUSH(compilation->arena, all->kernels, kernel);
    if (all->kernels.count == 0)
        return diag_fail(&compilation->diag, "%s: it holds no kernel", path);
    if (!run_attempts(compilation, all, 1))
        return false;
    if (all->end == ATTEMPT_MADE)
        return true;
    if (!weed_out_gaps(compilation, all))
        return false;
    if (all->kernels.count == 0)
        return diag_fail(&compilation->diag, "%s: no kernel compiles", path);
    return run_attempts(compilation, all, 1) &&
           (all->end == ATTEMPT_MADE || diag_fail(&compilation->diag, "%s: %s", path, all->note));
}

static bool open_program(Compilation *compilation) {
    Diagnostics *diag = &compilation->diag;
    PtxSource source = {.name = compilation->options.path};
    Bytes file;
    if (!file_read(compilation->arena, source.name, &file, diag) ||
        !text_decode(compilation->arena, file, &source.text, diag))
        return diag_within(diag, "%s", source.name);
    if (host_recognize(file))
        return diag_fail(diag, "%s: a binary file, not PTX\n  `cuport extract` writes its PTX", source.name);
    compilation->program = ptx_open(compilation->arena, &source, 1, diag);
    return compilation->program;
}

/* A rename would replace /dev/null or a pipe, rather than write to it. */
static bool write_output(const char *path, Bytes output, Diagnostics *diag) {
    struct stat status;
    bool is_stdout = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    if (!is_stdout && (stat(path, &status) != 0 || S_ISREG(status.st_mode)))
        return file_write(path, output, diag);
    int descriptor = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
    bool ok = (descriptor >= 0 && write_all(descriptor, output.data, output.size)) ||
              diag_fail(diag, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

static bool check_usage(Compilation *compilation, TargetList *targets) {
    Arena *arena = compilation->arena;
    const Options *options = &compilation->options;
    Diagnostics *diag = &compilation->diag;
    if (strcmp(path_resolve(arena, options->path), path_resolve(arena, options->output)) == 0)
        return diag_fail(diag, "writing %s would change the input", options->output);
    if (strchr(options->target_name, ',') && !options->is_bundle)
        return diag_fail(diag, "compile takes one target, not '%s'", options->target_name);
    if (!targets_parse(arena, options->target_name, targets, diag))
        return false;
    compilation->target = targets->items[0];
    return compilation->target.backend->describe_tools(arena, compilation->target.name, diag) ||
           diag_within(diag, "target %s", compilation->target.name);
}

enum { KEY_TARGET = 0x100, KEY_EMIT, KEY_GENERAL_PATH };

static void parse_emit(struct argp_state *state, const char *text, Options *options) {
    static const char *const names[] = {
        [EMIT_IMAGE] = "image", [EMIT_LLVM] = "llvm", [EMIT_ASSEMBLY] = "asm"};
    size_t kind = 0;
    while (kind < COUNT_OF(names) && strcmp(text, names[kind]) != 0)
        kind++;
    options->is_bundle = strcmp(text, "bundle") == 0;
    if (kind < COUNT_OF(names))
        options->emit = kind;
    else if (!options->is_bundle)
        argp_error(state, "--emit takes llvm, asm, image or bundle, not '%s'", text);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    Options *options = state->input;
    if (key == 'o')
        options->output = argument;
    else if (key == KEY_TARGET)
        options->target_name = argument;
    else if (key == KEY_EMIT)
        parse_emit(state, argument, options);
    else if (key == KEY_GENERAL_PATH)
        options->general_path = true;
    else if (key == ARGP_KEY_ARG && !options->path)
        options->path = strcmp(argument, "-") == 0 ? "/dev/stdin" : argument;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a PTX file");
    else if (key == ARGP_KEY_END && !options->target_name)
        argp_error(state, "name a target with --target");
    else if (key == ARGP_KEY_END && !options->output)
        argp_error(state, "name the output with -o");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option option_table[] = {
    {"target", KEY_TARGET, "T", 0, "One target (see `cuport targets'). A family means its first", 0},
    {"emit", KEY_EMIT, "KIND", 0,
     "llvm for LLVM IR, asm for assembly, image (the default), or bundle for a module that cuModuleLoad "
     "takes, from PTX or a fatbin and for any list of targets",
     0},
    {"output", 'o', "FILE", 0, "Write to FILE, or to stdout for -", 0},
    {"general-path", KEY_GENERAL_PATH, NULL, 0, "Give every kernel the slower general path", 0},
    {0},
};

static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "FILE.ptx --target T -o FILE",
    .doc = "Compile the kernels of one PTX file, or of stdin for -, for one target, as convert would.\v"
           "Exit status: 0 done; 1 nothing was written; 2 usage, or a missing tool; 3 written without the "
           "kernels that are gaps.",
};

static Status emit_bundle(Compilation *compilation, TargetList targets) {
    const Options *options = &compilation->options;
    Settings settings = {targets, .general_path = options->general_path, .workers = workers_default_limits()};
    Bytes bundle = {0};
    Status status = compile_bundle(compilation->arena, &settings, options->path, &bundle);
    if (bundle.size && !write_output(options->output, bundle, &compilation->diag)) {
        print_notice("%s", compilation->diag.message);
        status = STATUS_FAILED;
    }
    file_unmap(bundle);
    return status;
}

Status command_compile(Arena *arena, int argc, char **argv) {
    Compilation compilation = {.arena = arena, .diag = {.arena = arena}};
    const Options *options = &compilation.options;
    argp_parse(&parser, argc, argv, 0, NULL, &compilation.options);
    TargetList targets = {0};
    if (!check_usage(&compilation, &targets)) {
        print_notice("%s", compilation.diag.message);
        return STATUS_USAGE;
    }
    if (options->is_bundle)
        return emit_bundle(&compilation, targets);
    Attempt all = {0};
    bool ok = open_program(&compilation) && compile_program(&compilation, &all) &&
              write_output(options->output, all.output, &compilation.diag);
    if (!ok)
        print_notice("%s", compilation.diag.message);
    else if (compilation.gaps.count)
        print_notice("%s: written without %s", options->path,
                     text_count(arena, compilation.gaps.count, "kernel"));
    report_print_gaps(stderr, &compilation.gaps, 0);
    if (ok && *all.note && !options->general_path)
        print_notice("%s: a kernel takes the general path: %s", options->path, all.note);
    return !ok ? STATUS_FAILED : compilation.gaps.count ? STATUS_GAPS : STATUS_DONE;
}
