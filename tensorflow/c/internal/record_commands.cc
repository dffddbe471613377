// tf.io.TFRecordWriter. Python keeps a writer to one thread at a time.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/io/records.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf::io {
namespace {

// (path, None or the fields of a Deflation, buffer size)
TFI_COMMAND(open_records, [](const Datum& args) -> Datum {
  const auto field = [&](int i) { return static_cast<int>(args[1][i].AsInt()); };
  std::optional<Deflation> deflation;
  if (!args[1].is_none()) deflation = {field(0), field(1), field(2), field(3), field(4), field(5)};
  const LongWork long_work;
  return Datum::Object(std::make_shared<OutputStream>(
      args[0].AsString(), deflation ? &*deflation : nullptr, args[2].AsInt()));
});

TFI_COMMAND(write_record, [](const Datum& args) -> Datum {
  const LongWork long_work;
  WriteRecord(*args[0].AsObject<OutputStream>(), args[1].AsString());
  return {};
});

// (writer, whether to close it)
TFI_COMMAND(flush_records, [](const Datum& args) -> Datum {
  const auto out = args[0].AsObject<OutputStream>();
  const LongWork long_work;
  args[1].AsBool() ? out->Close() : out->Flush();
  return {};
});

}  // namespace
}  // namespace tf::io
