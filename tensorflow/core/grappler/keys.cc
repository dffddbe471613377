// What tells common subexpressions.

#include <algorithm>
#include <bit>

#include "tensorflow/core/grappler/passes.h"

namespace tf::grappler {
namespace {

// Larger tensors count as equal only if they share their memory.
constexpr size_t kMaxComparedBytes = 1024;

// No value's encoding is the start of another's.
class Key {
 public:
  std::string Take() { return std::move(text_); }

  void Add(int64_t number) { text_.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void Add(float number) { Add(int64_t{std::bit_cast<int32_t>(number)}); }
  void Add(DType dtype) { Add(static_cast<int64_t>(dtype)); }
  void Add(const void* object) { Add(static_cast<int64_t>(reinterpret_cast<intptr_t>(object))); }
  void Add(const FunctionPtr& function) { Add(function.get()); }

  void Add(std::string_view text) {
    Add(int64_t{std::ssize(text)});
    text_ += text;
  }

  void Add(Edge edge) {
    Add(edge.node);
    Add(int64_t{edge.index});
  }

  void Add(const Shape& shape) {
    Add(int64_t{shape.rank()});
    Add(shape.dims());
  }

  void Add(const Tensor& tensor) {
    Add(tensor.dtype());
    Add(tensor.shape());
    const bool is_read = tensor.byte_size() <= kMaxComparedBytes &&
                         tensor.device() == Device::kCpu && SizeOf(tensor.dtype()) > 0;
    Add(int64_t{is_read});
    if (!is_read) return Add(tensor.buffer());
    if (tensor.dtype() != DType::kString) {
      return Add(std::string_view(tensor.data(), tensor.byte_size()));
    }
    for (int64_t i = 0; i < tensor.size(); ++i) Add(tensor.string(i));
  }

  template <typename T>
  void Add(const std::vector<T>& items) {
    Add(int64_t{std::ssize(items)});
    for (const T& item : items) Add(item);
  }

  void AddAttr(const AttrValue& value) {
    switch (value.kind()) {
        // clang-format off
      case AttrKind::kUnset: return;
      case AttrKind::kBool: return Add(int64_t{value.AsBool()});
      case AttrKind::kInt: return Add(value.AsInt());
      case AttrKind::kFloat: return Add(value.AsFloat());
      case AttrKind::kType: return Add(value.AsType());
      case AttrKind::kString: return Add(value.AsString());
      case AttrKind::kInts: return Add(value.AsInts());
      case AttrKind::kShape: return Add(value.AsShape());
      case AttrKind::kTensor: return Add(value.AsTensor());
      case AttrKind::kFunction: return Add(value.AsFunction());
      case AttrKind::kFloats: return Add(value.AsFloats());
      case AttrKind::kTypes: return Add(value.AsTypes());
      case AttrKind::kStrings: return Add(value.AsStrings());
      case AttrKind::kShapes: return Add(value.AsShapes());
      case AttrKind::kFunctions: return Add(value.AsFunctions());
        // clang-format on
    }
  }

 private:
  std::string text_;
};

}  // namespace

std::string KeyOf(const Draft& draft) {
  std::vector<Edge> inputs = draft.inputs;
  if ((draft.Is("AddV2") || draft.Is("Mul")) && inputs[1] < inputs[0]) {
    std::swap(inputs[0], inputs[1]);
  }
  Key key;
  key.Add(draft.op);
  key.Add(draft.device);
  key.Add(inputs);
  key.Add(draft.after);
  for (const AttrDef& def : draft.op->attrs) {
    const auto found = std::ranges::find(draft.attrs, def.name, &Attr::name);
    key.Add(int64_t{found != draft.attrs.end()});
    if (found != draft.attrs.end()) key.AddAttr(found->value);
  }
  return key.Take();
}

}  // namespace tf::grappler
