// Commands that describe the library and set it up.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/threads.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf {
namespace {

// A name, a type or type attr, and the attr that gives a list's length or "".
using ArgInfo = std::tuple<std::string, std::string, std::string>;
// A name, a kind, and whether it has a default.
using AttrInfo = std::tuple<std::string, std::string, bool>;

std::vector<ArgInfo> DescribeArgs(const Op& op, const std::vector<ArgDef>& args) {
  const auto name_of = [&](int attr) { return attr >= 0 ? op.attrs[attr].name : ""; };
  std::vector<ArgInfo> list;
  for (const ArgDef& arg : args) {
    const int type = std::max(arg.type_attr, arg.types_attr);
    list.emplace_back(arg.name, type >= 0 ? name_of(type) : Join({arg.dtype}),
                      name_of(std::max(arg.count_attr, arg.types_attr)));
  }
  return list;
}

// Its doc, inputs, outputs and attrs.
auto DescribeOp(const std::string& name) {
  const Op& op = FindOp(name);
  std::vector<AttrInfo> attrs;
  for (const AttrDef& attr : op.attrs) {
    attrs.emplace_back(attr.name, AttrKindName(attr.kind),
                       attr.default_value.kind() != AttrKind::kUnset);
  }
  return std::tuple(std::string(op.doc), DescribeArgs(op, op.inputs), DescribeArgs(op, op.outputs),
                    attrs);
}

std::vector<std::string> OpsWith(bool (*test)(const Op&)) {
  std::vector<std::string> names;
  for (const Op* op : AllOps()) {
    if (test(*op)) names.push_back(op->name);
  }
  return names;
}

TFI_COMMAND(describe_op, "op", DescribeOp);
TFI_COMMAND(op_names, "", [] { return OpsWith([](const Op&) { return true; }); });
TFI_COMMAND(ops_with_gradient, "", [] {
  return OpsWith([](const Op& op) { return op.gradient != nullptr && op.gradient != NoGradient; });
});
TFI_COMMAND(ops_run, "", [] { return OpsWith([](const Op& op) { return op.has_run.load(); }); });
TFI_COMMAND(set_interrupt_check, "check",
            [](const Callback& check) { SetInterruptCheck([check] { check.Call({}); }); });
TFI_COMMAND(requested_thread_budget, "", RequestedThreadBudget);
TFI_COMMAND(set_thread_budget, "threads", [](int64_t threads) {
  Require(std::in_range<int>(threads), "that is too many threads");
  SetThreadBudget(static_cast<int>(threads));
});

}  // namespace
}  // namespace tf
