// A thread that fails ends the launch, also while the rest of its warp waits for it.
// stderr: threadIdx.x != culprit
#include "tests/check.cuh"

#include <cassert>

enum { THREADS = 64, NOBODY = THREADS };

__device__ __noinline__ int checked(int value, int culprit) {
    if (threadIdx.x == culprit)
        __trap();
    return value + 1;
}

// The culprit fails before it counts itself.
template <int WAY> __global__ void meet(volatile int *arrived, int *sums, int culprit) {
    int sum = threadIdx.x;
    if (WAY == 0) {
        assert(threadIdx.x != culprit);
        sum++;
    } else if (WAY == 1) {
        sum = checked(sum, culprit);
    } else if (WAY == 2) {
        if (threadIdx.x == culprit) {
            __syncwarp(1u << threadIdx.x % 32);
            __trap();
        }
        sum++;
    } else {
#pragma unroll 1
        for (int round = 0; round <= threadIdx.x % 4; round++) {
            if (sums[round] < 0 || (threadIdx.x == culprit && round == 1))
                __trap();
            sum += round == 0;
        }
    }
    atomicAdd((int *)arrived, 1);
    while (*arrived < THREADS)
        ;
    __syncthreads();
    sums[threadIdx.x] = sum + __shfl_xor_sync(~0u, sum, 1);
}

template <int WAY> void check_way(cudaError_t error) {
    int *sums = managed<int>(THREADS);
    meet<WAY><<<1, THREADS>>>(managed<int>(), sums, NOBODY);
    CHECK_LAUNCH();
    CHECK_EACH(sums, THREADS, i + (i ^ 1) + 2);
    meet<WAY><<<1, THREADS>>>(managed<int>(), sums, 5);
    CHECK_ERROR(cudaDeviceSynchronize(), error);
    CHECK_CUDA(cudaDeviceReset());
}

int main() {
    check_way<0>(cudaErrorAssert);
    check_way<1>(cudaErrorLaunchFailure);
    check_way<2>(cudaErrorLaunchFailure);
    check_way<3>(cudaErrorLaunchFailure);
}
