/* rsqrt.approx, as AVX-512's estimate and one step of Newton's method. A square root and a division take
 * several times as long. Every maker's estimate has the same bits. */
#include "backends/cpu/vector/widen.h"

enum { LANES = 16 };

/* The flag outlasts inlining, and tells this division from an exact one. */
void cpu_mark_inverse_roots(const CpuKernel *kernel) {
    LLVMValueRef function = LLVMGetNamedFunction(kernel->module, "__cuport_rsqrt_approx_f32");
    if (function)
        IR_EACH_BLOCK (block, function)
            IR_EACH_INSTRUCTION (instruction, block)
                if (LLVMGetInstructionOpcode(instruction) == LLVMFDiv)
                    LLVMSetFastMathFlags(instruction, LLVMFastMathApproxFunc);
}

bool may_estimate_inverse_root(const Widener *w, LLVMValueRef division) {
    return w->kernel->level->has_512_bits && w->width >= LANES &&
           LLVMGetFastMathFlags(division) & LLVMFastMathApproxFunc &&
           LLVMGetOperand(division, 0) == LLVMConstReal(LLVMTypeOf(division), 1) &&
           cpu_calls(LLVMGetOperand(division, 1), "llvm.sqrt.f32");
}

static LLVMValueRef estimate(Widener *w, LLVMValueRef x) {
    if (LLVMGetVectorSize(LLVMTypeOf(x)) > LANES) {
        LLVMValueRef low = estimate(w, part_of_vector(w, x, 0, LANES));
        return join_vectors(w, low, estimate(w, part_of_vector(w, x, LANES, LANES)));
    }
    LLVMValueRef all = LLVMConstAllOnes(LLVMIntTypeInContext(w->kernel->context, LANES));
    return ir_intrinsic(w->builder, "llvm.x86.avx512.rsqrt14.ps.512", NULL, VALUES(x, x, all));
}

void estimate_inverse_root(Widener *w, LLVMValueRef division) {
    LLVMBuilderRef builder = w->builder;
    LLVMValueRef x = get_vector(w, LLVMGetOperand(LLVMGetOperand(division, 1), 0)), y = estimate(w, x);
    LLVMValueRef one = splat(w, LLVMConstReal(LLVMTypeOf(division), 1));
    LLVMValueRef root = LLVMBuildFMul(builder, x, y, "");
    LLVMValueRef error =
        ir_intrinsic(builder, "llvm.fma", LLVMTypeOf(x), VALUES(LLVMBuildFNeg(builder, root, ""), y, one));
    /* At 0 and at infinity the estimate is exact, and the error is a NaN. */
    error = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOLT, error, one, ""), error, one, "");
    LLVMValueRef half = LLVMBuildFMul(builder, y, splat(w, LLVMConstReal(LLVMTypeOf(division), 0.5)), "");
    define_vector(w, division, ir_intrinsic(builder, "llvm.fma", LLVMTypeOf(x), VALUES(half, error, y)));
}
