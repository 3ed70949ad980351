/* For threads that run alone and never wait: puts the kernel in a loop over a row of its block. What they
 * all work out alike is then done once, and not after each mispredicted branch. */
#include "backends/cpu/cpu.h"

#include <stddef.h>
#include <string.h>

#define THREAD "cpu_thread"

static LLVMValueRef read_row_length(LLVMBuilderRef builder, LLVMTypeRef word) {
    LLVMValueRef launch = cpu_read_group(builder, LLVMTypeOf(cpu_group(builder)), offsetof(Group, launch));
    LLVMValueRef index = LLVMConstInt(word, offsetof(LaunchRecord, block) / sizeof(uint32_t), false);
    return LLVMBuildLoad2(builder, word, LLVMBuildGEP2(builder, word, launch, &index, 1, ""), "");
}

void cpu_loop_over_row(const CpuKernel *kernel) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef word = LLVMInt32TypeInContext(kernel->context);
    LLVMValueRef thread = LLVMGetNamedFunction(kernel->module, CPU_KERNEL);
    LLVMSetValueName2(thread, THREAD, strlen(THREAD));
    LLVMSetLinkage(thread, LLVMInternalLinkage);
    ir_add_attribute(thread, "alwaysinline");

    LLVMValueRef row = LLVMAddFunction(kernel->module, CPU_KERNEL, LLVMGlobalGetValueType(thread));
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(kernel->context, row, ""),
                      loop = LLVMAppendBasicBlockInContext(kernel->context, row, ""),
                      end = LLVMAppendBasicBlockInContext(kernel->context, row, "");
    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMValueRef length = read_row_length(builder, word);
    LLVMValueRef first_lane = cpu_read_group(builder, word, offsetof(Group, first_lane));
    LLVMBuildBr(builder, loop);

    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef x = LLVMBuildPhi(builder, word, "x");
    LLVMValueRef lane = LLVMBuildAnd(builder, LLVMBuildAdd(builder, first_lane, x, ""),
                                     LLVMConstInt(word, WARP_SIZE - 1, false), "");
    LLVMBuildStore(builder, lane, cpu_group_field(builder, offsetof(Group, first_lane)));
    LLVMBuildStore(builder, x, cpu_group_field(builder, offsetof(Group, thread_id)));
    ir_call(builder, thread, VALUES(cpu_group(builder)));
    LLVMValueRef next = LLVMBuildAdd(builder, x, LLVMConstInt(word, 1, false), "");
    LLVMAddIncoming(x, VALUES(LLVMConstNull(word), next), (LLVMBasicBlockRef[]){entry, loop}, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, length, ""), loop, end);

    LLVMPositionBuilderAtEnd(builder, end);
    LLVMBuildRetVoid(builder);
}
