/* Stores that go round the caches, and so need not read their lines first. That pays for an array too large
 * to stay there. They are weakly ordered, so the kernel must have no means to tell another block of them; the
 * runtime has a fence after the last block. */
#include "backends/cpu/vector/address.h"

#include <stddef.h>

enum { LARGE_ARRAY = 32 << 20, MOST_HISTORIES = 8 };

static bool may_signal(LLVMValueRef instruction) {
    return LLVMIsAtomic(instruction) || calls_defined_callee(instruction) ||
           (LLVMIsAStoreInst(instruction) && LLVMGetVolatile(instruction));
}

static bool kernel_may_signal(const Widener *w) {
    IR_EACH_BLOCK (block, w->old)
        IR_EACH_INSTRUCTION (instruction, block)
            if (may_signal(instruction))
                return true;
    return false;
}

bool may_sweep_arrays(const Widener *w) {
    return w->form == CALL_AS_KERNEL && !w->kernel->facts.suspends && !w->kernel->sees_rows &&
           !w->step->block->loop && w->histories < MOST_HISTORIES;
}

bool may_stream(const Widener *w, const Access *access) {
    return access->data && !access->address.is_private && address_step(&access->address) == access->size &&
           w->width * access->size >= CACHE_LINE && may_sweep_arrays(w) && !kernel_may_signal(w);
}

/* Lines that the group has just read, as an operation in place does, are in the cache already. The
 * prefetches' histories tell which those are. */
LLVMValueRef is_worth_streaming(Widener *w, const Access *access) {
    LLVMBuilderRef builder = w->builder;
    LLVMValueRef first = LLVMBuildPtrToInt(builder, address_first(w, &access->address), w->i64, "");
    LLVMValueRef threads = cpu_read_group(builder, w->i64, offsetof(Group, launch_threads));
    LLVMValueRef is_worth = LLVMBuildAnd(
        builder,
        LLVMBuildICmp(builder, LLVMIntUGE, threads, LLVMConstInt(w->i64, LARGE_ARRAY / access->size, false),
                      ""),
        LLVMBuildIsNull(builder,
                        LLVMBuildAnd(builder, first, LLVMConstInt(w->i64, CACHE_LINE - 1, false), ""), ""),
        "");
    for (unsigned i = 0; i < w->histories; i++) {
        LLVMValueRef reached =
            cpu_read_group(builder, w->i64, offsetof(Group, histories) + i * sizeof(uint64_t));
        is_worth = LLVMBuildAnd(builder, is_worth, LLVMBuildICmp(builder, LLVMIntNE, first, reached, ""), "");
    }
    return is_worth;
}

LLVMValueRef stream_all_lanes(Widener *w, const Access *access) {
    LLVMBasicBlockRef block = LLVMGetInsertBlock(w->builder);
    transfer_all_lanes(w, access);
    IR_EACH_INSTRUCTION (instruction, block)
        if (LLVMIsAStoreInst(instruction)) {
            LLVMSetAlignment(instruction, access->size == QUAD_SIZE ? QUAD_SIZE : CACHE_LINE);
            cpu_set_metadata(w->kernel, instruction, "nontemporal",
                             (LLVMMetadataRef[]){LLVMValueAsMetadata(word(w, 1))}, 1);
        }
    return NULL;
}
