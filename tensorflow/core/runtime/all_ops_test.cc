// Holds every registered op to the contract, on seeded random inputs of which most are wrong. A new
// op is covered without a line here. Under the sanitizer this shows that each shape function
// protects its kernel.

#include <gtest/gtest.h>

#include <memory>
#include <random>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/tape.h"

namespace tf {
namespace {

class RandomCalls {
 public:
  explicit RandomCalls(const Op& op) : op_(op) {}

  // Returns whether the op accepted the call.
  bool TryOne() {
    Attrs attrs;
    std::vector<DType> types;
    for (const AttrDef& attr : op_.attrs) {
      attrs.push_back({attr.name, RandomAttr(attr)});
      types.push_back(attr.kind == AttrKind::kType ? attrs.back().value.AsType() : DType::kInvalid);
    }
    Values inputs;
    for (const ArgDef& arg : op_.inputs) {
      const int64_t count = arg.count_attr >= 0 ? attrs[arg.count_attr].value.AsInt() : 1;
      for (int i = 0; i < count; ++i) {
        inputs.push_back(
            Handle::Eager(RandomTensor(arg.type_attr >= 0 ? types[arg.type_attr] : arg.dtype)));
      }
    }
    const auto tape = std::make_shared<Tape>(/*persistent=*/false, /*watch_trainable=*/false);
    for (const Value& input : inputs) tape->Watch(input);
    Values outputs;
    bool accepted = true;
    StartRecording(tape);
    try {
      outputs = Dispatch(op_, inputs, attrs);
    } catch (const Error& error) {
      EXPECT_TRUE(error.code() == Code::kInvalidArgument || error.code() == Code::kUnimplemented)
          << error.what();
      accepted = false;
    }
    StopRecording(*tape);
    if (!accepted) return false;
    CheckInference(inputs, attrs, outputs);
    CheckGradients(*tape, inputs, outputs);
    return true;
  }

 private:
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  Shape RandomShape() {
    Ints dims(Between(0, 3));
    for (int64_t& dim : dims) dim = Between(0, 3);
    return Shape(dims);
  }

  Tensor RandomTensor(DType dtype) {
    if (dtype == DType::kResource) {
      const Tensor value = RandomTensor(DType::kFloat32);
      const Tensor handle = Variable::NewHandle(value.dtype(), value.shape());
      Variable::FromHandle(handle).Assign(value);
      return handle;
    }
    const Tensor numbers(DType::kInt32, RandomShape());
    for (int64_t i = 0; i < numbers.size(); ++i) {
      numbers.data<int32_t>()[i] = Between(IsUnsigned(dtype) ? 0 : -1, 3);
    }
    if (dtype != DType::kString) return Convert(numbers, dtype);
    const Tensor texts(dtype, numbers.shape());
    for (int64_t i = 0; i < texts.size(); ++i)
      texts.SetString(i, Join({numbers.data<int32_t>()[i]}));
    return texts;
  }

  AttrValue RandomAttr(const AttrDef& attr) {
    switch (attr.kind) {
      case AttrKind::kBool:
        return Between(0, 1) == 1;
      case AttrKind::kInt:
        return Between(-2, 3);
      case AttrKind::kType:
        if (attr.allowed_types.empty()) return DType::kFloat32;
        return attr.allowed_types[Between(0, attr.allowed_types.size() - 1)];
      case AttrKind::kShape:
        return RandomShape();
      case AttrKind::kTensor:
        return RandomTensor(DType::kFloat32);
      default:
        return attr.default_value;
    }
  }

  // Whatever a graph knows of the inputs, what it infers must fit the real outputs.
  void CheckInference(const Values& inputs, const Attrs& attrs, const Values& outputs) {
    std::vector<TensorSpec> specs(inputs.size());
    std::vector<Operand> operands;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Tensor& tensor = Handle::Of(inputs[i]).tensor();
      const int knowledge = Between(0, 3);
      Ints dims = tensor.shape().dims();
      for (int64_t& dim : dims) dim = knowledge == 1 && Between(0, 1) ? kUnknownDim : dim;
      specs[i] = {tensor.dtype(), knowledge == 0 ? Shape::Unknown() : Shape(dims)};
      if (knowledge == 3) specs[i].value = std::make_shared<Tensor>(tensor);
      operands.emplace_back(specs[i]);
    }
    const std::vector<TensorSpec> inferred =
        OpCall(op_, operands, attrs).InferOutputs(operands, true);
    ASSERT_EQ(inferred.size(), outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Shape& actual = *outputs[i]->operand().shape;
      EXPECT_TRUE(inferred[i].shape.CompatibleWith(actual)) << Join({inferred[i].shape, actual});
    }
  }

  void CheckGradients(Tape& tape, const Values& inputs, const Values& outputs) {
    const Values gradients = tape.Gradient(Dispatcher(), outputs, inputs, Values(outputs.size()));
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Operand input = inputs[i]->operand();
      if (gradients[i] == nullptr || input.dtype == DType::kResource) continue;
      EXPECT_EQ(gradients[i]->operand().dtype, input.dtype);
      EXPECT_EQ(Join({*gradients[i]->operand().shape}), Join({*input.shape}));
    }
  }

  const Op& op_;
  std::mt19937 random_{7};
};

TEST(AllOps, RefuseBadInputAndAgreeWithTheirShapeFunctionsAndGradients) {
  for (const Op* op : AllOps()) {
    if (op->name.starts_with("Test") || op->name == "Placeholder") continue;
    SCOPED_TRACE(op->name);
    RandomCalls calls(*op);
    int accepted = 0;
    for (int i = 0; i < 5000 && accepted < 100; ++i) EXPECT_NO_THROW(accepted += calls.TryOne());
    EXPECT_GE(accepted, 10);
  }
}

TEST(Registry, RefusesMalformedAndRepeatedDefinitions) {
  const ShapeFn shape = [](ShapeContext&) {};
  EXPECT_THROW(ParseOpSpec("A", {.inputs = "x: T", .shape = shape, .doc = "No T."}), Error);
  EXPECT_THROW(ParseOpSpec("A", {.attrs = "a: bool = 1", .shape = shape, .doc = "A."}), Error);
  EXPECT_THROW(ParseOpSpec("A", {.shape = shape}), Error);
  EXPECT_THROW(RegisterOp("Neg", {.shape = shape, .doc = "Again."}), Error);
}

}  // namespace
}  // namespace tf
