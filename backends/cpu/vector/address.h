/* What the files that widen loads and stores share. */
#pragma once

#include "backends/cpu/vector/widen.h"

/* A lane's address is base + scale * extend(start + stride * index), as for a CpuTransfer. */
typedef struct {
    LLVMValueRef base, start;
    int64_t scale;
    int32_t stride;
    LLVMValueRef index; /* a value of the old function, or NULL for the lane's number */
    bool may_wrap;      /* the sum has 32 bits; if not, it is the index alone */
    bool is_unsigned;   /* the sum is zero-extended */
    /* In shared memory or an interleaved local array, which no other processor sees, and around which
     * there is memory that may be read and written back. */
    bool is_private;
} Address;

enum { CACHE_LINE = 64, QUAD_WORDS = 4, QUAD_SIZE = QUAD_WORDS * sizeof(uint32_t) };

/* Moves 1, 2, 4 or 8 bytes for each lane as one vector, or a quad of 16 as a struct of four. */
typedef struct {
    LLVMValueRef data; /* to store; NULL for a load */
    LLVMTypeRef type;  /* of the data */
    unsigned size;
    Address address;
    LLVMValueRef old; /* the load or store, or the first of its neighbours */
} Access;

/* Loads or stores of one size, by address. A load that is not needed leaves a NULL. */
typedef struct {
    LLVMValueRef accesses[QUAD_SIZE];
    unsigned count; /* a power of two */
} Neighbours;

/* neighbours.c: NULL for an access that is best made alone. Ask for each in the order of its block. */
const Neighbours *find_neighbours(Widener *w, LLVMValueRef access);

/* Whether an access is known to start less than `bytes` after another. */
bool follows_within(LLVMValueRef access, LLVMValueRef earlier, uint64_t bytes);

/* address.c */
LLVMValueRef pointer_of(LLVMValueRef access);
LLVMValueRef value_of(LLVMValueRef access);
/* 1, 2, 4 or 8; or 0 for a value that cannot be moved as one number. */
unsigned access_size(const Widener *w, LLVMValueRef access);
Address address_of(Widener *w, LLVMValueRef pointer);
/* The same address with a sum that is sign-extended. */
Address address_made_signed(Widener *w, Address address);
/* The bytes from each lane's address to the next, or 0 unless that is a positive constant. */
int64_t address_step(const Address *address);
/* For an address with a step: lane 0's pointer, and whether the others really follow it. */
LLVMValueRef address_first(Widener *w, const Address *address);
LLVMValueRef address_does_not_wrap(Widener *w, const Address *address);
/* A vector of all the lanes' pointers. */
LLVMValueRef address_pointers(Widener *w, const Address *address);
/* Their distances from a pointer that is near, in 32 bits. */
LLVMValueRef address_offsets(Widener *w, const Address *address, LLVMValueRef origin);
/* The address with a step whose lane 0 has this one's index at the number `index`. */
Address address_at(Widener *w, const Address *address, LLVMValueRef index);
/* If the index looks as if it often makes a step of `size`, gives the address with that step and a
 * condition on which the two are the same. Else NULL. */
LLVMValueRef address_guess_step(Widener *w, const Address *address, unsigned size, Address *guess);

/* memory.c: loads a `type` for each lane at the address of `old`, or stores `data` there. */
LLVMValueRef access_number(Widener *w, LLVMTypeRef type, LLVMValueRef data, LLVMValueRef old);

/* prefetch.c: for an access that reaches `size` bytes from `start` on. */
void prefetch_next_turn(Widener *w, const Access *access, LLVMValueRef start, unsigned size);

/* transfers.c. Each returns what it loads, or NULL for a store. */
typedef LLVMValueRef Transfer(Widener *w, const Access *access);
/* For any addresses and lanes: the quickest, and the one with the least code. */
Transfer transfer_anywhere, transfer_in_runtime;
/* For an address with a step, which does not wrap. */
Transfer transfer_all_lanes, transfer_active_lanes;
/* Stores the elements of any vector that the vector of bits `places` names. */
void store_masked(Widener *w, LLVMValueRef vector, LLVMValueRef pointer, LLVMValueRef places);

/* spread.c. The address must not wrap, and a load that is not private needs all lanes. */
bool is_spread(const Widener *w, int64_t step, unsigned size, bool is_store);
Transfer load_spread_lanes, store_spread_lanes;

/* streaming.c */
/* Whether this is a plain kernel, in which each group may go on in its arrays where the last one left off. */
bool may_sweep_arrays(const Widener *w);
/* Such a store needs all lanes, an address that does not wrap, and a basic block of its own. */
bool may_stream(const Widener *w, const Access *access);
LLVMValueRef is_worth_streaming(Widener *w, const Access *access);
Transfer stream_all_lanes;

/* windows.c */
bool may_load_from_windows(const Widener *w, const Access *access);
Transfer load_from_windows;
