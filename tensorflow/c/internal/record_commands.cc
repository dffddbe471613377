// Writing and reading TFRecord files. Python keeps a stream to one thread at a time.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/io/records.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf::io {
namespace {

// `settings` are the fields of a Deflation.
TFI_COMMAND(open_records, "path, settings, buffer_size",
            [](const Bytes& path, const std::optional<std::vector<int>>& settings,
               int64_t buffer_size) {
              std::optional<Deflation> deflation;
              if (settings) {
                const std::vector<int>& field = *settings;
                Require(field.size() == 6, "compression has 6 settings");
                deflation = {field[0], field[1], field[2], field[3], field[4], field[5]};
              }
              const LongWork long_work;
              return std::make_shared<OutputStream>(*path, deflation ? &*deflation : nullptr,
                                                    buffer_size);
            });

TFI_COMMAND(write_record, "stream, data", [](OutputStream& stream, const Bytes& data) {
  const LongWork long_work;
  WriteRecord(stream, *data);
});

TFI_COMMAND(flush_records, "stream, closes", [](OutputStream& stream, bool closes) {
  const LongWork long_work;
  closes ? stream.Close() : stream.Flush();
});

// The bytes that write_record writes, for a file that Python has open itself.
TFI_COMMAND(frame_record, "data", [](const Bytes& data) {
  std::string record;
  FrameRecord(*data, [&](std::string_view part) { record += part; });
  return Bytes(std::move(record));
});

// For a file that is not compressed.
TFI_COMMAND(open_record_reader, "path", [](const Bytes& path) {
  const LongWork long_work;
  return std::make_shared<InputStream>(*path, Compression::kNone);
});

// The record at `offset`, or None at the end, and where the next one starts. After the end, or a
// failure, it may be asked again, since the file may have grown.
TFI_COMMAND(read_record, "stream, offset", [](InputStream& stream, int64_t offset) {
  const LongWork long_work;
  if (stream.offset() != offset) stream.SeekTo(offset);
  std::optional<Bytes> data;
  if (std::optional<std::string> record = ReadRecord(stream)) data = Bytes(std::move(*record));
  return std::tuple(std::move(data), stream.offset());
});

}  // namespace
}  // namespace tf::io
