// What the shape functions of the array ops share.

#ifndef TENSORFLOW_CORE_OPS_ARRAY_SHAPES_H_
#define TENSORFLOW_CORE_OPS_ARRAY_SHAPES_H_

#include <cstdint>
#include <optional>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {

// The shape that input `i` holds as its value. A scalar counts as a vector of one size.
Shape ShapeFromValue(ShapeContext& c, int i);

// The value of an input that must have one element, if it is known.
std::optional<int64_t> SingleInt(ShapeContext& c, int i);

// In a graph, what is known of the elements of input `i`, if it could be a shape or part of one.
std::optional<PartialInts> ShapeLikeInts(ShapeContext& c, int i);

// Output 0 has the elements of input 0, in their order. Call it after set_output.
void PassOnInts(ShapeContext& c);

// Arithmetic on sizes that may be unknown. They fail on overflow.
int64_t AddSizes(int64_t a, int64_t b);
int64_t MultiplySizes(int64_t a, int64_t b);

// Axes [begin, end) of a shape that has a rank.
Shape Axes(const Shape& shape, int begin, int end);
// These give an unknown rank if they get one.
Shape Concatenate(const Shape& a, const Shape& b);
Shape WithAxis(const Shape& shape, int64_t axis, int64_t size);
Shape WithSize(const Shape& shape, int64_t axis, int64_t size);

}  // namespace tf

#endif  // TENSORFLOW_CORE_OPS_ARRAY_SHAPES_H_
