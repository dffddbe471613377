// Ops on ragged tensors, as the graphs of text models have them. Row splits say where each row
// starts, and where the last one ends.

#include <cmath>
#include <cstring>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/io/text.h"

namespace tf::io {
namespace {

Ints SplitsOf(const Tensor& tensor, int64_t count) {
  Require(tensor.shape().rank() == 1, "row splits must be a vector");
  Ints splits = tensor.ToInts();
  Require(
      !splits.empty() && splits[0] == 0 && std::ranges::is_sorted(splits) && splits.back() == count,
      "row splits must rise from 0 to ", count);
  return splits;
}

// Those of inputs [first, first + count), from the outermost on.
std::vector<Ints> NestedSplits(const KernelContext& c, int first, int count, const Tensor& values) {
  Require(values.shape().rank() > 0, "the values must have at least one axis");
  std::vector<Ints> levels(count);
  for (int64_t i = count - 1, rows = values.shape()[0]; i >= 0; rows = std::ssize(levels[i--]) - 1)
    levels[i] = SplitsOf(c.input(first + i), rows);
  return levels;
}

int64_t LongestRow(const Ints& splits) {
  int64_t longest = 0;
  for (size_t i = 1; i < splits.size(); ++i) longest = std::max(longest, splits[i] - splits[i - 1]);
  return longest;
}

Ints InnerDims(const Shape& shape) { return Ints(shape.dims().begin() + 1, shape.dims().end()); }

// The row splits of RaggedTensorToTensor, which may be given as the row of each value.
std::vector<Ints> Partitions(const KernelContext& c) {
  const std::vector<std::string>& kinds = c.attr("row_partition_types").AsStrings();
  std::vector<Ints> levels;
  int64_t rows = -1;
  for (size_t i = 0; i < kinds.size(); ++i) {
    const Tensor& given = c.input(3 + i);
    if (kinds[i] == "FIRST_DIM_SIZE" && i == 0) {
      rows = Shape({given.ToInt()})[0];
      continue;
    }
    if (kinds[i] == "ROW_SPLITS") {
      Require(given.size() > 0, "row splits cannot be empty");
      levels.push_back(SplitsOf(given, given.ToInts().back()));
    } else {
      Require(kinds[i] == "VALUE_ROWIDS" && rows >= 0, "a partition cannot be ", kinds[i], " here");
      const Ints ids = given.ToInts();
      Require(std::ranges::is_sorted(ids) && (ids.empty() || (ids[0] >= 0 && ids.back() < rows)),
              "the ids of rows must be sorted, and less than ", rows);
      Ints& splits = levels.emplace_back(rows + uint64_t{1});
      for (int64_t row = 0; row <= rows; ++row)
        splits[row] = std::ranges::lower_bound(ids, row) - ids.begin();
    }
    Require(rows < 0 || rows + 1 == std::ssize(levels.back()), "the partitions do not fit");
    rows = levels.back().back();
  }
  Require(!levels.empty() && rows == c.input(1).shape()[0], "the partitions do not fit the values");
  return levels;
}

void ToTensorShape(ShapeContext& c) {
  const std::vector<std::string>& kinds = c.attr("row_partition_types").AsStrings();
  Require(std::ssize(kinds) == c.num_inputs() - 3, "each partition needs a type");
  Require(c.input(1).rank() != 0 && c.input(0).rank() <= 1,
          "the values or the shape have a bad rank");
  if (!c.input(1).has_rank()) return;
  Ints dims(kinds.size() + (kinds[0] != "FIRST_DIM_SIZE"), kUnknownDim);
  for (const int64_t size : InnerDims(c.input(1))) dims.push_back(size);
  const std::optional<PartialInts> wanted = c.ints(0);
  Ints sizes(dims.size(), kUnknownDim);
  if (c.input(0).rank() == 1 && wanted) {
    sizes.clear();
    for (const auto size : *wanted) sizes.push_back(size.value_or(kUnknownDim));
  }
  c.set_output(0, Merge(Shape(dims), Shape(sizes)));
}

void ToTensor(KernelContext& c) {
  const Tensor &values = c.input(1), &padding = c.input(2);
  const std::vector<Ints> levels = Partitions(c);
  Ints dims = c.output_spec(0).shape.dims();
  if (dims[0] < 0) dims[0] = std::ssize(levels[0]) - 1;
  for (size_t i = 0; i < levels.size(); ++i) {
    if (dims[i + 1] < 0) dims[i + 1] = LongestRow(levels[i]);
  }
  const Shape element(InnerDims(values.shape()));
  Require(Broadcast(element, padding.shape()) == element, "the default does not fit an element");
  const Tensor& out = c.Allocate(0, Shape(dims));
  if (out.size() == 0) return;
  const size_t item = SizeOf(out.dtype()), bytes = element.num_elements() * item;
  for (int64_t i = 0; i < element.num_elements(); ++i)
    std::memcpy(out.data() + i * item,
                padding.data() + SourceOf(i, element, padding.shape()) * item, item);
  for (size_t at = bytes; at < out.byte_size(); at += bytes)
    std::memcpy(out.data() + at, out.data(), bytes);

  // Where each row, and at last each value, goes. It is -1 for one that is cut off.
  Ints places(levels[0].size() - 1);
  for (int64_t i = 0; i < std::ssize(places); ++i) places[i] = i < dims[0] ? i : -1;
  for (size_t level = 0; level < levels.size(); ++level) {
    const int64_t width = dims[level + 1];
    Ints inner;
    for (size_t row = 0; row < places.size(); ++row) {
      for (int64_t i = 0; i < levels[level][row + 1] - levels[level][row]; ++i)
        inner.push_back(places[row] >= 0 && i < width ? places[row] * width + i : -1);
    }
    places = std::move(inner);
  }
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= 0)
      std::memcpy(out.data() + places[i] * bytes, values.data() + i * bytes, bytes);
  }
}

