// Running sums and products.

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

template <typename T, typename F>
void Scan(KernelContext& c, T identity, const F& f) {
  const Tensor &x = c.input(0), &out = c.Allocate(0);
  if (out.size() == 0) return;
  const Shape& shape = x.shape();
  const int axis = CanonicalAxis(c.input(1).ToInt(), shape.rank());
  const int64_t length = shape[axis], inner = shape.Product(axis + 1, shape.rank());
  const bool exclusive = c.attr("exclusive").AsBool(), reverse = c.attr("reverse").AsBool();
  const int64_t step = reverse ? -inner : inner, lag = exclusive ? step : 0;
  ParallelFor(shape.Product(0, axis), kGrain / (length * inner), [&](int64_t begin, int64_t end) {
    for (int64_t outer = begin; outer < end; ++outer) {
      const int64_t first = (outer * length + (reverse ? length - 1 : 0)) * inner;
      const T* from = x.data<T>() + first;
      T* to = out.data<T>() + first;
      for (int64_t j = 0; j < inner; ++j) to[j] = exclusive ? identity : from[j];
      for (int64_t at = step; at != length * step; at += step) {
        for (int64_t j = at; j < at + inner; ++j) to[j] = f(to[j - step], from[j - lag]);
      }
    }
  });
}

template <bool multiply>
void Cumulate(KernelContext& c) {
  VisitNumeric(c.input_type(0), [&]<typename T>(T) {
    // Integers go through the unsigned type, in which overflow wraps.
    using U = std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                 std::type_identity<T>>::type;
    Scan<U>(c, multiply ? 1 : 0, [](U x, U y) { return multiply ? x * y : x + y; });
  });
}

void CumulativeLogsumexp(KernelContext& c) {
  const DType stated = c.attr("T").AsType(), wide = c.input_type(0);
  VisitFloating(wide, [&]<typename T>(T) {
    const auto rounded = [=](T value) {  // TensorFlow takes each step in the stated type.
      if (stated == wide) return value;
      uint16_t bits;
      ConvertElements(wide, &value, stated, &bits, 1);
      ConvertElements(stated, &bits, wide, &value, 1);
      return value;
    };
    Scan(c, -std::numeric_limits<T>::infinity(), [=](T x, T y) {
      const T ratio = x == y ? 1 : rounded(std::exp(rounded(-std::fabs(x - y))));
      return rounded(std::max(x, y) + rounded(std::log1p(ratio)));
    });
  });
}

TF_REGISTER_KERNEL(Cumsum, kCpu, Cumulate<false>);
TF_REGISTER_KERNEL(Cumprod, kCpu, Cumulate<true>);
TF_REGISTER_KERNEL(CumulativeLogsumexp, kCpu, CumulativeLogsumexp);

}  // namespace
}  // namespace tf
