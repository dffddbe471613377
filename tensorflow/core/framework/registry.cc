#include "tensorflow/core/framework/registry.h"

#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/framework/selection.h"
#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

// A kernel may be registered before its op. Such an entry has no name yet.
std::unordered_map<std::string_view, Op>& Entries() {
  static auto* entries = new std::unordered_map<std::string_view, Op>;
  return *entries;
}

// A selective link discards this along with the ops.
bool has_all_ops = false;
TF_INTERNAL_AT_LOAD(marker, all_ops, marker_all_ops, has_all_ops = true);

bool is_mobile = false;

}  // namespace

bool IsMobile() { return is_mobile; }
void MarkAsMobile() { is_mobile = true; }

const char* SelectionHint() {
  if (is_mobile) {
    return ". It is not supported on mobile, or the flags --//tensorflow:selected_ops and "
           "--//tensorflow:selected_graphs have left it out";
  }
  if (has_all_ops) return "";
  return ". It was built with --//tensorflow:enable_registration_v2, which keeps only the C API, "
         "and the ops in --//tensorflow:selected_ops and --//tensorflow:selected_graphs";
}

const Op* FindOpOrNull(std::string_view name) {
  const auto found = Entries().find(name);
  return found == Entries().end() || found->second.name.empty() ? nullptr : &found->second;
}

const Op& FindOp(std::string_view name) {
  const Op* op = FindOpOrNull(name);
  if (op == nullptr) {
    Fail(Code::kNotFound, "Op type not registered '", name, "': this library does not support it",
         SelectionHint());
  }
  return *op;
}

std::vector<const Op*> AllOps() {
  std::vector<const Op*> ops;
  for (const auto& [name, op] : Entries()) {
    if (!op.name.empty()) ops.push_back(&op);
  }
  std::ranges::sort(ops, {}, &Op::name);
  return ops;
}

void RegisterOp(const char* name, const OpSpec& spec) {
  OpDef& op = Entries()[name];
  Require(op.name.empty(), "op ", name, " is defined twice");
  op = ParseOpSpec(name, spec);
}

void RegisterKernel(const char* name, Device device, KernelFn kernel, KernelOptions options) {
  Kernel& slot = Entries()[name].kernels[static_cast<int>(device)];
  Require(slot.run == nullptr, "op ", name, " has two kernels for one device");
  slot = {options, kernel};
}

void RegisterGradient(const char* name, GradientFn gradient) {
  GradientFn& slot = Entries()[name].gradient;
  Require(slot == nullptr, "op ", name, " has two gradients");
  slot = gradient;
}

}  // namespace tf
