// What the kernels of convolutions and pooling share. They all compute with the channels last.

#ifndef TENSORFLOW_CORE_KERNELS_IMAGES_H_
#define TENSORFLOW_CORE_KERNELS_IMAGES_H_

#include <cstdint>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/framework/window.h"
#include "tensorflow/core/platform/function_ref.h"

namespace tf {

// Images in the op's layout as NHWC. What is not a tensor stays so.
Tensor ChannelsLast(const ImageWindow& window, const Tensor& images);

// Sets output 0, which is images, from what `fill` writes as NHWC. It is not called for none.
void FillImages(KernelContext& c, const ImageWindow& window, FunctionRef<void(const Tensor&)> fill);

void SetToZero(const Tensor& x);

// Calls visit(output pixel, tap, input pixel, count) for the output pixels [begin, end), on all
// taps outside the padding. Pixels count through the batch. The count is 1 unless `join` asks for
// neighbouring taps that read neighbouring pixels to come in one call.
void ForEachTap(const ImageWindow& window, int64_t begin, int64_t end, bool join,
                FunctionRef<void(int64_t, int64_t, int64_t, int64_t)> visit);

inline int64_t OutputPixels(const ImageWindow& window) {
  return window.rows.output * window.cols.output;
}

// Sums over output pixels in parallel: add(begin, end, total) adds to a tensor like `out`.
// `grain` is the fewest pixels that are worth a thread.
void SumOverPixels(int64_t pixels, int64_t grain, const Tensor& out,
                   FunctionRef<void(int64_t, int64_t, const Tensor&)> add);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_IMAGES_H_
