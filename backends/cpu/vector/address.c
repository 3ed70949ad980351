/* Takes an address apart, so that as much of it as can be is worked out once for all lanes. */
#include "backends/cpu/vector/address.h"

/* A private address that steps further could leave the worker's memory in the lanes that are not active. */
enum { LONGEST_STEP = 1024, GUESS_DEPTH = 4 };

static LLVMValueRef number(const Widener *w, int64_t value) {
    return LLVMConstInt(w->i64, value, true);
}

LLVMValueRef pointer_of(LLVMValueRef access) {
    return LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0);
}

LLVMValueRef value_of(LLVMValueRef access) {
    return LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access;
}

unsigned access_size(const Widener *w, LLVMValueRef access) {
    LLVMTypeRef type = LLVMTypeOf(value_of(access));
    unsigned bits = member_count(type) ? 0 : LLVMGetIntTypeWidth(bits_of(w, type));
    /* Two bytes at an odd address might lie in two of the words that are gathered. */
    return bits == 8 || (bits == 16 && LLVMGetAlignment(access) > 1) || bits == 32 || bits == 64 ? bits / 8
                                                                                                 : 0;
}

static bool extends_word(const Widener *w, LLVMValueRef value) {
    return (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) &&
           LLVMTypeOf(LLVMGetOperand(value, 0)) == w->i32;
}

Address address_of(Widener *w, LLVMValueRef pointer) {
    Shape shape = shape_of(w->shapes, pointer);
    Address address = {.base = get_offset(w, pointer),
                       .start = word(w, 0),
                       .scale = shape.scale,
                       .stride = 1,
                       .index = shape.root,
                       .is_private = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_SHARED ||
                                     locals_is_interleaved(&w->locals, pointer)};
    if (!shape.root || !extends_word(w, shape.root))
        return address;
    LLVMValueRef narrow = LLVMGetOperand(shape.root, 0);
    Shape narrow_shape = shape_of(w->shapes, narrow);
    address.start = get_offset(w, narrow);
    address.stride = (int32_t)narrow_shape.scale;
    address.index = narrow_shape.root;
    address.may_wrap = true;
    /* A private index is small in the active lanes, and at worst slightly negative in lane 0. */
    address.is_unsigned = LLVMIsAZExtInst(shape.root) && !LLVMGetNNeg(shape.root) && !address.is_private;
    return address;
}

/* Zero-extending x is sign-extending x - 2^31, and adding 2^31. */
Address address_made_signed(Widener *w, Address address) {
    if (!address.is_unsigned)
        return address;
    address.base =
        LLVMBuildAdd(w->builder, address.base, number(w, (int64_t)((uint64_t)address.scale << 31)), "");
    address.start = LLVMBuildXor(w->builder, address.start, word(w, 1u << 31), "");
    address.is_unsigned = false;
    return address;
}

int64_t address_step(const Address *address) {
    bool has_step = !address->index && address->stride > 0 && address->scale > 0 &&
                    address->scale <= LONGEST_STEP / address->stride;
    return has_step ? address->scale * address->stride : 0;
}

LLVMValueRef address_first(Widener *w, const Address *address) {
    LLVMValueRef start = LLVMBuildIntCast2(w->builder, address->start, w->i64, !address->is_unsigned, "");
    LLVMValueRef offset = LLVMBuildMul(w->builder, start, number(w, address->scale), "");
    return LLVMBuildIntToPtr(w->builder, LLVMBuildAdd(w->builder, address->base, offset, ""), w->pointer, "");
}

LLVMValueRef address_does_not_wrap(Widener *w, const Address *address) {
    if (!address->may_wrap || address->is_private)
        return LLVMConstAllOnes(w->i1);
    uint32_t highest = (address->is_unsigned ? UINT32_MAX : INT32_MAX) - address->stride * (w->width - 1);
    return LLVMBuildICmp(w->builder, address->is_unsigned ? LLVMIntULE : LLVMIntSLE, address->start,
                         word(w, highest), "");
}

static LLVMValueRef times(Widener *w, LLVMValueRef vector, int64_t factor) {
    LLVMValueRef constant = LLVMConstInt(LLVMGetElementType(LLVMTypeOf(vector)), factor, true);
    return factor == 1 ? vector : LLVMBuildMul(w->builder, vector, splat(w, constant), "");
}

