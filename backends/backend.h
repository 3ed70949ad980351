/* The one interface to the back ends: name a target, hand it neutral IR, get an image. LLVM aborts on
 * what it dislikes, so callers that must survive compile in a process of their own. */
#pragma once

#include "support/bytes.h"
#include "support/list.h"
#include "support/neutral_ir.h"

typedef enum { EMIT_IMAGE, EMIT_LLVM, EMIT_ASSEMBLY } EmitKind;

typedef struct Backend Backend;

typedef struct {
    const Backend *backend;
    const char *name; /* "x86-64-v3", "gfx11-generic", "spirv", "dg2" */
} Target;

typedef LIST(Target) TargetList;

typedef struct {
    Target target;
    EmitKind emit;
    /* One, except for `cuport compile`. They share an LLVM context; the modules are left as they are. */
    const NeutralKernel *kernels;
    size_t kernel_count;
    bool general_path; /* CPU: do not try the vector path; GPUs: assume nothing of where lanes meet */
} CompileRequest;

typedef struct {
    Bytes output;
    /* Why a CPU kernel missed the vector path, or an Intel device's image is SPIR-V; else NULL. */
    const char *general_path_reason;
    /* With a failure: it may not happen again (a time-out, a full disk), so it is no gap and must not
     * be cached. */
    bool transient;
} CompileResult;

struct Backend {
    const char *family;                 /* "cpu", "amd", "intel" */
    const char *const *default_targets; /* what the family's name means; ends with NULL */
    bool images_hold_names;             /* so kernels that differ only by name cannot share one */
    bool spoils_process;                /* a compile changes the bytes of later ones in its process */

    /* Every target that may be named, and those that this machine itself has. */
    void (*list_targets)(Arena *arena, StringList *names);
    void (*list_native_targets)(Arena *arena, StringList *names);

    /* The tools behind a target with their versions, which cache keys include. NULL if one is missing,
     * with what to install in `diag`. */
    const char *(*describe_tools)(Arena *arena, const char *target, Diagnostics *diag);

    const char *(*image_extension)(const char *target); /* "cpu", "hsaco", "spv", "zebin" */

    bool (*compile)(Arena *arena, const CompileRequest *request, CompileResult *result, Diagnostics *diag);

    /* Fails as `compile` would for a kernel that the back end refuses by rule, without generating code,
     * so that inspect can predict the gap. NULL if the back end takes every kernel. */
    bool (*check)(Arena *arena, const char *target, const NeutralKernel *kernel, Diagnostics *diag);
};

extern const Backend cpu_backend, amd_backend, intel_backend;
extern const Backend *const backends[3];

/* Expands a comma-separated list of families, targets and `native`, without repeats and in one fixed
 * order. */
bool targets_parse(Arena *arena, const char *list, TargetList *targets, Diagnostics *diag);
