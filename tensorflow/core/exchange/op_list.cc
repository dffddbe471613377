#include "tensorflow/core/exchange/op_list.h"

#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/framework/registry.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"

namespace tf {
namespace {

void FillArg(tensorflow_OpDef_ArgDef* proto, const OpDef& op, const ArgDef& arg) {
  const auto name_of = [&](int attr) {
    return attr >= 0 ? Borrow(op.attrs[attr].name) : Borrow("");
  };
  tensorflow_OpDef_ArgDef_set_name(Checked(proto), Borrow(arg.name));
  tensorflow_OpDef_ArgDef_set_type(proto, static_cast<int>(arg.dtype));
  tensorflow_OpDef_ArgDef_set_type_attr(proto, name_of(arg.type_attr));
  tensorflow_OpDef_ArgDef_set_number_attr(proto, name_of(arg.count_attr));
  tensorflow_OpDef_ArgDef_set_type_list_attr(proto, name_of(arg.types_attr));
}

void FillOp(tensorflow_OpDef* proto, const OpDef& op, Arena& arena) {
  tensorflow_OpDef_set_name(proto, Borrow(op.name));
  tensorflow_OpDef_set_is_stateful(proto, op.effect != Effect::kNone);
  for (const ArgDef& arg : op.inputs)
    FillArg(tensorflow_OpDef_add_input_arg(proto, arena), op, arg);
  for (const ArgDef& arg : op.outputs)
    FillArg(tensorflow_OpDef_add_output_arg(proto, arena), op, arg);
  const auto no_name = [](const FunctionPtr&) { return std::string(); };
  for (const AttrDef& attr : op.attrs) {
    if (IsPrivateAttr(attr.name)) continue;
    auto* def = Checked(tensorflow_OpDef_add_attr(proto, arena));
    tensorflow_OpDef_AttrDef_set_name(def, Borrow(attr.name));
    tensorflow_OpDef_AttrDef_set_type(def, Borrow(AttrKindName(attr.kind)));
    if (attr.default_value.kind() != AttrKind::kUnset) {
      tensorflow_OpDef_AttrDef_set_default_value(def,
                                                 AttrToProto(attr.default_value, no_name, arena));
    }
    if (!attr.allowed_types.empty()) {
      tensorflow_OpDef_AttrDef_set_allowed_values(def,
                                                  AttrToProto(attr.allowed_types, no_name, arena));
    }
  }
}

}  // namespace

std::string SerializeOpDef(const OpDef& op) {
  Arena arena;
  auto* proto = Checked(tensorflow_OpDef_new(arena));
  FillOp(proto, op, arena);
  return TF_SERIALIZE(OpDef, proto);
}

std::string SerializeAllOps() {
  Arena arena;
  auto* list = Checked(tensorflow_OpList_new(arena));
  for (const Op* op : AllOps()) {
    if (!op->name.starts_with('_'))
      FillOp(Checked(tensorflow_OpList_add_op(list, arena)), *op, arena);
  }
  return TF_SERIALIZE(OpList, list);
}

}  // namespace tf
