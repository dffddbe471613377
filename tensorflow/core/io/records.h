// TFRecord files. A record is its length in 8 bytes, their checksum, the data, and its checksum.

#ifndef TENSORFLOW_CORE_IO_RECORDS_H_
#define TENSORFLOW_CORE_IO_RECORDS_H_

#include <optional>
#include <string>
#include <string_view>

#include "tensorflow/core/io/streams.h"

namespace tf::io {

// Nothing at the end. Fails with kDataLoss on a damaged record, after which none can be found.
std::optional<std::string> ReadRecord(InputStream& in);

void WriteRecord(OutputStream& out, std::string_view data);

}  // namespace tf::io

#endif  // TENSORFLOW_CORE_IO_RECORDS_H_
