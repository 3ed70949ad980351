#include "cli/pipeline/draft.h"

#include "cli/system/text.h"

#include <string.h>

enum { DATA_ZSTD_LEVEL = 9 };

static DraftImage draft_image(Arena *arena, const Product *product) {
    if (product->is_gap)
        return (DraftImage){.gap = text_printable(arena, text_first_line(arena, product->note))};
    return (DraftImage){.code = product->blob, .flags = product->note ? IMAGE_GENERAL_PATH : 0};
}

static DraftKernel draft_kernel(Arena *arena, const Kernel *kernel, size_t target_count) {
    const PtxKernel *ptx = kernel->ptx;
    const Product *lowered = &kernel->lowering->product;
    DraftKernel draft = {
        .name = ptx->name,
        .facts = {.ptx_target = ptx->target,
                  .parameter_size = ptx->parameter_size,
                  .static_shared = lowered->facts.static_shared,
                  .local_size = lowered->facts.local_size,
                  .max_threads = lowered->is_gap ? ptx->max_threads : lowered->facts.max_threads,
                  .needs = lowered->facts.needs},
        .parameters = {ptx->parameters.items, ptx->parameters.count, 0},
        .images = ARENA_ARRAY(arena, DraftImage, target_count)};
    memcpy(draft.facts.required_block, ptx->required_block, sizeof ptx->required_block);
    for (size_t i = 0; i < target_count; i++)
        draft.images[i] = draft_image(arena, lowered->is_gap ? lowered : &kernel->compilations[i]->product);
    return draft;
}

static DraftKernel draft_kernel_without_ptx(Arena *arena, const KernelWithoutPtx *kernel,
                                            size_t target_count) {
    DraftKernel draft = {.name = kernel->name,
                         .facts = {.ptx_target = kernel->sm, .max_threads = MAX_BLOCK_THREADS},
                         .images = ARENA_ARRAY(arena, DraftImage, target_count)};
    for (size_t i = 0; i < target_count; i++)
        draft.images[i].gap = arena_printf(
            arena, "%s; %s", text_printable(arena, text_first_line(arena, kernel->cause)), kernel->advice);
    return draft;
}

static bool draft_variables(Arena *arena, const PtxProgram *program, Spool *spool, DraftModule *module,
                            Diagnostics *diag) {
    LIST_EACH (variable, program->variables)
        LIST_PUSH(arena, module->variables,
                  (DraftVariable){variable->name, variable->flags, variable->offset, variable->size});
    LIST_EACH (offset, program->relocations)
        LIST_PUSH(arena, module->relocations, *offset);
    module->variables_size = program->variables_size;
    module->variables_alignment = program->variables_alignment;
    Bytes packed = bundle_pack(arena, program->initial_data, DATA_ZSTD_LEVEL, &module->initial_data);
    return spool_add(spool, packed, &module->initial_data, diag);
}

bool draft_bundle(Arena *arena, const TargetList *targets, const DeviceCode *code, const KernelSet *set,
                  Spool *spool, BundleDraft *draft, Diagnostics *diag) {
    /* A file without device code of its own answers for the files that have some. */
    bool has_own_code = code->modules.count && !code->modules.items[0].is_of_library;
    *draft = (BundleDraft){.compute_capability = has_own_code ? code->compute_capability : 0};
    LIST_EACH (target, *targets)
        LIST_PUSH(arena, draft->targets, target->name);
    size_t next = 0;
    LIST_EACH (source, code->modules) {
        DraftModule module = {.variables_alignment = 1, .content = source->content};
        LIST_EACH (wrapper, source->host->wrappers)
            LIST_PUSH(arena, module.wrappers, *wrapper);
        LIST_EACH (kernel, source->without_ptx)
            LIST_PUSH(arena, module.kernels, draft_kernel_without_ptx(arena, kernel, targets->count));
        for (; next < set->kernels.count && set->kernels.items[next].module == draft->modules.count; next++)
            LIST_PUSH(arena, module.kernels, draft_kernel(arena, &set->kernels.items[next], targets->count));
        if (source->program && !draft_variables(arena, source->program, spool, &module, diag))
            return false;
        LIST_PUSH(arena, draft->modules, module);
    }
    return true;
}
