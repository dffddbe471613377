// Rewrites that keep every result, NaN, infinities and the sign of zero included. That rules out
// x * 0, x - x, and x + 0.0, which is not x for x = -0.0.

#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/grappler/passes.h"

namespace tf::grappler {
namespace {

// Whether input `i` is a constant that is `number` throughout, and leaves the other's shape alone.
bool IsUniform(const Draft& draft, int i, double number) {
  const Tensor* constant = ConstantOf(draft.inputs[i]);
  if (constant == nullptr || constant->dtype() == DType::kString) return false;
  if (IsComplex(constant->dtype())) return false;  // Even a factor of 1 can make a NaN there.
  const Shape &own = constant->shape(), &other = draft.inputs[1 - i].spec().shape;
  if (own.rank() > std::max(other.rank(), 0)) return false;
  for (int axis = 1; axis <= own.rank(); ++axis) {
    const int64_t size = own[own.rank() - axis];
    if (size != 1 && size != other[other.rank() - axis]) return false;
  }
  const Tensor values = constant->On(Device::kCpu);
  for (int64_t k = 0; k < values.size(); ++k) {
    double value;
    ConvertElements(values.dtype(), values.data() + k * SizeOf(values.dtype()), DType::kFloat64,
                    &value, 1);
    if (value != number) return false;
    if (IsFloating(values.dtype()) && std::signbit(value) != std::signbit(number)) return false;
  }
  return true;
}

// Whether input `i` comes from `op` on the same device.
bool ComesFrom(const Draft& draft, int i, std::string_view op) {
  return Is(*draft.inputs[i].node, op) && draft.inputs[i].node->device == draft.device;
}

bool TryToBecome(Draft& draft, std::string_view name) {
  const Op* op = FindOpOrNull(name);
  if (op != nullptr) draft.Become(*op);
  return op != nullptr;
}

std::optional<Edge> SimplifyBinary(Draft& draft) {
  const bool adds = draft.Is("AddV2") || draft.Is("Add"), subtracts = draft.Is("Sub");
  const bool multiplies = draft.Is("Mul");
  if (adds || subtracts || multiplies || draft.Is("RealDiv")) {
    const double neutral = adds ? -0.0 : subtracts ? 0.0 : 1.0;
    if (IsUniform(draft, 1, neutral)) return draft.inputs[0];
    if ((adds || multiplies) && IsUniform(draft, 0, neutral)) return draft.inputs[1];
  }
  if ((adds || subtracts) && ComesFrom(draft, 1, "Neg")) {
    if (TryToBecome(draft, adds ? "Sub" : "AddV2")) draft.SkipInput(1);
  } else if (draft.Is("Pow") && IsUniform(draft, 1, 2) && TryToBecome(draft, "Square")) {
    draft.inputs.pop_back();
  }
  return std::nullopt;
}

// The constant permutation of a Transpose, of an input that is known to have so many axes.
std::optional<Ints> PermutationOf(const std::vector<Edge>& inputs) {
  const Tensor* constant = ConstantOf(inputs[1]);
  if (constant == nullptr || constant->shape() != Shape{inputs[0].spec().shape.rank()}) {
    return std::nullopt;
  }
  Ints axes = constant->ToInts();
  for (int64_t& axis : axes) axis = CanonicalAxis(axis, axes.size());
  return axes;
}

std::optional<Edge> SimplifyTranspose(Draft& draft, Rewriter& rewriter) {
  draft.InferOutputs();  // The permutation may have become known only now, and be wrong.
  std::optional<Ints> axes = PermutationOf(draft.inputs);
  if (!axes) return std::nullopt;
  const std::optional<Ints> inner =
      ComesFrom(draft, 0, "Transpose") ? PermutationOf(draft.inputs[0].node->inputs) : std::nullopt;
  if (inner) {
    for (int64_t& axis : *axes) axis = (*inner)[axis];
    draft.SkipInput(0);
    const Tensor both = Tensor::FromInts(draft.inputs[1].spec().dtype, *axes);
    draft.inputs[1] =
        rewriter.AddConstant(rewriter.NewName(draft.name, "perm"), both, draft.device);
  }
  return std::ranges::is_sorted(*axes) ? std::optional(draft.inputs[0]) : std::nullopt;
}

void AbsorbTransposes(Draft& draft) {
  for (const int i : {0, 1}) {
    if (!ComesFrom(draft, i, "Transpose")) continue;
    if (PermutationOf(draft.inputs[i].node->inputs) != Ints{1, 0}) continue;
    const char* flag = i == 0 ? "transpose_a" : "transpose_b";
    draft.Set(flag, !draft.attr(flag).AsBool());
    draft.SkipInput(i);
  }
}

// Whether the shapes show that a Reshape or BroadcastTo cannot fail.
bool IsSettled(const std::vector<Edge>& inputs) {
  return inputs[0].spec().shape.fully_defined() && ConstantOf(inputs[1]) != nullptr;
}

std::optional<Edge> SimplifyReshaping(Draft& draft) {
  if (!IsSettled(draft.inputs)) return std::nullopt;
  const Shape shape = draft.InferOutputs()[0].shape;
  // With no elements, the size that -1 stands for depends on the input's shape.
  if (draft.Is("Reshape") && shape.num_elements() > 0 && ComesFrom(draft, 0, "Reshape") &&
      IsSettled(draft.inputs[0].node->inputs)) {
    draft.SkipInput(0);
  }
  return shape == draft.inputs[0].spec().shape ? std::optional(draft.inputs[0]) : std::nullopt;
}

}  // namespace

std::optional<Edge> SimplifyArithmetic(Draft& draft, Rewriter& rewriter) {
  const Edge x = draft.inputs[0];
  if (draft.Is("Transpose")) return SimplifyTranspose(draft, rewriter);
  if (draft.Is("Reshape") || draft.Is("BroadcastTo")) return SimplifyReshaping(draft);
  if (draft.Is("MatMul")) AbsorbTransposes(draft);
  if (draft.inputs.size() == 2) return SimplifyBinary(draft);
  if (draft.inputs.size() != 1) return std::nullopt;
  if ((draft.Is("Neg") || draft.Is("LogicalNot")) && ComesFrom(draft, 0, draft.op->name)) {
    draft.SkipInput(0);
    return draft.inputs[0];
  }
  const bool does_nothing =
      draft.Is("AddN") || (draft.Is("Cast") && draft.attr("DstT").AsType() == x.spec().dtype) ||
      (draft.Is("EnsureShape") && draft.InferOutputs()[0].shape == x.spec().shape);
  return does_nothing ? std::optional(x) : std::nullopt;
}

}  // namespace tf::grappler
