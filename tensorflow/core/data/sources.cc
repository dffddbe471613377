// Datasets of what is in memory.

#include <limits>

#include "tensorflow/core/data/batch.h"
#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/framework/convert.h"

namespace tf::data {
namespace {

void OneElement(KernelContext& c) {
  SetSource(c, 1, [element = InputRange(c, 0, c.num_inputs())](int64_t) { return element; });
}

void Slices(KernelContext& c) {
  const Element whole = InputRange(c, 0, c.num_inputs());
  SetSource(c, RowCount(whole), [whole](int64_t i) { return Row(whole, i); });
}

void List(KernelContext& c) {
  const int64_t width = std::ssize(c.attr("output_types").AsTypes());
  Require(width > 0 && c.num_inputs() % width == 0, "each element needs ", width, " tensors");
  SetSource(c, c.num_inputs() / width, [width, all = InputRange(c, 0, c.num_inputs())](int64_t i) {
    return Element(all.begin() + i * width, all.begin() + (i + 1) * width);
  });
}

void Range(KernelContext& c) {
  const int64_t start = c.input(0).ToInt(), stop = c.input(1).ToInt(), step = c.input(2).ToInt();
  Require(step != 0, "step must not be 0");
  const std::vector<DType>& types = c.attr("output_types").AsTypes();
  Require(types.size() == 1 && (IsInteger(types[0]) || IsFloating(types[0])),
          "the type must be numeric");
  // Unsigned, since the distance may not fit in int64.
  const uint64_t first = start, last = stop, stride = step;
  uint64_t count = 0;
  if (step > 0 && start < stop) count = (last - first - 1) / stride + 1;
  if (step < 0 && start > stop) count = (first - last - 1) / -stride + 1;
  using Limits = std::numeric_limits<int64_t>;
  // A counter is a range up to the limit.
  const bool is_endless =
      (count > 0 && (stop == Limits::max() || stop == Limits::min())) || count > Limits::max();
  SetSource(c, is_endless ? kInfinite : static_cast<int64_t>(count),
            [=, dtype = types[0]](int64_t i) {
              const Tensor number(DType::kInt64, Shape());
              *number.data<int64_t>() = static_cast<int64_t>(first + i * stride);
              return Element{Convert(number, dtype)};
            });
}

#define COMPONENT_ATTRS \
  "Toutput_types: list(type); output_shapes: list(shape); metadata: string = ''"

TF_REGISTER_DATASET_WITH(TensorDataset, OneElement, "components: Toutput_types", COMPONENT_ATTRS,
                         "Has its inputs as its one element.");
TF_REGISTER_DATASET_WITH(TensorSliceDataset, Slices, "components: Toutput_types",
                         COMPONENT_ATTRS
                         "; is_files: bool = false; replicate_on_split: bool = false",
                         "Has the rows of its inputs.");
TF_REGISTER_DATASET(ListDataset, List, "tensors: Tinput_types", "Tinput_types: list(type);",
                    "Has its inputs, grouped into elements.");
TF_REGISTER_DATASET(RangeDataset, Range, "start: int64; stop: int64; step: int64",
                    "replicate_on_split: bool = false;", "Has evenly spaced numbers.");

}  // namespace
}  // namespace tf::data
