// Ops that shift and scale each channel.

#include "tensorflow/core/framework/window.h"
#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

int64_t BiasChannels(ShapeContext& c) {
  const Shape& x = c.input(0);
  const bool first = IsChannelsFirst(c);
  if (!x.has_rank()) return kUnknownDim;
  Require(x.rank() >= 2, "the input needs at least 2 axes, but has shape ", x);
  return x[first ? 1 : x.rank() - 1];
}

void CheckPerChannel(ShapeContext& c, int i, int64_t channels) {
  Require(c.input(i).CompatibleWith({channels}), "'", c.call().op().inputs[i].name,
          "' must have one entry for each channel of shape ", c.input(0), ", but has shape ",
          c.input(i));
}

void BiasAddShape(ShapeContext& c) {
  CheckPerChannel(c, 1, BiasChannels(c));
  Ints dims = c.input(0).dims();
  if (dims.empty()) return;
  int64_t& channels = IsChannelsFirst(c) ? dims[1] : dims.back();
  if (channels == kUnknownDim) channels = c.InputOfRank(1, 1)[0];
  c.set_output(0, Shape(std::move(dims)));
}

TF_REGISTER_OP(BiasAdd, .inputs = "value: T; bias: T", .outputs = "output: T",
               .attrs = "T: numeric; data_format: string = 'NHWC'", .shape = BiasAddShape,
               .doc = "Adds a vector along the channels.");

TF_REGISTER_OP(
    BiasAddGrad, .inputs = "out_backprop: T", .outputs = "output: T",
    .attrs = "T: numeric; data_format: string = 'NHWC'",
    .shape = [](ShapeContext& c) { c.set_output(0, {BiasChannels(c)}); },
    .doc = "Sums over all axes but that of the channels.");

// Sets the first three outputs, which are like the input and two vectors, and returns their length.
int64_t SetNormalized(ShapeContext& c) {
  const std::string& format = c.attr("data_format").AsString();
  Require(format == "NHWC" || format == "NCHW" || format == "NDHWC" || format == "NCDHW",
          "'data_format' must be NHWC, NCHW, NDHWC or NCDHW, not '", format, "'");
  const Shape x = c.InputOfRank(0, format.size());
  const int64_t channels = x[format.find('C')];
  c.set_output(0, x);
  for (const int i : {1, 2}) c.set_output(i, {channels});
  return channels;
}

void BatchNormShape(ShapeContext& c) {
  const int64_t channels = SetNormalized(c);
  const bool reads_averages =
      !c.attr("is_training").AsBool() || c.attr("exponential_avg_factor").AsFloat() != 1;
  for (const int i : {1, 2}) CheckPerChannel(c, i, channels);
  for (const int i : {3, 4}) {
    CheckPerChannel(c, i, reads_averages ? channels : kUnknownDim);
    c.set_output(i, {channels});
  }
  if (c.num_outputs() > 5) c.set_output(5, Shape());
}

void BatchNormGradShape(ShapeContext& c) {
  const int64_t channels = SetNormalized(c);
  c.set_output(0, Merge(c.InputOfRank(0, c.attr("data_format").AsString().size()), c.input(1)));
  for (const int i : {2, 3, 4}) CheckPerChannel(c, i, channels);
  for (const int i : {3, 4}) c.set_output(i, {0});
}

#define NORM_ATTRS \
  "; epsilon: float = 0.0001; data_format: string = 'NHWC'; is_training: bool = true"
#define MIXED_TYPES "T: float16|bfloat16|float32; U: float32"

#define BATCH_NORM_OP(name, types, U, more)                                                       \
  TF_REGISTER_OP(name, .inputs = "x: T; scale: " U "; offset: " U "; mean: " U "; variance: " U,  \
                 .outputs = "y: T; batch_mean: " U "; batch_variance: " U "; reserve_space_1: " U \
                            "; reserve_space_2: " U more,                                         \
                 .attrs = types NORM_ATTRS "; exponential_avg_factor: float = 1.0",               \
                 .shape = BatchNormShape,                                                         \
                 .doc = "Normalizes each channel, in training by the batch's own statistics.")

BATCH_NORM_OP(FusedBatchNorm, "T: float32", "T", "");
BATCH_NORM_OP(FusedBatchNormV2, MIXED_TYPES, "U", "");
BATCH_NORM_OP(FusedBatchNormV3, MIXED_TYPES, "U", "; reserve_space_3: U");

#define BATCH_NORM_GRAD_OP(name, types, U, statistics, spare)                                  \
  TF_REGISTER_OP(name, .inputs = "y_backprop: T; x: T; " statistics,                           \
                 .outputs = "x_backprop: T; scale_backprop: " U "; offset_backprop: " U spare, \
                 .attrs = types NORM_ATTRS, .shape = BatchNormGradShape,                       \
                 .doc = "Returns the gradients of a batch norm, given its mean and variance.")

BATCH_NORM_GRAD_OP(FusedBatchNormGrad, "T: float32", "T",
                   "scale: T; reserve_space_1: T; reserve_space_2: T",
                   "; reserve_space_3: T; reserve_space_4: T");
BATCH_NORM_GRAD_OP(FusedBatchNormGradV2, MIXED_TYPES, "U",
                   "scale: float32; reserve_space_1: U; reserve_space_2: U",
                   "; reserve_space_3: U; reserve_space_4: U");
BATCH_NORM_GRAD_OP(FusedBatchNormGradV3, MIXED_TYPES, "U",
                   "scale: float32; reserve_space_1: U; reserve_space_2: U; reserve_space_3: U",
                   "; reserve_space_4: U; reserve_space_5: U");

}  // namespace
}  // namespace tf
