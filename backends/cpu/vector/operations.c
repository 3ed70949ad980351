/* Widens one instruction at a time. Flags such as nsw are dropped: they hold only in active lanes. */
#include "backends/cpu/vector/widen.h"

#include <stddef.h>

static LLVMValueRef operand_vector(Widener *w, LLVMValueRef instruction, unsigned index) {
    return get_vector(w, LLVMGetOperand(instruction, index));
}

static LLVMValueRef operand_wide(Widener *w, LLVMValueRef instruction, unsigned index) {
    return get_wide(w, LLVMGetOperand(instruction, index));
}

static LLVMValueRef copy_uniform(Widener *w, LLVMValueRef instruction) {
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, i, get_scalar(w, LLVMGetOperand(instruction, i)));
    LLVMInsertIntoBuilder(w->builder, copy);
    return copy;
}

static LLVMValueRef allocate_for_all_lanes(Widener *w, LLVMValueRef alloca) {
    uint64_t size = locals_lane_size(&w->locals, alloca) * w->width;
    LLVMValueRef all = new_variable(w, LLVMArrayType2(LLVMInt8TypeInContext(w->kernel->context), size));
    if (LLVMGetAlignment(alloca) > LLVMGetAlignment(all))
        LLVMSetAlignment(all, LLVMGetAlignment(alloca));
    return LLVMBuildPtrToInt(w->builder, all, w->i64, "");
}

static LLVMValueRef compute_offset(Widener *w, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMAlloca)
        return allocate_for_all_lanes(w, instruction);
    if (opcode == LLVMCall)
        return cpu_calls(instruction, CPU_COLUMN)
                   ? cpu_read_group(w->builder, w->i32, offsetof(Group, column))
                   : word(w, 0);
    if (opcode == LLVMSelect) {
        LLVMValueRef chosen = get_offset(w, LLVMGetOperand(instruction, 1));
        LLVMValueRef other = get_offset(w, LLVMGetOperand(instruction, 2));
        return LLVMBuildSelect(w->builder, get_scalar(w, LLVMGetOperand(instruction, 0)), chosen, other, "");
    }
    LLVMValueRef first = get_offset(w, LLVMGetOperand(instruction, 0));
    if (LLVMIsABinaryOperator(instruction))
        return LLVMBuildBinOp(w->builder, opcode == LLVMOr ? LLVMAdd : opcode, first,
                              get_offset(w, LLVMGetOperand(instruction, 1)), "");
    return LLVMBuildIntCast2(w->builder, first, offset_type(w, instruction), true, "");
}

static void widen_binary(Widener *w, LLVMValueRef instruction) {
    LLVMValueRef a = operand_vector(w, instruction, 0), b = operand_vector(w, instruction, 1);
    define_vector(w, instruction,
                  LLVMBuildBinOp(w->builder, LLVMGetInstructionOpcode(instruction), a, b, ""));
}

static bool has_operand_vectors_at_hand(const Widener *w, LLVMValueRef instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!has_vector_at_hand(w, LLVMGetOperand(instruction, i)))
            return false;
    return true;
}

static void widen_logic(Widener *w, LLVMValueRef instruction) {
    if (LLVMTypeOf(instruction) != w->i1 || has_operand_vectors_at_hand(w, instruction)) {
        widen_binary(w, instruction);
        return;
    }
    LLVMValueRef a = operand_wide(w, instruction, 0), b = operand_wide(w, instruction, 1);
    define(w, instruction, LLVMBuildBinOp(w->builder, LLVMGetInstructionOpcode(instruction), a, b, ""));
}

/* x86 has no vector division of integers, but that of doubles is exact for 32 bits, and cannot trap. */
static LLVMValueRef divide_as_doubles(Widener *w, LLVMValueRef a, LLVMValueRef b, bool is_signed) {
    LLVMTypeRef doubles = vector_type(w, LLVMDoubleTypeInContext(w->kernel->context));
    LLVMOpcode to_double = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = LLVMBuildCast(w->builder, to_double, a, doubles, "");
    LLVMValueRef divisor = LLVMBuildCast(w->builder, to_double, b, doubles, "");
    return LLVMBuildCast(w->builder, is_signed ? LLVMFPToSI : LLVMFPToUI,
                         LLVMBuildFDiv(w->builder, dividend, divisor, ""), LLVMTypeOf(a), "");
}

static void widen_division(Widener *w, LLVMValueRef instruction) {
    if (LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) > 32) {
        widen_lane_by_lane(w, instruction);
        return;
    }
    if (LLVMIsAConstantInt(LLVMGetOperand(instruction, 1))) {
        widen_binary(w, instruction);
        return;
    }
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef a = operand_vector(w, instruction, 0), b = operand_vector(w, instruction, 1);
    LLVMValueRef result = divide_as_doubles(w, a, b, opcode == LLVMSDiv || opcode == LLVMSRem);
    if (opcode == LLVMSRem || opcode == LLVMURem)
        result = LLVMBuildSub(w->builder, a, LLVMBuildMul(w->builder, result, b, ""), "");
    define_vector(w, instruction, result);
}

