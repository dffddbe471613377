// An EMULATION of the functions in cudnn_api.h, on plain loops. It is built as libcudnn.so.9.
// It refuses what cuDNN's manual rules out, and some of its algorithms are traps for the caller.

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "tensorflow/core/gpu/cudnn_api.h"

namespace tf::gpu::cudnn {
namespace {

constexpr Status kBadParameter = 2000, kNotSupported = 3000;

// In the order in which the heuristics list them. Only the last may be run.
enum : Algorithm { kUnsupported, kGreedy, kErratic, kSound, kAlgorithms };
constexpr size_t kWorkspace = 1000;

// A tensor or a filter.
struct Array {
  Format format;
  DataType type;
  int64_t n, c, h, w;

  int64_t size() const { return n * c * h * w; }
  int64_t At(int64_t image, int64_t channel, int64_t row, int64_t column) const {
    if (format == kNchw) return ((image * c + channel) * h + row) * w + column;
    return ((image * h + row) * w + column) * c + channel;
  }

  std::vector<double> Read(const void* data) const {
    if (reinterpret_cast<uintptr_t>(data) % 16 != 0) std::abort();
    const auto read = [&]<typename T>(const T* x) { return std::vector<double>(x, x + size()); };
    if (type == kHalf) return read(static_cast<const __half*>(data));
    if (type == kFloat) return read(static_cast<const float*>(data));
    return read(static_cast<const double*>(data));
  }

  void Write(const std::vector<double>& values, void* data) const {
    const auto write = [&]<typename T>(T* x) {
      for (const double value : values) *x++ = T(value);
    };
    if (type == kHalf) return write(static_cast<__half*>(data));
    type == kFloat ? write(static_cast<float*>(data)) : write(static_cast<double*>(data));
  }

  // Calls visit(element, channel).
  template <typename F>
  void ForEach(const F& visit) const {
    for (int64_t i = 0; i < size(); ++i) visit(i, format == kNchw ? i / (h * w) % c : i % c);
  }
};

struct Window {
  int pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w;
  DataType of_sums;
  int groups = 1;
  Math math = Math(0);
};

Array& ArrayOf(Descriptor descriptor) { return *static_cast<Array*>(descriptor); }
Window& WindowOf(Descriptor descriptor) { return *static_cast<Window*>(descriptor); }
cudaStream_t& StreamOf(Handle handle) { return *static_cast<cudaStream_t*>(handle); }

Status Describe(Descriptor descriptor, const Array& array) {
  ArrayOf(descriptor) = array;
  return std::min({array.n, array.c, array.h, array.w}) > 0 ? 0 : kBadParameter;
}

// Only an `alpha` of 1 and a `beta` of 0 are emulated.
bool Overwrites(DataType type, const void* alpha, const void* beta) {
  const auto value = [&](const void* x) {
    return type == kDouble ? *static_cast<const double*>(x) : *static_cast<const float*>(x);
  };
  return value(alpha) == 1 && value(beta) == 0;
}

Status Check(const Array& x, const Array& f, const Array& y, const Window& v) {
  const auto fits = [](int64_t in, int64_t size, int pad, int stride, int dilation, int64_t out) {
    const int64_t room = in + 2 * pad - ((size - 1) * dilation + 1);
    return room >= 0 && out == room / stride + 1;
  };
  const bool agree = x.n == y.n && x.c == f.c * v.groups && y.c == f.n && f.n % v.groups == 0 &&
                     x.type == f.type && x.type == y.type &&
                     fits(x.h, f.h, v.pad_h, v.stride_h, v.dilation_h, y.h) &&
                     fits(x.w, f.w, v.pad_w, v.stride_w, v.dilation_w, y.w);
  if (!agree) return kBadParameter;
  const bool rounds = x.type == kFloat ? v.math != kFullPrecision : v.of_sums == kHalf;
  const bool mixes = x.format != f.format || x.format != y.format;
  return rounds || mixes || (x.type == kDouble && x.format == kNhwc) ? kNotSupported : 0;
}

// Calls term(element of x, of f, of y) for each product that the forward pass adds up.
template <typename F>
void ForEachTerm(const Array& x, const Array& f, const Array& y, const Window& v, const F& term) {
  for (int64_t pixel = 0; pixel < y.n * y.h * y.w; ++pixel) {
    const int64_t image = pixel / (y.h * y.w), row = pixel / y.w % y.h, column = pixel % y.w;
    for (int64_t tap = 0; tap < f.h * f.w; ++tap) {
      const int64_t i = row * v.stride_h - v.pad_h + tap / f.w * v.dilation_h;
      const int64_t j = column * v.stride_w - v.pad_w + tap % f.w * v.dilation_w;
      if (i < 0 || i >= x.h || j < 0 || j >= x.w) continue;
      for (int64_t k = 0; k < f.n; ++k) {
        const int64_t first = k / (f.n / v.groups) * f.c;
        for (int64_t c = 0; c < f.c; ++c) {
          term(x.At(image, first + c, i, j), f.At(k, c, tap / f.w, tap % f.w),
               y.At(image, k, row, column));
        }
      }
    }
  }
}

// One of the three passes. Its numbers say which of the images, the filter and the results are
// its `a`, its `b` and its `out`.
template <int a_is, int b_is, int out_is>
struct Pass {
  static Status Measure(Descriptor a, Descriptor b, Descriptor window, Descriptor out,
                        Algorithm algorithm, size_t* bytes) {
    Array all[3];
    all[a_is] = ArrayOf(a), all[b_is] = ArrayOf(b), all[out_is] = ArrayOf(out);
    *bytes = algorithm == kGreedy ? size_t{1} << 40 : kWorkspace;
    return Check(all[0], all[1], all[2], WindowOf(window));
  }

