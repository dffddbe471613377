// Walks a dense output together with inputs of any strides, which is all that broadcasting and
// transposing are.

#ifndef TENSORFLOW_CORE_KERNELS_WALK_H_
#define TENSORFLOW_CORE_KERNELS_WALK_H_

#include <array>
#include <cstdint>
#include <initializer_list>

#include "tensorflow/core/framework/strides.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/platform/function_ref.h"

namespace tf {

// The fewest elements of simple work that are worth handing to another thread.
inline constexpr int64_t kGrain = 1 << 15;

// A stretch of the output. Each input is read from `start` in steps of `step` elements.
struct Stretch {
  static constexpr int kMaxInputs = 3;
  int64_t out;
  int64_t length;
  std::array<int64_t, kMaxInputs> start;
  std::array<int64_t, kMaxInputs> step;
};

// Covers `shape` with the longest stretches that the inputs' strides allow, in parallel.
void Walk(const Shape& shape, std::initializer_list<Ints> strides,
          FunctionRef<void(const Stretch&)> visit);

// These fill `out`, in parallel. The inputs of ApplyBinary are broadcast.
void ApplyUnary(UnaryLoop loop, const Tensor& x, const Tensor& out);
void ApplyBinary(BinaryLoop loop, const Tensor& x, const Tensor& y, const Tensor& out);
void CopyStrided(const Tensor& x, const Ints& strides, const Tensor& out, int64_t offset = 0);

// `x` itself if it has that shape already.
Tensor BroadcastTo(const Tensor& x, const Shape& shape);

// Like VisitPlain, for code that only moves elements and so cares only for their size.
template <typename F>
void VisitSize(DType dtype, const F& f) {
  switch (SizeOf(dtype)) {
    case 1:
      return f(uint8_t{});
    case 2:
      return f(uint16_t{});
    case 4:
      return f(uint32_t{});
    case 8:
      return f(uint64_t{});
    case 16:
      return f(std::array<uint64_t, 2>{});
  }
  FailOnDType(dtype);
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_WALK_H_
