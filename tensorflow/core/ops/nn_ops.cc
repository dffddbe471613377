// Activations and losses.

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

TF_REGISTER_OP(Relu, .inputs = "features: T", .outputs = "activations: T", .attrs = "T: numeric",
               .shape = SameShape, .doc = "Returns max(features, 0), element by element.");

TF_REGISTER_OP(
    ReluGrad, .inputs = "gradients: T; features: T", .outputs = "backprops: T",
    .attrs = "T: floating",
    .shape = [](ShapeContext& c) { c.set_output(0, Merge(c.input(0), c.input(1))); },
    .doc = "Returns the gradients where the features are positive, and 0 elsewhere.");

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

}  // namespace
}  // namespace tf
