// Part of the EMULATION in cuda_runtime.h. The kernels only convert this type to and from float.

#ifndef TENSORFLOW_CORE_GPU_EMULATION_CUDA_FP16_H_
#define TENSORFLOW_CORE_GPU_EMULATION_CUDA_FP16_H_

using __half = _Float16;

#endif  // TENSORFLOW_CORE_GPU_EMULATION_CUDA_FP16_H_
