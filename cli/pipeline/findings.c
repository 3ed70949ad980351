#include "cli/pipeline/findings.h"

#include "cli/report/allow_list.h"
#include "cli/system/text.h"
#include "runtime-shim/api/catalog.h"
#include "support/link_table.h"

#include <stdlib.h>
#include <string.h>

#define LOWERING_ADVICE "build the kernel without this; `cuport extract` writes the PTX, for a bug report"
#define TARGET_ADVICE "use another target; `cuport extract` writes the PTX, for a bug report"

static void describe_bundle(Arena *arena, Bytes bytes, FileReport *report) {
    const char *problem;
    const BundleHeader *bundle = bundle_open(bytes, &problem);
    report->converted_by = arena_strdup(arena, bundle_producer(bytes) ?: "cuport");
    if (!bundle) {
        report->converted_by = arena_printf(arena, "%s (%s)", report->converted_by, problem);
        return;
    }
    const uint32_t *targets = BUNDLE_ITEMS(bundle, uint32_t, bundle->targets);
    for (uint32_t i = 0; i < bundle->targets.count; i++)
        LIST_PUSH(arena, report->converted_for, arena_strdup(arena, bundle_string(bundle, targets[i])));
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A static cudart has the driver's names, and opens it, whatever the program does. */
static bool may_load_modules(const HostFile *host) {
    LIST_EACH (function, host->functions)
        if (function->called ? strstr(function->name, "ModuleLoad") || strstr(function->name, "LibraryLoad")
                             : host->cudart != CUDART_STATIC)
            return true;
    return false;
}

void describe_host(Arena *arena, const HostFile *host, FileReport *report) {
    report->format = arena_strdup(arena, host->format);
    report->is_module = host->is_module;
    report->cudart = host->cudart;
    report->cudart_version = host->cudart_version;
    report->fatbin_count = host->fatbins.count;
    LIST_EACH (function, host->functions)
        if (function->called && !string_list_has(&report->functions, function->name))
            LIST_PUSH(arena, report->functions, arena_strdup(arena, function->name));
    if (may_load_modules(host))
        LIST_PUSH(arena, report->notes,
                  "it may load modules as it runs, so convert their files with it; PTX that it makes then "
                  "needs an installed cuport");
    if (report->functions.items)
        qsort(report->functions.items, report->functions.count, sizeof *report->functions.items,
              compare_names);
    if (host->bundle.size)
        describe_bundle(arena, host->bundle, report);
}

static CodeTally *tally_for(Arena *arena, FileReport *report, const FatbinEntry *entry) {
    const char *architecture = entry_architecture(arena, entry);
    LIST_EACH (tally, report->code)
        if (tally->kind == entry->kind && strcmp(tally->architecture, architecture) == 0)
            return tally;
    LIST_PUSH(arena, report->code, (CodeTally){.kind = entry->kind, .architecture = architecture});
    return &report->code.items[report->code.count - 1];
}

void describe_code(Arena *arena, const HostFile *host, const DeviceCode *code, FileReport *report) {
    report->compute_capability = code->compute_capability;
    LIST_EACH (fatbin, host->fatbins) {
        LIST_EACH (entry, (*fatbin)->entries) {
            CodeTally *tally = tally_for(arena, report, entry);
            tally->count++;
            tally->size += entry->unpacked_size;
        }
    }
    LIST_EACH (cause, code->passed_over)
        LIST_PUSH(arena, report->notes,
                  arena_printf(arena, "data that looks like a module was not compiled: %s",
                               text_first_line(arena, *cause)));
    if (host->bare_cubin_count)
        LIST_PUSH(arena, report->notes,
                  arena_printf(arena, "its data holds %s, which only NVIDIA's driver can load",
                               text_count(arena, host->bare_cubin_count, "cubin")));
    LIST_EACH (entry, code->chosen)
        tally_for(arena, report, *entry)->chosen_count++;
    LIST_EACH (module, code->modules) {
        if (module->program && !module->is_of_library)
            LIST_EACH (kernel, module->program->kernels)
                LIST_PUSH(arena, report->kernels, arena_strdup(arena, kernel->name));
        LIST_EACH (kernel, module->without_ptx)
            LIST_PUSH(arena, report->kernels, arena_strdup(arena, kernel->name));
    }
}

static void add_gap_on_all_targets(Arena *arena, FileReport *report, Finding gap, const char *advice) {
    gap.advice = arena_strdup(arena, advice);
    LIST_EACH (target, report->targets) {
        LIST_PUSH(arena, gap.targets, target->name);
        target->gap_count += gap.subject == SUBJECT_KERNEL;
    }
    LIST_PUSH(arena, report->gaps, gap);
}

/* One kernel's findings start at `first`, and those with the same cause share an entry. */
static Finding *add_on_target(Arena *arena, FindingList *findings, size_t first, const Task *task,
                              const char *name) {
    Finding finding = finding_from_message(arena, SUBJECT_KERNEL, name, task->product.note);
    size_t at = first;
    while (at < findings->count && strcmp(findings->items[at].cause, finding.cause) != 0)
        at++;
    if (at == findings->count)
        LIST_PUSH(arena, *findings, finding);
    LIST_PUSH(arena, findings->items[at].targets, task->target);
    return &findings->items[at];
}

static void collect_kernel(Arena *arena, const Kernel *kernel, FileReport *report) {
    const char *name = kernel->ptx->name;
    const Product *lowered = &kernel->lowering->product;
    if (lowered->is_gap) {
        add_gap_on_all_targets(
            arena, report, finding_from_message(arena, SUBJECT_KERNEL, name, lowered->note), LOWERING_ADVICE);
        return;
    }
    size_t first_gap = report->gaps.count, first_general = report->general_path.count;
    for (size_t i = 0; i < report->targets.count; i++) {
        const Task *task = kernel->compilations[i];
        if (task->product.is_gap) {
            add_on_target(arena, &report->gaps, first_gap, task, name)->advice = TARGET_ADVICE;
            report->targets.items[i].gap_count++;
        } else if (task->product.note) {
            add_on_target(arena, &report->general_path, first_general, task, name);
            report->targets.items[i].general_path_count++;
        }
    }
}

static void collect_functions(Arena *arena, FileReport *report) {
    LIST_EACH (name, report->functions) {
        const char *topic = api_gap_cause(*name, report->cudart_version);
        if (!topic)
            continue;
        const char *cause = arena_printf(arena, "not supported: %s", topic);
        add_gap_on_all_targets(arena, report, finding_from_message(arena, SUBJECT_FUNCTION, *name, cause),
                               "such a call returns an error; turn off the feature that makes it");
    }
}

static void collect_libraries(Arena *arena, const HostFile *host, FileReport *report) {
    if (host->bundle.size || host->is_module)
        return;
    LIST_PUSH(arena, report->gained, host->is_for_windows ? SHIM_DLL : SHIM_SONAME);
    LIST_EACH (library, host->replaced)
        LIST_PUSH(arena, report->lost, arena_strdup(arena, *library));
}

void collect_findings(const Session *session, const HostFile *host, const DeviceCode *code,
                      const KernelSet *set, FileReport *report) {
    Arena *arena = session->arena;
    LIST_EACH (target, session->settings.targets)
        LIST_PUSH(arena, report->targets, (TargetTally){.name = target->name});
    LIST_EACH (module, code->modules)
        LIST_EACH (kernel, module->without_ptx)
            add_gap_on_all_targets(arena, report,
                                   finding_from_message(arena, SUBJECT_KERNEL, kernel->name, kernel->cause),
                                   kernel->advice);
    LIST_EACH (kernel, set->kernels)
        collect_kernel(arena, kernel, report);
    collect_functions(arena, report);
    collect_libraries(arena, host, report);
    LIST_EACH (gap, report->gaps)
        gap->allowed = allow_list_matches(&session->settings.allowed, gap->name, gap->demangled);
}
