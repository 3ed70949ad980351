/* The forms that a value takes in a widened function, and the ways between them. */
#include "backends/cpu/vector/widen.h"

#include <llvm-c/Target.h>

typedef struct {
    LLVMValueRef value;
    /* A vector that is cheap to make again is only reused inside one block, which saves registers. */
    LLVMValueRef vector;
    LLVMBasicBlockRef vector_block;
} Forms;

unsigned member_count(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    default:
        return 0;
    }
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

static bool is_pointer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

LLVMTypeRef vector_type(const Widener *w, LLVMTypeRef element) {
    return LLVMVectorType(is_pointer(element) ? w->i64 : element, w->width);
}

LLVMTypeRef wide_type(const Widener *w, LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return type;
    unsigned count = member_count(type);
    if (!count)
        return type == w->i1 ? w->i32 : vector_type(w, type);
    LLVMTypeRef *members = ARENA_ARRAY(w->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = wide_type(w, member_type(type, i));
    return LLVMStructTypeInContext(w->kernel->context, members, count, false);
}

LLVMTypeRef offset_type(const Widener *w, LLVMValueRef old) {
    return is_pointer(LLVMTypeOf(old)) ? w->i64 : LLVMTypeOf(old);
}

LLVMTypeRef bits_of(const Widener *w, LLVMTypeRef type) {
    return LLVMIntTypeInContext(w->kernel->context,
                                LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(w->kernel->module), type));
}

LLVMValueRef word(const Widener *w, uint32_t value) {
    return LLVMConstInt(w->i32, value, false);
}

static LLVMValueRef as_number(Widener *w, LLVMValueRef scalar) {
    return is_pointer(LLVMTypeOf(scalar)) ? LLVMBuildPtrToInt(w->builder, scalar, w->i64, "") : scalar;
}

LLVMValueRef splat(Widener *w, LLVMValueRef scalar) {
    LLVMValueRef poison = LLVMGetPoison(vector_type(w, LLVMTypeOf(scalar)));
    LLVMValueRef first = LLVMBuildInsertElement(w->builder, poison, as_number(w, scalar), word(w, 0), "");
    return LLVMBuildShuffleVector(w->builder, first, poison, LLVMConstNull(vector_type(w, w->i32)), "");
}

LLVMValueRef lane_multiples(const Widener *w, LLVMTypeRef type, int64_t step) {
    LLVMValueRef lanes[WARP_SIZE];
    for (uint64_t lane = 0; lane < w->width; lane++)
        lanes[lane] = LLVMConstInt(type, type == w->i32 ? (uint32_t)(lane * step) : lane * step, false);
    return LLVMConstVector(lanes, w->width);
}

/* Without mask registers, LLVM often takes a bit cast of a mask apart bit by bit. */
static LLVMValueRef test_lane_bits(Widener *w, LLVMValueRef mask) {
    LLVMValueRef bits = LLVMBuildShl(w->builder, splat(w, word(w, 1)), lane_multiples(w, w->i32, 1), "");
    return LLVMBuildICmp(w->builder, LLVMIntEQ, LLVMBuildAnd(w->builder, splat(w, mask), bits, ""), bits, "");
}

LLVMValueRef mask_to_vector(Widener *w, LLVMValueRef mask) {
    if (LLVMIsAConstantInt(mask)) {
        LLVMValueRef lanes[WARP_SIZE];
        for (unsigned lane = 0; lane < w->width; lane++)
            lanes[lane] = LLVMConstInt(w->i1, LLVMConstIntGetZExtValue(mask) >> lane & 1, false);
        return LLVMConstVector(lanes, w->width);
    }
    if (!w->kernel->level->has_mask_registers)
        return test_lane_bits(w, mask);
    LLVMValueRef bits =
        LLVMBuildTrunc(w->builder, mask, LLVMIntTypeInContext(w->kernel->context, w->width), "");
    return LLVMBuildBitCast(w->builder, bits, vector_type(w, w->i1), "");
}

