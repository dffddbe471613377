// Reading features straight from the bytes of an Example message, by protobuf's rules.
// Features that nobody asks for are skipped, not checked. What is malformed fails with
// kInvalidArgument.

#ifndef TENSORFLOW_CORE_IO_EXAMPLE_H_
#define TENSORFLOW_CORE_IO_EXAMPLE_H_

#include <cstdint>
#include <string_view>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/platform/function_ref.h"

namespace tf::io {

// Calls `visit(key, entry)` for each entry of the map. Of several with one key, the last counts.
void ForEachFeature(std::string_view example,
                    FunctionRef<void(std::string_view, std::string_view)> visit);

// Returns how many values an entry has, or -1 if it has no list, and writes the first `capacity`
// of them. Strings are views into `entry`. Fails unless the list is of that type.
int64_t ReadFeature(std::string_view entry, DType dtype, void* out, int64_t capacity);

}  // namespace tf::io

#endif  // TENSORFLOW_CORE_IO_EXAMPLE_H_
