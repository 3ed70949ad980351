// Stores to a large array go round the caches if they are aligned, whole and not in place.
#include "tests/check.cuh"

enum { WORDS = 9 << 20, THREADS = 192 };

__global__ void add_words(const unsigned *in, unsigned *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count && i % 100003 != 5)
        out[i] = in[i] + i;
}

__global__ void turn_quads(const uint4 *in, uint4 *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = {in[i].w, in[i].x, in[i].y, in[i].z};
}

int main() {
    unsigned *a = managed<unsigned>(WORDS), *b = managed<unsigned>(WORDS);
    const int count = WORDS - 7;
    auto added = [&](size_t i) { return i < count && i % 100003 != 5 ? (unsigned)i : 0; };

    add_words<<<WORDS / THREADS, THREADS>>>(a, b, count);
    CHECK_LAUNCH();
    CHECK_EACH(b, WORDS, added(i));

    add_words<<<WORDS / THREADS, THREADS>>>(b, b, count);
    add_words<<<WORDS / THREADS, THREADS>>>(b, a + 1, count);
    CHECK_LAUNCH();
    CHECK_EACH(a, WORDS, i ? 3 * added(i - 1) : 0);

    turn_quads<<<WORDS / 4 / THREADS, THREADS>>>((uint4 *)b, (uint4 *)a, WORDS / 4);
    CHECK_LAUNCH();
    CHECK_EACH(a, WORDS, 2 * added(i % 4 ? i - 1 : i + 3));
}
