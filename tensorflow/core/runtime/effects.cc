#include "tensorflow/core/runtime/effects.h"

#include "tensorflow/core/runtime/function.h"

namespace tf {
namespace {

// By Functional, less one: the stateless op, then the stateful.
constexpr const char* kFunctionalOps[][2] = {{"PartitionedCall", "StatefulPartitionedCall"},
                                             {"StatelessIf", "If"},
                                             {"StatelessCase", "Case"},
                                             {"StatelessWhile", "While"}};

}  // namespace

Functional FunctionalKind(const Op& op) {
  for (int i = 0; op.slow && i < std::ssize(kFunctionalOps); ++i) {
    if (op.name == kFunctionalOps[i][0] || op.name == kFunctionalOps[i][1]) {
      return static_cast<Functional>(i + 1);
    }
  }
  return Functional::kNo;
}

const Op& FunctionalOp(Functional kind, bool stateful) {
  return FindOp(kFunctionalOps[static_cast<int>(kind) - 1][stateful]);
}

std::vector<FunctionPtr> FunctionsOf(const OpCall& call) {
  std::vector<FunctionPtr> functions;
  for (const auto& [name, value] : call.attrs()) {
    if (value.kind() == AttrKind::kFunction) functions.push_back(value.AsFunction());
    if (value.kind() != AttrKind::kFunctions) continue;
    functions.insert(functions.end(), value.AsFunctions().begin(), value.AsFunctions().end());
  }
  return functions;
}

const Node* NodeSearch::Within(const OpCall& call) {
  for (const FunctionPtr& function : FunctionsOf(call)) {
    if (function == nullptr) continue;
    const auto [entry, is_new] = found_.try_emplace(function.get());
    if (is_new) entry->second = Among(NodesOf(*function));
    if (entry->second != nullptr) return entry->second;
  }
  return nullptr;
}

const Node* NodeSearch::Among(const std::vector<const Node*>& nodes) {
  for (const Node* node : nodes) {
    if (test_(*node)) return node;
    if (const Node* inner = Within(node->call)) return inner;
  }
  return nullptr;
}

Effects EffectsOf(const OpCall& call) {
  if (FunctionalKind(call.op()) == Functional::kNo) return call.op().effect;
  Effects effects;
  for (const FunctionPtr& function : FunctionsOf(call)) effects.Add(EffectsOf(*function));
  return effects;
}

Effects EffectsOf(const FunctionBody& body) {
  Effects effects;
  for (const Node* node : NodesOf(body)) effects.Add(EffectsOf(node->call));
  return effects;
}

}  // namespace tf
