// Parsing Example messages into dense and sparse tensors.

#include <algorithm>
#include <cstring>
#include <utility>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/io/example.h"
#include "tensorflow/core/platform/threads.h"

namespace tf::io {
namespace {

enum Input { kSerialized, kNames, kSparseKeys, kDenseKeys, kRaggedKeys, kFirstDefault };

void ParseShape(ShapeContext& c) {
  if (!c.attr("ragged_value_types").AsTypes().empty() ||
      !c.attr("ragged_split_types").AsTypes().empty() || c.input(kRaggedKeys).num_elements() > 0) {
    Fail(Code::kUnimplemented, "ragged features are not supported");
  }
  for (const char* attr : {"sparse_types", "Tdense"}) {
    for (const DType dtype : c.attr(attr).AsTypes()) {
      Require(dtype == DType::kFloat32 || dtype == DType::kInt64 || dtype == DType::kString,
              "a feature is float32, int64 or string, not ", dtype);
    }
  }
  const Shape& batch = c.input(kSerialized);
  Require(batch.rank() <= 1, "the examples must be a scalar or a vector, not of shape ", batch);
  Require(c.input(kNames).num_elements() == 0 || c.input(kNames).CompatibleWith(batch),
          "there must be a name for each example, or none");
  const std::vector<Shape>& shapes = c.attr("dense_shapes").AsShapes();
  const int sparse = static_cast<int>(c.attr("num_sparse").AsInt());
  Require(std::ssize(c.attr("sparse_types").AsTypes()) == sparse &&
              c.input(kSparseKeys).CompatibleWith({sparse}) &&
              std::ssize(shapes) == c.num_inputs() - kFirstDefault &&
              c.input(kDenseKeys).CompatibleWith({std::ssize(shapes)}),
          "each key needs one type, and each dense key a shape and a default");
  const int64_t rank = batch.has_rank() ? batch.rank() + 1 : kUnknownDim;
  for (int i = 0; i < sparse; ++i) {
    c.set_output(i, {kUnknownDim, rank});
    c.set_output(sparse + i, Shape::OfRank(1));
    c.set_output(2 * sparse + i, {rank});
  }
  for (int i = 0; i < std::ssize(shapes); ++i) {
    const Ints& own = shapes[i].dims();
    const Shape& fallback = c.input(kFirstDefault + i);
    Require(shapes[i].has_rank() && std::count(own.begin() + !own.empty(), own.end(), -1) == 0,
            "only the first size of a feature may be unknown, but its shape is ", shapes[i]);
    Require(shapes[i].fully_defined()
                ? fallback.num_elements() == 0 || fallback.CompatibleWith(shapes[i])
                : !fallback.fully_defined() || fallback.num_elements() == 1,
            "a feature of shape ", shapes[i], " cannot have a default of shape ", fallback);
    Ints dims = batch.dims();
    dims.insert(dims.end(), own.begin(), own.end());
    if (batch.has_rank()) c.set_output(3 * sparse + i, Shape(std::move(dims)));
  }
}

struct Column {
  std::string_view key;
  DType dtype;
  int output;                        // Of the values.
  const Tensor* fallback = nullptr;  // Null for a sparse one.
  // For a fixed length, the values of a row, and where the rows go. The others are found first.
  int64_t length = -1;
  char* data = nullptr;
  int64_t first_found = 0;
};

struct Found {
  std::string_view entry;
  int64_t count;
};

class Parser {
 public:
  explicit Parser(KernelContext& c)
      : c_(c), rows_(c.input(kSerialized).size()), sparse_(c.input(kSparseKeys).size()) {
    columns_.reserve(sparse_ + c.input(kDenseKeys).size());
    for (int i = 0; i < sparse_; ++i) Add(c.input(kSparseKeys).string(i), sparse_ + i, nullptr);
    for (int i = 0; i < c.input(kDenseKeys).size(); ++i)
      Add(c.input(kDenseKeys).string(i), 3 * sparse_ + i, &c.input(kFirstDefault + i));
    std::ranges::sort(columns_, {}, &Column::key);
    const auto twice = std::ranges::adjacent_find(columns_, {}, &Column::key);
    if (twice != columns_.end()) Fail(Code::kInvalidArgument, "'", twice->key, "' is named twice");
  }

  void Run() {
    constexpr int64_t kBytesPerTask = 1 << 18;
    const int64_t row_bytes = rows_ > 0 ? c_.input(kSerialized).string(0).size() + 64 : 1;
    ParallelFor(rows_, kBytesPerTask / row_bytes + 1, [&](int64_t begin, int64_t end) {
      std::vector<std::string_view> entries(columns_.size());
      for (int64_t row = begin; row < end; ++row) ParseRow(row, entries);
    });
    for (const Column& column : columns_) {
      if (column.length < 0) column.fallback != nullptr ? SetPadded(column) : SetSparse(column);
    }
  }

 private:
  void Add(std::string_view key, int output, const Tensor* fallback) {
    const TensorSpec& spec = c_.output_spec(output);
    Column& column = columns_.emplace_back(Column{key, spec.dtype, output, fallback});
    if (spec.shape.fully_defined()) {
      column.length = rows_ > 0 ? spec.shape.num_elements() / rows_ : 0;
      column.data = c_.Allocate(output).data();
    } else {
      column.first_found = std::ssize(found_);
      found_.resize(found_.size() + rows_);
    }
  }

