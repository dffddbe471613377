// Under the sanitizer this shows that no damage makes the parser of Examples leave its bounds.

#include <gtest/gtest.h>

#include <random>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {
namespace {

std::string Field(int number, const std::string& body) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(body.size())} + body;
}

std::string Feature(const std::string& key, int kind, const std::string& list) {
  return Field(1, Field(1, key) + Field(2, Field(kind, list)));
}

Value Strings(const std::vector<std::string>& texts) {
  const Tensor tensor(DType::kString, {std::ssize(texts)});
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.SetString(i, texts[i]);
  return Handle::Eager(tensor);
}

TEST(ParseExample, RefusesDamageOrGivesTheInferredShapes) {
  const std::string whole =
      Field(1, Feature("f", 2, Field(1, "12345678")) + Feature("i", 3, Field(1, "\1\x81\1")) +
                   Feature("p", 3, Field(1, "\1\2\3\4")) +
                   Feature("s", 1, Field(1, "ab") + Field(1, "c")));
  const Attrs attrs = {{"num_sparse", 1},
                       {"sparse_types", std::vector{DType::kString}},
                       {"ragged_value_types", std::vector<DType>()},
                       {"ragged_split_types", std::vector<DType>()},
                       {"dense_shapes", std::vector<Shape>{{2}, {2}, {kUnknownDim, 2}}}};
  Values inputs = {nullptr,
                   Strings({}),
                   Strings({"s"}),
                   Strings({"f", "i", "p"}),
                   Strings({}),
                   Handle::Eager(Tensor(DType::kFloat32, {0})),
                   Handle::Eager(Tensor::FromInts(DType::kInt64, {7, 7})),
                   Handle::Eager(Tensor::Scalar(DType::kInt64, 0))};
  std::mt19937 random(1);
  int accepted = 0, refused = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string damaged = whole;
    for (int edits = 1 + random() % 3; edits > 0; --edits)
      damaged[random() % damaged.size()] = static_cast<char>(random() % (i % 2 ? 32 : 256));
    inputs[0] = Strings({whole, damaged.substr(0, i % 5 ? damaged.size() : random() % 60)});
    try {
      const Values outputs = Dispatch(FindOp("ParseExampleV2"), inputs, attrs);
      EXPECT_EQ(Handle::Of(outputs[1]).tensor().string(1), "c");
      EXPECT_EQ(Handle::Of(outputs[4]).tensor().ToInts()[1], 129);
      EXPECT_TRUE(outputs[5]->operand().shape->CompatibleWith({2, kUnknownDim, 2}));
      ++accepted;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), Code::kInvalidArgument) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace tf
