#include "tensorflow/core/framework/strided_slice.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

using Known = std::optional<int64_t>;

StridedSlice::Axis ResolveIndex(int64_t size, Known index, int axis) {
  if (!index || size == kUnknownDim) return {kUnknownDim, 1, 1};
  Require(*index >= -size && *index < size, "slice index ", *index, " of dimension ", axis,
          " out of bounds: its size is ", size);
  return {*index < 0 ? *index + size : *index, 1, 1};
}

StridedSlice::Axis ResolveRange(int64_t size, Known begin, bool from_start, Known end, bool to_end,
                                Known stride) {
  if (size == kUnknownDim || !stride || !(begin || from_start) || !(end || to_end)) {
    return {kUnknownDim, 1, kUnknownDim};
  }
  const int64_t step = *stride, low = step > 0 ? 0 : -1, high = size + low;
  const auto clamp = [&](int64_t i) { return std::clamp(i < 0 ? i + size : i, low, high); };
  const int64_t first = !from_start ? clamp(*begin) : step > 0 ? low : high;
  const int64_t span = (!to_end ? clamp(*end) : step > 0 ? high : low) - first;
  if (span == 0 || (span < 0) != (step < 0)) return {0, 1, 0};
  const int64_t count = span / step + (span % step != 0);
  return {first, count == 1 ? 1 : step, count};
}

}  // namespace

StridedSlice ResolveStridedSlice(const OpCall& call, const Shape& input, const PartialInts& begin,
                                 const PartialInts& end, const PartialInts& strides) {
  const int count = static_cast<int>(begin.size());
  Require(end.size() == begin.size() && strides.size() == begin.size() && count <= 32,
          "begin, end and strides must be equally long, with at most 32 entries");
  const auto mask = [&](const char* name) {
    return static_cast<uint64_t>(call.attr(name).AsInt()) & ((uint64_t{1} << count) - 1);
  };
  const uint64_t from_start = mask("begin_mask"), to_end = mask("end_mask");
  const uint64_t ellipsis = mask("ellipsis_mask"), added = mask("new_axis_mask") & ~ellipsis;
  const uint64_t shrunk = mask("shrink_axis_mask");
  Require(std::popcount(ellipsis) <= 1, "a slice can have only one ellipsis");
  const int indexed = count - std::popcount(ellipsis | added);
  Require(indexed <= input.rank(), "there are ", indexed, " indices, but the shape is ", input);

  StridedSlice slice;
  Ints dims;
  const auto take_the_rest = [&] {
    for (int n = input.rank() - indexed; n > 0; --n) {
      dims.push_back(input[slice.axes.size()]);
      slice.axes.push_back({0, 1, dims.back()});
    }
  };
  for (int i = 0; i < count; ++i) {
    const int axis = static_cast<int>(slice.axes.size());
    if (ellipsis >> i & 1) {
      take_the_rest();
    } else if (added >> i & 1) {
      dims.push_back(1);
    } else if (shrunk >> i & 1) {
      Require(strides[i].value_or(1) > 0, "the stride of a single index must be positive");
      slice.axes.push_back(ResolveIndex(input[axis], begin[i], axis));
    } else {
      Require(strides[i] != 0, "strides[", i, "] must not be zero");
      slice.axes.push_back(ResolveRange(input[axis], begin[i], from_start >> i & 1, end[i],
                                        to_end >> i & 1, strides[i]));
      dims.push_back(slice.axes.back().size);
    }
  }
  if (ellipsis == 0) take_the_rest();
  slice.shape = Shape(std::move(dims));
  return slice;
}

}  // namespace tf
