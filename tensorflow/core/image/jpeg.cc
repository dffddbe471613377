#include <algorithm>
#include <cstdio>  // jpeglib.h needs it.
#include <cstring>
#include <vector>

#include "jpeglib.h"
#include "tensorflow/core/image/codecs.h"
#include "tensorflow/core/image/guard.h"
#include "tensorflow/core/platform/error.h"

namespace tf::image {
namespace {

// Each scan of a progressive file may visit every block, however few bytes it has.
constexpr int kMostScans = 500;

// Owns a decompressor or a compressor, whose callbacks find `Self` through it.
template <typename Info, typename Self>
class Codec {
 protected:
  explicit Codec(const char* task) : guard_(task) {
    info_.client_data = this;
    info_.err = jpeg_std_error(&errors_);
    errors_.output_message = [](j_common_ptr) {};
    errors_.error_exit = [](j_common_ptr info) {
      char reason[JMSG_LENGTH_MAX];
      info->err->format_message(info, reason);
      Of(info).guard_.Escape(reason);
    };
  }
  Codec(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&info_)); }

  static Self& Of(auto* info) {
    return static_cast<Self&>(*static_cast<Codec*>(info->client_data));
  }

  Guard guard_;
  Info info_{};
  jpeg_error_mgr errors_;
};

class Decoder : public Codec<jpeg_decompress_struct, Decoder> {
 public:
  // Reads the header.
  Decoder(std::string_view file, const JpegDecoding& options)
      : Codec("cannot decode the JPEG"), options_(options) {
    source_.next_input_byte = reinterpret_cast<const JOCTET*>(file.data());
    source_.bytes_in_buffer = file.size();
    source_.init_source = source_.term_source = [](j_decompress_ptr) {};
    source_.resync_to_restart = jpeg_resync_to_restart;
    source_.fill_input_buffer = [](j_decompress_ptr info) { return Of(info).ReadPastEnd(); };
    source_.skip_input_data = [](j_decompress_ptr info, long count) {
      const size_t skipped = std::min<size_t>(std::max(count, 0L), info->src->bytes_in_buffer);
      info->src->next_input_byte += skipped;
      info->src->bytes_in_buffer -= skipped;
    };
    progress_.progress_monitor = [](j_common_ptr info) {
      if (Of(info).info_.input_scan_number > kMostScans)
        Of(info).guard_.Escape("it has more than 500 scans");
    };
    guard_.Run([&] {
      jpeg_create_decompress(&info_);
      info_.src = &source_;
      info_.progress = &progress_;
      jpeg_read_header(&info_, TRUE);
    });
  }

  Shape shape() const { return {info_.image_height, info_.image_width, info_.num_components}; }

  Tensor Decode() {
    const int channels = options_.channels ? options_.channels : std::min(info_.num_components, 3);
    Require(channels == 1 || channels == 3, "a JPEG gives 1 or 3 channels, not ", channels);
    guard_.CheckSize(info_.image_height, info_.image_width,
                     std::max(channels, info_.num_components));
    const bool has_inks = info_.jpeg_color_space == JCS_CMYK || info_.jpeg_color_space == JCS_YCCK;
    info_.out_color_space = channels == 1 ? JCS_GRAYSCALE : has_inks ? JCS_CMYK : JCS_RGB;
    info_.scale_num = 1;
    info_.scale_denom = options_.ratio;
    info_.do_fancy_upsampling = options_.fancy_upscaling;
    info_.dct_method = options_.accurate_dct ? JDCT_ISLOW : JDCT_IFAST;
    guard_.Run([&] { jpeg_start_decompress(&info_); });

    const int64_t rows = info_.output_height, columns = info_.output_width;
    const Rectangle part = options_.crop.value_or(Rectangle{0, 0, rows, columns});
    Require(part.top >= 0 && part.left >= 0 && part.height > 0 && part.width > 0 &&
                part.top + part.height <= rows && part.left + part.width <= columns,
            "the crop window [", part.top, ", ", part.left, ", ", part.height, ", ", part.width,
            "] must be a part of the image's ", rows, " x ", columns, " pixels");
    const Tensor image(DType::kUint8, {part.height, part.width, channels});
    std::vector<JSAMPLE> spare_row(columns * info_.output_components);
    if (guard_.Try([&] { ReadRows(part, image, spare_row.data()); })) return image;

    if (!is_truncated_ || static_cast<float>(rows_read_) / part.height <
                              std::min(options_.acceptable_fraction, 1.0f)) {
      guard_.FailWithReason();
    }
    std::fill(image.data() + rows_read_ * part.width * channels, image.data() + image.size(), 0);
    return image;
  }

 private:
  boolean ReadPastEnd() {
    static constexpr JOCTET kEnd[] = {0xff, JPEG_EOI};
    const bool may_recover = options_.recover_truncated && !is_truncated_;
    is_truncated_ = true;
    if (!may_recover) guard_.Escape("the file is truncated");
    source_.next_input_byte = kEnd;
    source_.bytes_in_buffer = sizeof(kEnd);
    return TRUE;
  }

