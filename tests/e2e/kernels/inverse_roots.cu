// rsqrt.approx keeps the ISA's bound for every significand, and is exact at the edges.
#include "tests/check.cuh"

#include <cmath>

__global__ void invert_roots(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        asm("rsqrt.approx.f32 %0, %0;" : "+f"(values[i]));
}

__global__ void invert_alike(float *values, float common) {
    values[threadIdx.x] = rsqrtf(values[threadIdx.x]) - rsqrtf(common);
}

// An operand gives the same bits whether or not the threads share it.
void check_common_operands() {
    float *value = managed<float>();
    for (int i = 1; i <= 100; i++) {
        *value = i;
        invert_alike<<<1, 1>>>(value, i);
        CHECK_LAUNCH();
        CHECK(*value == 0);
    }
}

double worst_error(float first, int count) {
    float *values = managed<float>(count), x = first;
    for (int i = 0; i < count; i++, x = nextafterf(x, INFINITY))
        values[i] = x;
    invert_roots<<<count / 256, 256>>>(values, count);
    CHECK_LAUNCH();
    double worst = 0;
    for (int i = 0; i < count; i++, first = nextafterf(first, INFINITY)) {
        CHECK(std::isfinite(values[i]));
        worst = fmax(worst, fabs(values[i] * sqrt((double)first) - 1));
    }
    printf("worst error: 2^%.2f\n", log2(worst));
    return worst;
}

int main() {
    check_common_operands();
    const double bound = exp2(-22.9);
    CHECK(worst_error(1, 1 << 24) <= bound);
    CHECK(worst_error(0x1p-149f, 1 << 16) <= bound);
    CHECK(worst_error(0x1.fp127f, 1 << 16) <= bound);

    const float edges[] = {0, -0.0f, INFINITY, 1, 0.25f, -1, -INFINITY, NAN};
    const float expected[] = {INFINITY, -INFINITY, 0, 1, 2};
    float *values = managed<float>(8);
    for (int i = 0; i < 8; i++)
        values[i] = edges[i];
    invert_roots<<<1, 32>>>(values, 8);
    CHECK_LAUNCH();
    for (int i = 0; i < 8; i++)
        CHECK(i < 5 ? values[i] == expected[i] : std::isnan(values[i]));
}
