// Activations, losses and rankings.

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

void SoftmaxShape(ShapeContext& c) {
  Require(c.input(0).rank() != 0, "logits must have at least one axis");
  SameShape(c);
}

void SetLossShapes(ShapeContext& c, const Shape& logits) {
  c.set_output(0, {logits[0]});
  c.set_output(1, logits);
}

void CrossEntropyShape(ShapeContext& c) {
  const Shape both = Broadcast(c.input(0), c.input(1));
  Require(!both.has_rank() || both.rank() == 2,
          "logits and labels must broadcast to a matrix, not ", both);
  SetLossShapes(c, both.has_rank() ? both : Shape::OfRank(2));
}

void SparseCrossEntropyShape(ShapeContext& c) {
  const Shape logits = c.InputOfRank(0, 2), labels = c.InputOfRank(1, 1);
  Require(labels.CompatibleWith({logits[0]}),
          "there must be one label for each row of logits, but ", "logits have shape ", logits,
          " and labels ", labels);
  Require(logits[1] != 0, "there must be at least one class, but logits have shape ", logits);
  SetLossShapes(c, logits);
}

void MergedShape(ShapeContext& c) { c.set_output(0, Merge(c.input(0), c.input(1))); }

// The gradient's op takes the activation's `features` or its `outputs`, as `given` says.
#define ACTIVATION_OPS(name, attributes, given, formula)                                          \
  TF_REGISTER_OP(name, .inputs = "features: T", .outputs = "activations: T", .attrs = attributes, \
                 .shape = SameShape, .doc = "Returns " formula " for each feature x.");           \
  TF_REGISTER_OP(name##Grad, .inputs = "gradients: T; " given ": T", .outputs = "backprops: T",   \
                 .attrs = attributes, .shape = MergedShape,                                       \
                 .doc = "Multiplies the gradients by the slope of " #name " at these " given ".")

ACTIVATION_OPS(Relu, "T: numeric", "features", "max(x, 0)");
ACTIVATION_OPS(Relu6, "T: numeric", "features", "min(max(x, 0), 6)");
ACTIVATION_OPS(LeakyRelu, "alpha: float = 0.2; T: floating = float32", "features",
               "x if it is positive, and otherwise alpha * x,");
ACTIVATION_OPS(Elu, "T: floating", "outputs", "x if it is positive, and otherwise exp(x) - 1,");
ACTIVATION_OPS(Selu, "T: floating", "outputs", "the self-normalizing, scaled form of Elu");
ACTIVATION_OPS(Softplus, "T: floating", "features", "log(1 + exp(x))");
ACTIVATION_OPS(Softsign, "T: floating", "features", "x / (1 + abs(x))");

TF_REGISTER_OP(Softmax, .inputs = "logits: T", .outputs = "softmax: T", .attrs = "T: floating",
               .shape = SoftmaxShape,
               .doc = "Returns exp(logits), scaled to sum to 1 along the last axis.");

TF_REGISTER_OP(LogSoftmax, .inputs = "logits: T", .outputs = "logsoftmax: T",
               .attrs = "T: floating", .shape = SoftmaxShape,
               .doc = "Returns the logarithm of the softmax along the last axis.");

TF_REGISTER_OP(SoftmaxCrossEntropyWithLogits, .inputs = "features: T; labels: T",
               .outputs = "loss: T; backprop: T", .attrs = "T: floating",
               .shape = CrossEntropyShape,
               .doc = "Returns each row's cross-entropy with a distribution, and its gradient.");

TF_REGISTER_OP(SparseSoftmaxCrossEntropyWithLogits, .inputs = "features: T; labels: Tlabels",
               .outputs = "loss: T; backprop: T", .attrs = "T: floating; Tlabels: index = int64",
               .shape = SparseCrossEntropyShape,
               .doc = "Returns each row's cross-entropy with a class index, and its gradient.");

TF_REGISTER_OP(
    L2Loss, .inputs = "t: T", .outputs = "output: T", .attrs = "T: floating",
    .shape = [](ShapeContext& c) { c.set_output(0, Shape()); },
    .doc = "Returns half the sum of the squares.");

void TopKShape(ShapeContext& c) {
  c.InputOfRank(1, 0);
  const int64_t k = c.value(1) != nullptr ? c.value(1)->ToInt() : kUnknownDim;
  Require(c.value(1) == nullptr || k >= 0, "k must not be negative, but is ", k);
  if (!c.input(0).has_rank()) return;
  Ints dims = c.input(0).dims();
  Require(!dims.empty(), "the input must have at least one axis");
  Require(dims.back() == kUnknownDim || dims.back() >= k, "the last axis of shape ", c.input(0),
          " has fewer than k = ", k, " elements");
  const DType index_type = c.attr("index_type").AsType();
  Require(index_type == DType::kInt64 || dims.back() <= int64_t{1} << (8 * SizeOf(index_type) - 1),
          index_type, " cannot index the last axis of shape ", c.input(0));
  dims.back() = k;
  for (const int i : {0, 1}) c.set_output(i, Shape(dims));
}

void InTopKShape(ShapeContext& c) {
  c.InputOfRank(2, 0);
  c.set_output(0, Merge({c.InputOfRank(0, 2)[0]}, c.InputOfRank(1, 1)));
}

TF_REGISTER_OP(TopKV2, .inputs = "input: T; k: Tk", .outputs = "values: T; indices: index_type",
               .attrs =
                   "sorted: bool = true; T: numeric; Tk: int16|index = int32; "
                   "index_type: int16|index = int32",
               .shape = TopKShape,
               .doc = "Returns the k largest elements along the last axis, and their indices.");

TF_REGISTER_OP(InTopKV2, .inputs = "predictions: float32; targets: T; k: T",
               .outputs = "precision: bool", .attrs = "T: index = int32", .shape = InTopKShape,
               .doc = "Returns for each row whether fewer than k predictions beat the target's.");

}  // namespace
}  // namespace tf