LLVMValueRef vector_to_mask(Widener *w, LLVMValueRef vector) {
    uint32_t constant = 0, lane = 0;
    for (; LLVMIsConstant(vector) && lane < w->width; lane++) {
        LLVMValueRef bit = LLVMGetAggregateElement(vector, lane);
        if (!bit || !LLVMIsAConstantInt(bit))
            break;
        constant |= (uint32_t)LLVMConstIntGetZExtValue(bit) << lane;
    }
    if (lane == w->width)
        return word(w, constant);
    /* Poison in a lane that is not active would spoil the whole mask. */
    LLVMValueRef frozen = LLVMBuildFreeze(w->builder, vector, "");
    LLVMValueRef bits =
        LLVMBuildBitCast(w->builder, frozen, LLVMIntTypeInContext(w->kernel->context, w->width), "");
    return LLVMBuildZExt(w->builder, bits, w->i32, "");
}

LLVMValueRef all_lanes_active(Widener *w) {
    return LLVMBuildICmp(w->builder, LLVMIntEQ, w->mask, word(w, UINT32_MAX >> (WARP_SIZE - w->width)), "");
}

LLVMValueRef first_lane(Widener *w, LLVMValueRef mask) {
    return ir_intrinsic(w->builder, "llvm.cttz", w->i32, VALUES(mask, LLVMConstAllOnes(w->i1)));
}

LLVMValueRef scalar_member(Widener *w, LLVMValueRef scalar, unsigned index) {
    if (LLVMGetTypeKind(LLVMTypeOf(scalar)) == LLVMVectorTypeKind)
        return LLVMBuildExtractElement(w->builder, scalar, word(w, index), "");
    return LLVMBuildExtractValue(w->builder, scalar, index, "");
}

static LLVMValueRef broadcast(Widener *w, LLVMValueRef scalar) {
    LLVMTypeRef type = LLVMTypeOf(scalar);
    if (!member_count(type))
        return type == w->i1 ? LLVMBuildSExt(w->builder, scalar, w->i32, "") : splat(w, scalar);
    LLVMValueRef wide = LLVMGetPoison(wide_type(w, type));
    for (unsigned i = 0; i < member_count(type); i++) {
        wide = LLVMBuildInsertValue(w->builder, wide, broadcast(w, scalar_member(w, scalar, i)), i, "");
    }
    return wide;
}

LLVMValueRef blend(Widener *w, LLVMTypeRef type, LLVMValueRef mask, LLVMValueRef chosen, LLVMValueRef other) {
    LLVMBuilderRef builder = w->builder;
    if (type == w->i1) {
        LLVMValueRef taken = LLVMBuildAnd(builder, chosen, mask, "");
        LLVMValueRef kept = LLVMBuildAnd(builder, other, LLVMBuildNot(builder, mask, ""), "");
        return LLVMBuildOr(builder, taken, kept, "");
    }
    if (!member_count(type))
        return LLVMBuildSelect(builder, mask_to_vector(w, mask), chosen, other, "");
    LLVMValueRef wide = other;
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef taken = LLVMBuildExtractValue(builder, chosen, i, "");
        LLVMValueRef kept = LLVMBuildExtractValue(builder, other, i, "");
        wide = LLVMBuildInsertValue(builder, wide, blend(w, member_type(type, i), mask, taken, kept), i, "");
    }
    return wide;
}

static Forms *forms_of(Widener *w, LLVMValueRef old) {
    Forms *forms = map_get_pointer(&w->values, old);
    if (!forms) {
        forms = ARENA_NEW(w->arena, Forms);
        map_put_pointer(w->arena, &w->values, old, forms);
    }
    return forms;
}

void define(Widener *w, LLVMValueRef old, LLVMValueRef value) {
    forms_of(w, old)->value = value;
}

static LLVMValueRef remember_vector(Widener *w, LLVMValueRef old, LLVMValueRef vector) {
    Forms *forms = forms_of(w, old);
    forms->vector_block = LLVMGetInsertBlock(w->builder);
    return forms->vector = vector;
}

void define_vector(Widener *w, LLVMValueRef old, LLVMValueRef vector) {
    define(w, old, LLVMTypeOf(old) == w->i1 ? vector_to_mask(w, remember_vector(w, old, vector)) : vector);
}

LLVMValueRef get_scalar(Widener *w, LLVMValueRef old) {
    if (LLVMIsAInstruction(old) || LLVMIsAArgument(old))
        return forms_of(w, old)->value;
    return LLVMIsUndef(old) ? LLVMConstNull(LLVMTypeOf(old)) : old;
}

LLVMValueRef get_offset(Widener *w, LLVMValueRef old) {
    if (shape_of(w->shapes, old).kind == SHAPE_VARYING)
        return LLVMConstNull(offset_type(w, old));
    return as_number(w, get_scalar(w, old));
}