  void ReadRows(const Rectangle& part, const Tensor& image, JSAMPROW spare_row) {
    JDIMENSION left = part.left, width = part.width;
    if (options_.crop) {
      jpeg_crop_scanline(&info_, &left, &width);  // It widens the part to the left, to a block.
      jpeg_skip_scanlines(&info_, part.top);
    }
    const bool has_inks = info_.out_color_space == JCS_CMYK;
    const int64_t row_bytes = part.width * image.shape()[2];
    const JSAMPLE* wanted = spare_row + (part.left - left) * info_.output_components;
    for (; rows_read_ < part.height; ++rows_read_) {
      JSAMPROW row = image.data<JSAMPLE>() + rows_read_ * row_bytes;
      const bool is_direct = !has_inks && width == part.width;
      if (jpeg_read_scanlines(&info_, is_direct ? &row : &spare_row, 1) != 1)
        guard_.Escape("a row is missing");
      if (has_inks) {
        InksToRgb(wanted, row, part.width);
      } else if (!is_direct) {
        std::memcpy(row, wanted, row_bytes);
      }
    }
  }

  // Adobe's files hold the complement of each ink.
  void InksToRgb(const JSAMPLE* cmyk, JSAMPLE* rgb, int64_t pixels) const {
    const int flip = info_.saw_Adobe_marker ? 0 : 255;
    for (int64_t i = 0; i < pixels; ++i, cmyk += 4) {
      for (int k = 0; k < 3; ++k) *rgb++ = (cmyk[k] ^ flip) * (cmyk[3] ^ flip) / 255;
    }
  }

  const JpegDecoding options_;
  jpeg_source_mgr source_;
  jpeg_progress_mgr progress_{};
  bool is_truncated_ = false;
  int64_t rows_read_ = 0;
};

class Encoder : public Codec<jpeg_compress_struct, Encoder> {
 public:
  Encoder() : Codec("cannot encode a JPEG") {
    sink_.init_destination = [](j_compress_ptr info) { Of(info).Flush(0); };
    sink_.empty_output_buffer = [](j_compress_ptr info) { return Of(info).Flush(sizeof(buffer_)); };
    sink_.term_destination = [](j_compress_ptr info) {
      Of(info).Flush(sizeof(buffer_) - info->dest->free_in_buffer);
    };
  }

  std::string Encode(const Tensor& image, const JpegEncoding& options) {
    const Shape& shape = image.shape();
    Require(std::min(shape[0], shape[1]) > 0 && std::max(shape[0], shape[1]) <= JPEG_MAX_DIMENSION,
            "a JPEG has 1 to ", JPEG_MAX_DIMENSION, " rows and columns, but the image is ", shape);
    const std::string xmp = Join({"http://ns.adobe.com/xap/1.0/", std::string(1, 0), options.xmp});
    Require(xmp.size() <= 65533, "xmp_metadata may have at most 65504 bytes");
    guard_.Run([&] {
      jpeg_create_compress(&info_);
      Configure(shape, options);
      jpeg_start_compress(&info_, TRUE);
      if (!options.xmp.empty()) {
        jpeg_write_marker(&info_, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(xmp.data()),
                          xmp.size());
      }
      for (int64_t y = 0; y < shape[0]; ++y) {
        JSAMPROW row = image.data<JSAMPLE>() + y * shape[1] * shape[2];
        jpeg_write_scanlines(&info_, &row, 1);
      }
      jpeg_finish_compress(&info_);
    });
    return std::move(file_);
  }

 private:
  void Configure(const Shape& shape, const JpegEncoding& options) {
    info_.dest = &sink_;
    info_.image_height = shape[0];
    info_.image_width = shape[1];
    info_.input_components = shape[2];
    info_.in_color_space = shape[2] == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, options.quality, /*force_baseline=*/TRUE);
    info_.optimize_coding = options.optimize_size;
    info_.density_unit = options.density_per_cm ? 2 : 1;
    info_.X_density = options.x_density;
    info_.Y_density = options.y_density;
    if (options.progressive) jpeg_simple_progression(&info_);
    if (!options.chroma_downsampling)
      info_.comp_info[0].h_samp_factor = info_.comp_info[0].v_samp_factor = 1;
  }

  boolean Flush(size_t count) {
    guard_.Append(file_, buffer_, count);
    sink_.next_output_byte = buffer_;
    sink_.free_in_buffer = sizeof(buffer_);
    return TRUE;
  }

  jpeg_destination_mgr sink_;
  JOCTET buffer_[1 << 14];
  std::string file_;
};

}  // namespace

Tensor DecodeJpeg(std::string_view file, const JpegDecoding& options) {
  return Decoder(file, options).Decode();
}

Shape JpegShape(std::string_view file) { return Decoder(file, {}).shape(); }

std::string EncodeJpeg(const Tensor& image, const JpegEncoding& options) {
  return Encoder().Encode(image, options);
}

}  // namespace tf::image
