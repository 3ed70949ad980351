/* Gives generated functions their Group, and reads from it what the builtins ask for. */
#include "backends/cpu/cpu.h"

#include <stddef.h>
#include <string.h>

LLVMValueRef cpu_group(LLVMBuilderRef builder) {
    return LLVMGetParam(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)), 0);
}

LLVMValueRef cpu_group_field(LLVMBuilderRef builder, size_t offset) {
    LLVMContextRef context = LLVMGetModuleContext(ir_module_of(builder));
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
    return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), cpu_group(builder), &index, 1, "");
}

LLVMValueRef cpu_read_group(LLVMBuilderRef builder, LLVMTypeRef type, size_t offset) {
    return LLVMBuildLoad2(builder, type, cpu_group_field(builder, offset), "");
}

/* Whether the runtime declares the function with SWITCHES. */
static bool switches(const char *name) {
    return !strcmp(name, "cpu_barrier") || !strcmp(name, "cpu_shuffle") || !strcmp(name, "cpu_ballot") ||
           !strcmp(name, "cpu_call_as_warp");
}

LLVMValueRef cpu_call_runtime(LLVMBuilderRef builder, const char *name, const char *signature,
                              LLVMValueRef *arguments) {
    enum { PRESERVE_NONE = 21 }; /* which the C API does not name */
    LLVMValueRef function = ir_declare(ir_module_of(builder), name, signature);
    if (switches(name))
        LLVMSetFunctionCallConv(function, PRESERVE_NONE);
    LLVMValueRef all[8] = {cpu_group(builder)};
    for (unsigned i = 2; signature[i]; i++)
        all[i - 1] = arguments[i - 2];
    return ir_call(builder, function, all);
}

void cpu_set_metadata(const CpuKernel *kernel, LLVMValueRef instruction, const char *kind,
                      LLVMMetadataRef *operands, size_t count) {
    LLVMMetadataRef node = LLVMMDNodeInContext2(kernel->context, operands, count);
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(kernel->context, kind, strlen(kind)),
                    LLVMMetadataAsValue(kernel->context, node));
}

static LLVMValueRef word(const CpuKernel *kernel, uint32_t value) {
    return LLVMConstInt(LLVMInt32TypeInContext(kernel->context), value, false);
}

static LLVMValueRef invariant(CpuKernel *kernel, LLVMValueRef load) {
    cpu_set_metadata(kernel, load, "invariant.load", NULL, 0);
    return load;
}

static LLVMValueRef below(CpuKernel *kernel, LLVMValueRef value, uint32_t limit) {
    cpu_set_metadata(
        kernel, value, "range",
        (LLVMMetadataRef[]){LLVMValueAsMetadata(word(kernel, 0)), LLVMValueAsMetadata(word(kernel, limit))},
        2);
    return value;
}

static LLVMValueRef range_of(LLVMValueRef instruction) {
    unsigned kind = LLVMGetMDKindIDInContext(LLVMGetValueContext(instruction), "range", strlen("range"));
    return LLVMGetMetadata(instruction, kind);
}

uint64_t cpu_known_limit(LLVMValueRef instruction) {
    LLVMValueRef range = range_of(instruction), ends[2];
    if (!range || LLVMGetMDNodeNumOperands(range) != 2)
        return 0;
    LLVMGetMDNodeOperands(range, ends);
    return LLVMIsNull(ends[0]) ? LLVMConstIntGetZExtValue(ends[1]) : 0;
}

/* Nothing else that has a range is read straight through a pointer from the Group. */
bool cpu_is_grid_width(LLVMValueRef value) {
    _Static_assert(offsetof(LaunchRecord, grid) == 0, "it is read through the record's own address");
    return LLVMIsALoadInst(value) && range_of(value) && LLVMIsALoadInst(LLVMGetOperand(value, 0));
}

