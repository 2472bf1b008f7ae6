// Ten kernels of other kinds, twins of those in the library. Each has its arguments in the same order.

#pragma OPENCL FP_CONTRACT OFF

__kernel void gather(__global const float *in, __global const int *index, __global float *out, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = in[index[i]];
}

__kernel void spmv(__global const int *starts, __global const int *columns, __global const float *values,
                   __global const float *x, __global float *y, int n)
{
    int row = get_global_id(0);
    if (row >= n)
        return;
    float sum = 0.0f;
    for (int j = starts[row], end = starts[row + 1]; j < end; j++)
        sum = fma(values[j], x[columns[j]], sum);
    y[row] = sum;
}

__kernel void bitonic_sort(__global uint *keys, int n)
{
    __local uint s[256];
    int i = get_global_id(0), l = get_local_id(0);
    uint key = i < n ? keys[i] : ~0u;
    for (int run = 2; run <= 256; run <<= 1) {
        for (int d = run >> 1; d > 0; d >>= 1) {
            s[l] = key;
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = s[l ^ d];
            key = ((l & run) == 0) == ((l & d) == 0) ? min(key, other) : max(key, other);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    if (i < n)
        keys[i] = key;
}

__kernel void binary_search(__global const float *sorted, __global const float *keys, __global int *out, int len, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float key = keys[i];
    int low = 0, high = len;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[i] = low;
}

__kernel void collatz(__global int *steps, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    int count = 0;
    for (ulong x = i + 1; x != 1; count++)
        x = x % 2 == 0 ? x / 2 : 3 * x + 1;
    steps[i] = count;
}

__kernel void philox(__global uint *out, uint key, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    uint x = i, y = 0;
    for (int round = 0; round < 10; round++) {
        ulong product = (ulong)x * 0xD256D193u;
        x = (uint)(product >> 32) ^ key ^ y;
        y = (uint)product;
        key += 0x9E3779B9u;
    }
    out[2 * i] = x;
    out[2 * i + 1] = y;
}

__kernel void blur(__global const uchar *in, __global uchar *out, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    uint sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += in[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];
    out[y * w + x] = (sum + 12) / 25;
}

__kernel void kmeans(__global const float *points, __global const float *centres, __global int *nearest, int k, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float point[4] = {points[4 * i], points[4 * i + 1], points[4 * i + 2], points[4 * i + 3]}, least = 1e38f;
    int best = 0;
    for (int c = 0; c < k; c++) {
        float distance = 0.0f;
        for (int d = 0; d < 4; d++)
            distance = fma(point[d] - centres[4 * c + d], point[d] - centres[4 * c + d], distance);
        if (distance < least) {
            best = c;
            least = distance;
        }
    }
    nearest[i] = best;
}

// These two call the runtime's own functions, which need not be correctly rounded.

__kernel void gelu(__global const float *in, __global float *out, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        float x = in[i];
        out[i] = 0.5f * x * (1.0f + tanh(0.7978846f * fma(0.044715f * x * x, x, x)));
    }
}

#define NORMAL(x) fma(0.5f, erf((x) * 0.70710678f), 0.5f)

__kernel void black_scholes(__global const float *prices, __global const float *strikes, __global const float *times,
                            __global float *call, float rate, float volatility, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float price = prices[i], strike = strikes[i], years = times[i];
    float spread = volatility * sqrt(years);
    float d = fma(fma(0.5f * volatility, volatility, rate), years, log(price / strike)) / spread;
    call[i] = fma(price, NORMAL(d), -strike * exp(-rate * years) * NORMAL(d - spread));
}
