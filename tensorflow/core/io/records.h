// TFRecord files. A record is its length in 8 bytes, their checksum, the data, and its checksum.

#ifndef TENSORFLOW_CORE_IO_RECORDS_H_
#define TENSORFLOW_CORE_IO_RECORDS_H_

#include <optional>
#include <string>
#include <string_view>

#include "tensorflow/core/io/streams.h"
#include "tensorflow/core/platform/function_ref.h"

namespace tf::io {

// Compressed data can stand for any amount of memory, so a record must be shorter than this.
inline constexpr int64_t kRecordLimit = int64_t{1} << 31;

// Nothing at the end. Fails with kDataLoss on a damaged record, after which none can be found.
std::optional<std::string> ReadRecord(InputStream& in);

// Gives `write` the parts of the record in turn.
void FrameRecord(std::string_view data, FunctionRef<void(std::string_view)> write);

void WriteRecord(OutputStream& out, std::string_view data);

}  // namespace tf::io

#endif  // TENSORFLOW_CORE_IO_RECORDS_H_
