// Discrete Fourier transforms, computed in float64.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// Complex numbers with their parts apart, so that loops over them use vector instructions.
struct Signal {
  explicit Signal(size_t size = 0) : re(size), im(size) {}

  void SetAngle(size_t i, double angle) { re[i] = std::cos(angle), im[i] = std::sin(angle); }

  void MultiplyBy(const Signal& other, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const double real = re[i] * other.re[i] - im[i] * other.im[i];
      im[i] = re[i] * other.im[i] + im[i] * other.re[i];
      re[i] = real;
    }
  }

  // With its parts swapped before and after, a transform is the inverse one, but for its scale.
  void SwapParts() { re.swap(im); }

  std::vector<double> re, im;
};

void Butterflies(double* __restrict a_re, double* __restrict a_im, double* __restrict b_re,
                 double* __restrict b_im, const double* w_re, const double* w_im, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const double re = b_re[i] * w_re[i] - b_im[i] * w_im[i];
    const double im = b_re[i] * w_im[i] + b_im[i] * w_re[i];
    b_re[i] = a_re[i] - re, b_im[i] = a_im[i] - im;
    a_re[i] += re, a_im[i] += im;
  }
}

// The transform of one length. Unless that is a power of two, it is computed as a convolution of
// such a length: https://en.wikipedia.org/wiki/Chirp_Z-transform#Bluestein's_algorithm
class Plan {
 public:
  explicit Plan(size_t length)
      : length_(length),
        size_(std::has_single_bit(length) ? length : std::bit_ceil(2 * length - 1)),
        twiddles_(size_),
        reversed_(size_) {
    for (size_t half = 1; half < size_; half *= 2) {
      for (size_t i = 0; i < half; ++i) {
        twiddles_.SetAngle(half + i, -std::numbers::pi * i / half);
        reversed_[half + i] = reversed_[i] + size_ / (2 * half);
      }
    }
    if (size_ == length) return;
    chirp_ = Signal(length), filter_ = Signal(size_);
    for (size_t i = 0; i < length; ++i) {
      chirp_.SetAngle(i, -std::numbers::pi * (i * i % (2 * length)) / length);
      filter_.re[i] = filter_.re[(size_ - i) % size_] = chirp_.re[i] / size_;
      filter_.im[i] = filter_.im[(size_ - i) % size_] = -chirp_.im[i] / size_;
    }
    OfPowerOfTwo(filter_);
  }

  size_t length() const { return length_; }
  // That of a Signal for Transform, whose elements from the length on must be zero.
  size_t size() const { return size_; }

  void Transform(Signal& x) const {
    if (size_ == length_) return OfPowerOfTwo(x);
    x.MultiplyBy(chirp_, length_);
    OfPowerOfTwo(x);
    x.MultiplyBy(filter_, size_);
    x.SwapParts();
    OfPowerOfTwo(x);
    x.SwapParts();
    x.MultiplyBy(chirp_, length_);
  }

 private:
  void OfPowerOfTwo(Signal& x) const {
    for (size_t i = 0; i < size_; ++i) {
      if (i >= reversed_[i]) continue;
      std::swap(x.re[i], x.re[reversed_[i]]);
      std::swap(x.im[i], x.im[reversed_[i]]);
    }
    for (size_t half = 1; half < size_; half *= 2) {
      for (size_t at = 0; at < size_; at += 2 * half) {
        Butterflies(&x.re[at], &x.im[at], &x.re[at + half], &x.im[at + half], &twiddles_.re[half],
                    &twiddles_.im[half], half);
      }
    }
  }

  const size_t length_, size_;
  Signal twiddles_, chirp_, filter_;
  std::vector<size_t> reversed_;  // Each index with its bits in reverse order.
};

int64_t LastSize(const Tensor& x) { return x.shape().dims().back(); }

template <typename T>
void Load(const Tensor& in, int64_t row, int64_t count, Signal& x) {
  const int step = IsComplex(in.dtype()) ? 2 : 1;
  const T* from = in.data<T>() + row * LastSize(in) * step;
  for (int64_t i = 0; i < count; ++i) x.re[i] = from[i * step];
  for (int64_t i = 0; step == 2 && i < count; ++i) x.im[i] = from[2 * i + 1];
}

template <typename T>
void Store(const Signal& x, double scale, const Tensor& out, int64_t row) {
  const int step = IsComplex(out.dtype()) ? 2 : 1;
  const int64_t count = LastSize(out);
  T* to = out.data<T>() + row * count * step;
  for (int64_t i = 0; i < count; ++i) to[i * step] = static_cast<T>(x.re[i] * scale);
  for (int64_t i = 0; step == 2 && i < count; ++i) to[2 * i + 1] = static_cast<T>(x.im[i] * scale);
}

// Completes the spectrum of a real signal from its first half.
void Mirror(Signal& x, int64_t length) {
  for (int64_t i = 1; 2 * i < length; ++i) x.re[length - i] = x.re[i], x.im[length - i] = -x.im[i];
  x.im[0] = 0;
  if (length % 2 == 0) x.im[length / 2] = 0;
}

void Fourier(KernelContext& c, bool is_inverse) {
  const Tensor &in = c.input(0), &out = c.Allocate(0);
  if (out.size() == 0) return;
  const int64_t length = c.num_inputs() > 1 ? c.input(1).ToInt() : LastSize(in);
  Require(length < int64_t{1} << 30, "a transform of ", length, " elements is too long");
  auto plan = c.State<Plan>([&] { return std::make_shared<Plan>(length); });
  if (plan->length() != static_cast<size_t>(length)) plan = std::make_shared<Plan>(length);
  const bool is_half = !IsComplex(out.dtype()), is_single = PartType(in.dtype()) == DType::kFloat32;
  const int64_t count = std::min(is_half ? length / 2 + 1 : length, LastSize(in));
  ParallelFor(out.size() / LastSize(out), 1 + 8192 / length, [&](int64_t begin, int64_t end) {
    Signal x(plan->size());
    for (int64_t row = begin; row < end; ++row) {
      std::ranges::fill(x.re, 0);
      std::ranges::fill(x.im, 0);
      (is_single ? Load<float> : Load<double>)(in, row, count, x);
      if (is_half) Mirror(x, length);
      if (is_inverse) x.SwapParts();
      plan->Transform(x);
      if (is_inverse) x.SwapParts();
      (is_single ? Store<float> : Store<double>)(x, is_inverse ? 1.0 / length : 1.0, out, row);
    }
  });
}

void Forward(KernelContext& c) { Fourier(c, false); }
void Inverse(KernelContext& c) { Fourier(c, true); }

TF_REGISTER_KERNEL(FFT, kCpu, Forward);
TF_REGISTER_KERNEL(RFFT, kCpu, Forward);
TF_REGISTER_KERNEL(IFFT, kCpu, Inverse);
TF_REGISTER_KERNEL(IRFFT, kCpu, Inverse);

}  // namespace
}  // namespace tf
