// JPEG and PNG, through libjpeg-turbo and libpng. An image is [rows, columns, channels].
// Bad input fails with kInvalidArgument, and nothing is printed.

#ifndef TENSORFLOW_CORE_IMAGE_CODECS_H_
#define TENSORFLOW_CORE_IMAGE_CODECS_H_

#include <optional>
#include <string>
#include <string_view>

#include "tensorflow/core/framework/tensor.h"

namespace tf::image {

struct Rectangle {
  int64_t top, left, height, width;
};

struct JpegDecoding {
  int channels = 0;  // 1 or 3. With 0, the file decides.
  int ratio = 1;     // 1, 2, 4 or 8.
  bool fancy_upscaling = true;
  bool accurate_dct = false;
  bool recover_truncated = false;  // What is missing becomes gray.
  float acceptable_fraction = 1;  // Otherwise so many of the rows must be there. The rest is black.
  std::optional<Rectangle> crop;
};

struct JpegEncoding {
  int quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool chroma_downsampling = true;
  bool density_per_cm = false;
  int x_density = 300, y_density = 300;
  std::string_view xmp;
};

Tensor DecodeJpeg(std::string_view file, const JpegDecoding& options);
// From the header alone.
Shape JpegShape(std::string_view file);
// The image is uint8, with 1 or 3 channels.
std::string EncodeJpeg(const Tensor& image, const JpegEncoding& options);

// `channels` is 1 to 4, or 0 for the file's own. `dtype` is uint8 or uint16.
Tensor DecodePng(std::string_view file, int channels, DType dtype);
// `compression` is zlib's level, or -1 for its default.
std::string EncodePng(const Tensor& image, int compression);

}  // namespace tf::image

#endif  // TENSORFLOW_CORE_IMAGE_CODECS_H_
