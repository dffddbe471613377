// The functions of cuDNN that are used, so that a build needs none of its files.
// vendor_api_check.cc compares them with its headers.

#ifndef TENSORFLOW_CORE_GPU_CUDNN_API_H_
#define TENSORFLOW_CORE_GPU_CUDNN_API_H_

#include <cstddef>

namespace tf::gpu::cudnn {

// Every release 9 has these functions, though it calls them deprecated in favour of its graph API.
inline constexpr char kLibrary[] = "libcudnn.so.9";
inline constexpr char kFolderInWheel[] = "nvidia/cudnn/lib";

using Handle = void*;
using Descriptor = void*;  // Of a tensor, a filter or a convolution.
using Status = int;        // 0 is success.
using Algorithm = int;

enum DataType : int { kFloat = 0, kDouble = 1, kHalf = 2 };
// A filter's output channels take the place of the batch.
enum Format : int { kNchw = 0, kNhwc = 1 };
enum ConvolutionMode : int { kCrossCorrelation = 1 };
enum Math : int { kTensorCores = 1, kFullPrecision = 3 };
enum NormMode : int { kPerChannel = 1 };
enum Determinism : int { kDeterministic = 1 };

// What the heuristics say of an algorithm.
struct Rating {
  Algorithm algorithm;
  Status status;
  float time;
  size_t memory;
  Determinism determinism;
  Math math;
  int reserved[3];
};

// Each of the three passes of a convolution makes `out` from `a` and `b`.
#define TF_CUDNN_PASS(X, name)                                                                   \
  X(Status, cudnnGetConvolution##name##Algorithm_v7, Handle, Descriptor a, Descriptor b,         \
    Descriptor convolution, Descriptor out, int room, int* count, Rating* best_first)            \
  X(Status, cudnnGetConvolution##name##WorkspaceSize, Handle, Descriptor a, Descriptor b,        \
    Descriptor convolution, Descriptor out, Algorithm, size_t* bytes)                            \
  X(Status, cudnnConvolution##name, Handle, const void* alpha, Descriptor, const void* a,        \
    Descriptor, const void* b, Descriptor convolution, Algorithm, void* workspace, size_t bytes, \
    const void* beta, Descriptor, void* out)

// Calls X(result, name, parameters...) for each.
#define TF_CUDNN_FUNCTIONS(X)                                                                      \
  X(Status, cudnnCreate, Handle*)                                                                  \
  X(Status, cudnnSetStream, Handle, void* stream)                                                  \
  X(const char*, cudnnGetErrorString, Status)                                                      \
  X(Status, cudnnCreateTensorDescriptor, Descriptor*)                                              \
  X(Status, cudnnCreateFilterDescriptor, Descriptor*)                                              \
  X(Status, cudnnCreateConvolutionDescriptor, Descriptor*)                                         \
  X(Status, cudnnSetTensor4dDescriptor, Descriptor, Format, DataType, int n, int c, int h, int w)  \
  X(Status, cudnnSetFilter4dDescriptor, Descriptor, DataType, Format, int k, int c, int h, int w)  \
  X(Status, cudnnSetConvolution2dDescriptor, Descriptor, int pad_h, int pad_w, int stride_h,       \
    int stride_w, int dilation_h, int dilation_w, ConvolutionMode, DataType of_sums)               \
  X(Status, cudnnSetConvolutionGroupCount, Descriptor, int groups)                                 \
  X(Status, cudnnSetConvolutionMathType, Descriptor, Math)                                         \
  TF_CUDNN_PASS(X, Forward)                                                                        \
  TF_CUDNN_PASS(X, BackwardData)                                                                   \
  TF_CUDNN_PASS(X, BackwardFilter)                                                                 \
  X(Status, cudnnBatchNormalizationForwardTraining, Handle, NormMode, const void* alpha,           \
    const void* beta, Descriptor, const void* x, Descriptor, void* y, Descriptor of_vectors,       \
    const void* scale, const void* offset, double rate, void* running_mean,                        \
    void* running_variance, double epsilon, void* mean, void* inverse_deviation)                   \
  X(Status, cudnnBatchNormalizationForwardInference, Handle, NormMode, const void* alpha,          \
    const void* beta, Descriptor, const void* x, Descriptor, void* y, Descriptor of_vectors,       \
    const void* scale, const void* offset, const void* mean, const void* variance, double epsilon) \
  X(Status, cudnnBatchNormalizationBackward, Handle, NormMode, const void* alpha,                  \
    const void* beta, const void* vector_alpha, const void* vector_beta, Descriptor,               \
    const void* x, Descriptor, const void* dy, Descriptor, void* dx, Descriptor of_vectors,        \
    const void* scale, void* d_scale, void* d_offset, double epsilon, const void* mean,            \
    const void* inverse_deviation)

}  // namespace tf::gpu::cudnn

#endif  // TENSORFLOW_CORE_GPU_CUDNN_API_H_
