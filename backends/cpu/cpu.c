/* The CPU back end. The vector path runs a group of threads as SIMD lanes; the general path runs each
 * thread as a coroutine, and takes whatever the vector path cannot. */
#include "backends/cpu/cpu.h"

#include "backends/common/machine.h"

#include <string.h>

#define TRIPLE "x86_64-unknown-linux-gnu"
#define FEATURES "-vzeroupper,-prefer-256-bit,+fast-gather"

/* PTX has been optimised once already, so these only clear away what lowering it leaves. */
#define INLINE_PASSES "always-inline,function(sroa,early-cse,simplifycfg),cgscc(inline),globaldce"
#define SIMPLIFY "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg"
#define LOOP_FORM "lower-switch,fix-irreducible,loop-simplify,lcssa"
#define GENERAL_PASSES "function(" SIMPLIFY "," LOOP_FORM ")"
#define VECTOR_PASSES \
    "function(" SIMPLIFY ",scalarizer<load-store;variable-insert-extract>,adce," LOOP_FORM "),globaldce"
#define ROW_PASSES "always-inline,function(early-cse,loop-mssa(licm))"
#define FINAL_PASSES "function(mem2reg,instsimplify,adce,simplifycfg),globaldce"

static bool run_passes(CpuKernel *kernel, const char *passes, Diagnostics *diag) {
    return ir_run_passes(kernel->module, passes, kernel->machine, diag);
}

static void set_function_attributes(CpuKernel *kernel) {
    IR_EACH_FUNCTION (function, kernel->module) {
        if (LLVMIsDeclaration(function))
            continue;
        ir_add_attribute(function, "nounwind");
        ir_add_string_attribute(function, "prefer-vector-width", "512");
        ir_add_string_attribute(function, "no-builtins", "");
        if (kernel->zeroes_subnormals)
            ir_add_string_attribute(function, "denormal-fp-math", "ieee,preserve-sign");
        machine_measure_stack(function);
    }
}

/* Starts, or starts again, from a copy of the neutral module. */
static bool take_module(CpuKernel *kernel, const NeutralKernel *neutral, Diagnostics *diag) {
    LLVMDisposeModule(kernel->module);
    kernel->module = LLVMCloneModule(neutral->module);
    machine_adopt(kernel->machine, kernel->module);
    LLVMSetValueName2(LLVMGetNamedFunction(kernel->module, neutral->name), CPU_KERNEL, strlen(CPU_KERNEL));
    cpu_set_dot_products_aside(kernel);
    /* The oldest level's software arithmetic needs subnormal numbers. */
    kernel->zeroes_subnormals =
        ir_has_string_attribute(LLVMGetNamedFunction(kernel->module, CPU_KERNEL), NEUTRAL_NO_SUBNORMALS) &&
        kernel->level->vector_lanes > 4 && LLVMGetNamedFunction(kernel->module, NEUTRAL_FLUSH);
    if (kernel->zeroes_subnormals)
        cpu_mark_flushes_for_processor(kernel);
    if (kernel->level->has_512_bits)
        cpu_mark_inverse_roots(kernel);
    set_function_attributes(kernel);
    return run_passes(kernel, INLINE_PASSES, diag);
}

/* What both paths do once the layout is chosen. */
static bool prepare(CpuKernel *kernel, const char *passes, Diagnostics *diag) {
    cpu_add_context(kernel);
    cpu_adapt_atomics(kernel);
    if (!run_passes(kernel, passes, diag))
        return false;
    if (kernel->zeroes_subnormals)
        cpu_drop_marked_flushes(kernel);
    cpu_mark_waiting_loops(kernel);
    cpu_wait_for_late_readers(kernel);
    cpu_unify_barriers(kernel);
    return true;
}

static bool keep_scalar(CpuKernel *kernel, const NeutralKernel *neutral, Diagnostics *diag) {
    if (!take_module(kernel, neutral, diag))
        return false;
    kernel->facts = (CpuFacts){
        .layout = LAYOUT_THREADS, .width = 1, .stack_grows = cpu_find_growing_stack(kernel) != NULL};
    if (!prepare(kernel, GENERAL_PASSES, diag))
        return false;
    cpu_finish_general_path(kernel);
    if (kernel->facts.suspends)
        return true;
    cpu_loop_over_row(kernel);
    return run_passes(kernel, ROW_PASSES, diag);
}

/* Sets `*obstacle` if the kernel has to take the general path. */
static bool try_vector_path(CpuKernel *kernel, const NeutralKernel *neutral, const char **obstacle,
                            Diagnostics *diag) {
    if (!take_module(kernel, neutral, diag))
        return false;
    *obstacle = cpu_find_growing_stack(kernel);
    if (*obstacle)
        return true;
    cpu_choose_vector_layout(kernel);
    if (!prepare(kernel, VECTOR_PASSES, diag))
        return false;
    *obstacle = cpu_find_unvectorizable(kernel);
    if (*obstacle)
        return true;
    kernel->facts.suspends = cpu_suspends(kernel);
    if (kernel->facts.suspends && kernel->facts.width == WARP_SIZE)
        cpu_keep_warps_in_step(kernel);
    return cpu_vectorize(kernel) || keep_scalar(kernel, neutral, diag);
}