void ToSparseShape(ShapeContext& c) {
  const Shape& values = c.input(c.num_inputs() - 1);
  const int64_t rank = values.has_rank() ? c.num_inputs() - 1 + values.rank() : kUnknownDim;
  c.set_output(0, {values.num_elements(), rank});
  c.set_output(1, {values.num_elements()});
  c.set_output(2, {rank});
}

void ToSparse(KernelContext& c) {
  const int depth = c.num_inputs() - 1;
  const Tensor& values = c.input(depth);
  const std::vector<Ints> levels = NestedSplits(c, 0, depth, values);
  Ints dims{std::ssize(levels[0]) - 1};
  for (const Ints& splits : levels) dims.push_back(LongestRow(splits));
  for (const int64_t size : InnerDims(values.shape())) dims.push_back(size);
  int64_t* indices = c.Allocate(0).data<int64_t>();
  for (int64_t i = 0; i < values.size(); ++i, indices += dims.size()) {
    int64_t rest = i;
    for (int axis = std::ssize(dims) - 1; axis > depth; rest /= dims[axis--])
      indices[axis] = rest % dims[axis];
    for (int axis = depth; axis > 0; --axis) {
      const Ints& splits = levels[axis - 1];
      const int64_t row = std::ranges::upper_bound(splits, rest) - splits.begin() - 1;
      indices[axis] = rest - splits[row];
      rest = row;
    }
    indices[0] = rest;
  }
  c.set_output(1, values.Reshaped({values.size()}));
  c.set_output(2, Tensor::FromInts(DType::kInt64, dims));
}

void GatherShape(ShapeContext& c) {
  const Shape &values = c.input(c.num_inputs() - 2), &indices = c.input(c.num_inputs() - 1);
  Require(values.rank() != 0, "the values must have at least one axis");
  Require(!indices.has_rank() || c.num_outputs() - 1 == c.num_inputs() - 2 + indices.rank() - 1,
          "OUTPUT_RAGGED_RANK does not fit the rank of the indices");
  for (int i = 0; i + 1 < c.num_outputs(); ++i) c.set_output(i, Shape::OfRank(1));
  if (!values.has_rank()) return;
  Ints dims = values.dims();
  dims[0] = kUnknownDim;
  c.set_output(c.num_outputs() - 1, Shape(dims));
}

void Gather(KernelContext& c) {
  const int depth = c.num_inputs() - 2;
  const Tensor &values = c.input(depth), &indices = c.input(depth + 1);
  std::vector<Ints> made;
  for (int axis = 1; axis < indices.shape().rank(); ++axis) {
    Ints& splits = made.emplace_back(indices.shape().Product(0, axis) + 1);
    for (size_t i = 0; i < splits.size(); ++i) splits[i] = i * indices.shape()[axis];
  }
  Ints rows = indices.ToInts();
  for (const Ints& splits : NestedSplits(c, 0, depth, values)) {
    Ints inner, &own = made.emplace_back(1);
    for (const int64_t row : rows) {
      Require(row >= 0 && row + 1 < std::ssize(splits), "the index ", row, " is out of range");
      for (int64_t i = splits[row]; i < splits[row + 1]; ++i) inner.push_back(i);
      own.push_back(std::ssize(inner));
    }
    rows = std::move(inner);
  }
  const int last = c.num_outputs() - 1;
  const size_t dropped = made.size() - last;  // A scalar index takes the outermost axis away.
  for (int i = 0; i < last; ++i)
    c.set_output(i, Tensor::FromInts(c.output_spec(i).dtype, made[dropped + i]));
  Ints dims = values.shape().dims();
  dims[0] = std::ssize(rows);
  const Tensor& out = c.Allocate(last, Shape(dims));
  const size_t bytes = out.size() == 0 ? 0 : out.byte_size() / rows.size();
  for (size_t i = 0; i < rows.size(); ++i)
    std::copy_n(values.data() + rows[i] * bytes, bytes, out.data() + i * bytes);
}

