// Reductions. Sums are pairwise, so their error grows with the logarithm of the length, and the
// order of operations follows from the shape alone, never from the number of threads.

#include "tensorflow/core/kernels/reduce.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

struct Combiner {
  BinaryLoop combine;
  FoldLoop fold;
};

constexpr size_t kStripBytes = 2048;

// Combines `rows` rows of `width` elements, which lie `stride` elements apart, into `out`.
void CombineRows(const Combiner& op, size_t size, const char* in, int64_t rows, int64_t stride,
                 int64_t width, char* out) {
  const int64_t joined = stride > 1 && stride == width ? kStripBytes / size / width : 1;
  if (joined >= 8 && rows >= 2 * joined) {
    // Narrow rows would leave the vectors empty, so take many of them as one.
    alignas(64) char wide[kStripBytes];
    const int64_t rest = rows % joined;
    CombineRows(op, size, in, rows / joined, joined * width, joined * width, wide);
    op.combine(wide, true, in + (rows - rest) * width * size, true, wide, rest * width);
    return CombineRows(op, size, wide, joined, width, width, out);
  }
  if (rows > (stride == 1 ? 1024 : 32)) {
    alignas(64) char second[kStripBytes];
    const int64_t half = rows / 2;
    CombineRows(op, size, in, half, stride, width, out);
    CombineRows(op, size, in + half * stride * size, rows - half, stride, width, second);
    return op.combine(out, true, second, true, out, width);
  }
  if (stride == 1) return op.fold(in, out, rows);
  std::memcpy(out, in, width * size);
  for (int64_t row = 1; row < rows; ++row) {
    op.combine(out, true, in + row * stride * size, true, out, width);
  }
}

// Reduces each of `count` rows of `length` elements to one.
void FoldRows(const Combiner& op, DType dtype, const char* in, int64_t count, int64_t length,
              char* out) {
  const size_t size = SizeOf(dtype);
  if (length > 8 || IsComplex(dtype)) {
    for (int64_t i = 0; i < count; ++i) op.fold(in + i * length * size, out + i * size, length);
    return;
  }
  // Such rows would not fill a vector, so combine their columns.
  VisitPlain(dtype, [&]<typename T>(T) {
    constexpr int64_t kBlock = 256;
    T column[kBlock];
    for (int64_t top = 0; top < count; top += kBlock) {
      const int64_t n = std::min(kBlock, count - top);
      const T* from = reinterpret_cast<const T*>(in) + top * length;
      T* totals = reinterpret_cast<T*>(out) + top;
      for (int64_t j = 0; j < length; ++j) {
        T* to = j == 0 ? totals : column;
        for (int64_t i = 0; i < n; ++i) to[i] = from[i * length + j];
        if (j > 0) op.combine(totals, true, column, true, totals, n);
      }
    }
  });
}

// Reduces the middle axis of `x`, taken as [outer, rows, inner]. None of these is 0.
Tensor ReduceMiddle(const Combiner& op, const Tensor& x, int64_t outer, int64_t rows,
                    int64_t inner) {
  const size_t size = SizeOf(x.dtype());
  if (inner == 1 && rows <= 1024) {
    const Tensor out(x.dtype(), {outer});
    ParallelFor(outer, kGrain / rows, [&](int64_t begin, int64_t end) {
      FoldRows(op, x.dtype(), x.data() + begin * rows * size, end - begin, rows,
               out.data() + begin * size);
    });
    return out;
  }
  const int64_t width = std::min<int64_t>(inner, kStripBytes / size);
  const int64_t strips = (inner - 1) / width + 1;
  // A long axis is cut into blocks, so that threads can share even a single sum.
  const int64_t block_rows = std::min(rows, 4 * kGrain / width);
  const int64_t blocks = (rows - 1) / block_rows + 1;
  const Tensor out(x.dtype(), {outer * blocks * inner});
  ParallelFor(
      outer * blocks * strips, kGrain / (block_rows * width), [&](int64_t begin, int64_t end) {
        for (int64_t task = begin; task < end; ++task) {
          const int64_t out_row = task / strips, left = task % strips * width;
          const int64_t top = out_row % blocks * block_rows;
          CombineRows(op, size, x.data() + ((out_row / blocks * rows + top) * inner + left) * size,
                      std::min(block_rows, rows - top), inner, std::min(width, inner - left),
                      out.data() + (out_row * inner + left) * size);
        }
      });
  return blocks == 1 ? out : ReduceMiddle(op, out, outer, blocks, inner);
}

