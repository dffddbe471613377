#include <utility>
#include <vector>

#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"

namespace tf {
namespace {

using List = tensorflow_AttrValue_ListValue;

constexpr auto kOwnName = [](const FunctionPtr& function) { return function->name; };

// The member of the message's oneof that holds such a value.
tensorflow_AttrValue_value_oneofcases CaseOf(AttrKind kind) {
  switch (kind) {
    case AttrKind::kBool:
      return tensorflow_AttrValue_value_b;
    case AttrKind::kInt:
      return tensorflow_AttrValue_value_i;
    case AttrKind::kFloat:
      return tensorflow_AttrValue_value_f;
    case AttrKind::kType:
      return tensorflow_AttrValue_value_type;
    case AttrKind::kString:
      return tensorflow_AttrValue_value_s;
    case AttrKind::kShape:
      return tensorflow_AttrValue_value_shape;
    case AttrKind::kTensor:
      return tensorflow_AttrValue_value_tensor;
    case AttrKind::kFunction:
      return tensorflow_AttrValue_value_func;
    default:
      return tensorflow_AttrValue_value_list;
  }
}

FunctionPtr FunctionFromProto(const tensorflow_NameAttrList* proto, FindFunction find) {
  return find(View(tensorflow_NameAttrList_name(proto)));
}

AttrValue ListFromProto(const List* list, AttrKind kind, FindFunction find) {
  const auto ints = Items(tensorflow_AttrValue_ListValue_i, list);
  const auto floats = Items(tensorflow_AttrValue_ListValue_f, list);
  const auto types = Items(tensorflow_AttrValue_ListValue_type, list);
  const auto strings = Items(tensorflow_AttrValue_ListValue_s, list);
  const auto shapes = Items(tensorflow_AttrValue_ListValue_shape, list);
  const auto functions = Items(tensorflow_AttrValue_ListValue_func, list);
  const size_t total = ints.size() + floats.size() + types.size() + strings.size() + shapes.size() +
                       functions.size() + Items(tensorflow_AttrValue_ListValue_b, list).size() +
                       Items(tensorflow_AttrValue_ListValue_tensor, list).size();
  const auto convert = [&](auto items, const auto& each) -> AttrValue {
    Require(items.size() == total, "the value must be of kind ", AttrKindName(kind));
    std::vector<decltype(each(items[0]))> values;
    for (const auto& item : items) values.push_back(each(item));
    return values;
  };
  switch (kind) {
    case AttrKind::kInts:
      return convert(ints, [](int64_t item) { return item; });
    case AttrKind::kFloats:
      return convert(floats, [](float item) { return item; });
    case AttrKind::kTypes:
      return convert(types, DTypeFromNumber);
    case AttrKind::kStrings:
      return convert(strings, [](auto item) { return std::string(View(item)); });
    case AttrKind::kShapes:
      return convert(shapes, ShapeFromProto);
    default:
      return convert(functions, [&](auto* item) { return FunctionFromProto(item, find); });
  }
}

void FillList(const AttrValue& value, List* list, NameFunction name, Arena& arena) {
  if (value.kind() == AttrKind::kInts) {
    for (const int64_t item : value.AsInts())
      Checked(tensorflow_AttrValue_ListValue_add_i(list, item, arena));
  } else if (value.kind() == AttrKind::kFloats) {
    for (const float item : value.AsFloats())
      Checked(tensorflow_AttrValue_ListValue_add_f(list, item, arena));
  } else if (value.kind() == AttrKind::kTypes) {
    for (const DType item : value.AsTypes()) {
      Checked(tensorflow_AttrValue_ListValue_add_type(list, static_cast<int>(item), arena));
    }
  } else if (value.kind() == AttrKind::kStrings) {
    for (const std::string& item : value.AsStrings()) {
      Checked(tensorflow_AttrValue_ListValue_add_s(list, Borrow(item), arena));
    }
  } else if (value.kind() == AttrKind::kShapes) {
    const std::vector<Shape>& shapes = value.AsShapes();
    if (shapes.empty()) return;
    auto* items = Checked(tensorflow_AttrValue_ListValue_resize_shape(list, shapes.size(), arena));
    for (const Shape& shape : shapes) *items++ = ShapeToProto(shape, arena);
  } else {
    for (const FunctionPtr& item : value.AsFunctions()) {
      auto* function = Checked(tensorflow_AttrValue_ListValue_add_func(list, arena));
      tensorflow_NameAttrList_set_name(function, arena.Copy(name(item)));
    }
  }
}

}  // namespace

AttrValue AttrFromProto(const tensorflow_AttrValue* proto, AttrKind kind, FindFunction find,
                        Allowance& allowance) {
  const auto held = tensorflow_AttrValue_value_case(proto);
  if (held == tensorflow_AttrValue_value_placeholder) {
    Fail(Code::kUnimplemented, "a placeholder for a function's attr is not supported");
  }
  // Old writers left an empty list out.
  const bool is_empty_list =
      held == tensorflow_AttrValue_value_NOT_SET && CaseOf(kind) == tensorflow_AttrValue_value_list;
  Require(held == CaseOf(kind) || is_empty_list, "the value must be of kind ", AttrKindName(kind));
  switch (kind) {
    case AttrKind::kBool:
      return tensorflow_AttrValue_b(proto);
    case AttrKind::kInt:
      return tensorflow_AttrValue_i(proto);
    case AttrKind::kFloat:
      return tensorflow_AttrValue_f(proto);
    case AttrKind::kType:
      return DTypeFromNumber(tensorflow_AttrValue_type(proto));
    case AttrKind::kString:
      return std::string(View(tensorflow_AttrValue_s(proto)));
    case AttrKind::kShape:
      return ShapeFromProto(tensorflow_AttrValue_shape(proto));
    case AttrKind::kTensor:
      return TensorFromProto(tensorflow_AttrValue_tensor(proto), allowance);
    case AttrKind::kFunction:
      return FunctionFromProto(tensorflow_AttrValue_func(proto), find);
    default:
      return ListFromProto(tensorflow_AttrValue_list(proto), kind, find);
  }
}

tensorflow_AttrValue* AttrToProto(const AttrValue& value, NameFunction name, Arena& arena) {
  auto* proto = Checked(tensorflow_AttrValue_new(arena));
  switch (value.kind()) {
    case AttrKind::kBool:
      tensorflow_AttrValue_set_b(proto, value.AsBool());
      break;
    case AttrKind::kInt:
      tensorflow_AttrValue_set_i(proto, value.AsInt());
      break;
    case AttrKind::kFloat:
      tensorflow_AttrValue_set_f(proto, value.AsFloat());
      break;
    case AttrKind::kType:
      tensorflow_AttrValue_set_type(proto, static_cast<int>(value.AsType()));
      break;
    case AttrKind::kString:
      tensorflow_AttrValue_set_s(proto, Borrow(value.AsString()));
      break;
    case AttrKind::kShape:
      tensorflow_AttrValue_set_shape(proto, ShapeToProto(value.AsShape(), arena));
      break;
    case AttrKind::kTensor:
      tensorflow_AttrValue_set_tensor(proto, TensorToProto(value.AsTensor(), arena));
      break;
    case AttrKind::kFunction:
      tensorflow_NameAttrList_set_name(Checked(tensorflow_AttrValue_mutable_func(proto, arena)),
                                       arena.Copy(name(value.AsFunction())));
      break;
    default:
      FillList(value, Checked(tensorflow_AttrValue_mutable_list(proto, arena)), name, arena);
  }
  return proto;
}

tensorflow_AttrValue* ShapesToProto(const std::vector<Shape>& shapes, Arena& arena) {
  return AttrToProto(shapes, kOwnName, arena);
}

std::string SerializeAttr(const AttrValue& value) {
  Arena arena;
  return TF_SERIALIZE(AttrValue, AttrToProto(value, kOwnName, arena));
}

std::string SerializeAttrs(std::string_view name, const Attrs& attrs) {
  Arena arena;
  tensorflow_NameAttrList* list = Checked(tensorflow_NameAttrList_new(arena));
  tensorflow_NameAttrList_set_name(list, Borrow(name));
  for (const auto& [key, value] : attrs) {
    if (IsPrivateAttr(key)) continue;
    Checked(tensorflow_NameAttrList_attr_set(list, Borrow(key), AttrToProto(value, kOwnName, arena),
                                             arena));
  }
  return TF_SERIALIZE(NameAttrList, list);
}

}  // namespace tf
