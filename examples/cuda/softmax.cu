// One block for each row. With -DRACY, a barrier is left out.
__global__ void softmax(float *out, const float *in, int cols) {
    __shared__ float part[128];
    const float *row = in + blockIdx.x * cols;
    int t = threadIdx.x;

    float sum = 0;
    for (int i = t; i < cols; i += blockDim.x)
        sum += expf(row[i]);
    part[t] = sum;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step)
            part[t] += part[t + step];
#ifndef RACY
        __syncthreads();
#endif
    }
    for (int i = t; i < cols; i += blockDim.x)
        out[blockIdx.x * cols + i] = expf(row[i]) / part[0];
}
