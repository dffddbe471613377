// Datasets that join elements into batches, or take batches apart.

#include "tensorflow/core/data/batch.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tf::data {
namespace {

// The size to pad to on each axis, where -1 is the batch's largest, and the value to pad with.
struct Padding {
  Ints sizes;
  Tensor value;
};

Shape WithRows(int64_t rows, Ints dims) {
  dims.insert(dims.begin(), rows);
  return Shape(std::move(dims));
}

Tensor Stack(const std::vector<Element>& elements, size_t component) {
  const Tensor& first = elements[0][component];
  const Tensor out(first.dtype(), WithRows(std::ssize(elements), first.shape().dims()));
  for (size_t i = 0; i < elements.size(); ++i) {
    const Tensor& x = elements[i][component];
    Require(x.shape() == first.shape(), "Cannot batch tensors with different shapes in component ",
            component, ": the first has ", first.shape(), ", but element ", i, " has ", x.shape(),
            ". Use padded_batch");
    std::copy_n(x.data(), x.byte_size(), out.data() + i * x.byte_size());
  }
  return out;
}

// Copies `x`, from `axis` inwards, into the corner of a block of shape `padded`. Advances `from`.
void CopyCorner(const Tensor& x, const Shape& padded, int axis, const char*& from, char* to) {
  const size_t item = SizeOf(x.dtype());
  if (axis + 1 >= padded.rank()) {
    const size_t bytes = (padded.rank() == 0 ? 1 : x.shape()[axis]) * item;
    std::memcpy(to, std::exchange(from, from + bytes), bytes);
    return;
  }
  const size_t stride = padded.Product(axis + 1, padded.rank()) * item;
  for (int64_t i = 0; i < x.shape()[axis]; ++i)
    CopyCorner(x, padded, axis + 1, from, to + i * stride);
}

Tensor PadAndStack(const std::vector<Element>& elements, size_t component, const Padding& padding) {
  Ints dims = padding.sizes;
  for (const Element& element : elements) {
    const Shape& shape = element[component].shape();
    Require(shape.rank() == std::ssize(dims), "component ", component, " must have rank ",
            dims.size(), ", but has shape ", shape);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (padding.sizes[axis] < 0) dims[axis] = std::max(dims[axis], shape[axis]);
      if (shape[axis] <= dims[axis]) continue;
      Fail(Code::kDataLoss, "Attempted to pad to a smaller size than the input element: ", shape,
           " to ", Shape(padding.sizes));
    }
  }
  const DType dtype = elements[0][component].dtype();
  Require(padding.value.dtype() == dtype && padding.value.size() == 1, "the padding must be one ",
          dtype);
  const Shape padded(dims);
  const Tensor out(dtype, WithRows(std::ssize(elements), dims));
  const size_t item = SizeOf(dtype), total = out.byte_size();
  if (total > 0) std::memcpy(out.data(), padding.value.data(), item);
  for (size_t done = item; done < total; done *= 2)
    std::memcpy(out.data() + done, out.data(), std::min(done, total - done));
  for (size_t i = 0; i < elements.size(); ++i) {
    const Tensor& x = elements[i][component];
    const char* from = x.data();
    if (x.size() > 0) CopyCorner(x, padded, 0, from, out.data() + i * padded.num_elements() * item);
  }
  return out;
}

Element MakeBatch(const std::vector<Element>& elements, const std::vector<Padding>& paddings) {
  const size_t width = paddings.empty() ? elements[0].size() : paddings.size();
  for (const Element& element : elements) {
    const bool is_alike =
        std::ranges::equal(element, elements[0], {}, &Tensor::dtype, &Tensor::dtype);
    Require(is_alike && element.size() == width,
            "the elements of a batch must have the same types");
  }
  Element batch;
  for (size_t i = 0; i < width; ++i) {
    batch.push_back(paddings.empty() ? Stack(elements, i) : PadAndStack(elements, i, paddings[i]));
    if (batch[i].dtype() == DType::kString) batch[i].OwnStrings();
  }
  return batch;
}

class BatchPass final : public Pass {
 public:
  BatchPass(const DatasetPtr& input, int64_t size, bool drop_remainder,
            std::vector<Padding> paddings)
      : next_(input->Iterate()),
        size_(size),
        drop_remainder_(drop_remainder),
        paddings_(std::move(paddings)) {}

  Next Get(RunContext& run) override {
    std::vector<Element> elements;
    while (std::ssize(elements) < size_) {
      Next element = next_(run);
      if (!element) break;
      elements.push_back(std::move(*element));
    }
    if (std::ssize(elements) < (drop_remainder_ ? size_ : 1)) return std::nullopt;
    return MakeBatch(elements, paddings_);
  }