static LLVMValueRef expand_linear(Widener *w, LLVMValueRef old, Shape shape) {
    LLVMTypeRef type = offset_type(w, old);
    LLVMValueRef scaled;
    if (shape.root) {
        scaled = get_wide(w, shape.root);
        if (shape.scale != 1)
            scaled = LLVMBuildMul(w->builder, scaled, splat(w, LLVMConstInt(type, shape.scale, true)), "");
    } else {
        scaled = lane_multiples(w, type, shape.scale);
    }
    LLVMValueRef offset = get_offset(w, old);
    return LLVMIsNull(offset) ? scaled : LLVMBuildAdd(w->builder, scaled, splat(w, offset), "");
}

bool has_vector_at_hand(const Widener *w, LLVMValueRef old) {
    const Forms *forms = map_get_pointer(&w->values, old);
    return LLVMIsConstant(old) || (forms && forms->vector_block == LLVMGetInsertBlock(w->builder));
}

LLVMValueRef get_vector(Widener *w, LLVMValueRef old) {
    Shape shape = shape_of(w->shapes, old);
    const Forms *forms = forms_of(w, old);
    if (forms->vector_block == LLVMGetInsertBlock(w->builder))
        return forms->vector;
    if (shape.kind == SHAPE_UNIFORM)
        return remember_vector(w, old, splat(w, get_scalar(w, old)));
    if (shape.kind == SHAPE_LINEAR)
        return remember_vector(w, old, expand_linear(w, old, shape));
    return LLVMTypeOf(old) == w->i1 ? remember_vector(w, old, mask_to_vector(w, forms->value)) : forms->value;
}

LLVMValueRef get_wide(Widener *w, LLVMValueRef old) {
    if (LLVMTypeOf(old) != w->i1 && !member_count(LLVMTypeOf(old)))
        return get_vector(w, old);
    return shape_is_uniform(w->shapes, old) ? broadcast(w, get_scalar(w, old)) : get_scalar(w, old);
}

LLVMValueRef new_variable(Widener *w, LLVMTypeRef type) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(w->builder);
    LLVMPositionBuilderBefore(w->builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(w->function)));
    LLVMValueRef variable = LLVMBuildAlloca(w->builder, type, "");
    LLVMSetAlignment(variable, VECTOR_ALIGNMENT);
    LLVMPositionBuilderAtEnd(w->builder, here);
    return variable;
}

LLVMValueRef exchange_field(Widener *w, size_t offset) {
    LLVMTypeRef byte = LLVMInt8TypeInContext(w->kernel->context);
    if (!w->exchange)
        w->exchange = new_variable(w, LLVMArrayType2(byte, sizeof(Exchange)));
    return offset ? LLVMBuildGEP2(w->builder, byte, w->exchange, VALUES(word(w, offset)), 1, "")
                  : w->exchange;
}

/* Such a callee may change its arguments' registers. LLVM forgets that for the whole of one that passes 32
 * bits, so every argument has 64. */
void call_with_exchange(Widener *w, const char *name, LLVMValueRef *arguments, unsigned count) {
    LLVMValueRef all[6] = {exchange_field(w, 0), LLVMBuildZExt(w->builder, w->mask, w->i64, "")};
    char signature[COUNT_OF(all) + 2] = "vpl";
    for (unsigned i = 0; i < count; i++) {
        bool is_pointer = LLVMTypeOf(arguments[i]) == w->pointer;
        all[2 + i] = is_pointer ? arguments[i] : LLVMBuildZExtOrBitCast(w->builder, arguments[i], w->i64, "");
        signature[3 + i] = is_pointer ? 'p' : 'l';
    }
    LLVMValueRef function = ir_declare(w->kernel->module, name, signature);
    ir_add_string_attribute(function, "no_caller_saved_registers", "");
    ir_call(w->builder, function, all);
}

LLVMValueRef load_vector(Widener *w, LLVMTypeRef type, LLVMValueRef address, unsigned alignment) {
    LLVMValueRef load = LLVMBuildLoad2(w->builder, type, address, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

void store_vector(Widener *w, LLVMValueRef vector, LLVMValueRef address, unsigned alignment) {
    LLVMSetAlignment(LLVMBuildStore(w->builder, vector, address), alignment);
}
