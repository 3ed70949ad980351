/* The device library: instructions that are easier to state in C than as IR. The build compiles it to
 * bitcode, and a kernel gets a copy of the functions that it reaches. It may use the builtins, constant
 * tables, and whatever clang turns into target-independent intrinsics; it has no libc and no variables.
 * Its atomics get the block's scope on SHARED pointers, and the device's otherwise, as do its fences. */
#pragma once

#include "support/builtins.h"

#include <stdbool.h>
#include <stddef.h>

/* Every function that lowering calls is one or the other. */
#define INLINED __attribute__((always_inline))
#define OUTLINED __attribute__((noinline))
/* For long, rarely run code that has no collective, waits for no thread, and calls only its like. */
#define COLD __attribute__((noinline, cold))

/* Several values as one argument or result, as in `VECTOR(float, 4)`. */
#define VECTOR(Type, count) Type __attribute__((ext_vector_type(count)))

#define BIT_CAST(Type, value) __builtin_bit_cast(Type, value)
