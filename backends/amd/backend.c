#include "backends/amd/amd.h"
#include "backends/common/machine.h"
#include "support/gpu_abi.h"

#include <llvm-c/Support.h>
#include <string.h>

/* NVIDIA's compiler has optimised the PTX, and LLVM's code generator has loop and address passes of its own.
 * These remove what translation added, at a fraction of the cost of default<O3>. */
#define TIDY "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg"
#define OPTIMIZE                                                                                        \
    "always-inline,ipsccp,cgscc(inline,function-attrs,argpromotion,function(infer-address-spaces," TIDY \
    ")),"                                                                                               \
    "deadargelim,globaldce,amdgpu-attributor"

static const char *const default_targets[] = {
    "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx12-generic", "gfx90a", "gfx942", NULL};

static void substitute(Gpu *gpu) {
    amd_use_hardware_math(gpu);
    amd_use_packed_instructions(gpu);
}

static const GpuFamily family = {
    .waves_can_leave = true, .has_stack = true, .substitute = substitute, .finish = amd_finish};

static void list_native_targets(Arena *arena, StringList *names) {
    amd_list_installed(arena, "/sys/class/kfd/kfd/topology/nodes", names);
}

/* This also loads comgr before the workers start, each of which would spend longer on that than on a kernel.
 */
static const char *describe_tools(Arena *arena, const char *target, Diagnostics *diag) {
    (void)target;
    (void)diag;
    const char *llvm = machine_llvm_version(arena), *comgr = comgr_version(arena);
    return comgr ? arena_printf(arena, "%s, %s", llvm, comgr) : llvm;
}

static const char *image_extension(const char *target) {
    (void)target;
    return "hsaco";
}

static bool shared_memory_fits(const char *target, const NeutralKernel *kernel, Diagnostics *diag) {
    uint32_t limit = amd_processor(target)->shared_kibibytes * 1024 - GPU_RESERVED_SHARED;
    return kernel->static_shared <= limit ||
           diag_fail(diag, "it needs %u bytes of shared memory, and the target has %u", kernel->static_shared,
                     limit);
}

static bool check(Arena *arena, const char *target, const NeutralKernel *kernel, Diagnostics *diag) {
    return shared_memory_fits(target, kernel, diag) && gpu_accepts(arena, kernel, diag);
}

/* These have no other way in from C. The stack's size is fixed in the image, so that it does not depend on
 * HIP's version; and shared memory is all the program's. */
static void set_llvm_options(Arena *arena) {
    static bool are_set;
    const char *options[] = {
        "cuport",
        arena_printf(arena, "-amdgpu-assume-external-call-stack-size=%d", AMD_STACK_SIZE),
        "-disable-promote-alloca-to-lds",
    };
    if (!are_set)
        LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
    are_set = true;
}

static bool generate(const Gpu *settings, const CompileRequest *request, Bytes *output) {
    LLVMModuleRef module = gpu_build_module(settings, request->kernels, request->kernel_count);
    if (!module)
        return false;
    static const char flag[] = "amdhsa_code_object_version";
    LLVMValueRef version = LLVMConstInt(LLVMInt32TypeInContext(LLVMGetModuleContext(module)),
                                        100ULL * amd_processor(settings->target)->code_object_version, false);
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorError, flag, strlen(flag), LLVMValueAsMetadata(version));
    bool generated = ir_run_passes(module, OPTIMIZE, settings->machine, settings->diag) &&
                     amd_emit(settings, module, request->emit, output);
    LLVMDisposeModule(module);
    return generated;
}

/* The shim launches without reading the metadata, so it must say what the convention does. */
static bool keeps_convention(const AmdKernelFacts *facts, const NeutralKernel *kernel, const char *target) {
    return facts->argument_count == 1 && facts->argument_size == gpu_argument_size(kernel->parameter_size) &&
           facts->wave_size == amd_wave_size(target) && facts->max_threads == kernel->max_threads &&
           facts->shared_size <= GPU_RESERVED_SHARED;
}

static bool check_metadata(Arena *arena, const CompileRequest *request, Bytes code_object,
                           Diagnostics *diag) {
    AmdKernelFactsList read = {0};
    if (!comgr_read_kernels(arena, code_object, &read))
        return true;
    for (const NeutralKernel *kernel = request->kernels; kernel < request->kernels + request->kernel_count;
         kernel++) {
        bool kept = false;
        LIST_EACH (facts, read)
            kept |= strcmp(facts->name, kernel->name) == 0 &&
                    keeps_convention(facts, kernel, request->target.name);
        if (!kept)
            return diag_fail(diag, "the metadata that LLVM wrote for %s breaks the launch convention",
                             kernel->name);
    }
    return true;
}

static bool compile(Arena *arena, const CompileRequest *request, CompileResult *result, Diagnostics *diag) {
    const char *target = request->target.name;
    *result = (CompileResult){0};
    for (size_t i = 0; i < request->kernel_count; i++)
        if (!check(arena, target, &request->kernels[i], diag))
            return request->kernel_count > 1 && diag_within(diag, "kernel %s", request->kernels[i].name);
    set_llvm_options(arena);
    Gpu settings = {.arena = arena,
                    .diag = diag,
                    .family = &family,
                    .target = target,
                    .general_path = request->general_path};
    settings.machine = machine_create(AMD_TRIPLE, target, "", LLVMCodeGenLevelDefault, diag);
    if (!settings.machine)
        return false;
    bool generated = generate(&settings, request, &result->output);
    LLVMDisposeTargetMachine(settings.machine);
    if (!generated || request->emit != EMIT_IMAGE)
        return generated;
    return amd_link(arena, result->output, &result->output, diag) &&
           check_metadata(arena, request, result->output, diag);
}

const Backend amd_backend = {
    .family = "amd",
    .default_targets = default_targets,
    .images_hold_names = true,
    .list_targets = amd_list_processors,
    .list_native_targets = list_native_targets,
    .describe_tools = describe_tools,
    .image_extension = image_extension,
    .check = check,
    .compile = compile,
};
