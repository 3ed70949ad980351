// The vector path has its own code for each of these ways to index memory. With whole and partial groups,
// and with some threads left out, each gives what the same function gives on the host.
#include "tests/check.cuh"

#include <cmath>
#include <cstring>

enum { ITEMS = 8192, WAYS = 15, BINS = 7 };

struct __align__(16) Arrays {
    int4 quads[ITEMS];
    unsigned words[ITEMS];
    unsigned short halves[ITEMS];
    unsigned char bytes[ITEMS];
    double doubles[ITEMS];
};

__host__ __device__ int byte_products(unsigned a, unsigned b) {
#ifdef __CUDA_ARCH__
    return __dp4a((int)a, (int)b, 5) + __dp4a(a, b, 0u);
#else
    int sum = 5;
    for (int shift = 0; shift < 32; shift += 8)
        sum +=
            (signed char)(a >> shift) * (signed char)(b >> shift) + (a >> shift & 255) * (b >> shift & 255);
    return sum;
#endif
}

// Thread `i` of `count`.
template <int WAY> __host__ __device__ void reach(const Arrays *in, Arrays *out, int i, int count) {
    const int scattered = i * 37 % ITEMS;
    const int4 *quads = in->quads;
    unsigned *words = out->words;
    if (WAY == 0 || WAY == 1) {
        int4 quad = quads[WAY ? scattered : i];
        out->quads[WAY ? scattered : i] = {quad.w, quad.x + 1, quad.y, quad.z};
    } else if (WAY == 2) {
        int4 quad = quads[3 * i];
        out->quads[2 * i] = {quad.x, quad.w, quad.z, i};
    } else if (WAY == 3) {
        uchar4 pixel = ((const uchar4 *)in->bytes)[i];
        ((ushort2 *)out->halves)[i] = {(unsigned short)(pixel.x + pixel.w),
                                       (unsigned short)(pixel.y * pixel.z)};
    } else if (WAY == 4) {
        double2 pair = ((const double2 *)in->doubles)[scattered / 2];
        ((double2 *)out->doubles)[i] = {pair.y, pair.x};
    } else if (WAY == 5) {
        words[i] = in->words[i > 0 ? i - 1 : 0] - in->words[i + 1 < count ? i + 1 : count - 1];
    } else if (WAY == 6) {
        words[i] = in->words[i % 50] + in->words[(i + 5) & 63];
    } else if (WAY == 7) {
        out->bytes[scattered] = in->bytes[in->words[i] % ITEMS];
        out->halves[scattered] = in->halves[in->bytes[i]];
    } else if (WAY == 8) {
        unsigned sum = 0;
        for (int item = in->bytes[i], end = item + in->halves[i] % 9; item < end; item++)
            sum += in->words[item];
        words[i] = sum;
    } else if (WAY == 9) {
        for (int item = i; item < ITEMS; item += count)
            words[item] = in->words[item] + 1;
    } else if (WAY == 10) {
        words[3 * i] = in->words[3 * i + 1];
        words[3 * i + 1] = in->words[3 * i] ^ in->words[3 * i + 2];
        out->doubles[i] = ((const double2 *)in->doubles)[i].y;
        out->quads[i].z = quads[i].w;
    } else if (WAY == 11) {
        const int near = i / 16 * 100 + i % 16 / 4 * 3;
        words[i] = in->words[near] + in->halves[near + i % 3] + in->bytes[near + i % 5];
        out->doubles[i] = in->doubles[near];
    } else if (WAY == 12) {
        const unsigned char *pixel = &in->bytes[3 * i];
        out->bytes[3 * i] = pixel[2];
        out->bytes[3 * i + 2] = pixel[0] + pixel[1];
        out->halves[4 * i + 1] = in->halves[3 * i + 2] + in->bytes[2 * i];
    } else if (WAY == 13) {
        float3 point = ((const float3 *)in->words)[i];
        ((float3 *)words)[i] = {point.z, point.x, point.y};
        out->doubles[3 * i + 1] = in->doubles[4 * i];
    } else {
        words[i] = byte_products(in->words[i], in->words[scattered]);
    }
}

template <int WAY> __global__ void reach_all(const Arrays *in, Arrays *out, int left_out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i % left_out != 3)
        reach<WAY>(in, out, i, gridDim.x * blockDim.x);
}

template <int WAY> void check_ways(const Arrays *in, Arrays *out, int threads, int left_out) {
    static Arrays expected;
    memset(&expected, 0, sizeof expected);
    memset(out, 0, sizeof *out);
    for (int i = 0; i < 5 * threads; i++)
        if (i % left_out != 3)
            reach<WAY>(in, &expected, i, 5 * threads);
    reach_all<WAY><<<5, threads>>>(in, out, left_out);
    CHECK_LAUNCH();
    if (memcmp(out, &expected, sizeof expected))
        FAIL("way %d is wrong for %d threads, leaving out one in %d", WAY, threads, left_out);
    if constexpr (WAY + 1 < WAYS)
        check_ways<WAY + 1>(in, out, threads, left_out);
}

// Each thread draws a ticket from its bin, so a bin's tickets add up to a triangular number.
template <typename Number> __global__ void draw_tickets(Number *sums, Number *total, int left_out) {
    __shared__ Number counters[BINS], tickets[BINS];
    if (threadIdx.x < BINS)
        counters[threadIdx.x] = tickets[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x % left_out != 3) {
        atomicAdd(&tickets[threadIdx.x % BINS], atomicAdd(&counters[threadIdx.x % BINS], (Number)1));
        atomicAdd(total, (Number)2);
    }
    __syncthreads();
    if (threadIdx.x < BINS)
        sums[threadIdx.x] = tickets[threadIdx.x];
}

