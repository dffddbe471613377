#include "tensorflow/core/framework/window.h"

#include <algorithm>
#include <array>
#include <limits>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

constexpr int64_t kLongest = std::numeric_limits<int32_t>::max();

using Pair = std::array<int64_t, 2>;

Shape FourAxes(const Shape& shape, const char* what) {
  if (!shape.has_rank()) return Shape::OfRank(4);
  Require(shape.rank() == 4, what, " must have 4 axes, but has shape ", shape);
  return shape;
}

// The entries for rows and columns of an attr that has one for each axis.
Pair Spatial(const CallContext& c, const char* name, bool channels_first) {
  const Ints& values = c.attr(name).AsInts();
  Require(values.size() == 4, "'", name, "' must have 4 entries, not ", std::ssize(values));
  for (const int64_t value : values) {
    Require(value >= 1 && value <= kLongest, "'", name, "' must be from 1 to ", kLongest, ", not ",
            value);
  }
  if (values[0] != 1 || values[channels_first ? 1 : 3] != 1) {
    Fail(Code::kUnimplemented, "'", name, "' must be 1 for the batch and the channels");
  }
  return {values[1 + channels_first], values[2 + channels_first]};
}

// Before and after each of the four axes.
Ints ExplicitPadding(const CallContext& c, const std::string& padding, bool channels_first) {
  const bool allowed = std::ranges::any_of(
      c.call().op().attrs, [](const AttrDef& attr) { return attr.name == "explicit_paddings"; });
  const bool is_explicit = allowed && padding == "EXPLICIT";
  Require(is_explicit || padding == "SAME" || padding == "VALID", "'padding' must be SAME",
          allowed ? ", EXPLICIT" : "", " or VALID, not '", padding, "'");
  if (!is_explicit) {
    Require(!allowed || c.attr("explicit_paddings").AsInts().empty(),
            "'explicit_paddings' must be empty unless 'padding' is EXPLICIT");
    return Ints(8);
  }
  const Ints& pads = c.attr("explicit_paddings").AsInts();
  Require(pads.size() == 8, "'explicit_paddings' must have 8 entries, not ", std::ssize(pads));
  for (int i = 0; i < 8; ++i) {
    Require(pads[i] >= 0 && pads[i] <= kLongest, "a padding must be from 0 to ", kLongest, ", not ",
            pads[i]);
    Require(pads[i] == 0 || (i / 2 != 0 && i / 2 != (channels_first ? 1 : 3)),
            "the batch and the channels cannot be padded");
  }
  return pads;
}

void Settle(WindowAxis& axis, bool same) {
  Require(axis.size != 0, "a filter needs at least one row and one column");
  Require(std::max(axis.input, axis.size) <= kLongest,
          "a side of an image or filter cannot exceed ", kLongest);
  if (axis.input == kUnknownDim) return;
  if (same) axis.output = (axis.input + axis.stride - 1) / axis.stride;
  if (axis.size == kUnknownDim) return;
  const int64_t span = (axis.size - 1) * axis.dilation + 1;
  if (same) {
    const int64_t total = std::max<int64_t>((axis.output - 1) * axis.stride + span - axis.input, 0);
    Require(total <= kLongest, "the padding cannot exceed ", kLongest);
    axis.before = total / 2;
    axis.after = total - axis.before;
    return;
  }
  const int64_t padded = axis.before + axis.input + axis.after;
  axis.output = (padded - span + axis.stride) / axis.stride;
  Require(axis.output >= 0, "a window of size ", span, " does not fit an input of size ", padded);
}

ImageWindow Place(const CallContext& c, const Shape& given, bool first, Pair size, Pair dilation) {
  const Shape input = FourAxes(given, "the input");
  const Pair stride = Spatial(c, "strides", first);
  const std::string& padding = c.attr("padding").AsString();
  const Ints pads = ExplicitPadding(c, padding, first);
  const auto along = [&](int i) {
    const int at = 1 + first + i;
    WindowAxis axis{input[at],    size[i],          stride[i],  dilation[i],
                    pads[2 * at], pads[2 * at + 1], kUnknownDim};
    Settle(axis, padding == "SAME");
    return axis;
  };
  return {first, input[0], input[first ? 1 : 3], along(0), along(1)};
}

}  // namespace

Shape ImageWindow::OutputShape(int64_t output_channels) const {
  if (channels_first) return {batch, output_channels, rows.output, cols.output};
  return {batch, rows.output, cols.output, output_channels};
}

bool IsChannelsFirst(const CallContext& c) {
  const std::string& format = c.attr("data_format").AsString();
  Require(format == "NHWC" || format == "NCHW", "'data_format' must be NHWC or NCHW, not '", format,
          "'");
  return format == "NCHW";
}

ImageWindow ConvolutionWindow(const CallContext& c, const Shape& input, const Shape& filter) {
  const bool first = IsChannelsFirst(c);
  const Shape sizes = FourAxes(filter, "the filter");
  return Place(c, input, first, {sizes[0], sizes[1]}, Spatial(c, "dilations", first));
}

ImageWindow PoolingWindow(const CallContext& c, const Shape& input) {
  const bool first = IsChannelsFirst(c);
  const ImageWindow window = Place(c, input, first, Spatial(c, "ksize", first), {1, 1});
  for (const WindowAxis& axis : {window.rows, window.cols}) {
    Require(std::max(axis.before, axis.after) < axis.size,
            "the padding must be smaller than the window, whose size is ", axis.size);
  }
  return window;
}

}  // namespace tf
