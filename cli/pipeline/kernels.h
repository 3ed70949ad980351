/* From a file's device code to images. Every kernel is lowered once, to bitcode that serves all targets,
 * and kernels that lower to the same module are compiled once: for the CPU, whatever their names. */
#pragma once

#include "cli/pipeline/device_code.h"
#include "cli/pipeline/tasks.h"

typedef struct {
    size_t module; /* its index in the DeviceCode */
    const PtxProgram *program;
    const PtxKernel *ptx;
    const Task *lowering;
    /* One for each target. NULL if lowering failed; with shards, another's are not performed. */
    Task **compilations;
} Kernel;

typedef struct {
    LIST(Kernel) kernels; /* module by module */
    size_t compiled_count, cached_count;
} KernelSet;

bool kernels_build(Arena *arena, Session *session, Spool *spool, const char *file, const DeviceCode *code,
                   KernelSet *set, Diagnostics *diag);
