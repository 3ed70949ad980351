/* The neutral IR, which ptx2llvm produces and every back end takes: scalar LLVM IR for one thread.
 *
 * - A module holds one kernel, `void @name()`, its only external definition, and the internal
 *   functions that it reaches. All calls are direct; recursion is allowed. The only declarations are
 *   the builtins of support/builtins.h and LLVM's target-independent intrinsics.
 * - The only global variables are the device library's constant tables.
 * - A global or constant address is a 64-bit integer, equal to its generic address. A shared address
 *   is a 32-bit offset from __cuport_shared_base(). Local memory is allocas, and a local address is
 *   its generic address. Only an alloca with a run-time size stands outside its entry block.
 * - Floating-point operations round to nearest even, keep subnormals and carry no fast-math flags.
 * - No operand value gives poison or undefined behaviour, except a bad address.
 * - Atomics and fences use the scopes below. Whatever reaches a collective is `convergent`.
 * - A device library function keeps its C name, so that a back end can put a faster form in its
 *   place. Small ones are `alwaysinline`, large ones `noinline`. A `cold` one calls only its like, has no
 *   collective, and waits for no thread. One marked NEUTRAL_WHOLE_WARP is called by all of a warp's lanes
 *   together, calls no other function, and knows its thread only by __cuport_lane_id(). */
#pragma once

#include "support/diagnostics.h"
#include "support/kernel_abi.h"

#include <llvm-c/Core.h>

#define NEUTRAL_DATA_LAYOUT "e-i64:64-i128:128-n8:16:32:64-S128"
#define NEUTRAL_WHOLE_WARP "whole-warp"       /* a string attribute of functions */
#define NEUTRAL_NO_SUBNORMALS "no-subnormals" /* of a kernel whose arithmetic is never meant to read one */
#define NEUTRAL_FLUSH "__cuport_flush_f32"    /* what .ftz does to a float */
#define NEUTRAL_SCOPE_BLOCK "block"
#define NEUTRAL_SCOPE_DEVICE "device" /* LLVM's default scope is the system */

typedef enum { SPACE_GENERIC = 0, SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_CONSTANT = 4 } AddressSpace;

typedef enum {
    BUILTIN_NONE,
    BUILTIN_THREAD_ID,
    BUILTIN_BLOCK_ID,
    BUILTIN_LANE_ID,
    BUILTIN_PARAMETERS,
    BUILTIN_LAUNCH,
    BUILTIN_SHARED_BASE,
    BUILTIN_IS_SHARED,
    BUILTIN_IS_LOCAL,
    BUILTIN_BARRIER,
    BUILTIN_BARRIER_COUNT,
    BUILTIN_NAMED_BARRIER,
    BUILTIN_BARRIER_ARRIVE,
    BUILTIN_SHUFFLE,
    BUILTIN_BALLOT,
    BUILTIN_WARP_SYNC,
    BUILTIN_ACTIVE_MASK,
    BUILTIN_YIELD,
    BUILTIN_CLOCK,
    BUILTIN_NANOSECONDS,
    BUILTIN_PROCESSOR_ID,
    BUILTIN_EXIT,
    BUILTIN_FAIL,
    BUILTIN_COUNT
} Builtin;

/* A module and its facts. With the target, they are all that decides the image. */
typedef struct {
    LLVMModuleRef module;
    const char *name;
    uint32_t parameter_size;
    uint32_t static_shared; /* bytes, padded so that dynamic shared memory starts here */
    uint32_t max_threads;   /* from .maxntid or .reqntid, else MAX_BLOCK_THREADS */
} NeutralKernel;

/* Whether it is one of the device library's `cold` functions. */
bool neutral_is_cold(LLVMValueRef function);

/* Calls a builtin at the builder's position, declaring it with its attributes if need be. */
LLVMValueRef builtin_call(LLVMBuilderRef builder, Builtin builtin, LLVMValueRef *arguments);
/* The builtin that `value` is, or that it calls; else BUILTIN_NONE. */
Builtin builtin_of(LLVMValueRef value);
/* The builtin's declaration, or NULL if the module has none. */
LLVMValueRef builtin_find(LLVMModuleRef module, Builtin builtin);