static void widen_select(Widener *w, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef condition = LLVMGetOperand(instruction, 0);
    bool is_uniform = shape_is_uniform(w->shapes, condition);
    bool as_vectors =
        !is_uniform && (type == w->i1 ? has_operand_vectors_at_hand(w, instruction) : !member_count(type));
    LLVMValueRef (*get)(Widener *, LLVMValueRef) = as_vectors ? get_vector : get_wide;
    LLVMValueRef chosen = get(w, LLVMGetOperand(instruction, 1)),
                 other = get(w, LLVMGetOperand(instruction, 2));
    if (as_vectors)
        define_vector(w, instruction,
                      LLVMBuildSelect(w->builder, get_vector(w, condition), chosen, other, ""));
    else if (is_uniform)
        define(w, instruction, LLVMBuildSelect(w->builder, get_scalar(w, condition), chosen, other, ""));
    else
        define(w, instruction, blend(w, type, get_wide(w, condition), chosen, other));
}

static void widen_cast(Widener *w, LLVMValueRef cast) {
    LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(cast, 0)), to = LLVMTypeOf(cast);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(cast);
    if (member_count(from) || member_count(to))
        define(w, cast, unpack_bits(w, pack_bits(w, operand_wide(w, cast, 0), from), to));
    else if (opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMAddrSpaceCast)
        define_vector(
            w, cast,
            LLVMBuildIntCast2(w->builder, operand_vector(w, cast, 0), vector_type(w, to), false, ""));
    else if (opcode != LLVMBitCast && converts_lane_by_lane(w, from, to))
        widen_lane_by_lane(w, cast);
    else
        define_vector(w, cast,
                      LLVMBuildCast(w->builder, opcode, operand_vector(w, cast, 0), vector_type(w, to), ""));
}

static LLVMValueRef insert_member(Widener *w, LLVMValueRef wide, LLVMValueRef member, const unsigned *path,
                                  unsigned depth) {
    if (depth > 1)
        member =
            insert_member(w, LLVMBuildExtractValue(w->builder, wide, *path, ""), member, path + 1, depth - 1);
    return LLVMBuildInsertValue(w->builder, wide, member, *path, "");
}

static void widen_member_access(Widener *w, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    unsigned element, depth = 1;
    const unsigned *path = &element;
    if (opcode == LLVMExtractValue || opcode == LLVMInsertValue) {
        path = LLVMGetIndices(instruction);
        depth = LLVMGetNumIndices(instruction);
    } else {
        element = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1));
    }
    LLVMValueRef wide = operand_wide(w, instruction, 0);
    if (opcode == LLVMInsertValue || opcode == LLVMInsertElement)
        wide = insert_member(w, wide, operand_wide(w, instruction, 1), path, depth);
    else
        for (unsigned i = 0; i < depth; i++)
            wide = LLVMBuildExtractValue(w->builder, wide, path[i], "");
    define(w, instruction, wide);
}

static void widen_varying(Widener *w, LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
        widen_binary(w, instruction);
        break;
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        widen_logic(w, instruction);
        break;
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
        widen_division(w, instruction);
        break;
    case LLVMFNeg:
        define(w, instruction, LLVMBuildFNeg(w->builder, operand_vector(w, instruction, 0), ""));
        break;
    case LLVMFreeze:
        define(w, instruction, LLVMBuildFreeze(w->builder, operand_wide(w, instruction, 0), ""));
        break;
    case LLVMICmp:
    case LLVMFCmp:
        widen_comparison(w, instruction);
        break;
    case LLVMSelect:
        widen_select(w, instruction);
        break;
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMExtractElement:
    case LLVMInsertElement:
        widen_member_access(w, instruction);
        break;
    case LLVMLoad:
    case LLVMStore:
        widen_access(w, instruction);
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        widen_atomic(w, instruction);
        break;
    case LLVMCall:
        (calls_defined_callee(instruction) ? widen_device_call : widen_intrinsic)(w, instruction);
        break;
    default:
        (LLVMIsACastInst(instruction) ? widen_cast : widen_lane_by_lane)(w, instruction);
    }
}

void widen_instruction(Widener *w, LLVMValueRef instruction) {
    ShapeKind kind = shape_of(w->shapes, instruction).kind;
    if (kind == SHAPE_LINEAR)
        define(w, instruction, compute_offset(w, instruction));
    else if (builtin_of(instruction) != BUILTIN_NONE || cpu_calls(instruction, CPU_SPIN))
        widen_builtin(w, instruction);
    else if (kind == SHAPE_UNIFORM)
        define(w, instruction, copy_uniform(w, instruction));
    else
        widen_varying(w, instruction);
}
