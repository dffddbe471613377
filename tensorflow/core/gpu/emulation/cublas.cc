// An EMULATION of the functions in cublas_api.h, on plain loops. It is built as libcublas.so.13.

#include <cuda_runtime.h>

#include "tensorflow/core/gpu/cublas_api.h"

namespace {

namespace api = tf::gpu::cublas;

constexpr api::Status kNotInitialized = 1, kInvalidValue = 7;

template <typename T>
api::Status Gemm(api::Handle handle, int flip_a, int flip_b, int m, int n, int k, const T* alpha,
                 const T* a, int lda, long long stride_a, const T* b, int ldb, long long stride_b,
                 const T* beta, T* c, int ldc, long long stride_c, int batch) {
  const cudaStream_t stream = *static_cast<cudaStream_t*>(handle);
  if (stream == nullptr) return kNotInitialized;
  if (lda < (flip_a ? k : m) || ldb < (flip_b ? n : k) || ldc < m) return kInvalidValue;
  const auto run = [&] {
    for (; batch > 0; --batch, a += stride_a, b += stride_b, c += stride_c) {
      for (int64_t j = 0; j < n; ++j) {
        for (int64_t i = 0; i < m; ++i) {
          T sum = 0;
          for (int64_t p = 0; p < k; ++p) {
            sum += a[flip_a ? p + i * lda : i + p * lda] * b[flip_b ? j + p * ldb : p + j * ldb];
          }
          c[i + j * ldc] = *alpha * sum + (*beta == 0 ? 0 : *beta * c[i + j * ldc]);
        }
      }
    }
  };
  stream->run([](const void* f) { (*static_cast<decltype(run)*>(f))(); }, &run);
  return 0;
}

}  // namespace

extern "C" {

api::Status cublasCreate_v2(api::Handle* handle) {
  static cudaStream_t stream = nullptr;
  *handle = &stream;
  return 0;
}

api::Status cublasSetStream_v2(api::Handle handle, void* stream) {
  *static_cast<cudaStream_t*>(handle) = static_cast<cudaStream_t>(stream);
  return 0;
}

const char* cublasGetStatusString(api::Status) { return "the emulation refused a call"; }

#define DEFINE_GEMM(name, T)                                                                      \
  api::Status name(api::Handle handle, int flip_a, int flip_b, int m, int n, int k,               \
                   const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb,  \
                   long long stride_b, const T* beta, T* c, int ldc, long long stride_c,          \
                   int batch) {                                                                   \
    return Gemm(handle, flip_a, flip_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, \
                c, ldc, stride_c, batch);                                                         \
  }

DEFINE_GEMM(cublasSgemmStridedBatched, float)
DEFINE_GEMM(cublasDgemmStridedBatched, double)

}  // extern "C"
