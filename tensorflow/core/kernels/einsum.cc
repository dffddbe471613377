// Einsum: each operand is arranged as a batch of matrices, and their product as the output.

#include <algorithm>
#include <cstring>

#include "tensorflow/core/framework/einsum_equation.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/gemm.h"
#include "tensorflow/core/kernels/reduce.h"
#include "tensorflow/core/kernels/walk.h"

namespace tf {
namespace {

bool Has(const Ints& labels, int64_t label) { return std::ranges::count(labels, label) > 0; }

Ints operator+(Ints a, const Ints& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// Those of `labels` that are, or are not, among `others`, each once.
Ints Filter(const Ints& labels, const Ints& others, bool among) {
  Ints kept;
  for (const int64_t label : labels) {
    if (Has(others, label) == among && !Has(kept, label)) kept.push_back(label);
  }
  return kept;
}

// A dense tensor, whatever its shape says. Axes of size 1 have no label, so nothing is broadcast.
struct Labelled {
  Tensor tensor;
  Ints labels;
};

Labelled Label(const Tensor& x, const Ints& labels) {
  Labelled result{x, {}};
  for (size_t i = 0; i < labels.size(); ++i) {
    if (x.shape()[i] != 1) result.labels.push_back(labels[i]);
  }
  return result;
}

class Contraction {
 public:
  explicit Contraction(const EinsumAxes& axes) : axes_(axes) {}

  // Takes diagonals, and sums over the labels that are not `needed`.
  Labelled Simplify(const Labelled& x, const Ints& needed) const {
    const Ints kept = Filter(x.labels, needed, true), summed = Filter(x.labels, needed, false);
    const Tensor arranged = Arrange(x, kept + summed);
    return {summed.empty() ? arranged : SumRows(arranged, Size(summed)), kept};
  }

  Labelled Multiply(const Labelled& a, const Labelled& b, const Ints& output) const {
    const Ints shared = Filter(a.labels, b.labels, true);
    const Ints batch = Filter(output, shared, true), depth = Filter(shared, output, false);
    const Ints rows = Filter(a.labels, shared, false), columns = Filter(b.labels, shared, false);
    const auto matrices = [&](const Labelled& x, const Ints& down, const Ints& across) {
      return Arrange(x, batch + down + across).Reshaped({Size(batch), Size(down), Size(across)});
    };
    // An operand that ends in the other group needs no copy, or a quicker one, if it is transposed.
    const bool flip_a = !rows.empty() && !depth.empty() && a.labels.back() == rows.back();
    const bool flip_b = !columns.empty() && Has(depth, b.labels.back());
    const Tensor product(a.tensor.dtype(), {Size(batch), Size(rows), Size(columns)});
    MultiplyMatrices(flip_a ? matrices(a, depth, rows) : matrices(a, rows, depth),
                     flip_b ? matrices(b, columns, depth) : matrices(b, depth, columns), flip_a,
                     flip_b, product);
    return {product, batch + rows + columns};
  }

  // `order` has each label of `x` once.
  Tensor Arrange(const Labelled& x, const Ints& order) const {
    if (x.labels == order) return x.tensor;
    const Tensor out(x.tensor.dtype(), axes_.ShapeOf(order));
    CopyStrided(x.tensor, Strides(x.labels, order), out);
    return out;
  }

  // Writes `x` on the diagonal of `out`, which repeats some of its labels.
  void Inflate(const Labelled& x, const Labelled& out) const {
    const size_t size = SizeOf(x.tensor.dtype());
    Walk(axes_.ShapeOf(x.labels), {Strides(out.labels, x.labels)}, [&](const Stretch& s) {
      for (int64_t i = 0; i < s.length; ++i) {
        std::memcpy(out.tensor.data() + (s.start[0] + i * s.step[0]) * size,
                    x.tensor.data() + (s.out + i) * size, size);
      }
    });
  }

 private:
  int64_t Size(const Ints& labels) const { return axes_.ShapeOf(labels).num_elements(); }

  Ints Strides(const Ints& layout, const Ints& order) const {
    Ints strides(order.size());
    for (int64_t i = std::ssize(layout) - 1, stride = 1; i >= 0;
         stride *= axes_.sizes.at(layout[i--])) {
      strides[std::ranges::find(order, layout[i]) - order.begin()] += stride;
    }
    return strides;
  }

  const EinsumAxes& axes_;
};

void Einsum(KernelContext& c) {
  const auto zeros = [&]() -> const Tensor& {
    const Tensor& out = c.Allocate(0);
    if (out.size() > 0) std::memset(out.data(), 0, out.byte_size());
    return out;
  };
  std::vector<Shape> shapes;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.input(i).size() == 0) return void(zeros());
    shapes.push_back(c.input(i).shape());
  }
  const EinsumAxes axes(EinsumEquation(c.attr("equation").AsString(), c.num_inputs()), shapes);
  const Contraction contraction(axes);
  Labelled x = Label(c.input(0), axes.inputs[0]);
  if (c.num_inputs() == 1) {
    x = contraction.Simplify(x, axes.output);
  } else {
    const Labelled y = Label(c.input(1), axes.inputs[1]);
    x = contraction.Multiply(contraction.Simplify(x, axes.output + y.labels),
                             contraction.Simplify(y, axes.output + x.labels), axes.output);
  }
  const Shape& shape = c.output_spec(0).shape;
  if (x.tensor.size() < shape.num_elements())
    return contraction.Inflate(x, Label(zeros(), axes.output));
  c.set_output(0, contraction.Arrange(x, Filter(axes.output, x.labels, true)).Reshaped(shape));
}

TF_REGISTER_KERNEL(Einsum, kCpu, Einsum);

}  // namespace
}  // namespace tf
