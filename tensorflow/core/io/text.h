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

inline void ShapeOfInput(ShapeContext& c) { c.set_output(0, c.input(0)); }

}  // namespace tf::io

#endif  // TENSORFLOW_CORE_IO_TEXT_H_
