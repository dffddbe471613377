// Gradients of convolutions and pooling.

#include <string>
#include <utility>

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Expr SizesOf(const Expr& x) { return ShapeOf(x, DType::kInt32); }

Attrs Pick(GradientContext& c, std::initializer_list<std::string_view> names) {
  Attrs attrs;
  for (const std::string_view name : names) attrs.push_back({name, c.attr(name)});
  return attrs;
}

// A convolution and its two gradients are the derivatives of one form that is linear in the input,
// the filter and the output. So each is differentiated by the other two.
class Trio {
 public:
  Trio(GradientContext& c, std::string op)
      : op_(std::move(op)),
        attrs_(Pick(c, {"strides", "padding", "explicit_paddings", "data_format", "dilations"})) {}

  Expr Output(const Expr& input, const Expr& filter) const {
    return Emit(op_, {input, filter}, attrs_);
  }
  Expr Input(const Expr& like, const Expr& filter, const Expr& output) const {
    return Emit(op_ + "BackpropInput", {SizesOf(like), filter, output}, attrs_);
  }
  Expr Filter(const Expr& input, const Expr& like, const Expr& output) const {
    return Emit(op_ + "BackpropFilter", {input, SizesOf(like), output}, attrs_);
  }

 private:
  std::string op_;
  Attrs attrs_;
};

void OutputGrad(GradientContext& c, const Trio& trio) {
  if (c.needs(0)) c.Set(0, trio.Input(c.input(0), c.input(1), c.grad()));
  if (c.needs(1)) c.Set(1, trio.Filter(c.input(0), c.input(1), c.grad()));
}

void InputGrad(GradientContext& c, const Trio& trio) {
  if (c.needs(1)) c.Set(1, trio.Filter(c.grad(), c.input(1), c.input(2)));
  if (c.needs(2)) c.Set(2, trio.Output(c.grad(), c.input(1)));
}

void FilterGrad(GradientContext& c, const Trio& trio) {
  if (c.needs(0)) c.Set(0, trio.Input(c.input(0), c.grad(), c.input(2)));
  if (c.needs(2)) c.Set(2, trio.Output(c.input(0), c.grad()));
}

#define CONVOLUTION_GRADIENTS(op)                                                              \
  TF_REGISTER_GRADIENT(op, [](GradientContext& c) { OutputGrad(c, {c, #op}); });               \
  TF_REGISTER_GRADIENT(op##BackpropInput, [](GradientContext& c) { InputGrad(c, {c, #op}); }); \
  TF_REGISTER_GRADIENT(op##BackpropFilter, [](GradientContext& c) { FilterGrad(c, {c, #op}); })

CONVOLUTION_GRADIENTS(Conv2D);
CONVOLUTION_GRADIENTS(DepthwiseConv2dNative);

Attrs PoolAttrs(GradientContext& c) {
  return Pick(c, {"ksize", "strides", "padding", "data_format"});
}

Attrs MaxPoolAttrs(GradientContext& c) {
  Attrs attrs = PoolAttrs(c);
  if (c.attr("padding").AsString() == "EXPLICIT") {
    attrs.push_back({"explicit_paddings", c.attr("explicit_paddings")});
  }
  return attrs;
}

// MaxPoolGrad and MaxPoolGradGrad are linear in their last input, and each other's transposes.
void Transposed(GradientContext& c, const char* op) {
  for (const int i : {0, 1}) {
    if (c.needs(i)) c.Set(i, Emit("ZerosLike", {c.input(i)}));
  }
  if (c.needs(2)) c.Set(2, Emit(op, {c.input(0), c.input(1), c.grad()}, MaxPoolAttrs(c)));
}

TF_REGISTER_GRADIENT(MaxPool, [](GradientContext& c) {
  c.Set(0, Emit("MaxPoolGrad", {c.input(), c.output(), c.grad()}, MaxPoolAttrs(c)));
});
TF_REGISTER_GRADIENT(MaxPoolGrad, [](GradientContext& c) { Transposed(c, "MaxPoolGradGrad"); });
TF_REGISTER_GRADIENT(MaxPoolGradGrad, [](GradientContext& c) { Transposed(c, "MaxPoolGrad"); });
TF_REGISTER_GRADIENT(AvgPool, [](GradientContext& c) {
  c.Set(0, Emit("AvgPoolGrad", {SizesOf(c.input()), c.grad()}, PoolAttrs(c)));
});
TF_REGISTER_GRADIENT(AvgPoolGrad, [](GradientContext& c) {
  c.Set(1, Emit("AvgPool", {c.grad()}, PoolAttrs(c)));
});

}  // namespace
}  // namespace tf