static LLVMValueRef read_fixed(CpuKernel *kernel, LLVMTypeRef type, size_t offset) {
    return invariant(kernel, cpu_read_group(kernel->builder, type, offset));
}

static LLVMValueRef read_word(CpuKernel *kernel, size_t offset, uint32_t limit) {
    return below(kernel, read_fixed(kernel, LLVMInt32TypeInContext(kernel->context), offset), limit);
}

/* At a width of one, a call of the kernel may run several threads. */
static LLVMValueRef read_place(CpuKernel *kernel, size_t offset, uint32_t limit) {
    if (kernel->facts.width > 1)
        return read_word(kernel, offset, limit);
    return below(kernel, cpu_read_group(kernel->builder, LLVMInt32TypeInContext(kernel->context), offset),
                 limit);
}

static LLVMValueRef current_function(const CpuKernel *kernel) {
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(kernel->builder));
}

/* A thread's lane in its group. On the vector path, that is what the builtin means from here on. */
static LLVMValueRef read_lane(CpuKernel *kernel) {
    if (cpu_call_form(current_function(kernel)) == CALL_BY_LANE)
        return cpu_read_group(kernel->builder, LLVMInt32TypeInContext(kernel->context),
                              offsetof(Group, single_lane));
    return below(kernel, builtin_call(kernel->builder, BUILTIN_LANE_ID, NULL),
                 cpu_function_width(kernel, current_function(kernel)));
}

static LLVMValueRef read_lane_id(CpuKernel *kernel) {
    unsigned width = cpu_function_width(kernel, current_function(kernel));
    if (width == WARP_SIZE)
        return read_lane(kernel);
    LLVMValueRef first = read_place(kernel, offsetof(Group, first_lane), WARP_SIZE);
    if (width == 1)
        return first;
    first = LLVMBuildAnd(kernel->builder, first, word(kernel, WARP_SIZE - width), "");
    return LLVMBuildAdd(kernel->builder, first, read_lane(kernel), "");
}

static LLVMValueRef read_column(CpuKernel *kernel) {
    if (kernel->facts.layout == LAYOUT_ROWS)
        return read_lane(kernel);
    if (cpu_call_form(current_function(kernel)) == CALL_BY_LANE) {
        LLVMValueRef lane = read_lane(kernel);
        return LLVMBuildAdd(kernel->builder, read_fixed(kernel, LLVMTypeOf(lane), offsetof(Group, column)),
                            lane, "");
    }
    LLVMValueRef column = ir_declare(kernel->module, CPU_COLUMN, "w");
    ir_add_attribute(column, "memory");
    ir_add_attribute(column, "willreturn");
    return below(kernel, ir_call(kernel->builder, column, NULL), kernel->facts.width);
}

/* The table is read as shared memory, which tells the vector path that it needs no mask. */
static LLVMValueRef look_up_thread_id(CpuKernel *kernel, unsigned axis) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef type = LLVMInt32TypeInContext(kernel->context);
    LLVMValueRef table = read_fixed(kernel, LLVMPointerTypeInContext(kernel->context, SPACE_SHARED),
                                    offsetof(Group, thread_ids));
    LLVMValueRef index = LLVMBuildAdd(builder, read_lane(kernel), word(kernel, axis * MAX_BLOCK_THREADS), "");
    LLVMValueRef id = LLVMBuildLoad2(builder, type, LLVMBuildGEP2(builder, type, table, &index, 1, ""), "");
    return below(kernel, invariant(kernel, id), MAX_BLOCK_THREADS);
}

/* An x is spelt out as its two parts, so that LLVM finds `x / 32` uniform and `x % 32` linear. */
static LLVMValueRef read_thread_id(CpuKernel *kernel, unsigned axis) {
    if (kernel->facts.layout == LAYOUT_WARPS)
        return look_up_thread_id(kernel, axis);
    unsigned width = axis == 0 ? kernel->facts.width : 1;
    LLVMValueRef id =
        read_place(kernel, offsetof(Group, thread_id) + axis * sizeof(uint32_t), MAX_BLOCK_THREADS / width);
    if (width == 1)
        return id;
    return LLVMBuildAdd(kernel->builder, LLVMBuildMul(kernel->builder, id, word(kernel, width), ""),
                        read_column(kernel), "");
}

