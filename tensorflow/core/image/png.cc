#include <png.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "tensorflow/core/image/codecs.h"
#include "tensorflow/core/image/guard.h"
#include "tensorflow/core/platform/error.h"

namespace tf::image {
namespace {

constexpr bool kSwapsBytes = std::endian::native == std::endian::little;
constexpr int64_t kLongestSide = 1000000;  // libpng's own limit.

Guard& GuardOf(png_structp png) { return *static_cast<Guard*>(png_get_error_ptr(png)); }

// Owns libpng's state for reading or for writing.
struct Png {
  explicit Png(bool is_reading)
      : guard(is_reading ? "cannot decode the PNG" : "cannot encode a PNG"), reads(is_reading) {
    guard.Run([&] {
      png = (reads ? png_create_read_struct : png_create_write_struct)(
          PNG_LIBPNG_VER_STRING, &guard,
          [](png_structp state, const char* reason) { GuardOf(state).Escape(reason); },
          [](png_structp, const char*) {});
      info = png_create_info_struct(png);
    });
    if (info != nullptr) return;
    Destroy();
    throw std::bad_alloc();
  }
  Png(const Png&) = delete;
  ~Png() { Destroy(); }

  void Destroy() {
    reads ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info);
  }

  Guard guard;
  const bool reads;
  png_structp png = nullptr;
  png_infop info = nullptr;
};

void ReadBytes(png_structp png, png_bytep out, size_t count) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) GuardOf(png).Escape("the file is truncated");
  std::copy_n(rest.data(), count, out);
  rest.remove_prefix(count);
}

void WriteBytes(png_structp png, png_bytep bytes, size_t count) {
  GuardOf(png).Append(*static_cast<std::string*>(png_get_io_ptr(png)), bytes, count);
}

int OwnChannels(const Png& p) {
  if (png_get_color_type(p.png, p.info) != PNG_COLOR_TYPE_PALETTE)
    return png_get_channels(p.png, p.info);
  return png_get_valid(p.png, p.info, PNG_INFO_tRNS) ? 4 : 3;
}

// Has libpng deliver gray or RGB, with alpha if `channels` is even.
void RequestFormat(const Png& p, int channels, DType dtype) {
  const bool has_color = png_get_color_type(p.png, p.info) & PNG_COLOR_MASK_COLOR;
  png_set_expand(p.png);
  channels % 2 ? png_set_strip_alpha(p.png) : png_set_add_alpha(p.png, 0xffff, PNG_FILLER_AFTER);
  if (has_color && channels < 3)
    png_set_rgb_to_gray_fixed(p.png, PNG_ERROR_ACTION_NONE, 29900, 58700);
  if (!has_color && channels >= 3) png_set_gray_to_rgb(p.png);
  dtype == DType::kUint8 ? png_set_strip_16(p.png) : png_set_expand_16(p.png);
  if (dtype == DType::kUint16 && kSwapsBytes) png_set_swap(p.png);
}

}  // namespace

Tensor DecodePng(std::string_view file, int channels, DType dtype) {
  Png p(/*is_reading=*/true);
  p.guard.Run([&] {
    // Text is of no use here, and a little of it can inflate to a lot.
    static constexpr png_byte kText[] = "iTXt\0tEXt\0zTXt";
    png_set_keep_unknown_chunks(p.png, PNG_HANDLE_CHUNK_NEVER, kText, 3);
    png_set_user_limits(p.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // It is checked below.
    png_set_read_fn(p.png, &file, ReadBytes);
    png_read_info(p.png, p.info);
  });
  const int64_t rows = png_get_image_height(p.png, p.info);
  const int64_t columns = png_get_image_width(p.png, p.info);
  if (channels == 0) channels = OwnChannels(p);
  p.guard.CheckSize(rows, columns, std::max(channels, OwnChannels(p)));
  Require(std::max(rows, columns) <= kLongestSide, "cannot decode the PNG: it claims ", rows, " x ",
          columns, " pixels, but a side may have at most ", kLongestSide);
  const Tensor image(dtype, {rows, columns, channels});
  const size_t row_bytes = image.byte_size() / rows;
  p.guard.Run([&] {
    RequestFormat(p, channels, dtype);
    const int passes = png_set_interlace_handling(p.png);
    png_read_update_info(p.png, p.info);
    if (png_get_rowbytes(p.png, p.info) != row_bytes) p.guard.Escape("its format is unexpected");
    for (int64_t i = 0; i < passes * rows; ++i)
      png_read_row(p.png, image.data<png_byte>() + i % rows * row_bytes, nullptr);
    png_read_end(p.png, p.info);
  });
  return image;
}

std::string EncodePng(const Tensor& image, int compression) {
  static constexpr int kColorTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                        PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const Shape& shape = image.shape();
  Require(std::min(shape[0], shape[1]) > 0 && std::max(shape[0], shape[1]) <= kLongestSide,
          "a PNG has 1 to ", kLongestSide, " rows and columns, but the image is ", shape);
  const size_t row_bytes = image.byte_size() / shape[0];
  const int bits = 8 * SizeOf(image.dtype());
  std::string file;
  Png p(/*is_reading=*/false);
  p.guard.Run([&] {
    png_set_write_fn(p.png, &file, WriteBytes, [](png_structp) {});
    png_set_compression_level(p.png, compression);
    png_set_IHDR(p.png, p.info, shape[1], shape[0], bits, kColorTypes[shape[2] - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(p.png, p.info);
    if (kSwapsBytes) png_set_swap(p.png);
    for (int64_t y = 0; y < shape[0]; ++y)
      png_write_row(p.png, image.data<png_byte>() + y * row_bytes);
    png_write_end(p.png, nullptr);
  });
  return file;
}

}  // namespace tf::image
