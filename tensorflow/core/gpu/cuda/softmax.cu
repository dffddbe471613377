// Softmax and the cross-entropies, each in one launch. A row is read three times, and the later
// reads come from the cache.

#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {
namespace {

struct Sum {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct Maximum {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return Larger(a, b);
  }
};

template <typename T>
__global__ void __launch_bounds__(kThreads) SoftmaxKernel(SoftmaxRows task, int width) {
  const int groups = kThreads / width, lane = threadIdx.x % width;
  const T* logits = static_cast<const T*>(task.logits);
  const T* distributions = static_cast<const T*>(task.distributions);
  for (int64_t first = int64_t{blockIdx.x} * groups; first < task.rows;
       first += gridDim.x * groups) {
    // A group past the last row has nothing to read, but must take part in the folds.
    const int64_t row = first + threadIdx.x / width, start = row * task.classes;
    const int64_t end = row < task.rows ? start + task.classes : start;

    T largest = -INFINITY, total = 0, loss = 0;
#pragma unroll 4
    for (int64_t i = start + lane; i < end; i += width) largest = Larger(largest, logits[i]);
    largest = FoldGroup(largest, width, Maximum());
#pragma unroll 4
    for (int64_t i = start + lane; i < end; i += width) total += exp(logits[i] - largest);
    total = FoldGroup(total, width, Sum());

    const T scale = 1 / total, log_total = log(total);
    const int64_t label = task.labels != nullptr && row < task.rows ? start + task.labels[row] : -1;
    for (int64_t i = start + lane; i < end; i += width) {
      const T shifted = logits[i] - largest, logarithm = shifted - log_total;
      const T wanted = distributions != nullptr ? distributions[i] : T(i == label);
      if (distributions != nullptr || i == label) loss -= wanted * logarithm;
      static_cast<T*>(task.out)[i] = task.logarithm ? logarithm : exp(shifted) * scale - wanted;
    }
    if (task.loss == nullptr) continue;
    loss = FoldGroup(loss, width, Sum());
    if (row < task.rows && lane == 0) static_cast<T*>(task.loss)[row] = loss;
  }
}

}  // namespace

void Softmax(Type type, const SoftmaxRows& rows) {
  const int width = GroupWidth(rows.classes);
  WithFloating(type, [&](auto zero) {
    Launch(SoftmaxKernel<decltype(zero)>, DivideUp(rows.rows, kThreads / width), rows, width);
  });
}

}  // namespace tf::gpu