void RangeShape(ShapeContext& c) {
  Shape rows = Shape::OfRank(1);
  for (int i = 0; i < 3; ++i) {
    if (c.input(i).rank() > 0) rows = Merge(rows, c.input(i));
  }
  c.set_output(0, {rows[0] < 0 ? kUnknownDim : rows[0] + 1});
  c.set_output(1, Shape::OfRank(1));
}

void Range(KernelContext& c) {
  const int64_t known = c.output_spec(0).shape[0], rows = known < 0 ? 1 : known - 1;
  VisitNumeric(c.input_type(0), [&]<typename T>(T) {
    const auto at = [&](int input, int64_t row) {
      return c.input(input).data<T>()[c.input(input).shape().rank() > 0 ? row : 0];
    };
    Ints splits{0};
    for (int64_t row = 0; row < rows; ++row) {
      Require(at(2, row) != 0, "the step must not be 0");
      const long double span = static_cast<long double>(at(1, row)) - at(0, row);
      // Floats are counted in their own precision, as a step of 0.1 is expected to fit ten times.
      const long double steps =
          std::is_integral_v<T> ? span / at(2, row) : static_cast<T>(span) / at(2, row);
      Require(steps + splits.back() < INT32_MAX, "the ranges are too long");
      splits.push_back(splits.back() + (steps > 0 ? static_cast<int64_t>(std::ceil(steps)) : 0));
    }
    T* out = c.Allocate(1, {splits.back()}).data<T>();
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = splits[row]; i < splits[row + 1]; ++i)
        out[i] = i == splits[row] ? at(0, row) : out[i - 1] + at(2, row);
    }
    c.set_output(0, Tensor::FromInts(c.output_spec(0).dtype, splits));
  });
}

void Bincount(KernelContext& c) {
  const Ints ids = c.input(1).ToInts(), splits = SplitsOf(c.input(0), std::ssize(ids));
  const Tensor& weights = c.input(3);
  const int64_t size = c.input(2).ToInt();
  Require(size >= 0, "the size must not be negative");
  Require(weights.size() == 0 || weights.size() == std::ssize(ids), "each value needs a weight");
  const Tensor& out = c.Allocate(0, {std::ssize(splits) - 1, size});
  const bool is_binary = c.attr("binary_output").AsBool();
  VisitNumeric(out.dtype(), [&]<typename T>(T) {
    std::fill_n(out.data<T>(), out.size(), T{0});
    for (size_t row = 0; row + 1 < splits.size(); ++row) {
      for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
        Require(ids[i] >= 0, "the values must not be negative");
        if (ids[i] >= size) continue;
        T& bin = out.data<T>()[row * size + ids[i]];
        bin = is_binary ? 1 : bin + (weights.size() > 0 ? weights.data<T>()[i] : 1);
      }
    }
  });
}

void NGrams(KernelContext& c) {
  const Tensor& words = c.input(0);
  const Ints splits = SplitsOf(c.input(1), words.size());
  const int64_t pad_width = c.attr("pad_width").AsInt();
  const std::string &separator = c.attr("separator").AsString(),
                    &left = c.attr("left_pad").AsString(), &right = c.attr("right_pad").AsString();
  std::vector<std::string> grams;
  Ints ends{0};
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    const int64_t length = splits[row + 1] - splits[row];
    const auto add_all = [&](int64_t width) {
      Require(width > 0 && width <= 1 << 20, "an n-gram cannot have the width ", width);
      const int64_t pad = pad_width < 0 ? width - 1 : std::min(pad_width, width - 1);
      for (int64_t first = -pad; first + width <= length + pad; ++first) {
        std::string& gram = grams.emplace_back();
        for (int64_t i = first; i < first + width; ++i) {
          if (i > first) gram += separator;
          gram += i < 0 ? left : i >= length ? right : words.string(splits[row] + i);
        }
      }
    };
    // As in TensorFlow, padding alone makes no n-gram if all rows are empty.
    for (const int64_t width : words.size() > 0 ? c.attr("ngram_widths").AsInts() : Ints())
      add_all(width);
    if (std::ssize(grams) == ends.back() && length > 0 &&
        c.attr("preserve_short_sequences").AsBool()) {
      Require(pad_width >= 0, "preserve_short_sequences needs a pad_width");
      add_all(length + 2 * std::min<int64_t>(pad_width, INT32_MAX));
    }
    ends.push_back(std::ssize(grams));
  }
  const Tensor& out = c.Allocate(0, {std::ssize(grams)});
  for (int64_t i = 0; i < out.size(); ++i) out.SetString(i, std::move(grams[i]));
  c.set_output(1, Tensor::FromInts(c.input_type(1), ends));
}

