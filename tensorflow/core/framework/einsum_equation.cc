#include "tensorflow/core/framework/einsum_equation.h"

#include <algorithm>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

std::string ParseSubscript(std::string_view text) {
  std::string labels(text);
  if (const size_t at = labels.find("..."); at != std::string::npos) labels.erase(at, 2);
  Require(std::ranges::count(labels, '.') == (labels.size() < text.size()), "the subscript '", text,
          "' can have one ellipsis, and no other dot");
  Require(labels.find_first_of(",->") == std::string::npos, "'", text, "' is not a subscript");
  return labels;
}

Ints Expand(const std::string& subscript, int64_t ellipsis_rank) {
  Ints labels;
  for (const unsigned char label : subscript) {
    if (label != '.') labels.push_back(label);
    for (int64_t i = -ellipsis_rank; label == '.' && i < 0; ++i) labels.push_back(i);
  }
  return labels;
}

}  // namespace

EinsumEquation::EinsumEquation(std::string_view text, int operands) {
  const size_t arrow = text.find("->");
  Require(arrow != std::string_view::npos, "the equation '", text, "' needs a '->'");
  output = ParseSubscript(text.substr(arrow + 2));
  const std::string_view left = text.substr(0, arrow);
  const size_t comma = left.find(',');
  inputs.push_back(ParseSubscript(left.substr(0, comma)));
  if (comma != std::string_view::npos) inputs.push_back(ParseSubscript(left.substr(comma + 1)));
  Require(std::ssize(inputs) == operands, "the equation '", text, "' does not have ", operands,
          " inputs");
  for (const char label : output) {
    Require(label == '.' || left.find(label) != std::string_view::npos, "the output of '", text,
            "' has a label that no input has");
  }
}

std::string EinsumText(const std::vector<std::string>& inputs, const std::string& output) {
  std::string text;
  for (const char label : inputs[0] + (inputs.size() > 1 ? "," + inputs[1] : "") + "->" + output) {
    text.append(label == '.' ? 3 : 1, label);
  }
  return text;
}

EinsumAxes::EinsumAxes(const EinsumEquation& equation, std::span<const Shape> shapes) {
  int64_t longest = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const std::string& subscript = equation.inputs[i];
    const int64_t dots = std::ranges::count(subscript, '.');
    const int64_t extra = shapes[i].rank() - (std::ssize(subscript) - dots);
    Require(dots > 0 ? extra >= 0 : extra == 0, "input ", i, " has shape ", shapes[i], ", but ",
            std::ssize(subscript) - dots, " labels");
    longest = std::max(longest, extra);
    inputs.push_back(Expand(subscript, extra));
    for (int axis = 0; axis < shapes[i].rank(); ++axis) {
      const int64_t label = inputs[i][axis], size = shapes[i][axis];
      int64_t& known = sizes.emplace(label, size).first->second;
      known = (label < 0 ? Broadcast({known}, {size}) : Merge({known}, {size}))[0];
    }
  }
  Require(longest == 0 || std::ranges::count(equation.output, '.') > 0,
          "the inputs' ellipsis covers ", longest, " axes, so the output needs one too");
  output = Expand(equation.output, longest);
}

Shape EinsumAxes::ShapeOf(const Ints& labels) const {
  Ints dims;
  for (const int64_t label : labels) dims.push_back(sizes.at(label));
  return Shape(std::move(dims));
}

}  // namespace tf