/* A gather takes a 32-bit index in half the registers, if it is signed and its scale is one of x86's. */
LLVMValueRef address_pointers(Widener *w, const Address *address) {
    LLVMBuilderRef builder = w->builder;
    int64_t scale = address->scale;
    const bool x86_scales = scale == 1 || scale == 2 || scale == 4 || scale == 8;
    const Address used = x86_scales ? address_made_signed(w, *address) : *address;
    LLVMValueRef index = address->index ? get_vector(w, address->index) : lane_multiples(w, w->i32, 1);
    if (address->may_wrap)
        index = LLVMBuildAdd(builder, times(w, index, address->stride), splat(w, used.start), "");
    if (!x86_scales) {
        bool stays_narrow = address->may_wrap ? address->is_private : address_step(address) != 0;
        if (!stays_narrow)
            index = LLVMBuildIntCast2(builder, index, vector_type(w, w->i64), !address->is_unsigned, "");
        index = times(w, index, scale);
        scale = 1;
    }
    return LLVMBuildGEP2(builder, LLVMIntTypeInContext(w->kernel->context, 8 * scale),
                         LLVMBuildIntToPtr(builder, used.base, w->pointer, ""), &index, 1, "");
}

LLVMValueRef address_offsets(Widener *w, const Address *address, LLVMValueRef origin) {
    LLVMBuilderRef builder = w->builder;
    LLVMValueRef first =
        LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, address_first(w, address), w->i32, ""),
                     LLVMBuildPtrToInt(builder, origin, w->i32, ""), "");
    LLVMValueRef index = address->index ? get_vector(w, address->index) : lane_multiples(w, w->i32, 1);
    index = LLVMBuildIntCast2(builder, index, vector_type(w, w->i32), true, "");
    return LLVMBuildAdd(builder, times(w, index, (int32_t)((uint64_t)address->scale * address->stride)),
                        splat(w, first), "");
}

Address address_at(Widener *w, const Address *address, LLVMValueRef index) {
    LLVMBuilderRef builder = w->builder;
    Address at = *address;
    at.index = NULL;
    if (address->may_wrap)
        at.start = LLVMBuildAdd(builder, at.start, LLVMBuildMul(builder, index, word(w, at.stride), ""), "");
    else
        at.base = LLVMBuildAdd(builder, at.base, LLVMBuildMul(builder, index, number(w, at.scale), ""), "");
    return at;
}

/* Clamps, remainders and the like leave an index rising with the lane, except at some edge. */
static bool may_rise_by(const Widener *w, LLVMValueRef value, int64_t step, unsigned depth) {
    Shape shape = shape_of(w->shapes, value);
    if (shape.kind == SHAPE_UNIFORM || step % shape.scale)
        return false;
    if (shape.kind == SHAPE_LINEAR)
        return shape.root ? may_rise_by(w, shape.root, step / shape.scale, depth) : step == shape.scale;
    if (!depth || !LLVMIsAInstruction(value))
        return false;
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMLoad:
        return step == 1 && cpu_known_limit(value); /* a thread id from the table */
    case LLVMCall:
        if (!calls_intrinsic_among(value, "smin smax umin umax"))
            return false;
        break;
    case LLVMAnd:
    case LLVMURem:
    case LLVMSRem: {
        LLVMValueRef period = LLVMIsAConstantInt(LLVMGetOperand(value, 1));
        if (period && LLVMConstIntGetZExtValue(period) < w->width * (uint64_t)step - 1)
            return false;
        break;
    }
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
    case LLVMSelect:
    case LLVMPHI:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMFreeze:
        break;
    default:
        return false;
    }
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (may_rise_by(w, LLVMGetOperand(value, i), step, depth - 1))
            return true;
    return false;
}

LLVMValueRef address_guess_step(Widener *w, const Address *address, unsigned size, Address *guess) {
    LLVMBuilderRef builder = w->builder;
    *guess = *address;
    guess->index = NULL;
    int64_t unit = address_step(guess), rise = unit ? size / unit : 0;
    if (!address->index || rise * unit != size || !may_rise_by(w, address->index, rise, GUESS_DEPTH))
        return NULL;

    LLVMValueRef index = LLVMBuildFreeze(builder, get_vector(w, address->index), "");
    LLVMValueRef first = LLVMBuildExtractElement(builder, index, word(w, 0), "");
    *guess = address_at(w, address, first);
    if (address->may_wrap)
        guess->stride *= (int32_t)rise;
    else
        guess->scale *= rise;
    LLVMValueRef expected =
        LLVMBuildAdd(builder, splat(w, first), lane_multiples(w, LLVMTypeOf(first), rise), "");
    LLVMValueRef differs = LLVMBuildICmp(builder, LLVMIntNE, index, expected, "");
    return LLVMBuildIsNull(builder, vector_to_mask(w, differs), "");
}
