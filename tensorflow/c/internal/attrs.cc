// Attrs as the binding passes them.

#include "tensorflow/c/internal/datum.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

template <typename T, typename F>
std::vector<T> Map(const Datum& list, const F& convert) {
  std::vector<T> items;
  for (const Datum& item : list.AsList()) items.push_back(static_cast<T>((item.*convert)()));
  return items;
}

AttrValue ToAttr(AttrKind kind, const Datum& value) {
  switch (kind) {
    case AttrKind::kBool:
      return value.AsBool();
    case AttrKind::kInt:
      return value.AsInt();
    case AttrKind::kFloat:
      return static_cast<float>(value.AsFloat());
    case AttrKind::kType:
      return value.AsType();
    case AttrKind::kString:
      return value.AsString();
    case AttrKind::kShape:
      return value.AsShape();
    case AttrKind::kTensor:
      return Evaluate(value.AsValue());
    case AttrKind::kFunction:
      return value.AsObject<const FunctionBody>();
    case AttrKind::kInts:
      return Map<int64_t>(value, &Datum::AsInt);
    case AttrKind::kFloats:
      return Map<float>(value, &Datum::AsFloat);
    case AttrKind::kTypes:
      return Map<DType>(value, &Datum::AsType);
    case AttrKind::kStrings:
      return Map<std::string>(value, &Datum::AsString);
    case AttrKind::kShapes:
      return Map<Shape>(value, &Datum::AsShape);
    case AttrKind::kFunctions:
      return Map<FunctionPtr>(value, &Datum::AsObject<const FunctionBody>);
    case AttrKind::kUnset:
      break;
  }
  return {};
}

}  // namespace

Attrs AttrsFromDatum(const Op& op, const Datum& list) {
  Attrs attrs;
  for (size_t i = 0; i < list.AsList().size(); i += 2) {
    const std::string& name = list[i].AsString();
    const AttrKind kind = op.attrs[op.FindAttr(name)].kind;
    try {
      attrs.push_back({name, ToAttr(kind, list[i + 1])});
    } catch (Error& error) {
      error.AddContext(Join({op.name, ": attr '", name, "'"}));
      throw;
    }
  }
  return attrs;
}

}  // namespace tf