  static Status Run(Handle handle, const void* alpha, Descriptor a, const void* a_data,
                    Descriptor b, const void* b_data, Descriptor window, Algorithm algorithm,
                    void* workspace, size_t bytes, const void* beta, Descriptor out, void* result) {
    size_t needed = 0;
    if (const Status status = Measure(a, b, window, out, algorithm, &needed)) return status;
    if (algorithm != kSound || bytes < needed || !Overwrites(ArrayOf(a).type, alpha, beta))
      return kBadParameter;
    Array all[3];
    all[a_is] = ArrayOf(a), all[b_is] = ArrayOf(b), all[out_is] = ArrayOf(out);
    StreamOf(handle)->Run([&] {
      std::memset(workspace, 0xff, needed);
      const std::vector<double> left = all[a_is].Read(a_data), right = all[b_is].Read(b_data);
      std::vector<double> sums(all[out_is].size());
      ForEachTerm(all[0], all[1], all[2], WindowOf(window), [&](auto... elements) {
        const int64_t at[] = {elements...};
        sums[at[out_is]] += left[at[a_is]] * right[at[b_is]];
      });
      all[out_is].Write(sums, result);
    });
    return 0;
  }
};

using Forward = Pass<0, 1, 2>;
using BackwardData = Pass<1, 2, 0>;
using BackwardFilter = Pass<0, 2, 1>;

Status Rate(int room, int* count, Rating* ratings) {
  *count = std::min<int>(room, kAlgorithms);
  for (Algorithm i = 0; i < *count; ++i) {
    ratings[i] = {.algorithm = i,
                  .status = i == kUnsupported ? kNotSupported : 0,
                  .determinism = Determinism(i != kErratic)};
  }
  return 0;
}

// Each channel's mean of term(element, channel).
template <typename F>
std::vector<double> Means(const Array& x, const F& term) {
  std::vector<double> means(x.c);
  x.ForEach([&](int64_t i, int64_t k) { means[k] += term(i, k) / (x.size() / x.c); });
  return means;
}

void Normalize(const Array& images, const Array& vectors, const void* x, void* y, const void* scale,
               const void* offset, const std::vector<double>& mean,
               const std::vector<double>& variance, double epsilon) {
  std::vector<double> values = images.Read(x);
  const std::vector<double> scales = vectors.Read(scale), offsets = vectors.Read(offset);
  images.ForEach([&](int64_t i, int64_t k) {
    values[i] = (values[i] - mean[k]) / std::sqrt(variance[k] + epsilon) * scales[k] + offsets[k];
  });
  images.Write(values, y);
}

bool CanNormalize(const Array& images, const Array& vectors, double epsilon) {
  return vectors.size() == images.c && vectors.c == images.c && epsilon >= 0;
}

}  // namespace

extern "C" {

// Any definition that differs from these is an error.
#define DECLARE(Result, name, ...) Result name(__VA_ARGS__);
TF_CUDNN_FUNCTIONS(DECLARE)

Status cudnnCreate(Handle* handle) { return *handle = new cudaStream_t(), 0; }
Status cudnnCreateTensorDescriptor(Descriptor* made) { return *made = new Array(), 0; }
Status cudnnCreateFilterDescriptor(Descriptor* made) { return *made = new Array(), 0; }
Status cudnnCreateConvolutionDescriptor(Descriptor* made) { return *made = new Window(), 0; }
const char* cudnnGetErrorString(Status) { return "the emulation refused a call"; }

Status cudnnSetStream(Handle handle, void* stream) {
  StreamOf(handle) = static_cast<cudaStream_t>(stream);
  return 0;
}

Status cudnnSetTensor4dDescriptor(Descriptor to, Format format, DataType type, int n, int c, int h,
                                  int w) {
  return Describe(to, {format, type, n, c, h, w});
}

Status cudnnSetFilter4dDescriptor(Descriptor to, DataType type, Format format, int k, int c, int h,
                                  int w) {
  return Describe(to, {format, type, k, c, h, w});
}

Status cudnnSetConvolution2dDescriptor(Descriptor to, int pad_h, int pad_w, int stride_h,
                                       int stride_w, int dilation_h, int dilation_w,
                                       ConvolutionMode mode, DataType of_sums) {
  WindowOf(to) = {pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w, of_sums};
  return mode == kCrossCorrelation && std::min(pad_h, pad_w) >= 0 ? 0 : kBadParameter;
}

Status cudnnSetConvolutionGroupCount(Descriptor of, int groups) {
  WindowOf(of).groups = groups;
  return 0;
}

Status cudnnSetConvolutionMathType(Descriptor of, Math math) {
  WindowOf(of).math = math;
  return 0;
}

#define DEFINE_PASS(name)                                                                         \
  Status cudnnGetConvolution##name##Algorithm_v7(Handle, Descriptor, Descriptor, Descriptor,      \
                                                 Descriptor, int room, int* count, Rating* all) { \
    return Rate(room, count, all);                                                                \
  }                                                                                               \
  Status cudnnGetConvolution##name##WorkspaceSize(Handle, Descriptor a, Descriptor b,             \
                                                  Descriptor window, Descriptor out,              \
                                                  Algorithm algorithm, size_t* bytes) {           \
    return name::Measure(a, b, window, out, algorithm, bytes);                                    \
  }                                                                                               \
  Status cudnnConvolution##name(Handle handle, const void* alpha, Descriptor a, const void* x,    \
                                Descriptor b, const void* y, Descriptor window,                   \
                                Algorithm algorithm, void* workspace, size_t bytes,               \
                                const void* beta, Descriptor out, void* result) {                 \
    return name::Run(handle, alpha, a, x, b, y, window, algorithm, workspace, bytes, beta, out,   \
                     result);                                                                     \
  }

