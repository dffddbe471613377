// Reads the text format of protocol buffers into a tree, with no schema.

#ifndef TENSORFLOW_CORE_EXCHANGE_TEXT_FORMAT_H_
#define TENSORFLOW_CORE_EXCHANGE_TEXT_FORMAT_H_

#include <string>
#include <string_view>
#include <vector>

namespace tf {

// `name: value` or `name { fields }`. A list in brackets gives one field for each item.
struct TextField {
  std::string name;
  std::string value;  // A number or a word as it is written, or a string's text.
  std::vector<TextField> fields;
  bool is_message = false;
};

// A string may also be the lines between `<<END` and `END`, as in TensorFlow's ApiDef files.
// Fails with kInvalidArgument, and a line number, if the text is malformed or nested too deeply.
std::vector<TextField> ParseTextFormat(std::string_view text);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_TEXT_FORMAT_H_
