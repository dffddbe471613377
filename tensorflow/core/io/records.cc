#include "tensorflow/core/io/records.h"

#include <cstring>

#include "tensorflow/core/platform/crc32c.h"

namespace tf::io {
namespace {

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

std::optional<std::string> ReadRecord(InputStream& in) {
  if (in.Peek().empty()) return std::nullopt;
  const int64_t start = in.offset();
  std::string header, data, footer;
  const bool is_gzip = start == 0 && in.Peek().starts_with("\x1f\x8b\x08");
  if (!in.Read(12, header)) in.FailAt(start, "truncated record");
  if (MaskedCrc32c({header.data(), 8}) != Load<uint32_t>(header.data() + 8)) {
    in.FailAt(start, is_gzip      ? "corrupted record; for this file pass compression_type='GZIP'"
                     : start == 0 ? "corrupted record; is it a TFRecord file, and not compressed?"
                                  : "corrupted record: its length has the wrong checksum");
  }
  const auto length = Load<uint64_t>(header.data());
  if (length >= kRecordLimit) in.FailAt(start, "the record's length is past the limit of 2 GiB");
  if (!in.Read(length, data) || !in.Read(4, footer)) in.FailAt(start, "truncated record");
  if (MaskedCrc32c(data) != Load<uint32_t>(footer.data()))
    in.FailAt(start, "corrupted record: its data has the wrong checksum");
  return data;
}

void FrameRecord(std::string_view data, FunctionRef<void(std::string_view)> write) {
  const uint64_t length = data.size();
  Require(length < kRecordLimit, "a record must be shorter than 2 GiB; split it");
  for (const std::string_view part : {BytesOf(length), data}) {
    write(part);
    write(BytesOf(MaskedCrc32c(part)));
  }
}

void WriteRecord(OutputStream& out, std::string_view data) {
  FrameRecord(data, [&](std::string_view part) { out.Write(part); });
}

}  // namespace tf::io