DEFINE_PASS(Forward)
DEFINE_PASS(BackwardData)
DEFINE_PASS(BackwardFilter)

Status cudnnBatchNormalizationForwardTraining(Handle handle, NormMode, const void* alpha,
                                              const void* beta, Descriptor of_x, const void* x,
                                              Descriptor, void* y, Descriptor of_vectors,
                                              const void* scale, const void* offset, double rate,
                                              void* running_mean, void* running_variance,
                                              double epsilon, void* saved_mean,
                                              void* saved_inverse) {
  const Array &images = ArrayOf(of_x), &vectors = ArrayOf(of_vectors);
  if (!Overwrites(images.type, alpha, beta) || !CanNormalize(images, vectors, epsilon))
    return kBadParameter;
  if (saved_mean != nullptr || saved_inverse != nullptr) return kNotSupported;
  StreamOf(handle)->Run([&] {
    const std::vector<double> values = images.Read(x);
    const auto mean = Means(images, [&](int64_t i, int64_t) { return values[i]; });
    const auto variance =
        Means(images, [&](int64_t i, int64_t k) { return std::pow(values[i] - mean[k], 2); });
    Normalize(images, vectors, x, y, scale, offset, mean, variance, epsilon);
    const auto blend = [&](void* running, const std::vector<double>& now, double factor) {
      std::vector<double> average = vectors.Read(running);
      for (int64_t k = 0; k < images.c; ++k)
        average[k] = (1 - rate) * average[k] + rate * factor * now[k];
      vectors.Write(average, running);
    };
    const double count = images.size() / images.c;
    blend(running_mean, mean, 1);
    blend(running_variance, variance, count / (count - 1));
  });
  return 0;
}