// `identity` is the result where there is nothing to combine.
Tensor Reduce(KernelContext& c, Tensor x, const Combiner& op, const Tensor& identity) {
  if (x.size() == 0) return BroadcastTo(identity, c.output_spec(0).shape);
  const Shape& shape = c.input(0).shape();
  std::vector<bool> reduced(shape.rank());
  for (const int64_t axis : c.input(1).ToInts()) reduced[CanonicalAxis(axis, shape.rank())] = true;
  // One pass for each run of neighbouring reduced axes, from the innermost out.
  int64_t inner = 1;
  for (int end = shape.rank(), begin; end > 0; end = begin) {
    for (begin = end - 1; begin > 0 && reduced[begin - 1] == reduced[end - 1];) --begin;
    const int64_t length = shape.Product(begin, end);
    if (!reduced[begin]) {
      inner *= length;
    } else if (length > 1) {
      x = ReduceMiddle(op, x, shape.Product(0, begin), length, inner);
    }
  }
  return x.Reshaped(c.output_spec(0).shape);
}

template <BinaryLoop Loops::* combine, FoldLoop Loops::* fold>
Tensor ReduceNumbers(KernelContext& c, const Tensor& x, const Tensor& identity) {
  const Loops& loops = LoopsFor(x.dtype());
  return Reduce(c, x, {loops.*combine, loops.*fold}, identity);
}

Tensor SumOf(KernelContext& c, const Tensor& x) {
  return ReduceNumbers<&Loops::add, &Loops::fold_add>(c, x, Tensor::Scalar(x.dtype(), 0));
}

void Prod(KernelContext& c) {
  const Tensor& x = c.input(0);
  c.set_output(0, ReduceNumbers<&Loops::mul, &Loops::fold_mul>(c, x, Tensor::Scalar(x.dtype(), 1)));
}

void Mean(KernelContext& c) {
  Tensor x = c.input(0);
  if (x.dtype() == DType::kInt32) {
    // The mean of int32 values always fits in one, although their sum may not.
    x = Convert(x, DType::kInt64);
  }
  const Tensor sum = SumOf(c, x);
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const int64_t count = x.size() / out.size();
  if (!IsInteger(x.dtype())) {
    // As in TensorFlow, the mean of no complex numbers is 0, where that of no floats is NaN.
    const int64_t divisor = IsComplex(x.dtype()) ? std::max<int64_t>(count, 1) : count;
    return ApplyBinary(LoopsFor(x.dtype()).div, sum, Tensor::Scalar(x.dtype(), divisor), out);
  }
  VisitInteger(out.dtype(), [&]<typename T>(T) {
    for (int64_t i = 0; i < out.size(); ++i) {
      out.data<T>()[i] = static_cast<T>(sum.data<int64_t>()[i] / std::max<int64_t>(count, 1));
    }
  });
}

void EuclideanNorm(KernelContext& c) {
  const DType dtype = c.input(0).dtype();
  const Tensor squares(dtype, c.input(0).shape());
  ApplyUnary(LoopsFor(dtype).square, c.input(0), squares);
  const Tensor sum = Convert(SumOf(c, squares), IsFloating(dtype) ? dtype : DType::kFloat64);
  ApplyUnary(LoopsFor(sum.dtype()).sqrt, sum, sum);
  c.set_output(0, Convert(sum, dtype));
}

