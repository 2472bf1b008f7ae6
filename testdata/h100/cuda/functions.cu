// The twins of functions.go.
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void Gelu(const float *in, float *out)
{
    float x = 8 * in[I] - 4;
    out[I] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

__global__ void Softplus(const float *in, float *out) { out[I] = logf(1 + expf(20 * in[I] - 10)); }

__global__ void Rotate(const float *in, float *out)
{
    float x = in[I], angle = I * powf(10000, -(float)(I % 32) / 32);
    out[I] = x * cosf(angle) - (1 - x) * sinf(angle);
}

__global__ void Total(const float *in, float *out) { atomicAdd(&out[I % 4], in[I]); }
