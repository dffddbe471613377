// An EMULATION of the functions in cublas_api.h, on plain loops. It is built as libcublas.so.13.

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include "tensorflow/core/gpu/cublas_api.h"

namespace tf::gpu::cublas {
namespace {

constexpr Status kNotInitialized = 1, kInvalidValue = 7;

struct Matrices {
  const void* data;
  Operation operation;
  int64_t leading, stride;

  template <typename T>
  T At(int64_t matrix, int64_t row, int64_t column) const {
    const int64_t within =
        operation == kTransposed ? column + row * leading : row + column * leading;
    return static_cast<const T*>(data)[matrix * stride + within];
  }
};

// Only an `alpha` of 1 and a `beta` of 0 are emulated.
template <typename T, typename Sum>
Status Gemm(cudaStream_t stream, int batch, int m, int n, int k, const void* alpha, Matrices a,
            Matrices b, const void* beta, T* c, int64_t ldc, int64_t stride_c) {
  if (*static_cast<const Sum*>(alpha) != 1 || *static_cast<const Sum*>(beta) != 0)
    return kInvalidValue;
  stream->Run([&] {
    for (int64_t matrix = 0; matrix < batch; ++matrix) {
      for (int64_t j = 0; j < n; ++j) {
        for (int64_t i = 0; i < m; ++i) {
          Sum sum = 0;
          for (int64_t p = 0; p < k; ++p)
            sum += Sum(a.At<T>(matrix, i, p)) * Sum(b.At<T>(matrix, p, j));
          c[matrix * stride_c + i + j * ldc] = T(sum);
        }
      }
    }
  });
  return 0;
}

}  // namespace

extern "C" {

// Any definition that differs from these is an error.
#define DECLARE(Result, name, ...) Result name(__VA_ARGS__);
TF_CUBLAS_FUNCTIONS(DECLARE)

Status cublasCreate_v2(Handle* handle) {
  static cudaStream_t stream = nullptr;
  *handle = &stream;
  return 0;
}

Status cublasSetStream_v2(Handle handle, void* stream) {
  *static_cast<cudaStream_t*>(handle) = static_cast<cudaStream_t>(stream);
  return 0;
}

const char* cublasGetStatusString(Status) { return "the emulation refused a call"; }

Status cublasGemmStridedBatchedEx(Handle handle, Operation on_a, Operation on_b, int m, int n,
                                  int k, const void* alpha, const void* a, DataType a_type, int lda,
                                  long long stride_a, const void* b, DataType b_type, int ldb,
                                  long long stride_b, const void* beta, void* c, DataType type,
                                  int ldc, long long stride_c, int batch, ComputeType compute,
                                  Algorithm) {
  const cudaStream_t stream = *static_cast<cudaStream_t*>(handle);
  if (stream == nullptr) return kNotInitialized;
  if (lda < (on_a ? k : m) || ldb < (on_b ? n : k) || ldc < m) return kInvalidValue;
  if (a_type != type || b_type != type || (compute == kInDouble) != (type == kDouble))
    return kInvalidValue;
  const auto multiply = [&]<typename T, typename Sum>(T, Sum) {
    return Gemm<T, Sum>(stream, batch, m, n, k, alpha, {a, on_a, lda, stride_a},
                        {b, on_b, ldb, stride_b}, beta, static_cast<T*>(c), ldc, stride_c);
  };
  if (type == kDouble) return multiply(double{}, double{});
  return type == kHalf ? multiply(__half{}, float{}) : multiply(float{}, float{});
}

}  // extern "C"
}  // namespace tf::gpu::cublas
