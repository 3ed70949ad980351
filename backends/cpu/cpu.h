/* What the files of the CPU back end share. */
#pragma once

#include "backends/backend.h"
#include "backends/common/calls.h"
#include "backends/cpu/runtime/interface.h"

/* A target of this back end. */
typedef struct {
    const char *name;      /* also LLVM's name for the processor */
    unsigned vector_lanes; /* of 32 bits, in one register */
    bool has_gathers;
    bool has_mask_registers; /* with quick masked loads and stores of every size */
    bool has_512_bits;
    Bytes (*runtime)(void);
    bool (*runs_here)(void);
} CpuLevel;

extern const CpuLevel cpu_levels[3];

/* One kernel on its way to an image. */
typedef struct {
    Arena *arena;
    const CpuLevel *level;
    LLVMTargetMachineRef machine;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    bool is_for_short_rows; /* it is the second version of a kernel that has a `short_row` */
    bool has_many_shuffles; /* too many for each to have a quick way of its own */
    bool is_huge;           /* so that short code counts for more than quick code */
    bool sees_rows;         /* it reads a thread's y or z */
    bool zeroes_subnormals;
    bool has_weak_fences; /* that release to other blocks, and take no instruction on x86 */
    CpuFacts facts;
} CpuKernel;

#define CPU_KERNEL "cpu_kernel"

/* Calls that stand in the scalar IR until either path gives them their meaning. */
#define CPU_COLUMN "cpu.column" /* Group.column plus the lane: x modulo the width */
#define CPU_SPIN "cpu.spin"     /* takes the round of a loop that may be waiting */

#define CPU_MARKED_FLUSH "llvm.canonicalize.f32" /* a flush that the processor will do */

#define CPU_SCALAR "scalar" /* a string attribute, which asks for CALL_BY_LANE */

/* How the vector path calls a function. */
typedef enum {
    CALL_AS_KERNEL,
    CALL_AS_GROUP, /* widened, with a mask and its arguments wide unless they are always uniform */
    CALL_AS_WARP,  /* widened to 32 lanes whatever the width, as a CpuWarpFunction */
    CALL_BY_LANE,  /* left scalar, which is quicker to compile, and called for one lane after another */
} CallForm;

/* cpu.c: the back end's `compile`, for a level that need not be one of cpu_levels. */
bool cpu_compile(Arena *arena, const CpuLevel *level, const CompileRequest *request, CompileResult *result,
                 Diagnostics *diag);

/* layout.c */
/* Why the vector path cannot take the kernel, or NULL. */
const char *cpu_find_growing_stack(CpuKernel *kernel);
bool cpu_is_dynamic_alloca(LLVMValueRef instruction);
/* Old code relies on a warp running in step, and passes values through volatile shared memory. */
bool cpu_is_warp_synchronous(LLVMValueRef instruction);
void cpu_choose_vector_layout(CpuKernel *kernel);
CallForm cpu_call_form(LLVMValueRef function);
/* How many lanes a function is compiled for. */
unsigned cpu_function_width(const CpuKernel *kernel, LLVMValueRef function);

/* context.c */
/* Gives each function its Group, and turns the builtins that only read it into loads. */
void cpu_add_context(CpuKernel *kernel);
/* A number that a thread's id, or a part of one, is below; 0 for other instructions. */
uint64_t cpu_known_limit(LLVMValueRef instruction);
bool cpu_is_grid_width(LLVMValueRef value); /* gridDim.x */
void cpu_set_metadata(const CpuKernel *kernel, LLVMValueRef instruction, const char *kind,
                      LLVMMetadataRef *operands, size_t count);
LLVMValueRef cpu_group(LLVMBuilderRef builder);
LLVMValueRef cpu_group_field(LLVMBuilderRef builder, size_t offset);
LLVMValueRef cpu_read_group(LLVMBuilderRef builder, LLVMTypeRef type, size_t offset);
/* Calls a function of the runtime. The group is passed first, and is not in `arguments`. */
LLVMValueRef cpu_call_runtime(LLVMBuilderRef builder, const char *name, const char *signature,
                              LLVMValueRef *arguments);

/* synchronization.c */
void cpu_mark_waiting_loops(CpuKernel *kernel);
void cpu_adapt_atomics(CpuKernel *kernel);
void cpu_unify_barriers(CpuKernel *kernel);
/* Makes the parts of a warp that has split take turns at each warp-synchronous access. */
void cpu_keep_warps_in_step(CpuKernel *kernel);
/* Whether an instruction may wait for other threads, or end some lanes. */
bool cpu_may_change_lanes(LLVMValueRef instruction);
bool cpu_suspends(const CpuKernel *kernel);
bool cpu_calls(LLVMValueRef instruction, const char *name);

/* extremes.c: after the last pass. */
void cpu_guard_extremes(const CpuKernel *kernel);

/* roots.c, for AVX-512: the first goes before the device library is inlined, and the second after the last
 * pass. */
void cpu_mark_inverse_roots(const CpuKernel *kernel);
void cpu_estimate_inverse_roots(const CpuKernel *kernel);

/* late_readers.c */
void cpu_wait_for_late_readers(CpuKernel *kernel);

/* subnormals.c, for a kernel that runs with `zeroes_subnormals`: the first goes before the device library is
 * inlined, and the second after the last pass that finds constants. */
void cpu_mark_flushes_for_processor(const CpuKernel *kernel);
void cpu_drop_marked_flushes(const CpuKernel *kernel);

/* general.c */
void cpu_finish_general_path(CpuKernel *kernel);

/* row_loop.c: makes the kernel a loop that calls its old self for each thread of a row. Inline it next. */
void cpu_loop_over_row(const CpuKernel *kernel);

/* vector/ */
/* Keeps dp4a from being inlined. */
void cpu_set_dot_products_aside(const CpuKernel *kernel);
/* `count` elements of the two vectors, from `first` on. */
LLVMValueRef cpu_take_elements(const CpuKernel *kernel, LLVMValueRef a, LLVMValueRef b, unsigned first,
                               unsigned count);
/* Why the vector path cannot take the optimised kernel, or NULL. */
const char *cpu_find_unvectorizable(CpuKernel *kernel);
/* False, with the module spoilt, for a kernel that is quickest at a width of one. */
bool cpu_vectorize(CpuKernel *kernel);

/* link.c */
/* `second` is the image for short rows, or empty. */
bool cpu_link(const CpuKernel *kernel, Bytes object, Bytes second, Bytes *image, Diagnostics *diag);
