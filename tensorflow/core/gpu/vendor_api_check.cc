// Compiles only if cublas_api.h and cudnn_api.h agree with NVIDIA's headers. No build needs those,
// so it is ci/tests/integration/test_gpu.py that fetches them and compiles this file.

#include <cublas_v2.h>
#include <cudnn.h>

#include <cstddef>
#include <type_traits>

#include "tensorflow/core/gpu/cublas_api.h"
#include "tensorflow/core/gpu/cudnn_api.h"

namespace tf::gpu {

// What a type comes to in a call: all pointers are passed alike, and so are enums and ints.
template <typename T>
struct Passed {
  using Number = std::conditional_t<std::is_enum_v<T> && sizeof(T) == sizeof(int), int, T>;
  using Type = std::conditional_t<std::is_pointer_v<T>, void*, Number>;
};

template <typename Result, typename... Parameters>
struct Passed<Result(Parameters...)> {
  using Type = typename Passed<Result>::Type(typename Passed<Parameters>::Type...);
};

#define CHECK_FUNCTION(Result, name, ...)                         \
  static_assert(std::is_same_v<Passed<Result(__VA_ARGS__)>::Type, \
                               Passed<std::remove_pointer_t<decltype(+name)>>::Type>);
#define CHECK_NUMBER(ours, theirs) static_assert(int{ours} == int{theirs})

namespace cublas {

// For C++, the header also has an inline overload. This picks the function that the library
// exports.
constexpr cublasStatus_t (*cublasGemmStridedBatchedEx)(
    cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*, const void*,
    cudaDataType, int, long long, const void*, cudaDataType, int, long long, const void*, void*,
    cudaDataType, int, long long, int, cublasComputeType_t,
    cublasGemmAlgo_t) = ::cublasGemmStridedBatchedEx;

TF_CUBLAS_FUNCTIONS(CHECK_FUNCTION)
CHECK_NUMBER(13, CUBLAS_VER_MAJOR);
CHECK_NUMBER(kAsItIs, CUBLAS_OP_N);
CHECK_NUMBER(kTransposed, CUBLAS_OP_T);
CHECK_NUMBER(kFloat, CUDA_R_32F);
CHECK_NUMBER(kDouble, CUDA_R_64F);
CHECK_NUMBER(kHalf, CUDA_R_16F);
CHECK_NUMBER(kInFloat, CUBLAS_COMPUTE_32F);
CHECK_NUMBER(kInDouble, CUBLAS_COMPUTE_64F);
CHECK_NUMBER(kAnyAlgorithm, CUBLAS_GEMM_DEFAULT);

}  // namespace cublas

namespace cudnn {

TF_CUDNN_FUNCTIONS(CHECK_FUNCTION)
CHECK_NUMBER(9, CUDNN_MAJOR);
CHECK_NUMBER(kFloat, CUDNN_DATA_FLOAT);
CHECK_NUMBER(kDouble, CUDNN_DATA_DOUBLE);
CHECK_NUMBER(kHalf, CUDNN_DATA_HALF);
CHECK_NUMBER(kNchw, CUDNN_TENSOR_NCHW);
CHECK_NUMBER(kNhwc, CUDNN_TENSOR_NHWC);
CHECK_NUMBER(kCrossCorrelation, CUDNN_CROSS_CORRELATION);
CHECK_NUMBER(kTensorCores, CUDNN_TENSOR_OP_MATH);
CHECK_NUMBER(kFullPrecision, CUDNN_FMA_MATH);
CHECK_NUMBER(kPerChannel, CUDNN_BATCHNORM_SPATIAL);
CHECK_NUMBER(kDeterministic, CUDNN_DETERMINISTIC);

template <typename Theirs>
constexpr bool kIsRating =
    sizeof(Theirs) == sizeof(Rating) && offsetof(Theirs, algo) == offsetof(Rating, algorithm) &&
    offsetof(Theirs, status) == offsetof(Rating, status) &&
    offsetof(Theirs, determinism) == offsetof(Rating, determinism);
static_assert(kIsRating<cudnnConvolutionFwdAlgoPerf_t>);
static_assert(kIsRating<cudnnConvolutionBwdDataAlgoPerf_t>);
static_assert(kIsRating<cudnnConvolutionBwdFilterAlgoPerf_t>);

}  // namespace cudnn
}  // namespace tf::gpu
