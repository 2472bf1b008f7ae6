// Twins of the kernel Reverse in twin_test.go.
#include "scale.h"
#pragma OPENCL FP_CONTRACT OFF

typedef float real;
typedef unsigned char count;

__kernel void reverse(__global const real *in, __local float *s, __global float *out, int n, real add)
{
    int i = get_global_id(0), l = get_local_id(0);
    s[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        out[i] = SCALED(s[get_local_size(0) - 1 - l]) + add;
}

__kernel void too_few(__global const float *in, __global float *out, int n) {}
__kernel void wrong_element(__global const int *in, __global float *out, int n, float add) {}
__kernel void wrong_scalar(__global const float *in, __global float *out, real n, float add) {}
__kernel void not_a_pointer(__global const float *in, long out, int n, float add) {}
__kernel void narrow(__global const float *in, __global float *out, count n, float add) {}
