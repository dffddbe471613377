// The largest elements of rows.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// Elements of all types sort as one: by a key that is smaller for a larger element, then by index.
struct Entry {
  int64_t key, index;
  bool operator<(const Entry& other) const {
    return key != other.key ? key < other.key : index < other.index;
  }
};

// NaN is the largest, and the two zeros are equal.
template <typename T>
int64_t KeyOf(T x) {
  if constexpr (std::is_integral_v<T>) {
    return ~int64_t{x};
  } else {
    if (std::isnan(x)) return std::numeric_limits<int64_t>::min();
    const int64_t magnitude = std::bit_cast<int64_t>(std::abs(double{x}));
    return x < 0 ? magnitude : -magnitude;
  }
}

// The result is sorted whatever the attr `sorted` says, as it may be.
void TopK(KernelContext& c) {
  const Tensor &x = c.input(0), &values = c.Allocate(0);
  const Tensor indices(DType::kInt64, values.shape());
  const int64_t n = x.shape().dims().back(), k = values.shape().dims().back();
  const int64_t size = SizeOf(x.dtype());
  const auto rank = [&](int64_t begin, int64_t end) {
    std::vector<Entry> entries(n);
    for (int64_t row = begin; row < end; ++row) {
      VisitNumeric(x.dtype(), [&]<typename T>(T) {
        const T* from = x.data<T>() + row * n;
        for (int64_t i = 0; i < n; ++i) entries[i] = {KeyOf(from[i]), i};
      });
      if (k < n / 4) {
        std::partial_sort(entries.begin(), entries.begin() + k, entries.end());
      } else {
        std::sort(entries.begin(), entries.end());
      }
      for (int64_t i = 0; i < k; ++i) {
        indices.data<int64_t>()[row * k + i] = entries[i].index;
        std::memcpy(values.data() + (row * k + i) * size,
                    x.data() + (row * n + entries[i].index) * size, size);
      }
    }
  };
  if (values.size() > 0) ParallelFor(x.size() / n, kGrain / 8 / n, rank);
  c.set_output(1, Convert(indices, c.output_spec(1).dtype));
}

// A target that is out of range, or in a row with a value that is not finite, is not in the top.
void InTopK(KernelContext& c) {
  const Ints targets = c.input(1).ToInts();
  const int64_t classes = c.input(0).shape()[1], k = c.input(2).ToInt();
  const float* row = c.input(0).data<float>();
  bool* out = c.Allocate(0).data<bool>();
  for (const int64_t target : targets) {
    *out++ = target >= 0 && target < classes &&
             std::all_of(
                 row, row + classes, [](float x) { return std::isfinite(x); }) &&
             std::count_if(row, row + classes, [&](float x) { return x > row[target]; }) < k;
    row += classes;
  }
}

TF_REGISTER_KERNEL(TopKV2, kCpu, TopK);
TF_REGISTER_KERNEL(InTopKV2, kCpu, InTopK);

}  // namespace
}  // namespace tf
