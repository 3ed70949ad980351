/* rsqrt.approx, as AVX-512's estimate and one step of Newton's method. A square root and a division take
 * several times as long. Every maker's estimate has the same bits, and scalar code uses it too, so that one
 * operand always gives one result. */
#include "backends/cpu/cpu.h"

/* Stands for the estimate, which has no scalar form. It widens like any intrinsic, and is never folded. */
#define MARK "llvm.arithmetic.fence"

enum { LANES = 16 };

static LLVMValueRef refine(LLVMBuilderRef builder, LLVMValueRef x, LLVMValueRef estimate) {
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef one = LLVMConstReal(type, 1), root = LLVMBuildFMul(builder, x, estimate, "");
    LLVMValueRef error =
        ir_intrinsic(builder, "llvm.fma", type, VALUES(LLVMBuildFNeg(builder, root, ""), estimate, one));
    /* At 0 and at infinity the estimate is exact, and the error is a NaN. */
    error = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOLT, error, one, ""), error, one, "");
    LLVMValueRef half = LLVMBuildFMul(builder, estimate, LLVMConstReal(type, 0.5), "");
    return ir_intrinsic(builder, "llvm.fma", type, VALUES(half, error, estimate));
}

void cpu_mark_inverse_roots(const CpuKernel *kernel) {
    ValueList calls =
        calls_of(kernel->arena, LLVMGetNamedFunction(kernel->module, "__cuport_rsqrt_approx_f32"));
    LIST_EACH (call, calls) {
        LLVMValueRef x = LLVMGetOperand(*call, 0);
        LLVMPositionBuilderBefore(kernel->builder, *call);
        LLVMReplaceAllUsesWith(
            *call, refine(kernel->builder, x, ir_intrinsic(kernel->builder, MARK, LLVMTypeOf(x), &x)));
        LLVMInstructionEraseFromParent(*call);
    }
}

/* For a float, or a vector of one or two registers. */
static LLVMValueRef estimate(const CpuKernel *kernel, LLVMValueRef x) {
    LLVMBuilderRef builder = kernel->builder;
    if (LLVMGetTypeKind(LLVMTypeOf(x)) != LLVMVectorTypeKind) {
        LLVMValueRef first = LLVMConstNull(LLVMInt32TypeInContext(kernel->context));
        x = LLVMBuildInsertElement(builder, LLVMConstNull(LLVMVectorType(LLVMTypeOf(x), LANES)), x, first,
                                   "");
        return LLVMBuildExtractElement(builder, estimate(kernel, x), first, "");
    }
    if (LLVMGetVectorSize(LLVMTypeOf(x)) > LANES) {
        LLVMValueRef low = estimate(kernel, cpu_take_elements(kernel, x, x, 0, LANES));
        return cpu_take_elements(kernel, low, estimate(kernel, cpu_take_elements(kernel, x, x, LANES, LANES)),
                                 0, 2 * LANES);
    }
    LLVMValueRef all = LLVMConstAllOnes(LLVMIntTypeInContext(kernel->context, LANES));
    return ir_intrinsic(builder, "llvm.x86.avx512.rsqrt14.ps.512", NULL, VALUES(x, x, all));
}

void cpu_estimate_inverse_roots(const CpuKernel *kernel) {
    static const char *const marks[] = {MARK ".f32", MARK ".v16f32", MARK ".v32f32"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        ValueList calls = calls_of(kernel->arena, LLVMGetNamedFunction(kernel->module, marks[i]));
        LIST_EACH (call, calls) {
            LLVMPositionBuilderBefore(kernel->builder, *call);
            LLVMReplaceAllUsesWith(*call, estimate(kernel, LLVMGetOperand(*call, 0)));
            LLVMInstructionEraseFromParent(*call);
        }
    }
}
