// Holds every registered op to the contract, on seeded random inputs of which most are wrong. A new
// op is covered without a line here. Under the sanitizer this shows that each shape function
// protects its kernel.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <random>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/image/codecs.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/tape.h"

namespace tf {
namespace {

bool IsEmpty(const Value& value) { return value->operand().shape->num_elements() == 0; }

class RandomCalls {
 public:
  explicit RandomCalls(const Op& op) : op_(op) {}

  // Returns whether the op accepted the call.
  bool TryOne() {
    rank_ = Between(0, 4);
    last_shape_ = ShapeOfRank(rank_);
    Attrs attrs;
    for (const AttrDef& attr : op_.attrs) attrs.push_back({attr.name, RandomAttr(attr)});
    Values inputs;
    for (const ArgDef& arg : op_.inputs) {
      std::vector<DType> types{arg.type_attr >= 0 ? attrs[arg.type_attr].value.AsType()
                                                  : arg.dtype};
      if (arg.count_attr >= 0)
        types.resize(std::max<int64_t>(attrs[arg.count_attr].value.AsInt(), 0), DType(types[0]));
      if (arg.types_attr >= 0) types = attrs[arg.types_attr].value.AsTypes();
      for (const DType dtype : types) inputs.push_back(Handle::Eager(RandomInput(arg, dtype)));
    }
    const auto tape = std::make_shared<Tape>(/*persistent=*/false, /*watch_trainable=*/false);
    for (const Value& input : inputs) tape->Watch(input);
    Values outputs;
    bool accepted = true;
    StartRecording(tape);
    try {
      outputs = Dispatch(op_, inputs, attrs);
    } catch (const Error& error) {
      EXPECT_TRUE(error.code() == Code::kInvalidArgument || error.code() == Code::kUnimplemented ||
                  (error.code() == Code::kOutOfRange && op_.name.starts_with("CropAndResize")))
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

  bool OneIn(int count) { return Between(1, count) == 1; }

  Shape ShapeOfRank(int rank) {
    Ints dims(rank);
    for (int64_t& dim : dims) dim = OneIn(12) ? 0 : Between(1, 3);
    return Shape(dims);
  }

  // Shapes that fit each other, or that suit axes, sizes and paddings, come up often.
  Shape RandomShape(DType dtype = DType::kFloat32) {
    if (IsInteger(dtype) && !OneIn(3)) {
      const Shape usual[] = {Shape(), Shape(), {rank_}, {rank_}, {Between(1, 2)}, {rank_, 2}};
      return usual[Between(0, std::size(usual) - 1)];
    }
    if (OneIn(2)) return last_shape_;
    if (rank_ > 0 && OneIn(3)) return OneIn(2) ? Shape() : Shape{last_shape_[rank_ - 1]};
    return ShapeOfRank(OneIn(3) ? Between(0, 4) : rank_);
  }

  // Chance alone would hardly ever give an image op what it needs.
  Tensor RandomInput(const ArgDef& arg, DType dtype) {
    static const std::map<std::string, Shape> kShapes = {
        {"box_ind", {1}},         {"boxes", {1, 4}},      {"crop_size", {2}}, {"crop_window", {4}},
        {"images", {2, 3, 2, 5}}, {"size", {2}},          {"scale", {2}},     {"translation", {2}},
        {"fft_length", {1}},      {"transforms", {1, 8}}, {"fill_value", {}},
    };
    if (arg.name == "contents" && OneIn(2)) {
      const Tensor pixels = Convert(Tensor::FromInts(DType::kInt32, Ints(36, 7)), DType::kUint8);
      return Tensor::String(OneIn(2) ? image::EncodeJpeg(pixels.Reshaped({3, 4, 3}), {})
                                     : image::EncodePng(pixels.Reshaped({3, 3, 4}), -1));
    }
    if (const std::optional<Tensor> fitting = FittingInput(arg.name, dtype); fitting && !OneIn(8))
      return *fitting;
    const auto usual = kShapes.find(arg.name);
    return usual != kShapes.end() && OneIn(2) ? RandomTensor(dtype, usual->second)
                                              : RandomTensor(dtype);
  }

  bool IsOnVolumes() const { return op_.name.find("3D") != std::string::npos; }

  // The same for volumes, tables, boxes and ragged tensors.
  std::optional<Tensor> FittingInput(const std::string& name, DType dtype) {
    const bool is_combined = op_.name == "CombinedNonMaxSuppression";
    if (IsOnVolumes()) {
      const Ints dims{2, OneIn(4) ? Between(1, 3) : 2, 2, OneIn(4) ? 1 : 2, 2};
      return IsFloating(dtype) ? RandomTensor(dtype, Shape(dims)) : Tensor::FromInts(dtype, dims);
    }
    if (name == "table_handle") {
      const Attrs types{{"key_dtype", DType::kString}, {"value_dtype", DType::kFloat32}};
      return Handle::Of(Dispatch(FindOp("MutableHashTableV2"), {}, types)[0]).tensor();
    }
    if (op_.name.find("NonMaxSuppression") != std::string::npos) {
      if (name == "boxes")
        return RandomTensor(dtype, is_combined ? Shape{2, 3, 1, 4} : Shape{3, 4});
      if (name == "scores") return RandomTensor(dtype, is_combined ? Shape{2, 3, 2} : Shape{3});
      return RandomTensor(dtype, Shape());
    }
    if (op_.name != "SplitV" && (name.ends_with("splits") || name == "row_partition_tensors"))
      return Tensor::FromInts(dtype, {0, Between(0, 2), Between(1, 3)});
    return std::nullopt;
  }

  Tensor RandomTensor(DType dtype, std::optional<Shape> shape = {}) {
    if (dtype == DType::kResource) {
      const Tensor value = RandomTensor(DType::kFloat32);
      const Tensor handle = Variable::NewHandle(value.dtype(), value.shape());
      Variable::FromHandle(handle).Assign(value);
      return handle;
    }
    const Tensor numbers(DType::kInt32, shape ? *shape : RandomShape(dtype));
    for (int64_t i = 0; i < numbers.size(); ++i) {
      numbers.data<int32_t>()[i] =
          Between(IsUnsigned(dtype) || !OneIn(4) ? 0 : -1, OneIn(2) ? 1 : 3);
    }
    if (dtype != DType::kString) return Convert(numbers, dtype);
    const Tensor texts(dtype, numbers.shape());
    for (int64_t i = 0; i < texts.size(); ++i)
      texts.SetString(i, Join({numbers.data<int32_t>()[i]}));
    return texts;
  }

  AttrValue RandomAttr(const AttrDef& attr) {
    static const std::map<std::string, std::vector<std::string>> kWords = {
        {"align", {"RIGHT_LEFT", "LEFT_LEFT", "LEFT_RIGHT"}},
        {"data_format", {"NHWC", "NHWC", "NCHW"}},
        {"equation", {"ab,bc->ac", "...a,...a->...", "aa->a", "...ab->b...", "a,b->ba", "a->b"}},
        {"fill_mode", {"CONSTANT", "NEAREST", "REFLECT", "WRAP"}},
        {"interpolation", {"NEAREST", "BILINEAR"}},
        {"pattern", {"[0-2]+", "(-)?\\d|^", "(", "\\b"}},
        {"rewrite", {"", "\\0\\1", "\\"}},
        {"kernel_type", {"lanczos3", "box", "gaussian"}},
        {"method", {"bilinear", "nearest"}},
        {"mode", {"REFLECT", "SYMMETRIC"}},
        {"padding", {"SAME", "VALID", "EXPLICIT"}},
    };
    const bool has_default = attr.default_value.kind() != AttrKind::kUnset;
    if (has_default && (attr.name.starts_with("_") || !OneIn(3))) return attr.default_value;
    switch (attr.kind) {
      case AttrKind::kBool:
        return OneIn(2);
      case AttrKind::kInt:
        if (attr.name == "num_args") return 1;
        return OneIn(2) ? Between(-2, 3) : Between(1, 2);
      case AttrKind::kInts:
        if (attr.name == "explicit_paddings")
          return Ints{0, 0, Between(0, 3), 1, 0, Between(-1, 2), 0, 0};
        if (attr.name == "key") return Ints(Between(1, 2), 7);
        if (IsOnVolumes())
          return Ints{1, Between(1, 2), Between(OneIn(9) ? 0 : 1, 2), Between(1, 2), 1};
        return Ints{1, Between(OneIn(9) ? 0 : 1, 2), Between(1, 2), 1};
      case AttrKind::kType:
        if (attr.allowed_types.empty()) return OneIn(4) ? DType::kString : DType::kFloat32;
        if (OneIn(2) && std::ranges::count(attr.allowed_types, DType::kFloat32))
          return DType::kFloat32;
        for (;;) {
          const DType dtype = attr.allowed_types[Between(0, attr.allowed_types.size() - 1)];
          if (!IsOpaque(dtype) || attr.allowed_types.size() == 1) return dtype;
        }
      case AttrKind::kTypes:
        return std::vector(attr.name == "TArgs" ? 1 : Between(1, 2), DType::kFloat32);
      case AttrKind::kShape:
        return RandomShape();
      case AttrKind::kTensor:
        return RandomTensor(DType::kFloat32);
      case AttrKind::kString:
        if (const auto words = kWords.find(attr.name); words != kWords.end()) {
          return words->second[Between(0, words->second.size() - 1)];
        }
        return has_default ? attr.default_value : std::string();
      default:
        if (attr.name == "boundaries") return std::vector<float>{0, float(Between(-1, 2))};
        if (attr.name == "row_partition_types") {
          return OneIn(2) ? std::vector<std::string>{"ROW_SPLITS"}
                          : std::vector<std::string>{"FIRST_DIM_SIZE", "VALUE_ROWIDS"};
        }
        return attr.name == "fused_ops" ? std::vector<std::string>{"BiasAdd", "Relu"}
                                        : attr.default_value;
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
    if (op_.gradient == nullptr) return;  // The comparison with the original shows which need one.
    Values gradients(inputs.size());
    try {
      gradients = tape.Gradient(Dispatcher(), outputs, inputs, Values(outputs.size()));
    } catch (const Error& error) {
      const bool is_singular =
          std::string_view(error.what()).find("invertible") != std::string::npos;
      // As in TensorFlow, a band that reaches outside its matrix can be written, but not read back.
      const bool is_outside =
          std::string_view(error.what()).find("has no diagonal") != std::string::npos;
      // As in TensorFlow, an op need not check the indices of slices that have no elements.
      const bool has_empty =
          std::ranges::any_of(inputs, IsEmpty) || std::ranges::any_of(outputs, IsEmpty);
      if (error.code() != Code::kUnimplemented && !is_singular && !is_outside && !has_empty) throw;
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Operand input = inputs[i]->operand();
      if (gradients[i] == nullptr || input.dtype == DType::kResource) continue;
      EXPECT_EQ(gradients[i]->operand().dtype, input.dtype);
      EXPECT_EQ(Join({*gradients[i]->operand().shape}), Join({*input.shape}));
    }
  }

  const Op& op_;
  std::mt19937 random_{7};
  int rank_ = 0;
  Shape last_shape_;
};

// Random tensors can stand for neither functions nor variants, and ordered ops and files
// lie outside.
bool TakesRandomCalls(const Op& op) {
  const auto is_variant = [](const ArgDef& arg) { return arg.dtype == DType::kVariant; };
  return !op.name.starts_with("Test") && op.name != "Placeholder" &&
         op.name != "InitializeTableFromTextFileV2" && op.effect != Effect::kOrdered &&
         std::ranges::none_of(op.inputs, is_variant) &&
         std::ranges::none_of(op.outputs, is_variant) &&
         std::ranges::none_of(op.attrs, [](const AttrDef& attr) {
           return attr.kind == AttrKind::kFunction || attr.kind == AttrKind::kFunctions ||
                  attr.kind == AttrKind::kShapes;
         });
}

int FailureCount() {
  return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count();
}

TEST(AllOps, RefuseBadInputAndAgreeWithTheirShapeFunctionsAndGradients) {
  std::vector<const Op*> ops = AllOps();
  std::erase_if(ops, [](const Op* op) { return !TakesRandomCalls(*op); });
  for (const Op* op : ops) {
    SCOPED_TRACE(op->name);
    RandomCalls calls(*op);
    int accepted = 0;
    for (int i = 0; i < (accepted == 0 ? 50000 : 3000) && accepted < 100; ++i) {
      const int failures = FailureCount();
      EXPECT_NO_THROW(accepted += calls.TryOne());
      if (FailureCount() > failures) break;
    }
  }
  // An op that few random calls fit, such as a convolution's gradient, runs in another's gradient.
  for (const Op* op : ops) EXPECT_TRUE(op->has_run) << op->name << " refused every call";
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