Status cudnnBatchNormalizationForwardInference(Handle handle, NormMode, const void* alpha,
                                               const void* beta, Descriptor of_x, const void* x,
                                               Descriptor, void* y, Descriptor of_vectors,
                                               const void* scale, const void* offset,
                                               const void* mean, const void* variance,
                                               double epsilon) {
  const Array &images = ArrayOf(of_x), &vectors = ArrayOf(of_vectors);
  if (!Overwrites(images.type, alpha, beta) || !CanNormalize(images, vectors, epsilon))
    return kBadParameter;
  StreamOf(handle)->Run([&] {
    Normalize(images, vectors, x, y, scale, offset, vectors.Read(mean), vectors.Read(variance),
              epsilon);
  });
  return 0;
}

Status cudnnBatchNormalizationBackward(Handle handle, NormMode, const void* alpha, const void* beta,
                                       const void* vector_alpha, const void* vector_beta,
                                       Descriptor of_x, const void* x, Descriptor, const void* dy,
                                       Descriptor, void* dx, Descriptor of_vectors,
                                       const void* scale, void* d_scale, void* d_offset,
                                       double epsilon, const void* mean,
                                       const void* inverse_deviation) {
  const Array &images = ArrayOf(of_x), &vectors = ArrayOf(of_vectors);
  if (!Overwrites(images.type, alpha, beta) ||
      !Overwrites(images.type, vector_alpha, vector_beta) ||
      !CanNormalize(images, vectors, epsilon)) {
    return kBadParameter;
  }
  StreamOf(handle)->Run([&] {
    std::vector<double> z = images.Read(x), g = images.Read(dy);
    const auto centre = vectors.Read(mean), inverse = vectors.Read(inverse_deviation);
    const auto scales = vectors.Read(scale);
    images.ForEach([&](int64_t i, int64_t k) { z[i] = (z[i] - centre[k]) * inverse[k]; });
    auto shift = Means(images, [&](int64_t i, int64_t) { return g[i]; });
    auto tilt = Means(images, [&](int64_t i, int64_t) { return g[i] * z[i]; });
    images.ForEach([&](int64_t i, int64_t k) {
      g[i] = (g[i] - shift[k] - z[i] * tilt[k]) * inverse[k] * scales[k];
    });
    images.Write(g, dx);
    const double count = images.size() / images.c;
    for (int64_t k = 0; k < images.c; ++k) tilt[k] *= count, shift[k] *= count;
    vectors.Write(tilt, d_scale);
    vectors.Write(shift, d_offset);
  });
  return 0;
}

}  // extern "C"
}  // namespace tf::gpu::cudnn
