// Commands that move the elements of tensors to and from the host language.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {
namespace {

const Tensor& KnownValue(const Value& value) {
  const Handle& handle = Handle::Of(value);
  const Tensor* tensor = handle.foreign() ? &handle.tensor() : handle.operand().value;
  Require(tensor != nullptr && !IsOpaque(tensor->dtype()), "the tensor has no known elements");
  return *tensor;
}

Value StringConstant(const std::vector<Bytes>& items, const Shape& shape) {
  Tensor tensor(DType::kString, shape);
  Require(tensor.size() == std::ssize(items), "got ", std::ssize(items), " strings for shape ",
          shape);
  for (size_t i = 0; i < items.size(); ++i) tensor.SetString(i, *items[i]);
  return MakeConstant(std::move(tensor));
}

std::vector<Bytes> StringItems(const Value& value) {
  const Tensor& tensor = KnownValue(value);
  Require(tensor.dtype() == DType::kString, "expected strings, but got ", tensor.dtype());
  std::vector<Bytes> items;
  items.reserve(tensor.size());
  for (int64_t i = 0; i < tensor.size(); ++i) items.emplace_back(std::string(tensor.string(i)));
  return items;
}

// While it lives, nothing in the runtime writes to the tensor's memory.
struct Loan {
  Tensor tensor;
};

// Also returns the memory's address.
std::tuple<std::shared_ptr<Loan>, int64_t> LendMemory(const Value& value) {
  const auto loan = std::make_shared<Loan>(Loan{KnownValue(value).On(Device::kCpu)});
  return {loan, reinterpret_cast<intptr_t>(loan->tensor.data())};
}

TFI_COMMAND(string_constant, "items, shape", StringConstant);
TFI_COMMAND(string_items, "value", StringItems);
TFI_COMMAND(lend_memory, "value", LendMemory);

}  // namespace
}  // namespace tf