static bool emit(CpuKernel *kernel, EmitKind kind, Bytes second, Bytes *out, Diagnostics *diag) {
    if (kind == EMIT_LLVM) {
        *out = ir_print(kernel->arena, kernel->module);
        return true;
    }
    MachineCode code;
    LLVMCodeGenFileType type = kind == EMIT_IMAGE ? LLVMObjectFile : LLVMAssemblyFile;
    if (!machine_emit(kernel->arena, kernel->machine, kernel->module, type, &code, diag))
        return false;
    *out = code.bytes;
    kernel->facts.stack_size = code.stack_size;
    return kind == EMIT_ASSEMBLY || cpu_link(kernel, code.bytes, second, out, diag);
}

static bool compile_kernel(CpuKernel *kernel, const CompileRequest *request, const NeutralKernel *neutral,
                           CompileResult *result, Diagnostics *diag) {
    const char *obstacle = request->general_path ? "asked for" : NULL;
    if (!obstacle && !try_vector_path(kernel, neutral, &obstacle, diag))
        return false;
    if (obstacle) {
        result->general_path_reason = obstacle;
        if (!keep_scalar(kernel, neutral, diag))
            return false;
    }
    CompileResult second = {0};
    if (kernel->facts.short_row && request->emit == EMIT_IMAGE) {
        CpuKernel twin = *kernel;
        twin.module = NULL;
        twin.is_for_short_rows = true;
        bool compiled = compile_kernel(&twin, request, neutral, &second, diag);
        LLVMDisposeModule(twin.module);
        if (!compiled)
            return false;
    }
    kernel->facts.zeroes_subnormals = kernel->zeroes_subnormals;
    set_function_attributes(kernel);
    if (!run_passes(kernel, FINAL_PASSES, diag))
        return false;
    if (kernel->level->has_512_bits) {
        cpu_estimate_inverse_roots(kernel);
        cpu_guard_extremes(kernel);
    }
    return ir_verify(kernel->module, diag) &&
           emit(kernel, request->emit, second.output, &result->output, diag);
}

/* Several kernels give their images, or their texts under their names, one after the other. */
bool cpu_compile(Arena *arena, const CpuLevel *level, const CompileRequest *request, CompileResult *result,
                 Diagnostics *diag) {
    *result = (CompileResult){0};
    LLVMTargetMachineRef machine =
        machine_create(TRIPLE, level->name, FEATURES, LLVMCodeGenLevelDefault, diag);
    if (!machine)
        return false;
    Buffer output = {.arena = arena};
    bool compiled = true;
    for (size_t i = 0; compiled && i < request->kernel_count; i++) {
        const NeutralKernel *neutral = &request->kernels[i];
        CpuKernel kernel = {.arena = arena,
                            .level = level,
                            .machine = machine,
                            .context = LLVMGetModuleContext(neutral->module)};
        kernel.builder = LLVMCreateBuilderInContext(kernel.context);
        compiled = compile_kernel(&kernel, request, neutral, result, diag);
        LLVMDisposeBuilder(kernel.builder);
        LLVMDisposeModule(kernel.module);
        if (request->emit != EMIT_IMAGE) {
            const char *heading =
                arena_printf(arena, "%c %s\n", request->emit == EMIT_LLVM ? ';' : '#', neutral->name);
            buffer_append(&output, heading, strlen(heading));
        }
        buffer_append(&output, result->output.data, result->output.size);
    }
    LLVMDisposeTargetMachine(machine);
    result->output = buffer_bytes(&output);
    return compiled;
}

static bool compile(Arena *arena, const CompileRequest *request, CompileResult *result, Diagnostics *diag) {
    for (size_t i = 0; i < COUNT_OF(cpu_levels); i++)
        if (strcmp(cpu_levels[i].name, request->target.name) == 0)
            return cpu_compile(arena, &cpu_levels[i], request, result, diag);
    return diag_fail(diag, "%s is not a CPU target", request->target.name);
}

static void list_targets(Arena *arena, StringList *names) {
    for (size_t i = 0; i < COUNT_OF(cpu_levels); i++)
        LIST_PUSH(arena, *names, cpu_levels[i].name);
}

static void list_native_targets(Arena *arena, StringList *names) {
    for (size_t i = COUNT_OF(cpu_levels); i-- > 0;)
        if (cpu_levels[i].runs_here()) {
            LIST_PUSH(arena, *names, cpu_levels[i].name);
            return;
        }
}

static const char *describe_tools(Arena *arena, const char *target, Diagnostics *diag) {
    (void)target, (void)diag;
    return machine_llvm_version(arena);
}

static const char *image_extension(const char *target) {
    (void)target;
    return "cpu";
}

const Backend cpu_backend = {
    .family = "cpu",
    .default_targets = (const char *const[]){"x86-64-v3", "x86-64-v4", NULL},
    .list_targets = list_targets,
    .list_native_targets = list_native_targets,
    .describe_tools = describe_tools,
    .image_extension = image_extension,
    .compile = compile,
};
