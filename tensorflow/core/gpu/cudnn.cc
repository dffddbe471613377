#include "tensorflow/core/gpu/cudnn.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include "tensorflow/core/gpu/cuda/driver.h"
#include "tensorflow/core/gpu/cudnn_api.h"
#include "tensorflow/core/gpu/launch.h"
#include "tensorflow/core/gpu/vendor_library.h"

namespace tf::gpu {
namespace cudnn {
namespace {

constexpr size_t kLargestWorkspace = size_t{1} << 30;
constexpr size_t kMostChoices = 4096;

#define DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
TF_CUDNN_FUNCTIONS(DECLARE)

// The mutex guards all that follows. cuDNN is done with a descriptor when a call returns, so one
// of each serves all calls.
std::mutex mutex;
Handle handle;
Descriptor images, results, vectors, filter, window;

void Check(Status status) {
  if (status != 0) Fail(Code::kInternal, "cuDNN failed: ", cudnnGetErrorString(status));
}

void Load() {
  const VendorLibrary library(kLibrary, kFolderInWheel);
#define FIND(Result, name, ...) library.Find(name, #name);
  TF_CUDNN_FUNCTIONS(FIND)
  const OurDevice device;
  Check(cudnnCreate(&handle));
  Check(cudnnSetStream(handle, device.stream()));
  for (Descriptor* each : {&images, &results, &vectors}) Check(cudnnCreateTensorDescriptor(each));
  Check(cudnnCreateFilterDescriptor(&filter));
  Check(cudnnCreateConvolutionDescriptor(&window));
}

// Many of cuDNN's kernels load 16 bytes at a time, and a slice may begin anywhere.
Tensor Aligned(const Tensor& x) {
  return reinterpret_cast<uintptr_t>(x.data()) % 16 == 0 ? x : x.Clone();
}

void Describe(const Convolution& c) {
  const bool is_double = c.dtype == DType::kFloat64, is_half = c.dtype == DType::kFloat16;
  const DataType type = is_double ? kDouble : is_half ? kHalf : kFloat;
  const Format format = c.channels_first ? kNchw : kNhwc;
  Check(cudnnSetTensor4dDescriptor(images, format, type, c.batch, c.in_channels, c.rows.input,
                                   c.cols.input));
  Check(cudnnSetTensor4dDescriptor(results, format, type, c.batch, c.out_channels, c.rows.output,
                                   c.cols.output));
  Check(cudnnSetFilter4dDescriptor(filter, type, format, c.out_channels, c.in_channels / c.groups,
                                   c.rows.size, c.cols.size));
  Check(cudnnSetConvolution2dDescriptor(window, c.rows.padding, c.cols.padding, c.rows.stride,
                                        c.cols.stride, c.rows.dilation, c.cols.dilation,
                                        kCrossCorrelation, is_double ? kDouble : kFloat));
  Check(cudnnSetConvolutionGroupCount(window, c.groups));
  // By default cuDNN would round float32 factors to 10 bits.
  Check(cudnnSetConvolutionMathType(window, is_half ? kTensorCores : kFullPrecision));
}

void Describe(const BatchNorm& norm) {
  Check(cudnnSetTensor4dDescriptor(images, norm.channels_first ? kNchw : kNhwc, kFloat, norm.batch,
                                   norm.channels, norm.pixels, 1));
  Check(cudnnSetTensor4dDescriptor(vectors, kNchw, kFloat, 1, norm.channels, 1, 1));
}

// The functions of a pass, and the descriptors of its tensors.
struct Routine {
  decltype(cudnnGetConvolutionForwardAlgorithm_v7) rate;
  decltype(cudnnGetConvolutionForwardWorkspaceSize) measure;
  decltype(cudnnConvolutionForward) run;
  Descriptor a, b, out;
};

#define ROUTINE(name, ...)                                                            \
  {cudnnGetConvolution##name##Algorithm_v7, cudnnGetConvolution##name##WorkspaceSize, \
   cudnnConvolution##name, __VA_ARGS__}

Routine RoutineOf(Pass pass) {
  if (pass == Pass::kForward) return ROUTINE(Forward, images, filter, results);
  if (pass == Pass::kBackwardInput) return ROUTINE(BackwardData, filter, results, images);
  return ROUTINE(BackwardFilter, images, results, filter);
}

struct Choice {
  Algorithm algorithm;
  size_t workspace;
};

// By cuDNN's heuristics, and not by timing, so that every run chooses the same. One that always
// gives the same bits comes first.
Choice Choose(const Routine& r) {
  Rating ratings[32];
  int count = 0;
  Check(r.rate(handle, r.a, r.b, window, r.out, std::size(ratings), &count, ratings));
  const std::span rated(ratings, count);
  std::ranges::stable_partition(rated, [](Rating x) { return x.determinism == kDeterministic; });
  for (const Rating& rating : rated) {
    size_t bytes = 0;
    const bool works = rating.status == 0 &&
                       r.measure(handle, r.a, r.b, window, r.out, rating.algorithm, &bytes) == 0;
    if (works && bytes <= kLargestWorkspace) return {rating.algorithm, bytes};
  }
  Fail(Code::kUnimplemented, "cuDNN has no algorithm for this convolution. Run it under ",
       "tf.device('CPU')");
}

// The heuristics can take longer than the convolution.
Choice Remembered(Pass pass, const Convolution& convolution) {
  static auto& choices = *new std::map<std::pair<Pass, Convolution>, Choice>;
  const std::pair key(pass, convolution);
  if (const auto found = choices.find(key); found != choices.end()) return found->second;
  const Choice choice = Choose(RoutineOf(pass));
  if (choices.size() == kMostChoices) choices.clear();
  return choices[key] = choice;
}

}  // namespace
}  // namespace cudnn

using namespace cudnn;

bool HasCudnn() {
  static const bool is_loaded =
      LoadOrWarn("convolutions and batch norms", "cuDNN 9", [] { Load(); });
  return is_loaded;
}

void Convolve(Pass pass, const Convolution& convolution, const Tensor& a, const Tensor& b,
              const Tensor& out) {
  const auto [one, zero] = ScalingFor(convolution.dtype == DType::kFloat64);
  const OurDevice device;
  const std::lock_guard lock(mutex);
  Describe(convolution);
  const Routine r = RoutineOf(pass);
  const auto [algorithm, bytes] = Remembered(pass, convolution);
  const Tensor workspace(DType::kUint8, {static_cast<int64_t>(bytes)}, Device::kGpu);
  Check(r.run(handle, one, r.a, Aligned(a).data(), r.b, Aligned(b).data(), window, algorithm,
              workspace.data(), bytes, zero, r.out, out.data()));
}

void BatchNorm::Train(const Tensor& x, const Tensor& scale, const Tensor& offset, const Tensor& y,
                      const Tensor& mean, const Tensor& unbiased_variance) const {
  // At a rate of 1 the running averages become the batch's own, unless they start out as NaN.
  FillWithZeros(mean);
  FillWithZeros(unbiased_variance);
  const auto [one, zero] = ScalingFor(false);
  const OurDevice device;
  const std::lock_guard lock(mutex);
  Describe(*this);
  Check(cudnnBatchNormalizationForwardTraining(
      handle, kPerChannel, one, zero, images, Aligned(x).data(), images, y.data(), vectors,
      Aligned(scale).data(), Aligned(offset).data(), 1, mean.data(), unbiased_variance.data(),
      epsilon, nullptr, nullptr));
}

void BatchNorm::Infer(const Tensor& x, const Tensor& scale, const Tensor& offset,
                      const Tensor& mean, const Tensor& variance, const Tensor& y) const {
  const auto [one, zero] = ScalingFor(false);
  const OurDevice device;
  const std::lock_guard lock(mutex);
  Describe(*this);
  Check(cudnnBatchNormalizationForwardInference(
      handle, kPerChannel, one, zero, images, Aligned(x).data(), images, y.data(), vectors,
      Aligned(scale).data(), Aligned(offset).data(), Aligned(mean).data(), Aligned(variance).data(),
      epsilon));
}

void BatchNorm::Backward(const Tensor& x, const Tensor& dy, const Tensor& scale, const Tensor& mean,
                         const Tensor& inverse_deviation, const Tensor& dx, const Tensor& d_scale,
                         const Tensor& d_offset) const {
  const auto [one, zero] = ScalingFor(false);
  const OurDevice device;
  const std::lock_guard lock(mutex);
  Describe(*this);
  Check(cudnnBatchNormalizationBackward(
      handle, kPerChannel, one, zero, one, zero, images, Aligned(x).data(), images,
      Aligned(dy).data(), images, dx.data(), vectors, Aligned(scale).data(), d_scale.data(),
      d_offset.data(), epsilon, Aligned(mean).data(), Aligned(inverse_deviation).data()));
}

}  // namespace tf::gpu
