// Reductions over the rows that share an id, and counting.

#include <algorithm>
#include <cstring>
#include <vector>

#include "tensorflow/core/framework/indexing.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/reduce.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// Combines the rows of `data` into the `segments` rows of `out`, and skips negative ids. Each
// thread takes some of the segments, so the rows of each always meet in the same order.
void CombineSegments(BinaryLoop combine, const Tensor& data, const Ints& ids, int64_t segments,
                     const Tensor& if_empty, const Tensor& out) {
  if (out.size() == 0) return;
  CopyStrided(if_empty, Ints(out.shape().rank()), out);
  const int64_t width = out.size() / segments, bytes = width * SizeOf(out.dtype());
  const int64_t parts = width < 16 || data.size() < 2 * kGrain ? 1 : ThreadBudget();
  ParallelFor(segments, (segments - 1) / parts + 1, [&](int64_t begin, int64_t end) {
    std::vector<bool> started(end - begin);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] < begin || ids[i] >= end) continue;
      const char* from = data.data() + i * bytes;
      char* to = out.data() + ids[i] * bytes;
      started[ids[i] - begin] ? combine(to, true, from, true, to, width)
                              : void(std::memcpy(to, from, bytes));
      started[ids[i] - begin] = true;
    }
  });
}

template <BinaryLoop Loops::* combine>
void Unsorted(KernelContext& c) {
  const DType dtype = c.input_type(0);
  const Ints ids = SegmentIds(c);
  const int64_t segments = c.input(2).ToInt();
  const bool is_extreme = combine == &Loops::max || combine == &Loops::min;
  const Tensor if_empty = is_extreme ? FiniteBound(c.attr("T").AsType(), combine == &Loops::max)
                                     : Tensor::Scalar(dtype, combine == &Loops::mul);
  const BinaryLoop loop = LoopsFor(dtype).*combine;
  const Tensor& out = c.Allocate(0);
  CombineSegments(loop, c.input(0), ids, segments, if_empty, out);
  // The bound takes part in every segment, so the maximum of -inf alone is the lowest number.
  if (is_extreme && IsFloating(dtype))
    loop(out.data(), true, if_empty.data(), false, out.data(), out.size());
}

const Tensor& CombineSorted(KernelContext& c, BinaryLoop Loops::* combine) {
  const Tensor& data = c.input(0);
  const Ints ids = c.input(1).ToInts();
  Require(std::ranges::is_sorted(ids), "segment ids are not increasing");
  Require(ids.empty() || ids[0] >= 0, "segment ids must be >= 0");
  const Tensor& out = c.Allocate(0);
  CombineSegments(LoopsFor(data.dtype()).*combine, data, ids, out.shape()[0],
                  Tensor::Scalar(data.dtype(), combine == &Loops::mul), out);
  return out;
}

template <BinaryLoop Loops::* combine>
void Sorted(KernelContext& c) {
  CombineSorted(c, combine);
}

void SegmentMean(KernelContext& c) {
  const Tensor& out = CombineSorted(c, &Loops::add);
  if (out.size() == 0) return;
  Ints counts(out.shape()[0]);
  for (const int64_t id : c.input(1).ToInts()) ++counts[id];
  const int64_t width = out.size() / out.shape()[0];
  VisitNumeric(out.dtype(), [&]<typename T>(T) {
    T* sum = out.data<T>();
    for (const int64_t count : counts) {
      for (int64_t j = 0; j < width; ++j) *sum++ /= std::max<T>(count, 1);
    }
  });
}

// A matrix of values gets a row of bins for each of its rows, unless the output is a vector.
void CountValues(KernelContext& c, bool binary) {
  const Tensor& out = c.Allocate(0);
  Ints ids = c.input(0).ToInts();
  const int64_t bins = out.shape().dims().back();
  const int64_t length = out.shape().rank() == 2 ? c.input(0).shape()[1] : std::ssize(ids);
  for (int64_t i = 0; i < std::ssize(ids); ++i) {
    Require(ids[i] >= 0, "the values must be non-negative, but one is ", ids[i]);
    ids[i] = ids[i] < bins ? i / length * bins + ids[i] : -1;
  }
  const Tensor weights = c.input(2).size() > 0 && !binary
                             ? c.input(2)
                             : BroadcastTo(Tensor::Scalar(out.dtype(), 1), c.input(0).shape());
  const Loops& loops = LoopsFor(out.dtype());
  CombineSegments(binary ? loops.max : loops.add, weights, ids, out.size(),
                  Tensor::Scalar(out.dtype(), 0), out);
}

TF_REGISTER_KERNEL(UnsortedSegmentSum, kCpu, Unsorted<&Loops::add>);
TF_REGISTER_KERNEL(UnsortedSegmentProd, kCpu, Unsorted<&Loops::mul>);
TF_REGISTER_KERNEL(UnsortedSegmentMax, kCpu, Unsorted<&Loops::max>);
TF_REGISTER_KERNEL(UnsortedSegmentMin, kCpu, Unsorted<&Loops::min>);
TF_REGISTER_KERNEL(SegmentSum, kCpu, Sorted<&Loops::add>);
TF_REGISTER_KERNEL(SegmentProd, kCpu, Sorted<&Loops::mul>);
TF_REGISTER_KERNEL(SegmentMax, kCpu, Sorted<&Loops::max>);
TF_REGISTER_KERNEL(SegmentMin, kCpu, Sorted<&Loops::min>);
TF_REGISTER_KERNEL(SegmentMean, kCpu, SegmentMean);
TF_REGISTER_KERNEL(Bincount, kCpu, [](KernelContext& c) { CountValues(c, false); });
TF_REGISTER_KERNEL(DenseBincount, kCpu,
                   [](KernelContext& c) { CountValues(c, c.attr("binary_output").AsBool()); });

}  // namespace
}  // namespace tf
