// kernels.cl, as CUDA C.
#include <cuda_fp16.h>

typedef unsigned char uchar;
typedef unsigned uint;

#define __kernel extern "C" __global__
#define __global
#define __local __shared__
#define AXIS(v, d) ((d) == 0 ? v.x : v.y)
#define get_local_id(d) AXIS(threadIdx, d)
#define get_group_id(d) AXIS(blockIdx, d)
#define get_global_id(d) (get_group_id(d) * AXIS(blockDim, d) + get_local_id(d))
#define barrier(flags) __syncthreads()
#define atomic_add atomicAdd
#define atomic_inc(p) atomicAdd(p, 1u)
#define vload_half(i, p) __half2float((p)[i])
#define vstore_half_rte(x, i, p) ((p)[i] = __float2half_rn(x))

#include "kernels.cl"
