// Filling a dense tensor from a sparse one.

#include <cstring>

#include "tensorflow/core/framework/gradient.h"
#include "tensorflow/core/framework/kernel.h"

namespace tf::io {
namespace {

void DenseShape(ShapeContext& c) {
  const Shape& indices = c.input(0);
  Require(!IsOpaque(c.input_type(2)) && indices.rank() <= 2 && c.input(2).rank() <= 1,
          "the indices must be a matrix at most, and the values a vector");
  c.InputOfRank(3, 0);
  if (indices.has_rank()) {
    Require(c.input(1).CompatibleWith({indices.rank() == 2 ? indices[1] : 1}), "indices of shape ",
            indices, " do not fit an output_shape of shape ", c.input(1));
    Require(
        c.input(2).rank() < 1 || c.input(2).CompatibleWith({indices.rank() > 0 ? indices[0] : 1}),
        "indices of shape ", indices, " do not fit values of shape ", c.input(2));
  }
  c.set_output(0, c.ValueAsShape(1));
}

void ToDense(KernelContext& c) {
  const Tensor &out = c.Allocate(0), &values = c.input(2);
  const size_t item = SizeOf(out.dtype());
  for (int64_t i = 0, size = out.size(); i < size; ++i)
    std::memcpy(out.data() + i * item, c.input(3).data(), item);
  const Ints indices = c.input(0).ToInts();
  const int64_t count = c.input(0).shape().rank() > 0 ? c.input(0).shape()[0] : 1;
  const bool is_ordered = c.attr("validate_indices").AsBool(), is_one = values.shape().rank() == 0;
  auto index = indices.begin();
  for (int64_t i = 0, previous = -1; i < count; ++i) {
    int64_t place = 0;
    for (const int64_t size : out.shape().dims()) {
      Require(*index >= 0 && *index < size, "index ", i, " is out of bounds for ", out.shape());
      place = place * size + *index++;
    }
    Require(!is_ordered || place > previous, "index ", i,
            " is out of order or repeated; sort the indices, or pass validate_indices=False");
    previous = place;
    std::memcpy(out.data() + place * item, values.data() + (is_one ? 0 : i * item), item);
  }
}

Expr Total(const Expr& x) {
  return Emit("Sum", {Emit("Reshape", {x, x.Indices({-1})}), x.Indices({0})});
}

void ToDenseGrad(GradientContext& c) {
  const int rank = c.input(0).shape().rank();
  const Expr indices = rank == 0 || rank == 1
                           ? Emit("Reshape", {c.input(0), c.input(0).Indices({-1, 1})})
                           : c.input(0);
  const Expr picked = Emit("GatherNd", {c.grad(), indices});
  c.Set(2, c.input(2).shape().rank() == 0 ? Total(picked) : picked);
  c.Set(3, Total(c.grad()) - Total(picked));
}

TF_REGISTER_OP(SparseToDense,
               .inputs =
                   "sparse_indices: Tindices; output_shape: Tindices; sparse_values: T; "
                   "default_value: T",
               .outputs = "dense: T",
               .attrs = "validate_indices: bool = true; T: type; Tindices: index",
               .shape = DenseShape, .doc = "Has the values at the indices, and else the default.");
TF_REGISTER_KERNEL(SparseToDense, kCpu, ToDense, {.all_types = true});
TF_REGISTER_GRADIENT(SparseToDense, ToDenseGrad);

}  // namespace
}  // namespace tf::io
