/* Passes a barrier by handing over to the next group of the ring (see runtime/ring.c). The jump is in line,
 * where the processor can predict it, and it keeps no register but the next group's address. */
#include "backends/cpu/vector/widen.h"

#include <stddef.h>
#include <string.h>

#define GROUP_IN_AND_OUT "={r12},0"
#define INTEGER_CLOBBERS                                                                                    \
    ",~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{r13},~{r14},~{r15},~{flags},~{" \
    "memory}"

enum { VECTOR_REGISTERS = 32, MASK_REGISTERS = 8 };

static LLVMValueRef hand_over(Widener *w) {
    const size_t stack = offsetof(Group, parked.stack), frame = offsetof(Group, parked.frame),
                 code = offsetof(Group, parked.code);
    const char *text = arena_printf(w->arena,
                                    "lea 1f(%%rip), %%rax\n"
                                    "mov %%rsp, %zu(%%r12); mov %%rbp, %zu(%%r12); mov %%rax, %zu(%%r12)\n"
                                    "mov %zu(%%r12), %%r12\n"
                                    "mov %zu(%%r12), %%rsp; mov %zu(%%r12), %%rbp; jmp *%zu(%%r12)\n"
                                    "1:",
                                    stack, frame, code, offsetof(Group, next), stack, frame, code);
    const char *constraints = GROUP_IN_AND_OUT INTEGER_CLOBBERS;
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        constraints = arena_printf(w->arena, "%s,~{xmm%u}", constraints, i);
    for (unsigned i = 0; i < MASK_REGISTERS; i++)
        constraints = arena_printf(w->arena, "%s,~{k%u}", constraints, i);
    LLVMTypeRef type = LLVMFunctionType(w->pointer, &w->pointer, 1, false);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), true,
                                             false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(w->builder, type, assembly, VALUES(cpu_group(w->builder)), 1, "");
}

void widen_barrier(Widener *w) {
    if (!w->group) {
        w->group = new_variable(w, w->pointer);
        ir_add_attribute(w->function, "noredzone");
    }
    LLVMValueRef lanes = cpu_read_group(w->builder, w->i32, offsetof(Group, ring_lanes));
    Fork fork = begin_usual_way(w, LLVMBuildICmp(w->builder, LLVMIntEQ, w->mask, lanes, ""));
    LLVMBuildStore(w->builder, hand_over(w), w->group);
    begin_rare_way(w, &fork, NULL);
    cpu_call_runtime(w->builder, "cpu_barrier", "vpw", &w->mask);
    leave_if_lanes_are_gone(w);
    join_ways(w, &fork, NULL);
}

void read_group_from_variable(Widener *w) {
    LLVMValueRef parameter = LLVMGetParam(w->function, 0);
    for (LLVMUseRef use; (use = LLVMGetFirstUse(parameter));) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMPositionBuilderBefore(w->builder, user);
        LLVMValueRef group = LLVMBuildLoad2(w->builder, w->pointer, w->group, "");
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == parameter)
                LLVMSetOperand(user, i, group);
    }
    LLVMPositionBuilderBefore(w->builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(w->function)));
    LLVMBuildStore(w->builder, parameter, w->group);
}