TF_REGISTER_OP(RaggedTensorToTensor,
               .inputs =
                   "shape: Tshape; values: T; default_value: T; "
                   "row_partition_tensors: num_row_partition_tensors * Tindex",
               .outputs = "result: T",
               .attrs =
                   "T: plain|string; Tindex: index; Tshape: index; num_row_partition_tensors: int; "
                   "row_partition_types: list(string)",
               .shape = ToTensorShape, .doc = "Pads or cuts the rows of a ragged tensor.");
TF_REGISTER_KERNEL(RaggedTensorToTensor, kCpu, ToTensor, {.all_types = true});
TF_REGISTER_OP(RaggedTensorToSparse,
               .inputs = "rt_nested_splits: RAGGED_RANK * Tsplits; rt_dense_values: T",
               .outputs = "sparse_indices: int64; sparse_values: T; sparse_dense_shape: int64",
               .attrs = "RAGGED_RANK: int; T: plain|string; Tsplits: index = int64",
               .shape = ToSparseShape, .doc = "Turns a ragged tensor into a sparse one.");
TF_REGISTER_KERNEL(RaggedTensorToSparse, kCpu, ToSparse, {.all_types = true});
TF_REGISTER_OP(
    RaggedGather,
    .inputs =
        "params_nested_splits: PARAMS_RAGGED_RANK * Tsplits; "
        "params_dense_values: Tvalues; indices: Tindices",
    .outputs = "output_nested_splits: OUTPUT_RAGGED_RANK * Tsplits; output_dense_values: Tvalues",
    .attrs =
        "Tvalues: plain|string; Tindices: index; Tsplits: index = int64; "
        "PARAMS_RAGGED_RANK: int; OUTPUT_RAGGED_RANK: int",
    .shape = GatherShape, .doc = "Returns rows of a ragged tensor.");
TF_REGISTER_KERNEL(RaggedGather, kCpu, Gather, {.all_types = true});
TF_REGISTER_OP(RaggedRange, .inputs = "starts: T; limits: T; deltas: T",
               .outputs = "rt_nested_splits: Tsplits; rt_dense_values: T",
               .attrs = "T: float32|float64|index = int32; Tsplits: index = int64",
               .shape = RangeShape, .doc = "Returns a ragged tensor with a range in each row.");
TF_REGISTER_KERNEL(RaggedRange, kCpu, Range);
TF_REGISTER_OP(
    RaggedBincount, .inputs = "splits: int64; values: Tidx; size: Tidx; weights: T",
    .outputs = "output: T",
    .attrs = "Tidx: index; T: float32|float64|index; binary_output: bool = false",
    .shape =
        [](ShapeContext& c) {
          c.InputOfRank(2, 0);
          c.set_output(0, Shape::OfRank(2));
        },
    .doc = "Counts the values in each row of a ragged tensor.");
TF_REGISTER_KERNEL(RaggedBincount, kCpu, Bincount);
TF_REGISTER_OP(
    StringNGrams, .inputs = "data: string; data_splits: Tsplits",
    .outputs = "ngrams: string; ngrams_splits: Tsplits",
    .attrs =
        "separator: string; ngram_widths: list(int); left_pad: string; right_pad: string; "
        "pad_width: int; preserve_short_sequences: bool; Tsplits: index = int64",
    .shape =
        [](ShapeContext& c) {
          c.InputOfRank(0, 1);
          c.set_output(0, Shape::OfRank(1));
          c.set_output(1, c.InputOfRank(1, 1));
        },
    .doc = "Joins each run of neighbouring strings in the rows of a ragged tensor.");
TF_REGISTER_KERNEL(StringNGrams, kCpu, NGrams);

}  // namespace
}  // namespace tf::io
