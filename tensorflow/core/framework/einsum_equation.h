// The equation of an Einsum op, which its shape function, kernel and gradient all read.

#ifndef TENSORFLOW_CORE_FRAMEWORK_EINSUM_EQUATION_H_
#define TENSORFLOW_CORE_FRAMEWORK_EINSUM_EQUATION_H_

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/shape.h"

namespace tf {

// A subscript has a character for each label, and one dot for an ellipsis.
struct EinsumEquation {
  // Fails unless `text` is like "ab,b...->a...", with `operands` inputs, which must be 1 or 2.
  EinsumEquation(std::string_view text, int operands);

  std::vector<std::string> inputs;
  std::string output;
};

// The text for these subscripts.
std::string EinsumText(const std::vector<std::string>& inputs, const std::string& output);

// An equation with a label for each axis. Those of an ellipsis count down to -1.
struct EinsumAxes {
  // Fails if the shapes, whose ranks must be known, do not fit the equation or each other.
  EinsumAxes(const EinsumEquation& equation, std::span<const Shape> shapes);

  Shape ShapeOf(const Ints& labels) const;

  std::vector<Ints> inputs;
  Ints output;
  std::map<int64_t, int64_t> sizes;  // By label, after broadcasting.
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_EINSUM_EQUATION_H_
