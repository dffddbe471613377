// Resizes [images, rows, columns, channels] of any real type to float32. The input is converted a
// row at a time, never as a whole.

#ifndef TENSORFLOW_CORE_IMAGE_RESAMPLE_H_
#define TENSORFLOW_CORE_IMAGE_RESAMPLE_H_

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/image/taps.h"

namespace tf::image {

// These fill `out`, which is not empty.
void Resample(const Tensor& images, const Taps& rows, const Taps& columns, const Tensor& out);

// Unlike a weighted sum, this keeps an area of one colour exactly as it is.
void ResampleBilinear(const Tensor& images, const Axis& rows, const Axis& columns,
                      const Tensor& out);

}  // namespace tf::image

#endif  // TENSORFLOW_CORE_IMAGE_RESAMPLE_H_
