// Commands that move the elements of tensors to and from the host language.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"

namespace tf {
namespace {

const Tensor& KnownValue(const Datum& value) {
  const Tensor* tensor = value.AsValue()->operand().value;
  Require(tensor != nullptr && !IsOpaque(tensor->dtype()), "the tensor has no known elements");
  return *tensor;
}

// Takes a flat list of bytes, and a shape.
Datum StringConstant(const Datum& args) {
  const Datum::List& items = args[0].AsList();
  Tensor tensor(DType::kString, args[1].AsShape());
  Require(tensor.size() == std::ssize(items), "got ", std::ssize(items), " strings for shape ",
          tensor.shape());
  for (size_t i = 0; i < items.size(); ++i) tensor.SetString(i, items[i].AsString());
  return MakeConstant(std::move(tensor));
}

Datum StringItems(const Datum& args) {
  const Tensor& tensor = KnownValue(args[0]);
  Require(tensor.dtype() == DType::kString, "expected strings, but got ", tensor.dtype());
  Datum::List items;
  items.reserve(tensor.size());
  for (int64_t i = 0; i < tensor.size(); ++i) {
    items.push_back(Datum::Bytes(std::string(tensor.string(i))));
  }
  return items;
}

// Returns an owner and an address. While the owner lives, nothing in the runtime writes there.
Datum LendMemory(const Datum& args) {
  const auto owner = std::make_shared<Tensor>(KnownValue(args[0]).On(Device::kCpu));
  return Datum::List{Datum::Object(owner), int64_t{reinterpret_cast<intptr_t>(owner->data())}};
}

TFI_COMMAND(string_constant, StringConstant);
TFI_COMMAND(string_items, StringItems);
TFI_COMMAND(lend_memory, LendMemory);

}  // namespace
}  // namespace tf
