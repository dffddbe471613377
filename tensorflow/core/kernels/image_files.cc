// Decodes and encodes images. As in TensorFlow, each decoder takes either format.

#include <string>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/image/codecs.h"

namespace tf {
namespace {

// Otherwise it is a PNG.
bool IsJpeg(std::string_view file) {
  if (file.starts_with("\xff\xd8\xff")) return true;
  if (file.starts_with("\x89PNG\r\n\x1a\n")) return false;
  Require(!file.empty(), "the image file is empty");
  const bool is_webp = file.starts_with("RIFF") && file.size() >= 12 && file.substr(8, 4) == "WEBP";
  const std::string_view known = is_webp                    ? "WebP"
                                 : file.starts_with("GIF8") ? "GIF"
                                 : file.starts_with("BM")   ? "BMP"
                                                            : "";
  Require(known.empty(), known, " images are not supported. Convert the file to PNG or JPEG");
  Fail(Code::kInvalidArgument, "unknown image file format: it is neither JPEG nor PNG");
}

template <typename T>
Tensor Scaled(const Tensor& samples, DType dtype, T factor) {
  const Tensor out = Convert(samples, dtype);
  T* const values = out.data<T>();
  for (int64_t i = 0, n = out.size(); i < n; ++i) values[i] *= factor;
  return out;
}

// The output's type may be uint8, uint16 or float32, which is scaled to [0, 1].
void Decode(KernelContext& c, image::JpegDecoding options) {
  const std::string_view file = c.input(0).string();
  const DType dtype = c.output_spec(0).dtype;
  options.channels = c.attr("channels").AsInt();
  const bool is_jpeg = IsJpeg(file);
  Require(is_jpeg || !options.crop, "the file is a PNG, and only a JPEG can be cropped here");
  Tensor pixels = is_jpeg ? image::DecodeJpeg(file, options)
                          : image::DecodePng(file, options.channels,
                                             dtype == DType::kUint8 ? dtype : DType::kUint16);
  if (dtype == DType::kFloat32) pixels = Scaled(pixels, dtype, 1.0f / (is_jpeg ? 255 : 65535));
  if (dtype != pixels.dtype()) pixels = Scaled<uint16_t>(pixels, dtype, 256);
  c.set_output(0, std::move(pixels));
}

void DecodeAny(KernelContext& c) { Decode(c, {}); }

void DecodeJpeg(KernelContext& c) {
  image::JpegDecoding options{.ratio = static_cast<int>(c.attr("ratio").AsInt()),
                              .fancy_upscaling = c.attr("fancy_upscaling").AsBool(),
                              .accurate_dct = c.attr("dct_method").AsString() == "INTEGER_ACCURATE",
                              .recover_truncated = c.attr("try_recover_truncated").AsBool(),
                              .acceptable_fraction = c.attr("acceptable_fraction").AsFloat()};
  if (c.num_inputs() == 2) {
    const Ints window = c.input(1).ToInts();
    options.crop = {window[0], window[1], window[2], window[3]};
  }
  Decode(c, options);
}

void ExtractJpegShape(KernelContext& c) {
  const Shape shape = image::JpegShape(c.input(0).string());
  c.set_output(0, Tensor::FromInts(c.output_spec(0).dtype, shape.dims()));
}

void EncodeJpeg(KernelContext& c) {
  const image::JpegEncoding options{.quality = static_cast<int>(c.attr("quality").AsInt()),
                                    .progressive = c.attr("progressive").AsBool(),
                                    .optimize_size = c.attr("optimize_size").AsBool(),
                                    .chroma_downsampling = c.attr("chroma_downsampling").AsBool(),
                                    .density_per_cm = c.attr("density_unit").AsString() == "cm",
                                    .x_density = static_cast<int>(c.attr("x_density").AsInt()),
                                    .y_density = static_cast<int>(c.attr("y_density").AsInt()),
                                    .xmp = c.attr("xmp_metadata").AsString()};
  c.set_output(0, Tensor::String(image::EncodeJpeg(c.input(0), options)));
}

void EncodePng(KernelContext& c) {
  const Tensor &images = c.input(0), &files = c.Allocate(0);
  const Shape one(Ints(images.shape().dims().end() - 3, images.shape().dims().end()));
  for (int64_t i = 0; i < files.size(); ++i) {
    files.SetString(i, image::EncodePng(images.View(i * one.num_elements(), one),
                                        c.attr("compression").AsInt()));
  }
}

TF_REGISTER_KERNEL(DecodeImage, kCpu, DecodeAny, {.all_types = true});
TF_REGISTER_KERNEL(DecodePng, kCpu, DecodeAny, {.all_types = true});
TF_REGISTER_KERNEL(DecodeJpeg, kCpu, DecodeJpeg, {.all_types = true});
TF_REGISTER_KERNEL(DecodeAndCropJpeg, kCpu, DecodeJpeg, {.all_types = true});
TF_REGISTER_KERNEL(ExtractJpegShape, kCpu, ExtractJpegShape);
TF_REGISTER_KERNEL(EncodeJpeg, kCpu, EncodeJpeg, {.all_types = true});
TF_REGISTER_KERNEL(EncodePng, kCpu, EncodePng, {.all_types = true});

}  // namespace
}  // namespace tf
