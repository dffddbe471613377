// Damaged files. Under the sanitizer this also shows that an error leaks nothing.

#include "tensorflow/core/image/codecs.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <random>
#include <vector>

#include "tensorflow/core/platform/error.h"

namespace tf::image {
namespace {

Tensor Pattern(DType dtype, int channels) {
  const Tensor image(dtype, {19, 22, channels});
  for (size_t i = 0; i < image.byte_size(); ++i) image.data<uint8_t>()[i] = i * i / 97;
  return image;
}

// The message of the kInvalidArgument that `decode` fails with, or "".
template <typename F>
std::string Refusal(const F& decode) {
  try {
    decode();
    return "";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), Code::kInvalidArgument) << error.what();
    return error.what();
  }
}

void Put32(std::string& file, size_t at, uint32_t number) {
  for (int i = 0; i < 4; ++i) file[at + i] = static_cast<char>(number >> (24 - 8 * i));
}

// Otherwise libpng would stop at the checksum, and never meet the damage.
void MendChecksums(std::string& file) {
  const auto* bytes = reinterpret_cast<const Bytef*>(file.data());
  for (size_t at = 8; at + 12 <= file.size();) {
    size_t length = 0;
    for (int i = 0; i < 4; ++i) length = length << 8 | bytes[at + i];
    if (at + 12 + length > file.size()) return;
    Put32(file, at + 8 + length, crc32(0, bytes + at + 4, length + 4));
    at += 12 + length;
  }
}

class Damage : public testing::Test {
 protected:
  void SetUp() override { testing::internal::CaptureStderr(); }
  void TearDown() override { EXPECT_EQ(testing::internal::GetCapturedStderr(), ""); }

  int Below(size_t count) { return random_() % count; }

  std::string Mutated(std::string file) {
    for (int count = 1 + Below(3); count > 0; --count) {
      const size_t at = Below(Below(2) ? file.size() : std::min<size_t>(file.size(), 40));
      const int kind = Below(8);
      if (kind == 0) file.erase(at + 1, Below(20));
      if (kind == 1) file.insert(at, file.substr(Below(file.size()), Below(40)));
      if (kind == 2) file[at] = static_cast<char>(Below(256));
      if (kind >= 3) file[at] ^= 1 << Below(kind);
    }
    return file;
  }

  static constexpr int kRounds = 4000;
  std::mt19937 random_{3};
};

TEST_F(Damage, JpegsAreDecodedOrRefused) {
  const std::string files[] = {
      EncodeJpeg(Pattern(DType::kUint8, 3), {}),
      EncodeJpeg(Pattern(DType::kUint8, 1), {.optimize_size = true}),
      EncodeJpeg(Pattern(DType::kUint8, 3), {.progressive = true, .xmp = "<x/>"}),
  };
  int refused = 0;
  for (int i = 0; i < kRounds; ++i) {
    const std::string file = Mutated(files[i % 3]);
    const std::vector<char> exact(file.begin(), file.end());  // No spare byte follows.
    JpegDecoding options{.channels = Below(2) * (1 + 2 * Below(2)),
                         .ratio = 1 << Below(4),
                         .fancy_upscaling = Below(2) == 0,
                         .accurate_dct = Below(2) == 0,
                         .recover_truncated = Below(4) == 0,
                         .acceptable_fraction = Below(3) / 2.0f};
    if (Below(2)) options.crop = {Below(4), Below(18), 1 + Below(9), 1 + Below(4)};
    refused += !Refusal([&] { DecodeJpeg({exact.data(), exact.size()}, options); }).empty();
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, kRounds * 9 / 10);
}

TEST_F(Damage, PngsAreDecodedOrRefused) {
  std::vector<std::string> files;
  for (int channels = 1; channels <= 4; ++channels)
    files.push_back(EncodePng(Pattern(channels % 2 ? DType::kUint8 : DType::kUint16, channels), 1));
  int refused = 0;
  for (int i = 0; i < kRounds; ++i) {
    std::string file = Mutated(files[i % 4]);
    MendChecksums(file);
    const std::vector<char> exact(file.begin(), file.end());
    const DType dtype = Below(2) ? DType::kUint8 : DType::kUint16;
    refused += !Refusal([&] { DecodePng({exact.data(), exact.size()}, Below(5), dtype); }).empty();
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, kRounds);
}

TEST_F(Damage, EveryTruncationIsRefused) {
  const Tensor image = Pattern(DType::kUint8, 3);
  const std::string jpeg = EncodeJpeg(image, {}), png = EncodePng(image, -1);
  // A JPEG's last two bytes only mark its end.
  for (size_t size = 0; size < jpeg.size() - 2; ++size) {
    EXPECT_EQ(Refusal([&] { DecodeJpeg(jpeg.substr(0, size), {}); }),
              "cannot decode the JPEG: the file is truncated");
  }
  for (size_t size = 0; size < png.size(); ++size) {
    EXPECT_EQ(Refusal([&] { DecodePng(png.substr(0, size), 0, DType::kUint8); }),
              "cannot decode the PNG: the file is truncated");
  }
}

TEST_F(Damage, AHugeHeaderIsRefused) {
  std::string jpeg = EncodeJpeg(Pattern(DType::kUint8, 3), {.progressive = true});
  Put32(jpeg, jpeg.find("\xff\xc2") + 5, 60000u << 16 | 3000);
  EXPECT_EQ(
      Refusal([&] { DecodeJpeg(jpeg, {.channels = 1, .ratio = 8}); }),
      "cannot decode the JPEG: it claims 60000 x 3000 x 3 samples, but must have fewer than 2^29");

  std::string png = EncodePng(Pattern(DType::kUint8, 4), -1);
  const auto refusal = [&](uint32_t columns, uint32_t rows) {
    Put32(png, 16, columns);
    Put32(png, 20, rows);
    MendChecksums(png);
    return Refusal([&] { DecodePng(png, 0, DType::kUint16); });
  };
  EXPECT_TRUE(refusal(0x7fffffff, 0x7fffffff).ends_with("fewer than 2^29"));
  EXPECT_TRUE(refusal(1 << 14, 1 << 13).ends_with("fewer than 2^29"));
  EXPECT_TRUE(refusal(1000001, 1).ends_with("at most 1000000"));
}

TEST_F(Damage, EndlessScansAreRefused) {
  std::string file = EncodeJpeg(Pattern(DType::kUint8, 1), {.progressive = true});
  const size_t last = file.rfind("\xff\xda");
  const std::string scan = file.substr(last, file.size() - 2 - last);
  for (int i = 0; i < 500; ++i) file.insert(last, scan);
  EXPECT_EQ(Refusal([&] { DecodeJpeg(file, {}); }),
            "cannot decode the JPEG: it has more than 500 scans");
}

}  // namespace
}  // namespace tf::image
