// The few functions of cuBLAS that are used, so that a build needs none of its files.

#ifndef TENSORFLOW_CORE_GPU_CUBLAS_API_H_
#define TENSORFLOW_CORE_GPU_CUBLAS_API_H_

namespace tf::gpu::cublas {

inline constexpr char kLibrary[] = "libcublas.so.13";
inline constexpr char kFolderInWheel[] = "nvidia/cu13/lib";

using Handle = void*;
using Status = int;  // 0 is success.

// cublasCreate_v2, cublasSetStream_v2 and cublasGetStatusString.
using Create = Status(Handle*);
using SetStream = Status(Handle, void* stream);
using StatusString = const char*(Status);

// cublasSgemmStridedBatched and cublasDgemmStridedBatched. Matrices are column-major, and an
// operation is 0 to take one as it is, and 1 to transpose it.
template <typename T>
using Gemm = Status(Handle, int operation_a, int operation_b, int m, int n, int k, const T* alpha,
                    const T* a, int lda, long long stride_a, const T* b, int ldb,
                    long long stride_b, const T* beta, T* c, int ldc, long long stride_c,
                    int batch);

}  // namespace tf::gpu::cublas

#endif  // TENSORFLOW_CORE_GPU_CUBLAS_API_H_
