// Twins of the kernel Reverse in twin_test.go.
#include <cuda_fp16.h>
#include "scale.h"

typedef float real;
typedef unsigned char count;

template <typename T, int Stride>
__global__ void reverse(const T *__restrict__ in, T *__restrict__ out, int n, const real add)
{
    extern __shared__ float s[];
    int i = blockIdx.x * blockDim.x + threadIdx.x, l = threadIdx.x * Stride;
    s[l] = in[i];
    __syncthreads();
    if (i < n)
        out[i] = SCALED(s[blockDim.x - 1 - l]) + add;
}

extern "C" __global__ void too_few(const float *in, float *out, int n) {}
__global__ void wrong_element(const int *in, float *out, int n, float add) {}
__global__ void wrong_scalar(const float *in, float *out, real n, float add) {}
__global__ void not_a_pointer(const float *in, long out, int n, float add) {}
__global__ void narrow(const float *in, float *out, count n, float add) {}
