// Threads meet at barriers on the two sides of a branch, in a loop that has barriers of its own.
#include "tests/check.cuh"

enum { THREADS = 128, ROUNDS = 3 };

// The assembly differs, so that the compiler cannot merge the two sides' barriers.
template <int SIDE> __device__ void meet() {
    asm volatile("barrier.sync 0; // side %0" ::"n"(SIDE) : "memory");
}

// With EXTRA, one side passes a barrier inside the branch that the other passes after it.
template <bool EXTRA> __global__ void exchange(int bit, int rounds, int *out) {
    __shared__ int slots[THREADS];
    int thread = threadIdx.x, sum = thread;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        if (thread & bit) {
            slots[thread] = sum + __shfl_sync(1u << thread % 32, round, thread % 32);
            meet<0>();
            sum += slots[thread ^ bit];
            if (EXTRA)
                meet<2>();
        } else {
            slots[thread] = 2 * sum;
            if (sum < 0)
                __trap();
            meet<1>();
            sum ^= slots[thread ^ bit];
        }
        if (!EXTRA || !(out[thread] & bit))
            meet<3>();
    }
    out[thread] = sum;
}

template <bool EXTRA> void check(int bit) {
    int *out = managed<int>(THREADS), sums[THREADS], slots[THREADS];
    for (int i = 0; i < THREADS; i++)
        out[i] = sums[i] = i;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < THREADS; i++)
            slots[i] = i & bit ? sums[i] + round : 2 * sums[i];
        for (int i = 0; i < THREADS; i++)
            sums[i] = i & bit ? sums[i] + slots[i ^ bit] : sums[i] ^ slots[i ^ bit];
    }
    exchange<EXTRA><<<1, THREADS>>>(bit, ROUNDS, out);
    CHECK_LAUNCH();
    CHECK_EACH(out, THREADS, sums[i]);
}

int main() {
    for (int bit : {1, 32, 64}) {
        check<false>(bit);
        check<true>(bit);
    }
}
