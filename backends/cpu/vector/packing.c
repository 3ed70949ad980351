/* Puts wide values together, and takes them apart. */
#include "backends/cpu/vector/widen.h"

LLVMValueRef make_struct(Widener *w, LLVMTypeRef type, const LLVMValueRef *members) {
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++)
        whole = LLVMBuildInsertValue(w->builder, whole, members[i], i, "");
    return whole;
}

LLVMValueRef cpu_take_elements(const CpuKernel *kernel, LLVMValueRef a, LLVMValueRef b, unsigned first,
                               unsigned count) {
    LLVMValueRef *places = ARENA_ARRAY(kernel->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        places[i] = LLVMConstInt(LLVMInt32TypeInContext(kernel->context), first + i, false);
    return LLVMBuildShuffleVector(kernel->builder, a, b, LLVMConstVector(places, count), "");
}

LLVMValueRef part_of_vector(Widener *w, LLVMValueRef vector, unsigned first, unsigned count) {
    return cpu_take_elements(w->kernel, vector, LLVMGetPoison(LLVMTypeOf(vector)), first, count);
}

LLVMValueRef join_vectors(Widener *w, LLVMValueRef low, LLVMValueRef high) {
    return cpu_take_elements(w->kernel, low, high, 0, 2 * LLVMGetVectorSize(LLVMTypeOf(low)));
}

LLVMValueRef permute_words(Widener *w, LLVMValueRef words, LLVMValueRef places) {
    LLVMValueRef low = part_of_vector(w, words, 0, REGISTER_WORDS);
    LLVMValueRef high = part_of_vector(w, words, REGISTER_WORDS, REGISTER_WORDS), all = NULL;
    for (unsigned first = 0; first < LLVMGetVectorSize(LLVMTypeOf(places)); first += REGISTER_WORDS) {
        LLVMValueRef part = ir_intrinsic(w->builder, "llvm.x86.avx512.vpermi2var.d.512", NULL,
                                         VALUES(low, part_of_vector(w, places, first, REGISTER_WORDS), high));
        all = all ? join_vectors(w, all, part) : part;
    }
    return all;
}

static LLVMValueRef member_shift(Widener *w, LLVMTypeRef type, unsigned index) {
    return splat(w, LLVMConstInt(bits_of(w, type),
                                 index * LLVMGetIntTypeWidth(bits_of(w, member_type(type, 0))), false));
}

LLVMValueRef pack_bits(Widener *w, LLVMValueRef wide, LLVMTypeRef type) {
    LLVMTypeRef integers = vector_type(w, bits_of(w, type));
    if (!member_count(type))
        return LLVMBuildBitCast(w->builder, wide, integers, "");
    LLVMValueRef packed = LLVMConstNull(integers);
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef member =
            pack_bits(w, LLVMBuildExtractValue(w->builder, wide, i, ""), member_type(type, i));
        member = LLVMBuildZExt(w->builder, member, integers, "");
        packed = LLVMBuildOr(w->builder, LLVMBuildShl(w->builder, member, member_shift(w, type, i), ""),
                             packed, "");
    }
    return packed;
}

LLVMValueRef unpack_bits(Widener *w, LLVMValueRef packed, LLVMTypeRef type) {
    if (!member_count(type))
        return LLVMBuildBitCast(w->builder,
                                LLVMBuildTrunc(w->builder, packed, vector_type(w, bits_of(w, type)), ""),
                                vector_type(w, type), "");
    LLVMValueRef wide = LLVMGetPoison(wide_type(w, type));
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef shifted = LLVMBuildLShr(w->builder, packed, member_shift(w, type, i), "");
        wide = LLVMBuildInsertValue(w->builder, wide, unpack_bits(w, shifted, member_type(type, i)), i, "");
    }
    return wide;
}

/* Piece by piece, where a piece is one member of the type that has fewer. */
LLVMValueRef recast_members(Widener *w, LLVMValueRef wide, LLVMTypeRef from, LLVMTypeRef to) {
    unsigned given = member_count(from), wanted = member_count(to), pieces = given < wanted ? given : wanted;
    LLVMTypeRef from_piece = LLVMVectorType(LLVMGetElementType(from), given / pieces),
                to_piece = LLVMVectorType(LLVMGetElementType(to), wanted / pieces);
    LLVMValueRef *in = ARENA_ARRAY(w->arena, LLVMValueRef, given),
                 *out = ARENA_ARRAY(w->arena, LLVMValueRef, wanted);
    for (unsigned i = 0; i < given; i++)
        in[i] = LLVMBuildExtractValue(w->builder, wide, i, "");
    for (unsigned piece = 0, i = 0; piece < pieces; piece++, in += given / pieces) {
        LLVMValueRef bits = pack_bits(w, make_struct(w, wide_type(w, from_piece), in), from_piece);
        LLVMValueRef members = unpack_bits(w, bits, to_piece);
        for (unsigned j = 0; j < wanted / pieces; j++)
            out[i++] = LLVMBuildExtractValue(w->builder, members, j, "");
    }
    return make_struct(w, wide_type(w, to), out);
}
