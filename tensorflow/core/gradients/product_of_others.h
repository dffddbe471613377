// The derivative of a product by each of its factors.

#ifndef TENSORFLOW_CORE_GRADIENTS_PRODUCT_OF_OTHERS_H_
#define TENSORFLOW_CORE_GRADIENTS_PRODUCT_OF_OTHERS_H_

#include "tensorflow/core/gradients/helpers.h"

namespace tf {

// For each element, the product of the others in its group, without dividing by zero. `sum` and
// `product` give each element its group's total. Where exactly one of the others is zero, that
// element itself is the factor, which keeps the second derivative right.
template <typename Sum, typename Product>
Expr ProductOfOthers(const Expr& x, const Sum& sum, const Product& product) {
  const Expr zero = x.Scalar(0), one = x.Scalar(1), is_zero = Emit("Equal", {x, zero});
  const auto sum_of_others = [&](const Expr& v) { return sum(v) - v; };
  const Expr nonzero = Select(is_zero, one, x), other_zeros = sum_of_others(CastLike(is_zero, x));
  const Expr lone_zero =
      Select(Emit("Equal", {other_zeros, one}), sum_of_others(Select(is_zero, x, zero)), zero);
  return product(nonzero) / nonzero * Select(Emit("Equal", {other_zeros, zero}), one, lone_zero);
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_GRADIENTS_PRODUCT_OF_OTHERS_H_
