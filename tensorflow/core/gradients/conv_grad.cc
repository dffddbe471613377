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
        version_(op_ == "Conv3D" ? "V2" : ""),
        attrs_(Pick(c, {"strides", "padding", "data_format", "dilations"})) {
    if (op_ != "Conv3D") attrs_.push_back({"explicit_paddings", c.attr("explicit_paddings")});
  }

  Expr Output(const Expr& input, const Expr& filter) const {
    return Emit(op_, {input, filter}, attrs_);
  }
  Expr Input(const Expr& like, const Expr& filter, const Expr& output) const {
    return Emit(op_ + "BackpropInput" + version_, {SizesOf(like), filter, output}, attrs_);
  }
  Expr Filter(const Expr& input, const Expr& like, const Expr& output) const {
    return Emit(op_ + "BackpropFilter" + version_, {input, SizesOf(like), output}, attrs_);
  }

 private:
  std::string op_, version_;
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
TF_REGISTER_GRADIENT(Conv3D, [](GradientContext& c) { OutputGrad(c, {c, "Conv3D"}); });
TF_REGISTER_GRADIENT(Conv3DBackpropInputV2,
                     [](GradientContext& c) { InputGrad(c, {c, "Conv3D"}); });
TF_REGISTER_GRADIENT(Conv3DBackpropFilterV2,
                     [](GradientContext& c) { FilterGrad(c, {c, "Conv3D"}); });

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

#define POOLING_GRADIENTS(max, avg)                                                            \
  TF_REGISTER_GRADIENT(max, [](GradientContext& c) {                                           \
    c.Set(0, Emit(#max "Grad", {c.input(), c.output(), c.grad()}, MaxPoolAttrs(c)));           \
  });                                                                                          \
  TF_REGISTER_GRADIENT(max##Grad, [](GradientContext& c) { Transposed(c, #max "GradGrad"); }); \
  TF_REGISTER_GRADIENT(max##GradGrad, [](GradientContext& c) { Transposed(c, #max "Grad"); }); \
  TF_REGISTER_GRADIENT(avg, [](GradientContext& c) {                                           \
    c.Set(0, Emit(#avg "Grad", {SizesOf(c.input()), c.grad()}, PoolAttrs(c)));                 \
  });                                                                                          \
  TF_REGISTER_GRADIENT(avg##Grad,                                                              \
                       [](GradientContext& c) { c.Set(1, Emit(#avg, {c.grad()}, PoolAttrs(c))); })

POOLING_GRADIENTS(MaxPool, AvgPool);
POOLING_GRADIENTS(MaxPool3D, AvgPool3D);

}  // namespace
}  // namespace tf
