// What the ops on text share.

#ifndef TENSORFLOW_CORE_IO_TEXT_H_
#define TENSORFLOW_CORE_IO_TEXT_H_

#include <algorithm>
#include <string_view>

#include "tensorflow/core/framework/op_call.h"

namespace tf::io {

inline constexpr std::string_view kWhitespace = " \t\n\v\f\r";

inline std::string_view Stripped(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

// Where element `i` of a broadcast result comes from.
inline int64_t SourceOf(int64_t i, const Shape& result, const Shape& own) {
  int64_t source = 0, stride = 1;
  for (int back = 1; back <= own.rank(); ++back) {
    const int64_t size = own[own.rank() - back], full = result[result.rank() - back];
    source += i % full % size * stride;
    stride *= size;
    i /= full;
  }
  return source;
}

// Sets element `i` of a tensor of 32 or 64 bits to the number that `text` spells, or fails.
void ParseInto(const Tensor& out, int64_t i, std::string_view text);

inline void ShapeOfInput(ShapeContext& c) { c.set_output(0, c.input(0)); }

}  // namespace tf::io

#endif  // TENSORFLOW_CORE_IO_TEXT_H_
