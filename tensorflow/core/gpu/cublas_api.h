// The few functions of cuBLAS that are used, so that a build needs none of its files.
// vendor_api_check.cc compares them with its headers.

#ifndef TENSORFLOW_CORE_GPU_CUBLAS_API_H_
#define TENSORFLOW_CORE_GPU_CUBLAS_API_H_

namespace tf::gpu::cublas {

inline constexpr char kLibrary[] = "libcublas.so.13";
inline constexpr char kFolderInWheel[] = "nvidia/cu13/lib";

using Handle = void*;
using Status = int;  // 0 is success.

enum Operation : int { kAsItIs = 0, kTransposed = 1 };
enum DataType : int { kFloat = 0, kDouble = 1, kHalf = 2 };
// Of the sums, and of `alpha` and `beta`. Neither lets cuBLAS round the factors to fewer bits.
enum ComputeType : int { kInFloat = 68, kInDouble = 70 };
enum Algorithm : int { kAnyAlgorithm = -1 };

// Calls X(result, name, parameters...) for each. Matrices are column-major.
#define TF_CUBLAS_FUNCTIONS(X)                                                                     \
  X(Status, cublasCreate_v2, Handle*)                                                              \
  X(Status, cublasSetStream_v2, Handle, void* stream)                                              \
  X(const char*, cublasGetStatusString, Status)                                                    \
  X(Status, cublasGemmStridedBatchedEx, Handle, Operation on_a, Operation on_b, int m, int n,      \
    int k, const void* alpha, const void* a, DataType, int lda, long long stride_a, const void* b, \
    DataType, int ldb, long long stride_b, const void* beta, void* c, DataType, int ldc,           \
    long long stride_c, int batch, ComputeType, Algorithm)

}  // namespace tf::gpu::cublas

#endif  // TENSORFLOW_CORE_GPU_CUBLAS_API_H_
