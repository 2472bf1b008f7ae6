// checking.ptx and result.ptx are from nvcc -arch=sm_90 -ptx, with -G and with -lineinfo.
// Their folder has been given another name of the same length.
struct View { float *data; short n[2]; };
__constant__ int table[2] = {1, 2};
__device__ __noinline__ int twice(int x) { return 2 * x; }
__global__ void seed(View v, int n) {
    __shared__ float tile[4];
    int own[2] = {n, 3};
    for (int i = 0; i < n; i++) tile[i & 3] = v.data[i] * own[i & 1] + table[i & 1];
    __syncthreads();
    printf("%d\n", twice(n));
    v.data[threadIdx.x] = tile[0];
}