  void Keep(State& state) override { next_.Keep(state); }

 private:
  Iterator next_;
  const int64_t size_;
  const bool drop_remainder_;
  const std::vector<Padding> paddings_;
};

void SetBatches(KernelContext& c, std::vector<Padding> paddings) {
  const auto input = InputDataset(c);
  const int64_t size = c.input(1).ToInt(), count = input->cardinality();
  const bool drop_remainder = c.input(c.num_inputs() - 1).ToInt() != 0;
  Require(size > 0, "the batch size must be greater than 0, not ", size);
  const int64_t batches = count < 0 ? count : count / size + (!drop_remainder && count % size != 0);
  SetDatasetOf<BatchPass>(c, batches, input, size, drop_remainder, std::move(paddings));
}

void Batch(KernelContext& c) { SetBatches(c, {}); }

void PaddedBatch(KernelContext& c) {
  const int count = static_cast<int>(c.attr("N").AsInt());
  Require(count > 0 && count == std::ssize(c.attr("Toutput_types").AsTypes()),
          "each component needs a shape and a padding value");
  std::vector<Padding> paddings;
  for (int i = 0; i < count; ++i)
    paddings.push_back({Shape(c.input(2 + i).ToInts()).dims(), c.input(2 + count + i)});
  SetBatches(c, std::move(paddings));
}

class UnbatchPass final : public Pass {
 public:
  explicit UnbatchPass(const DatasetPtr& input) : next_(input->Iterate()) {}

  Next Get(RunContext& run) override {
    while (row_ >= rows_) {
      Next element = next_(run);
      if (!element) return std::nullopt;
      rows_ = RowCount(*element);
      row_ = 0;
      batch_ = std::move(*element);
    }
    // A copy, or one element in a shuffle buffer would keep its whole batch alive.
    Element element = Row(batch_, row_++);
    for (Tensor& component : element) component = component.Clone();
    return element;
  }

  void Keep(State& state) override {
    state.Keep(batch_);
    state.Keep(row_);
    rows_ = batch_.empty() ? 0 : RowCount(batch_);
    next_.Keep(state);
  }

 private:
  Iterator next_;
  Element batch_;
  uint64_t row_ = 0, rows_ = 0;
};

void Unbatch(KernelContext& c) {
  const auto input = InputDataset(c);
  const OpCall& before = input->call();
  int64_t size = kUnknownDim;
  if (std::ranges::count(before.op().attrs, "output_shapes", &AttrDef::name) > 0) {
    for (const Shape& shape : before.attr("output_shapes").AsShapes())
      size = std::max(size, shape.rank() > 0 ? shape[0] : kUnknownDim);
  }
  int64_t count = input->cardinality();
  if (count >= 0 && (size <= 0 || __builtin_mul_overflow(count, size, &count)))
    count = kUnknownCardinality;
  SetDatasetOf<UnbatchPass>(c, count, input);
}

TF_REGISTER_DATASET(BatchDatasetV2, Batch,
                    "input_dataset: variant; batch_size: int64; drop_remainder: bool",
                    "parallel_copy: bool = false;", "Stacks consecutive elements.");
TF_REGISTER_DATASET_WITH(PaddedBatchDatasetV2, PaddedBatch,
                         "input_dataset: variant; batch_size: int64; padded_shapes: N * int64; "
                         "padding_values: Toutput_types; drop_remainder: bool",
                         "parallel_copy: bool = false; Toutput_types: list(type); output_shapes: "
                         "list(shape); N: int; metadata: string = ''",
                         "Pads consecutive elements to one shape, and stacks them.");
TF_REGISTER_DATASET(UnbatchDataset, Unbatch, "input_dataset: variant", "",
                    "Has the rows of each element.");

}  // namespace

int64_t RowCount(const Element& batch) {
  Require(!batch.empty(), "an element needs at least one component");
  for (const Tensor& x : batch) {
    Require(x.shape().rank() > 0, "a scalar has no rows");
    Require(x.shape()[0] == batch[0].shape()[0],
            "the components must have the same size on their first axis, but have shapes ",
            batch[0].shape(), " and ", x.shape());
  }
  return batch[0].shape()[0];
}

Element Row(const Element& batch, int64_t i) {
  Element row;
  for (const Tensor& x : batch) {
    const Shape shape(Ints(x.shape().dims().begin() + 1, x.shape().dims().end()));
    row.push_back(x.View(i * shape.num_elements(), shape));
  }
  return row;
}

}  // namespace tf::data
