#include "tensorflow/core/kernels/broadcast.h"

#include <algorithm>

#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

constexpr int64_t kBlock = 1024;

// How an operand is broadcast: each element is repeated `each` times, and then the whole of that.
struct Repetition {
  int64_t each = 1;
  bool is_regular = true;  // No repeated axis lies between two that are not.
};

Repetition RepetitionOf(const Shape& from, const Shape& to) {
  Repetition result;
  int64_t covered = 1;
  for (int i = 1; covered < from.num_elements(); ++i) {
    const int64_t size = from[from.rank() - i], wanted = to[to.rank() - i];
    if (size != wanted)
      covered == 1 ? void(result.each *= wanted) : void(result.is_regular = false);
    covered *= size;
  }
  return result;
}

// Writes `rows` runs of `each` copies, of the elements of `small` from `first` on, in a cycle.
void Spread(const Tensor& small, int64_t first, int64_t rows, int64_t each, void* out) {
  VisitSize(small.dtype(), [&]<typename T>(T) {
    const T* from = small.data<T>();
    T* to = static_cast<T*>(out);
    for (int64_t row = 0, size = small.size(), i = first % size; row < rows; ++row) {
      for (int64_t j = 0; j < each; ++j) *to++ = from[i];
      if (++i == size) i = 0;
    }
  });
}

}  // namespace

void Combine(BinaryLoop loop, const Tensor& x, const Tensor& y, const Tensor& out) {
  const bool x_full = x.size() == out.size();
  const Tensor &full = x_full ? x : y, &small = x_full ? y : x;
  const int64_t total = out.size(), size = SizeOf(x.dtype()), out_size = SizeOf(out.dtype());
  if (total < 2 * kBlock || full.size() != total || small.size() == total || small.size() == 1 ||
      size > 8) {
    return ApplyBinary(loop, x, y, out);
  }
  const Repetition repetition = RepetitionOf(small.shape(), out.shape());
  const int64_t each = repetition.each, period = each * small.size();
  // A short period is written out once. Otherwise each block needs its own, which only short runs
  // repay.
  const bool is_periodic = period <= kBlock / 4;
  if (!repetition.is_regular || !(is_periodic || (each > 1 && each < 16))) {
    return ApplyBinary(loop, x, y, out);
  }
  const int64_t unit = is_periodic ? period : each, block = kBlock / unit * unit;
  ParallelFor((total - 1) / block + 1, kGrain / block, [&](int64_t begin, int64_t end) {
    alignas(64) char spread[kBlock * 8];
    for (int64_t i = begin; i < end; ++i) {
      const int64_t at = i * block;
      if (i == begin || !is_periodic) Spread(small, at / each, block / each, each, spread);
      const char* dense = full.data() + at * size;
      loop(x_full ? dense : spread, true, x_full ? spread : dense, true, out.data() + at * out_size,
           std::min(block, total - at));
    }
  });
}

}  // namespace tf
