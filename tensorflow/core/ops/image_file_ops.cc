// Ops that decode and encode images.

#include <algorithm>

#include "tensorflow/core/ops/array_shapes.h"

namespace tf {
namespace {

void CheckRange(ShapeContext& c, const char* attr, int64_t low, int64_t high) {
  const int64_t value = c.attr(attr).AsInt();
  Require(value >= low && value <= high, attr, " must be in [", low, ", ", high, "], not ", value);
}

Shape Decoded(ShapeContext& c) {
  c.InputOfRank(0, 0);
  const int64_t channels = c.attr("channels").AsInt();
  Require(channels >= 0 && channels <= 4 && channels != 2, "channels must be 0, 1, 3 or 4, not ",
          channels);
  return {kUnknownDim, kUnknownDim, channels == 0 ? kUnknownDim : channels};
}

void DecodePngShape(ShapeContext& c) { c.set_output(0, Decoded(c)); }

// An animation would have four axes, so TensorFlow's graphs know no rank.
void DecodeImageShape(ShapeContext& c) {
  const Shape shape = Decoded(c);
  if (!c.attr("expand_animations").AsBool()) c.set_output(0, shape);
}

void DecodeJpegShape(ShapeContext& c) {
  Ints dims = Decoded(c).dims();
  const int64_t ratio = c.attr("ratio").AsInt();
  Require(ratio == 1 || ratio == 2 || ratio == 4 || ratio == 8, "ratio must be 1, 2, 4 or 8, not ",
          ratio);
  const std::string& method = c.attr("dct_method").AsString();
  Require(method.empty() || method == "INTEGER_FAST" || method == "INTEGER_ACCURATE",
          "dct_method must be '', 'INTEGER_FAST' or 'INTEGER_ACCURATE', not '", method, "'");
  if (c.num_inputs() == 2) {
    Require(c.input(1).CompatibleWith({4}),
            "crop_window must be [top, left, height, width], but has shape ", c.input(1));
    const PartialInts window = c.ints(1).value_or(PartialInts(4));
    for (int i = 0; i < 2; ++i) dims[i] = std::max(window[2 + i].value_or(-1), kUnknownDim);
  }
  c.set_output(0, Shape(dims));
}

void ExtractShape(ShapeContext& c) {
  c.InputOfRank(0, 0);
  c.set_output(0, {3});
}

void EncodeJpegShape(ShapeContext& c) {
  const int64_t channels = c.InputOfRank(0, 3)[2];
  const std::string &format = c.attr("format").AsString(),
                    &unit = c.attr("density_unit").AsString();
  Require(format.empty() || format == "grayscale" || format == "rgb",
          "format must be '', 'grayscale' or 'rgb', not '", format, "'");
  Require(channels < 0 || (channels == 1 && format != "rgb") ||
              (channels == 3 && format != "grayscale"),
          "a JPEG has 1 channel ('grayscale') or 3 ('rgb'), but the image has ", channels,
          " and the format is '", format, "'");
  Require(unit == "in" || unit == "cm", "density_unit must be 'in' or 'cm', not '", unit, "'");
  CheckRange(c, "quality", 0, 100);
  CheckRange(c, "x_density", 0, 65535);
  CheckRange(c, "y_density", 0, 65535);
  c.set_output(0, {});
}

void EncodePngShape(ShapeContext& c) {
  CheckRange(c, "compression", -1, 9);
  const Shape& shape = c.input(0);
  if (!shape.has_rank()) return;
  Require(shape.rank() >= 3 && shape.dims().back() != 0 && shape.dims().back() <= 4,
          "an image is [rows, columns, 1 to 4 channels], but the shape is ", shape);
  c.set_output(0, Axes(shape, 0, shape.rank() - 3));
}

#define JPEG_ATTRS                                                                                \
  "channels: int = 0; ratio: int = 1; fancy_upscaling: bool = true; try_recover_truncated: bool " \
  "= false; acceptable_fraction: float = 1; dct_method: string = ''"

// A decoder's input is one string, however much work it means.
TF_REGISTER_OP(DecodeJpeg, .inputs = "contents: string", .outputs = "image: uint8",
               .attrs = JPEG_ATTRS, .shape = DecodeJpegShape, .slow = true,
               .doc = "Decodes a JPEG file, shrunk by `ratio`.");

TF_REGISTER_OP(DecodeAndCropJpeg, .inputs = "contents: string; crop_window: int32",
               .outputs = "image: uint8", .attrs = JPEG_ATTRS, .shape = DecodeJpegShape,
               .slow = true, .doc = "Decodes the part [top, left, height, width] of a JPEG file.");

TF_REGISTER_OP(DecodePng, .inputs = "contents: string", .outputs = "image: dtype",
               .attrs = "channels: int = 0; dtype: uint8|uint16 = uint8", .shape = DecodePngShape,
               .slow = true, .doc = "Decodes a PNG file.");

TF_REGISTER_OP(DecodeImage, .inputs = "contents: string", .outputs = "image: dtype",
               .attrs =
                   "channels: int = 0; dtype: uint8|uint16|float32 = uint8; "
                   "expand_animations: bool = true",
               .shape = DecodeImageShape, .slow = true, .doc = "Decodes a JPEG or PNG file.");

TF_REGISTER_OP(ExtractJpegShape, .inputs = "contents: string",
               .outputs = "image_shape: output_type", .attrs = "output_type: index = int32",
               .shape = ExtractShape,
               .doc = "Returns the rows, columns and channels that a JPEG file's header gives.");

TF_REGISTER_OP(EncodeJpeg, .inputs = "image: uint8", .outputs = "contents: string",
               .attrs =
                   "format: string = ''; quality: int = 95; progressive: bool = false; "
                   "optimize_size: bool = false; chroma_downsampling: bool = true; "
                   "density_unit: string = 'in'; x_density: int = 300; y_density: int = 300; "
                   "xmp_metadata: string = ''",
               .shape = EncodeJpegShape, .doc = "Encodes an image of 1 or 3 channels as JPEG.");

TF_REGISTER_OP(EncodePng, .inputs = "image: T", .outputs = "contents: string",
               .attrs = "compression: int = -1; T: uint8|uint16 = uint8", .shape = EncodePngShape,
               .doc = "Encodes each image of 1 to 4 channels as PNG.");

}  // namespace
}  // namespace tf
