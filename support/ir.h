/* Short forms of what every user of LLVM's C API does again and again. */
#pragma once

#include "support/bytes.h"
#include "support/diagnostics.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* Each of these fetches the next item first, so the body may erase the current one. */
#define IR_EACH(Type, item, first, next) \
    for (Type item = (first), item##_next; (item) && (item##_next = next(item), true); (item) = item##_next)
#define IR_EACH_FUNCTION(function, module) \
    IR_EACH(LLVMValueRef, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define IR_EACH_BLOCK(block, function) \
    IR_EACH(LLVMBasicBlockRef, block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define IR_EACH_INSTRUCTION(instruction, block) \
    IR_EACH(LLVMValueRef, instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define IR_EACH_USE(use, value) IR_EACH(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)

#define VALUES(...) ((LLVMValueRef[]){__VA_ARGS__})

const char *ir_name(LLVMValueRef value);
LLVMModuleRef ir_module_of(LLVMBuilderRef builder);
/* A block's first instruction that is no phi. */
LLVMValueRef ir_after_phis(LLVMBasicBlockRef block);

/* Attributes of a function, by their names in LLVM's text form. */
void ir_add_attribute(LLVMValueRef function, const char *name);
void ir_remove_attribute(LLVMValueRef function, const char *name);
bool ir_has_attribute(LLVMValueRef function, const char *name);
bool ir_has_string_attribute(LLVMValueRef function, const char *key);
void ir_add_string_attribute(LLVMValueRef function, const char *key, const char *value);

/* Finds or declares a function. `signature` has a letter for the result and for each parameter:
 * v void, w i32, l i64, f float, d double; p, g, s, c a pointer in address space 0, 1, 3, 4. */
LLVMValueRef ir_declare(LLVMModuleRef module, const char *name, const char *signature);

/* Calls `function` with as many arguments as it has parameters. */
LLVMValueRef ir_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments);
/* Calls an intrinsic, such as "llvm.fma". `overload` is its one overloaded type, or NULL. */
LLVMValueRef ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef overload,
                          LLVMValueRef *arguments);

/* Runs a pipeline written as for `opt -passes=`. `machine` may be NULL. */
bool ir_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine, Diagnostics *diag);
bool ir_verify(LLVMModuleRef module, Diagnostics *diag);
Bytes ir_print(Arena *arena, LLVMModuleRef module);
