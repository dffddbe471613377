// Commands that describe the library and set it up.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/threads.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf {
namespace {

// Each is a name, a type or type attr, and the attr that gives a list's length or "".
Datum::List DescribeArgs(const Op& op, const std::vector<ArgDef>& args) {
  const auto name_of = [&](int attr) { return attr >= 0 ? op.attrs[attr].name : ""; };
  Datum::List list;
  for (const ArgDef& arg : args) {
    const int type = std::max(arg.type_attr, arg.types_attr);
    list.push_back(Datum::List{arg.name, type >= 0 ? name_of(type) : Join({arg.dtype}),
                               name_of(std::max(arg.count_attr, arg.types_attr))});
  }
  return list;
}

Datum DescribeOp(const Datum& args) {
  const Op& op = FindOp(args[0].AsString());
  Datum::List attrs;
  for (const AttrDef& attr : op.attrs) {
    attrs.push_back(Datum::List{attr.name, AttrKindName(attr.kind),
                                attr.default_value.kind() != AttrKind::kUnset});
  }
  return Datum::List{op.doc, DescribeArgs(op, op.inputs), DescribeArgs(op, op.outputs), attrs};
}

Datum OpsWith(bool (*test)(const Op&)) {
  Datum::List names;
  for (const Op* op : AllOps()) {
    if (test(*op)) names.push_back(op->name);
  }
  return names;
}

TFI_COMMAND(describe_op, DescribeOp);
TFI_COMMAND(op_names, [](const Datum&) { return OpsWith([](const Op&) { return true; }); });
TFI_COMMAND(ops_with_gradient, [](const Datum&) {
  return OpsWith([](const Op& op) { return op.gradient != nullptr && op.gradient != NoGradient; });
});
TFI_COMMAND(ops_run,
            [](const Datum&) { return OpsWith([](const Op& op) { return op.has_run.load(); }); });
TFI_COMMAND(set_interrupt_check, [](const Datum& args) -> Datum {
  SetInterruptCheck([check = args[0]] { check.Call({}); });
  return {};
});
TFI_COMMAND(requested_thread_budget, [](const Datum&) -> Datum { return RequestedThreadBudget(); });
TFI_COMMAND(set_thread_budget, [](const Datum& args) -> Datum {
  Require(std::in_range<int>(args[0].AsInt()), "that is too many threads");
  SetThreadBudget(static_cast<int>(args[0].AsInt()));
  return {};
});

}  // namespace
}  // namespace tf
