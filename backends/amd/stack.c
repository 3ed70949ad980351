/* The hardware does not notice a thread that runs off its stack, so a kernel with recursion checks for
 * itself. */
#include "backends/amd/amd.h"

#include <llvm-c/Target.h>

/* Room for the registers that a function spills, which are not known before its code is. */
enum { SPILL_ALLOWANCE = 2048 };

static uint64_t frame_size(const Gpu *gpu, LLVMValueRef function) {
    uint64_t size = 0;
    IR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(instruction))
            size +=
                LLVMABISizeOfType(LLVMGetModuleDataLayout(gpu->module), LLVMGetAllocatedType(instruction)) *
                LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
    return size;
}

/* A variable's private address tells the depth. llvm.stacksave does not: LLVM 22 divides it by the wave's
 * size even where the stack pointer counts one lane's bytes. The rest of the frame may lie above the
 * variable. */
static void require_room(Gpu *gpu, LLVMValueRef function, uint64_t frame) {
    LLVMBuilderRef builder = gpu->builder;
    LLVMValueRef variable = gpu_add_variable(gpu, function, gpu->byte);
    LLVMPositionBuilderBefore(builder, gpu_first_work(function));
    LLVMValueRef place = LLVMBuildAddrSpaceCast(builder, variable, gpu_pointer(gpu, AMD_SPACE_PRIVATE), "");
    LLVMValueRef end = LLVMBuildAdd(builder, LLVMBuildPtrToInt(builder, place, gpu->wide, ""),
                                    LLVMConstInt(gpu->wide, frame, false), "");
    LLVMValueRef limit = LLVMConstInt(gpu->wide, AMD_STACK_SIZE - SPILL_ALLOWANCE, false);
    LLVMValueRef overflows = LLVMBuildICmp(builder, LLVMIntUGT, end, limit, "");
    gpu_call(gpu, "__gpu_check_stack", "vw", VALUES(LLVMBuildZExt(builder, overflows, gpu->word, "")));
}

/* LLVM reserves the whole stack for a call of anything that it cannot prove free of recursion, such as a
 * function with inline assembly. */
void amd_guard_stack(Gpu *gpu) {
    Map recursive = {0};
    IR_EACH_FUNCTION (function, gpu->module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (calls_is_recursive(gpu->arena, function))
            map_put_pointer(gpu->arena, &recursive, function, function);
        else
            ir_add_attribute(function, "norecurse");
    }
    if (recursive.count == 0)
        return;
    IR_EACH_FUNCTION (function, gpu->module) {
        if (LLVMIsDeclaration(function) || function == gpu_entry(gpu))
            continue;
        uint64_t frame = frame_size(gpu, function);
        if (map_get_pointer(&recursive, function) || frame > SPILL_ALLOWANCE / 2)
            require_room(gpu, function, frame);
    }
}