  void ParseRow(int64_t row, std::vector<std::string_view>& entries) {
    const Column* current = nullptr;
    try {
      std::ranges::fill(entries, std::string_view());
      ForEachFeature(c_.input(kSerialized).string(row),
                     [&](std::string_view key, std::string_view entry) {
                       const auto at = std::ranges::lower_bound(columns_, key, {}, &Column::key);
                       if (at != columns_.end() && at->key == key)
                         entries[at - columns_.begin()] = entry;
                     });
      for (size_t i = 0; i < columns_.size(); ++i) Read(*(current = &columns_[i]), row, entries[i]);
    } catch (Error& error) {
      if (current != nullptr) error.AddContext(Join({"feature '", current->key, "'"}));
      const Tensor& names = c_.input(kNames);
      error.AddContext(names.size() > 0 ? Join({"example '", names.string(row), "'"})
                                        : Join({"example ", row}));
      throw;
    }
  }

  void Read(const Column& column, int64_t row, std::string_view entry) {
    if (column.length < 0) {
      const int64_t count = ReadFeature(entry, column.dtype, nullptr, 0);
      found_[column.first_found + row] = {entry, std::max<int64_t>(count, 0)};
      return;
    }
    const size_t bytes = column.length * SizeOf(column.dtype);
    char* out = column.data + row * bytes;
    const int64_t count = ReadFeature(entry, column.dtype, out, column.length);
    if (count == column.length) return;
    Require(count < 0, "it has ", count, " values, but its shape needs ", column.length);
    Require(column.fallback->size() > 0,
            "it is required but could not be found; give it a default_value");
    std::memcpy(out, column.fallback->data(), bytes);
  }

  std::span<const Found> FoundOf(const Column& column) const {
    return std::span(found_).subspan(column.first_found, rows_);
  }

  int64_t Longest(const Column& column) const {
    int64_t longest = 0;
    for (const Found& found : FoundOf(column)) longest = std::max(longest, found.count);
    return longest;
  }

  void SetPadded(const Column& column) {
    Ints dims = c_.output_spec(column.output).shape.dims();
    int64_t& steps = dims[c_.input(kSerialized).shape().rank()];
    steps = 1;
    const int64_t stride = rows_ > 0 ? Shape(dims).num_elements() / rows_ : 0;
    const int64_t longest = Longest(column), item = SizeOf(column.dtype);
    for (const Found& found : FoundOf(column)) {
      Require(stride > 0 ? found.count % stride == 0 : found.count == 0, "feature '", column.key,
              "' has ", found.count, " values, which is no multiple of ", stride);
    }
    steps = stride > 0 ? longest / stride : 0;
    char* out = c_.Allocate(column.output, Shape(dims)).data();
    for (const Found& found : FoundOf(column)) {
      ReadFeature(found.entry, column.dtype, out, found.count);
      for (int64_t i = found.count; i < longest; ++i)
        std::memcpy(out + i * item, column.fallback->data(), item);
      out += longest * item;
    }
  }

  void SetSparse(const Column& column) {
    int64_t total = 0;
    for (const Found& found : FoundOf(column)) total += found.count;
    const bool is_batch = c_.input(kSerialized).shape().rank() > 0;
    auto* indices = c_.Allocate(column.output - sparse_, {total, 1 + is_batch}).data<int64_t>();
    char* out = c_.Allocate(column.output, {total}).data();
    for (int64_t row = 0; row < rows_; ++row) {
      const Found& found = FoundOf(column)[row];
      ReadFeature(found.entry, column.dtype, out, found.count);
      out += found.count * SizeOf(column.dtype);
      for (int64_t i = 0; i < found.count; ++i) {
        if (is_batch) *indices++ = row;
        *indices++ = i;
      }
    }
    auto* shape = c_.Allocate(column.output + sparse_).data<int64_t>();
    shape[0] = rows_;
    shape[is_batch] = Longest(column);
  }

  KernelContext& c_;
  const int64_t rows_;
  const int sparse_;
  std::vector<Column> columns_;  // By key.
  std::vector<Found> found_;
};

TF_REGISTER_OP(ParseExampleV2,
               .inputs =
                   "serialized: string; names: string; sparse_keys: string; dense_keys: "
                   "string; ragged_keys: string; dense_defaults: Tdense",
               .outputs =
                   "sparse_indices: num_sparse * int64; sparse_values: sparse_types; "
                   "sparse_shapes: num_sparse * int64; dense_values: Tdense; ragged_values: "
                   "ragged_value_types; ragged_row_splits: ragged_split_types",
               .attrs =
                   "Tdense: list(type); num_sparse: int; sparse_types: list(type); "
                   "ragged_value_types: list(type); ragged_split_types: list(type); "
                   "dense_shapes: list(shape)",
               .shape = ParseShape, .doc = "Parses one Example message, or a vector of them.");
TF_REGISTER_KERNEL(ParseExampleV2, kCpu, [](KernelContext& c) { Parser(c).Run(); },
                   {.all_types = true});

}  // namespace
}  // namespace tf::io
