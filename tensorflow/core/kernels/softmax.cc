// Softmax and losses.

#include <algorithm>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// An exponential costs several simple operations.
constexpr int64_t kSoftmaxGrain = kGrain / 4;

template <bool logarithm>
void Softmax(KernelContext& c) {
  const Tensor &x = c.input(0), &out = c.Allocate(0);
  if (x.size() == 0) return;
  const int64_t classes = x.shape().dims().back();
  const size_t row_bytes = classes * SizeOf(x.dtype());
  const SoftmaxLoop loop = LoopsFor(x.dtype()).softmax;
  ParallelFor(x.size() / classes, kSoftmaxGrain / classes, [&](int64_t begin, int64_t end) {
    char* to = out.data() + begin * row_bytes;
    loop(x.data() + begin * row_bytes, logarithm ? nullptr : to, logarithm ? to : nullptr,
         end - begin, classes);
  });
}

// Puts each row's softmax into `backprop`, and calls finish(row, its softmax, its log-softmax).
template <typename T>
void ForEachSoftmax(const Tensor& logits, const Tensor& backprop,
                    FunctionRef<void(int64_t, T*, T*)> finish) {
  const int64_t classes = logits.shape()[1];
  const SoftmaxLoop loop = LoopsFor(logits.dtype()).softmax;
  ParallelFor(logits.shape()[0], kSoftmaxGrain / classes, [&](int64_t begin, int64_t end) {
    const Tensor logarithms(logits.dtype(), {classes});
    for (int64_t row = begin; row < end; ++row) {
      T* probabilities = backprop.data<T>() + row * classes;
      loop(logits.data<T>() + row * classes, probabilities, logarithms.data(), 1, classes);
      finish(row, probabilities, logarithms.data<T>());
    }
  });
}

void CrossEntropy(KernelContext& c) {
  const Tensor &loss = c.Allocate(0), &backprop = c.Allocate(1);
  const Tensor logits = BroadcastTo(c.input(0), backprop.shape());
  const Tensor labels = BroadcastTo(c.input(1), backprop.shape());
  const int64_t classes = backprop.shape()[1];
  const Loops& loops = LoopsFor(loss.dtype());
  VisitFloating(loss.dtype(), [&]<typename T>(T) {
    if (classes == 0) return void(std::fill_n(loss.data<T>(), loss.size(), 0));
    ForEachSoftmax<T>(logits, backprop, [&](int64_t row, T* probabilities, T* logarithms) {
      const T* wanted = labels.data<T>() + row * classes;
      T sum;
      loops.mul(logarithms, true, wanted, true, logarithms, classes);
      loops.fold_add(logarithms, &sum, classes);
      loss.data<T>()[row] = 0 - sum;
      loops.sub(probabilities, true, wanted, true, probabilities, classes);
    });
  });
}

void SparseCrossEntropy(KernelContext& c) {
  const Tensor &loss = c.Allocate(0), &backprop = c.Allocate(1);
  const Ints labels = c.input(1).ToInts();
  const int64_t classes = backprop.shape()[1];
  for (const int64_t label : labels) {
    Require(label >= 0 && label < classes, "label ", label, " is outside the valid range [0, ",
            classes, ")");
  }
  VisitFloating(loss.dtype(), [&]<typename T>(T) {
    ForEachSoftmax<T>(c.input(0), backprop, [&](int64_t row, T* probabilities, T* logarithms) {
      loss.data<T>()[row] = 0 - logarithms[labels[row]];
      probabilities[labels[row]] -= 1;
    });
  });
}

void L2Loss(KernelContext& c) {
  const Tensor& x = c.input(0);
  VisitFloating(x.dtype(), [&]<typename T>(T) {
    constexpr int64_t kPiece = 1024;
    const Loops& loops = LoopsFor(x.dtype());
    double total = 0;
    for (int64_t i = 0; i < x.size(); i += kPiece) {
      const int64_t n = std::min(kPiece, x.size() - i);
      T squares[kPiece], sum;
      loops.square(x.data<T>() + i, squares, n);
      loops.fold_add(squares, &sum, n);
      total += sum;
    }
    *c.Allocate(0).data<T>() = static_cast<T>(total / 2);
  });
}

TF_REGISTER_KERNEL(L2Loss, kCpu, L2Loss);
TF_REGISTER_KERNEL(Softmax, kCpu, Softmax<false>);
TF_REGISTER_KERNEL(LogSoftmax, kCpu, Softmax<true>);
TF_REGISTER_KERNEL(SoftmaxCrossEntropyWithLogits, kCpu, CrossEntropy);
TF_REGISTER_KERNEL(SparseSoftmaxCrossEntropyWithLogits, kCpu, SparseCrossEntropy);

}  // namespace
}  // namespace tf
