/* Finds loads or stores that each lane makes side by side, such as the four of a float4. Apart, each would
 * be a gather or a scatter. */
#include "backends/cpu/vector/address.h"

#include <string.h>

enum { MAX_TERMS = 6, REACH = 96 /* instructions */ };

/* An address as a sum. */
typedef struct {
    LLVMValueRef terms[MAX_TERMS];
    unsigned count;
    int64_t constant;
} Sum;

static void add_terms(Sum *sum, LLVMValueRef value, bool is_shared, unsigned room) {
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMRet;
    if (LLVMIsAConstantInt(value)) {
        sum->constant = (int64_t)((uint64_t)sum->constant + LLVMConstIntGetSExtValue(value));
    } else if (room > 1 && (opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value)))) {
        unsigned before = sum->count;
        add_terms(sum, LLVMGetOperand(value, 1), is_shared, room - 1);
        add_terms(sum, LLVMGetOperand(value, 0), is_shared, room - (sum->count - before));
    } else if (opcode == LLVMIntToPtr || opcode == LLVMAddrSpaceCast ||
               (opcode == LLVMPtrToInt && LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 64) ||
               /* Two valid offsets into shared memory have no wrap between them. */
               (is_shared && opcode == LLVMZExt &&
                LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0))) == 32)) {
        add_terms(sum, LLVMGetOperand(value, 0), is_shared, room);
    } else {
        sum->terms[sum->count++] = value;
    }
}

static Sum sum_of(LLVMValueRef access) {
    LLVMValueRef pointer = pointer_of(access);
    Sum sum = {0};
    add_terms(&sum, pointer, LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_SHARED, MAX_TERMS);
    return sum;
}

bool follows_within(LLVMValueRef access, LLVMValueRef earlier, uint64_t bytes) {
    const Sum a = sum_of(access), b = sum_of(earlier);
    return (uint64_t)a.constant - b.constant < bytes && !memcmp(a.terms, b.terms, sizeof a.terms);
}

static bool is_plain(const Widener *w, LLVMValueRef instruction, LLVMOpcode opcode) {
    return LLVMGetInstructionOpcode(instruction) == opcode && !LLVMGetVolatile(instruction) &&
           !LLVMIsAtomic(instruction) && access_size(w, instruction) &&
           !map_get_pointer(&w->neighbours, instruction);
}

/* Loads move up to the first of them, and stores down to the last. */
static bool stands_in_the_way(LLVMValueRef instruction, LLVMOpcode moved) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        return moved == LLVMStore || LLVMGetVolatile(instruction) || LLVMIsAtomic(instruction);
    case LLVMCall:
        return !is_dot_product(LLVMGetCalledValue(instruction)) &&
               (!LLVMIsAIntrinsicInst(instruction) || !LLVMGetFirstUse(instruction));
    case LLVMStore:
    case LLVMFence:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return true;
    default:
        return false;
    }
}

/* Fills `places` with the accesses at each multiple of `size` bytes past the first's address. Stores are
 * taken only in rising order. */
static void collect(const Widener *w, LLVMValueRef first, unsigned size, LLVMValueRef *places) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(first);
    const Sum origin = sum_of(first);
    unsigned found = 1;
    LLVMValueRef other = places[0] = first;
    for (unsigned i = 0; i < REACH && found < QUAD_SIZE / size && (other = LLVMGetNextInstruction(other));
         i++) {
        if (is_plain(w, other, opcode) && access_size(w, other) == size) {
            const Sum sum = sum_of(other);
            uint64_t distance = (uint64_t)sum.constant - origin.constant, place = distance / size;
            if (distance < QUAD_SIZE && distance % size == 0 && !places[place] &&
                (opcode == LLVMLoad || place == found) &&
                !memcmp(sum.terms, origin.terms, sizeof sum.terms)) {
                places[place] = other;
                found++;
                continue;
            }
        }
        if (stands_in_the_way(other, opcode))
            return;
    }
}

/* A load may skip places within its alignment, as long as it needs most of them. */
static bool is_worthwhile(const LLVMValueRef *places, unsigned count, unsigned size) {
    unsigned present = 0;
    for (unsigned i = 0; i < count; i++)
        present += places[i] != NULL;
    if (count * size == 2 && LLVMGetAlignment(places[0]) < 2)
        return false;
    return present == count ||
           (LLVMIsALoadInst(places[0]) && LLVMGetAlignment(places[0]) >= count * size && 2 * present > count);
}

const Neighbours *find_neighbours(Widener *w, LLVMValueRef access) {
    const Neighbours *known = map_get_pointer(&w->neighbours, access);
    if (known || !is_plain(w, access, LLVMGetInstructionOpcode(access)))
        return known;
    unsigned size = access_size(w, access);
    Address address = address_of(w, pointer_of(access));
    const int64_t step = address_step(&address);
    if (step == size)
        return NULL;
    Neighbours found = {.count = QUAD_SIZE / size};
    collect(w, access, size, found.accesses);
    while (found.count > 1 && !is_worthwhile(found.accesses, found.count, size))
        found.count /= 2;
    /* Two of a float3's three would need a gather, where each alone needs none. */
    if (found.count < 2 ||
        (step % (found.count * size) && is_spread(w, step, size, LLVMIsAStoreInst(access))))
        return NULL;
    Neighbours *neighbours = arena_copy(w->arena, &found, sizeof found);
    for (unsigned i = 0; i < found.count; i++)
        if (found.accesses[i])
            map_put_pointer(w->arena, &w->neighbours, found.accesses[i], neighbours);
    return neighbours;
}