static LLVMValueRef lies_in(CpuKernel *kernel, LLVMValueRef address, size_t start_field, LLVMValueRef size) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef offset =
        LLVMBuildSub(builder, address, read_fixed(kernel, LLVMTypeOf(address), start_field), "");
    return LLVMBuildZExt(builder, LLVMBuildICmp(builder, LLVMIntULT, offset, size, ""),
                         LLVMInt32TypeInContext(kernel->context), "");
}

/* NULL for a builtin that each path handles in its own way. */
static LLVMValueRef expand_builtin(CpuKernel *kernel, Builtin builtin, LLVMValueRef call) {
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef first = LLVMGetOperand(call, 0);
    switch (builtin) {
    case BUILTIN_THREAD_ID:
        return read_thread_id(kernel, LLVMConstIntGetZExtValue(first));
    case BUILTIN_BLOCK_ID:
        return read_word(kernel,
                         offsetof(Group, block_id) + LLVMConstIntGetZExtValue(first) * sizeof(uint32_t),
                         INT32_MAX);
    case BUILTIN_LANE_ID:
        return read_lane_id(kernel);
    case BUILTIN_PARAMETERS:
        return read_fixed(kernel, type, offsetof(Group, parameters));
    case BUILTIN_LAUNCH:
        return read_fixed(kernel, type, offsetof(Group, launch));
    case BUILTIN_SHARED_BASE:
        return read_fixed(kernel, type, offsetof(Group, shared));
    case BUILTIN_IS_SHARED:
        return lies_in(kernel, first, offsetof(Group, shared),
                       LLVMConstInt(LLVMTypeOf(first), CPU_MAX_SHARED, false));
    case BUILTIN_IS_LOCAL:
        return lies_in(kernel, first, offsetof(Group, private_start),
                       read_fixed(kernel, LLVMTypeOf(first), offsetof(Group, private_size)));
    case BUILTIN_CLOCK:
        return ir_intrinsic(kernel->builder, "llvm.readcyclecounter", NULL, NULL);
    case BUILTIN_NANOSECONDS:
        return cpu_call_runtime(kernel->builder, "cpu_nanoseconds", "lp", NULL);
    case BUILTIN_PROCESSOR_ID:
        return cpu_call_runtime(kernel->builder, "cpu_processor_id", "wp", NULL);
    case BUILTIN_FAIL:
        return cpu_call_runtime(kernel->builder, "cpu_fail", "vpw", &first);
    case BUILTIN_YIELD:
        return cpu_call_runtime(kernel->builder, "cpu_pause", "vp", NULL);
    default:
        return NULL;
    }
}

static void expand_instruction(CpuKernel *kernel, LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction) &&
        LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == SPACE_CONSTANT)
        invariant(kernel, instruction);
    Builtin builtin = builtin_of(instruction);
    if (builtin == BUILTIN_NONE)
        return;
    LLVMPositionBuilderBefore(kernel->builder, instruction);
    LLVMValueRef value = expand_builtin(kernel, builtin, instruction);
    if (value) {
        LLVMReplaceAllUsesWith(instruction, value);
        LLVMInstructionEraseFromParent(instruction);
    }
}

void cpu_add_context(CpuKernel *kernel) {
    calls_add_context(kernel->arena, kernel->module,
                      LLVMPointerTypeInContext(kernel->context, SPACE_GENERIC));
    IR_EACH_FUNCTION (function, kernel->module)
        IR_EACH_BLOCK (block, function)
            IR_EACH_INSTRUCTION (instruction, block)
                expand_instruction(kernel, instruction);
}
