// Gradients of biases and batch normalization.

#include <string>
#include <vector>

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Attrs FormatOf(GradientContext& c) { return {{"data_format", c.attr("data_format")}}; }

TF_REGISTER_GRADIENT(BiasAdd, [](GradientContext& c) {
  c.Set(0, c.grad());
  if (c.needs(1)) c.Set(1, Emit("BiasAddGrad", {c.grad()}, FormatOf(c)));
});

TF_REGISTER_GRADIENT(BiasAddGrad, [](GradientContext& c) {
  c.Set(0, Emit("BiasAdd", {Emit("ZerosLike", {c.input()}), c.grad()}, FormatOf(c)));
});

// As in TensorFlow, only the normalized output has a gradient, and given statistics get none.
void BatchNormGrad(GradientContext& c, const char* op) {
  if (!c.has_grad(0)) return;
  const bool training = c.attr("is_training").AsBool();
  std::vector<Expr> inputs{c.grad(), c.input(0), c.input(1)};
  for (const int i : {3, 4}) inputs.push_back(training ? c.output(i) : c.input(i));
  if (c.num_outputs() > 5) inputs.push_back(c.output(5));
  const std::vector<Expr> grads = EmitAll(op, inputs,
                                          {{"epsilon", c.attr("epsilon")},
                                           {"data_format", c.attr("data_format")},
                                           {"is_training", training}});
  for (const int i : {0, 1, 2}) c.Set(i, grads[i]);
}

// With z = (x - mean) * r and P(v) = v - Mean(v) - z * Mean(v * z), training gives the gradients
// scale * r * P(g), Sum(g * z) and Sum(g). Otherwise P(v) is v, and the statistics are constants.
void BatchNormGradGrad(GradientContext& c) {
  const std::string& format = c.attr("data_format").AsString();
  const bool training = c.attr("is_training").AsBool();
  Ints others, spread;
  for (int i = 0; i < std::ssize(format); ++i) {
    spread.push_back(format[i] == 'C' ? -1 : 1);
    if (format[i] != 'C') others.push_back(i);
  }
  const auto wide = [&](const Expr& v) { return CastLike(v, c.input(2)); };
  const auto channels = [&](const Expr& v) { return Emit("Reshape", {v, v.Indices(spread)}); };
  const auto mean = [&](const Expr& v) { return ReduceKeepingDims("Mean", v, v.Indices(others)); };

  const Expr g = wide(c.input(0)), x = wide(c.input(1)), scale = channels(c.input(2));
  const Expr centred = x - (training ? mean(x) : channels(c.input(3)));
  const Expr variance = training ? mean(centred * centred) : channels(c.input(4));
  const Expr r = Emit("Rsqrt", {variance + x.Scalar(c.attr("epsilon").AsFloat())}), z = centred * r;
  const auto project = [&](const Expr& v) { return training ? v - mean(v) - z * mean(v * z) : v; };

  const Expr a = wide(c.grad(0)), b = channels(c.grad(1)), by_scale = a * project(g) * r;
  c.Set(0, CastLike(scale * r * project(a) + b * z + channels(c.grad(2)), c.input(0)));
  c.Set(2, Emit("Sum", {by_scale, x.Indices(others)}));
  Expr by_x = b * g;
  if (training) {
    by_x = project(by_x - scale * r * (a * mean(g * z) + g * mean(a * z))) -
           scale * z * mean(by_scale);
  }
  c.Set(1, CastLike(by_x * r, c.input(1)));
}

#define BATCH_NORM_GRADIENTS(version)                                    \
  TF_REGISTER_GRADIENT(FusedBatchNorm##version, [](GradientContext& c) { \
    BatchNormGrad(c, "FusedBatchNormGrad" #version);                     \
  });                                                                    \
  TF_REGISTER_GRADIENT(FusedBatchNormGrad##version, BatchNormGradGrad)

BATCH_NORM_GRADIENTS();
BATCH_NORM_GRADIENTS(V2);
BATCH_NORM_GRADIENTS(V3);

}  // namespace
}  // namespace tf
