// A line that must be blamed ends with the kind of its finding.
// bugs.ptx is this file built with `nvcc -arch=sm_90 -ptx -G`, in a folder /src and with the toolkit in /usr/local/cuda.
#include <cassert>
#define KERNEL extern "C" __global__ void

__constant__ __align__(16) int table[4] = {1, 2, 3, 4};
__device__ unsigned ticket;

KERNEL barrier_in_both_arms(int *a) {
    __shared__ int s[32];
    int t = threadIdx.x;
    if (t & 1) { s[t] = 1; __syncthreads(); } else { s[t] = 2; __syncthreads(); } // barrier-divergence
    a[blockIdx.x * 32 + t] = s[31 - t];
}

KERNEL dead_read(int *a) {
    int x = a[threadIdx.x + 1000]; // out-of-bounds
}

KERNEL dead_race(int *a) {
    __shared__ int s[2];
    s[0] = threadIdx.x; // race
}

KERNEL race_between_blocks(int *a) {
    a[threadIdx.x] = blockIdx.x; // race
}

KERNEL unset_variable(int *a) {
    int x;
    if (threadIdx.x < 5) x = 1;
    a[blockIdx.x * 32 + threadIdx.x] = x; // uninitialized
}

KERNEL private_overrun(int *a) {
    int x[4], y[4];
    for (int k = 0; k < 4; k++) x[k] = y[k] = k;
    a[blockIdx.x * 32 + threadIdx.x] = x[threadIdx.x] + y[0]; // out-of-bounds
}

KERNEL shared_overrun(int *a) {
    __shared__ int s[31], next[32];
    next[threadIdx.x] = 0;
    s[threadIdx.x] = 1; // out-of-bounds
}

KERNEL misaligned_vector(int *a) {
    ((int4 *)(a + 1))[blockIdx.x * 32 + threadIdx.x] = *(int4 *)table; // misaligned
}

KERNEL write_to_constant(int *a) {
    int *p = (int *)table;
    p[0] = 1; // out-of-bounds
}

KERNEL narrow_scope(int *a) {
    atomicAdd_block(a, 1); // race
}

KERNEL volatile_sum(int *a) {
    __shared__ volatile int s[64];
    int t = threadIdx.x;
    s[t] = s[t + 32] = t;
    __syncthreads();
    s[t] += s[t + 16]; // volatile-race
}

KERNEL failed_assertion(int *a) {
    assert(threadIdx.x < 31); // panic
}

KERNEL guarded_read(int *a) {
    __shared__ int s[2];
    int t = threadIdx.x;
    if (t == 0) s[0] = table[1];
    __syncthreads();
    a[blockIdx.x * 32 + t] = t > 100 ? s[1] : s[0] - 1;
}

KERNEL maximum_by_swaps(int *a) {
    int old = a[0], guess;
    do {
        guess = old;
        old = atomicCAS(a, guess, max(guess, 1));
    } while (old != guess);
}

__device__ int one(int x) { return 1; }
__device__ int twice(int x) { return 2 * x; }

KERNEL call_through_pointer(int *a) {
    int (*f)(int) = threadIdx.x % 2 ? twice : one;
    a[blockIdx.x * 32 + threadIdx.x] = f(threadIdx.x);
}

KERNEL last_block(int *a) {
    if (threadIdx.x != 0) return;
    a[1 + blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicInc(&ticket, 9) == gridDim.x - 1) { // order-dependent
        volatile int *parts = a + 1;
        a[0] = parts[0] + parts[1]; // volatile-race
    }
}
