#include "backends/common/machine.h"
#include "backends/intel/intel.h"

#include <glob.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <string.h>

#define SPIRV "spirv"

static const char *const default_targets[] = {SPIRV, NULL};

static const GpuFamily family = {.finish = intel_finish};

static void list_targets(Arena *arena, StringList *names) {
    LIST_PUSH(arena, *names, SPIRV);
    ocloc_list_devices(arena, names);
}

static bool names_intel(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char vendor[16];
    bool is_intel = fgets(vendor, sizeof vendor, file) && strcmp(vendor, "0x8086\n") == 0;
    fclose(file);
    return is_intel;
}

bool intel_is_installed(Arena *arena, const char *drm) {
    bool found = false;
    glob_t paths = {0};
    if (glob(arena_printf(arena, "%s/renderD*/device/vendor", drm), 0, NULL, &paths) == 0)
        for (size_t i = 0; i < paths.gl_pathc; i++)
            found |= names_intel(paths.gl_pathv[i]);
    globfree(&paths);
    return found;
}

static void list_native_targets(Arena *arena, StringList *names) {
    if (intel_is_installed(arena, "/sys/class/drm"))
        LIST_PUSH(arena, *names, SPIRV);
}

static const char *describe_tools(Arena *arena, const char *target, Diagnostics *diag) {
    if (strcmp(target, SPIRV) == 0)
        return machine_llvm_version(arena);
    const char *ocloc = ocloc_version(arena, diag);
    return ocloc ? arena_printf(arena, "%s, %s", machine_llvm_version(arena), ocloc) : NULL;
}

static const char *image_extension(const char *target) {
    return strcmp(target, SPIRV) == 0 ? "spv" : "zebin";
}

static bool check(Arena *arena, const char *target, const NeutralKernel *kernel, Diagnostics *diag) {
    (void)target;
    return gpu_accepts(arena, kernel, diag);
}

/* The feature string does nothing on this target. A module names only the extensions that it uses. */
static void set_llvm_options(void) {
    static bool are_set;
    static const char *const options[] = {
        "cuport",
        "-spirv-ext=+SPV_INTEL_subgroups,+SPV_EXT_shader_atomic_float_add,+SPV_KHR_bit_instructions",
    };
    if (!are_set)
        LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
    are_set = true;
}

static bool compile(Arena *arena, const CompileRequest *request, CompileResult *result, Diagnostics *diag) {
    const char *target = request->target.name;
    *result = (CompileResult){0};
    for (size_t i = 0; i < request->kernel_count; i++)
        if (!check(arena, target, &request->kernels[i], diag))
            return request->kernel_count > 1 && diag_within(diag, "kernel %s", request->kernels[i].name);
    set_llvm_options();
    Gpu settings = {.arena = arena,
                    .diag = diag,
                    .family = &family,
                    .target = target,
                    .general_path = request->general_path};
    settings.machine = machine_create(INTEL_TRIPLE, "", "", LLVMCodeGenLevelNone, diag);
    if (!settings.machine)
        return false;
    LLVMModuleRef module = gpu_build_module(&settings, request->kernels, request->kernel_count);
    bool generated = module && gpu_emit(&settings, module, request->emit, &result->output);
    if (module)
        LLVMDisposeModule(module);
    LLVMDisposeTargetMachine(settings.machine);
    if (!generated || request->emit != EMIT_IMAGE || strcmp(target, SPIRV) == 0)
        return generated;
    return ocloc_compile(arena, target, result, diag);
}

const Backend intel_backend = {
    .family = "intel",
    .default_targets = default_targets,
    .images_hold_names = true,
    .spoils_process = true, /* LLVM's SPIR-V target reuses the numbers of an earlier module's labels */
    .list_targets = list_targets,
    .list_native_targets = list_native_targets,
    .describe_tools = describe_tools,
    .image_extension = image_extension,
    .check = check,
    .compile = compile,
};
