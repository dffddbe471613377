#include "tensorflow/core/gpu/cublas.h"

#include <mutex>

#include "tensorflow/core/gpu/cublas_api.h"
#include "tensorflow/core/gpu/cuda/driver.h"
#include "tensorflow/core/gpu/vendor_library.h"
#include "tensorflow/core/platform/error.h"

namespace tf::gpu {
namespace cublas {
namespace {

#define DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
TF_CUBLAS_FUNCTIONS(DECLARE)

Handle handle;
std::mutex mutex;  // Guards the use of the handle.

void Check(Status status) {
  if (status != 0) Fail(Code::kInternal, "cuBLAS failed: ", cublasGetStatusString(status));
}

void Load() {
  const VendorLibrary library(kLibrary, kFolderInWheel);
#define FIND(Result, name, ...) library.Find(name, #name);
  TF_CUBLAS_FUNCTIONS(FIND)
  const OurDevice device;
  Check(cublasCreate_v2(&handle));
  Check(cublasSetStream_v2(handle, device.stream()));
}

}  // namespace
}  // namespace cublas

bool HasCublas() {
  static const bool is_loaded = LoadOrWarn("matrix products", "cuBLAS 13", [] { cublas::Load(); });
  return is_loaded;
}

void Multiply(DType dtype, int batch, int m, int n, int k, Factor a, Factor b, void* out) {
  using namespace cublas;
  const auto operation = [](Factor x) { return x.transposed ? kTransposed : kAsItIs; };
  const bool is_double = dtype == DType::kFloat64;
  const DataType type = is_double ? kDouble : dtype == DType::kFloat16 ? kHalf : kFloat;
  const auto [one, zero] = ScalingFor(is_double);
  const OurDevice device;
  const std::lock_guard lock(mutex);
  // Read as column-major, each matrix is its transpose. So this asks for out' = b' a'.
  Check(cublasGemmStridedBatchedEx(
      handle, operation(b), operation(a), n, m, k, one, b.data, type, b.transposed ? k : n,
      b.stride, a.data, type, a.transposed ? m : k, a.stride, zero, out, type, n, int64_t{m} * n,
      batch, is_double ? kInDouble : kInFloat, kAnyAlgorithm));
}

}  // namespace tf::gpu