template <typename Number> void check_tickets(int threads, int left_out) {
    Number *sums = managed<Number>(BINS), *total = managed<Number>();
    int drawn[BINS] = {}, all = 0;
    for (int i = 0; i < threads; i++)
        if (i % left_out != 3)
            drawn[i % BINS]++, all++;
    draw_tickets<<<1, threads>>>(sums, total, left_out);
    CHECK_LAUNCH();
    CHECK_EACH(sums, BINS, drawn[i] * (drawn[i] - 1) / 2);
    CHECK_EQUAL(*total, 2 * all);
}

// Rows of a tile, its columns, and places far apart. A flattened index lets short rows have code of their
// own.
__global__ void read_tile(const Arrays *in, unsigned *sums, int left_out) {
    __shared__ int4 quads[256];
    __shared__ double doubles[256];
    int i = threadIdx.y * blockDim.x + threadIdx.x;
    quads[i] = in->quads[i];
    doubles[i] = in->bytes[i];
    __syncthreads();
    unsigned neighbour = __shfl_xor_sync(~0u, i, 9);
    if (i % left_out == 0 && left_out > 1)
        return;
    int4 near = quads[i % 8], far = quads[i * 5 % 64];
    sums[i] = neighbour + (near.x ^ near.y ^ near.z ^ near.w) + (far.x ^ far.y ^ far.z ^ far.w) +
              quads[i / 8 + 3].z + quads[i].y + (unsigned)(doubles[i / 4] + doubles[63 - i]);
}

void check_tile(const Arrays *in, int row, int left_out) {
    unsigned *sums = managed<unsigned>(64);
    read_tile<<<1, dim3(row, 64 / row)>>>(in, sums, left_out);
    CHECK_LAUNCH();
    auto folded = [&](int i) {
        return 0u + (in->quads[i].x ^ in->quads[i].y ^ in->quads[i].z ^ in->quads[i].w);
    };
    CHECK_EACH(sums, 64,
               i % left_out == 0 && left_out > 1
                   ? 0
                   : (unsigned)(i ^ 9) + folded(i % 8) + folded(i * 5 % 64) + in->quads[i / 8 + 3].z +
                         in->quads[i].y + in->bytes[i / 4] + in->bytes[63 - i]);
}

// Most of these change nothing, but adding 0 to -0 does.
__global__ void update_sparsely(float *sums, int *counts, int *maxima) {
    int i = threadIdx.x;
    atomicAdd(&sums[i], i % 7 ? 0.0f : 1.5f);
    atomicAdd(&counts[i / 2], i % 3);
    atomicMax(&maxima[i % 5], i < 50 ? i : 0);
}

void check_sparse_updates() {
    float *sums = managed<float>(100);
    int *counts = managed<int>(50), *maxima = managed<int>(5);
    sums[3] = -0.0f;
    update_sparsely<<<2, 100>>>(sums, counts, maxima);
    CHECK_LAUNCH();
    CHECK_EACH(sums, 100, i % 7 ? 0 : 3);
    CHECK(!std::signbit(sums[3]));
    CHECK_EACH(counts, 50, 2 * (2 * i % 3 + (2 * i + 1) % 3));
    CHECK_EACH(maxima, 5, 45 + i);
}

// Lanes that lie side by side share one compare-and-swap, which must leave the lanes between them alone.
template <typename Number>
__global__ void add_side_by_side(Number *sums, Number *tickets, int shift, int left_out) {
    int i = threadIdx.x;
    if (i % left_out != 3)
        atomicAdd(&tickets[i], atomicAdd(&sums[i < 40 ? i + shift : i / 2 + 30], (Number)1) * (i < 40));
}

template <typename Number> void check_sums_side_by_side(int threads, int shift, int left_out) {
    enum { BLOCKS = 300 };
    Number *sums = managed<Number>(100), *tickets = managed<Number>(threads);
    int expected[100] = {};
    for (int i = 0; i < threads; i++)
        expected[i < 40 ? i + shift : i / 2 + 30] += i % left_out != 3 ? BLOCKS : 0;
    add_side_by_side<<<BLOCKS, threads>>>(sums, tickets, shift, left_out);
    CHECK_LAUNCH();
    CHECK_EACH(sums, 100, expected[i]);
    CHECK_EACH(tickets, threads, i < 40 && i % left_out != 3 ? BLOCKS * (BLOCKS - 1) / 2 : 0);
}

template <typename Number> void check_sums(int threads, int left_out) {
    check_tickets<Number>(threads, left_out);
    for (int shift = 0; shift < 4; shift++)
        check_sums_side_by_side<Number>(threads, shift, left_out);
}

int main() {
    Arrays *in = managed<Arrays>(), *out = managed<Arrays>();
    for (size_t i = 0; i < sizeof *in; i++)
        ((unsigned char *)in)[i] = rand();
    check_sparse_updates();
    for (int row : {4, 8, 16, 64})
        for (int left_out : {1, 16})
            check_tile(in, row, left_out);
    for (int threads : {128, 77})
        for (int left_out : {1, 5, 40}) {
            check_ways<0>(in, out, threads, left_out);
            check_sums<unsigned>(threads, left_out);
            check_sums<unsigned long long>(threads, left_out);
            check_sums<float>(threads, left_out);
            check_sums<double>(threads, left_out);
        }
}
