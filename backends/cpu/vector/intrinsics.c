/* Calls of LLVM's intrinsics with varying arguments. */
#include "backends/cpu/vector/widen.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static LLVMValueRef argument(Widener *w, LLVMValueRef call, unsigned index) {
    return get_vector(w, LLVMGetOperand(call, index));
}

static bool is_integer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

/* LLVM would unroll these into one scalar conversion for each lane, which makes long code. */
bool converts_lane_by_lane(const Widener *w, LLVMTypeRef from, LLVMTypeRef to) {
    if (is_integer(from) == is_integer(to))
        return LLVMGetTypeKind(from) == LLVMDoubleTypeKind && LLVMGetTypeKind(to) == LLVMHalfTypeKind;
    return LLVMGetIntTypeWidth(is_integer(from) ? from : to) >
           (w->kernel->level->has_mask_registers ? 64 : 32);
}

/* The same intrinsic on vectors. Only its first `varying` arguments are values; flags follow. */
static LLVMValueRef call_on_vectors(Widener *w, LLVMValueRef call, unsigned varying) {
    LLVMValueRef arguments[3];
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arguments[i] = i < varying ? argument(w, call, i) : LLVMGetOperand(call, i);
    LLVMTypeRef type = vector_type(w, LLVMTypeOf(LLVMGetOperand(call, 0)));
    unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(call));
    return ir_call(w->builder, LLVMGetIntrinsicDeclaration(w->kernel->module, id, &type, 1), arguments);
}

static void widen_elementwise(Widener *w, LLVMValueRef call, int varying) {
    define_vector(w, call, call_on_vectors(w, call, varying));
}

static void widen_with_overflow(Widener *w, LLVMValueRef call, int varying) {
    LLVMValueRef both = call_on_vectors(w, call, varying),
                 wide = LLVMGetPoison(wide_type(w, LLVMTypeOf(call)));
    wide = LLVMBuildInsertValue(w->builder, wide, LLVMBuildExtractValue(w->builder, both, 0, ""), 0, "");
    define(w, call,
           LLVMBuildInsertValue(w->builder, wide,
                                vector_to_mask(w, LLVMBuildExtractValue(w->builder, both, 1, "")), 1, ""));
}

/* As a select, which the builder folds when it works on lane numbers: shuffles want constant sources. */
static void widen_extreme(Widener *w, LLVMValueRef call, int predicate) {
    LLVMValueRef a = argument(w, call, 0), b = argument(w, call, 1);
    if (LLVMIsConstant(a) && LLVMIsConstant(b))
        define_vector(w, call,
                      LLVMBuildSelect(w->builder, LLVMBuildICmp(w->builder, predicate, a, b, ""), a, b, ""));
    else
        widen_elementwise(w, call, 2);
}

static LLVMValueRef replace_if(Widener *w, LLVMValueRef result, LLVMValueRef x, LLVMRealPredicate predicate,
                               double bound, uint64_t value) {
    LLVMValueRef bounds = splat(w, LLVMConstReal(LLVMGetElementType(LLVMTypeOf(x)), bound));
    LLVMValueRef values = splat(w, LLVMConstInt(LLVMGetElementType(LLVMTypeOf(result)), value, false));
    return LLVMBuildSelect(w->builder, LLVMBuildFCmp(w->builder, predicate, x, bounds, ""), values, result,
                           "");
}

static void widen_saturation(Widener *w, LLVMValueRef call, int is_signed) {
    LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(call, 0)), to = LLVMTypeOf(call);
    if (converts_lane_by_lane(w, from, to)) {
        widen_lane_by_lane(w, call);
        return;
    }
    LLVMValueRef x = argument(w, call, 0);
    if (LLVMGetTypeKind(from) == LLVMHalfTypeKind)
        x = LLVMBuildFPExt(w->builder, x, vector_type(w, LLVMFloatTypeInContext(w->kernel->context)), "");
    int bits = (int)LLVMGetIntTypeWidth(to) - is_signed;
    uint64_t largest = UINT64_MAX >> (64 - bits);
    LLVMValueRef result =
        LLVMBuildCast(w->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, x, vector_type(w, to), "");
    result = replace_if(w, result, x, LLVMRealOGE, ldexp(1, bits), largest);
    if (is_signed)
        result = replace_if(w, result, x, LLVMRealOLT, -ldexp(1, bits), largest + 1);
    define_vector(w, call, replace_if(w, result, x, is_signed ? LLVMRealUNO : LLVMRealULT, 0, 0));
}

static const struct {
    const char *names;
    void (*widen)(Widener *w, LLVMValueRef call, int detail);
    int detail;
} intrinsics[] = {
    {"fabs sqrt floor ceil trunc rint nearbyint roundeven round canonicalize is.fpclass", widen_elementwise,
     1},
    {"abs ctpop ctlz cttz bswap bitreverse arithmetic.fence", widen_elementwise, 1},
    {"copysign minnum maxnum minimum maximum minimumnum maximumnum", widen_elementwise, 2},
    {"sadd.sat ssub.sat uadd.sat usub.sat", widen_elementwise, 2},
    {"fma fmuladd fshl fshr", widen_elementwise, 3},
    {"uadd.with.overflow usub.with.overflow sadd.with.overflow ssub.with.overflow", widen_with_overflow, 2},
    {"smin", widen_extreme, LLVMIntSLT},
    {"smax", widen_extreme, LLVMIntSGT},
    {"umin", widen_extreme, LLVMIntULT},
    {"umax", widen_extreme, LLVMIntUGT},
    {"fptosi.sat", widen_saturation, true},
    {"fptoui.sat", widen_saturation, false},
};

bool calls_intrinsic_among(LLVMValueRef instruction, const char *names) {
    unsigned id = LLVMIsAIntrinsicInst(instruction) ? LLVMGetIntrinsicID(LLVMGetCalledValue(instruction)) : 0;
    while (id && *names) {
        char name[64];
        int length = (int)strcspn(names, " ");
        if (id == LLVMLookupIntrinsicID(name, snprintf(name, sizeof name, "llvm.%.*s", length, names)))
            return true;
        names += length + (names[length] == ' ');
    }
    return false;
}

void widen_intrinsic(Widener *w, LLVMValueRef call) {
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (calls_intrinsic_among(call, intrinsics[i].names)) {
            intrinsics[i].widen(w, call, intrinsics[i].detail);
            return;
        }
    widen_lane_by_lane(w, call);
}