// The value that no other is below (or above).
template <typename T>
T Bound(bool lowest) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) return lowest ? -Limits::infinity() : Limits::infinity();
  return lowest ? Limits::lowest() : Limits::max();
}

template <BinaryLoop Loops::* combine, FoldLoop Loops::* fold>
void Extreme(KernelContext& c) {
  const DType dtype = c.attr("T").AsType();
  const bool lowest = combine == &Loops::max;
  const Tensor identity = IsFloating(dtype)
                              ? Tensor::Scalar(ComputeType(dtype), Bound<double>(lowest))
                              : FiniteBound(dtype, lowest);
  c.set_output(0, ReduceNumbers<combine, fold>(c, c.input(0), identity));
}

template <auto f, bool identity>
void Logical(KernelContext& c) {
  c.set_output(0, Reduce(c, c.input(0), {ScalarBinary<bool, f>, ScalarFold<bool, f>},
                         Tensor::Scalar(DType::kBool, identity)));
}

// NaN never wins, unless there is nothing else.
template <typename T>
int64_t FindExtreme(const T* x, int64_t n, int64_t stride, bool largest) {
  int64_t best = 0;
  T value = Bound<T>(largest);
  for (int64_t i = 0; i < n; ++i, x += stride) {
    if (largest ? *x > value : *x < value) best = i, value = *x;
  }
  return best;
}

void ArgExtreme(KernelContext& c, bool largest) {
  const Tensor& x = c.input(0);
  const int axis = CanonicalAxis(c.input(1).ToInts()[0], x.shape().rank());
  const int64_t n = x.shape()[axis], inner = x.shape().Product(axis + 1, x.shape().rank());
  const TensorSpec& spec = c.output_spec(0);
  Ints found(spec.shape.num_elements());
  VisitPlain(x.dtype(), [&]<typename T>(T) {
    ParallelFor(found.size(), kGrain / n, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        found[i] = FindExtreme(x.data<T>() + i / inner * n * inner + i % inner, n, inner, largest);
      }
    });
  });
  c.set_output(0, Tensor::FromInts(spec.dtype, found).Reshaped(spec.shape));
}

TF_REGISTER_KERNEL(Sum, kCpu, [](KernelContext& c) { c.set_output(0, SumOf(c, c.input(0))); });
TF_REGISTER_KERNEL(Mean, kCpu, Mean);
TF_REGISTER_KERNEL(EuclideanNorm, kCpu, EuclideanNorm);
TF_REGISTER_KERNEL(Prod, kCpu, Prod);
TF_REGISTER_KERNEL(Max, kCpu, Extreme<&Loops::max, &Loops::fold_max>);
TF_REGISTER_KERNEL(Min, kCpu, Extreme<&Loops::min, &Loops::fold_min>);
TF_REGISTER_KERNEL(All, kCpu, Logical<kAnd, true>);
TF_REGISTER_KERNEL(Any, kCpu, Logical<kOr, false>);
TF_REGISTER_KERNEL(ArgMax, kCpu, [](KernelContext& c) { ArgExtreme(c, true); });
TF_REGISTER_KERNEL(ArgMin, kCpu, [](KernelContext& c) { ArgExtreme(c, false); });

}  // namespace

Tensor SumRows(const Tensor& x, int64_t length) {
  const Loops& loops = LoopsFor(x.dtype());
  return ReduceMiddle({loops.add, loops.fold_add}, x, x.size() / length, length, 1);
}

Tensor FiniteBound(DType dtype, bool lowest) {
  if (IsFloating(dtype)) {
    const double largest = LargestFloat(dtype);
    return Tensor::Scalar(ComputeType(dtype), lowest ? -largest : largest);
  }
  const uint64_t largest = ~uint64_t{0} >> (64 - 8 * SizeOf(dtype) + !IsUnsigned(dtype));
  const int64_t bound = !lowest ? largest : IsUnsigned(dtype) ? 0 : ~largest;
  return Tensor::FromInts(ComputeType(dtype), {bound}).Reshaped(Shape());
}
}  // namespace tf
