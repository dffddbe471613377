// What a call does besides computing its outputs, looking into the functions that it calls.

#ifndef TENSORFLOW_CORE_RUNTIME_EFFECTS_H_
#define TENSORFLOW_CORE_RUNTIME_EFFECTS_H_

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/function_body.h"

namespace tf {

// A set of the values of Effect.
class Effects {
 public:
  Effects(Effect effect = Effect::kNone) : bits_(effect == Effect::kNone ? 0 : Bit(effect)) {}

  bool any() const { return bits_ != 0; }
  bool has(Effect effect) const { return (bits_ & Bit(effect)) != 0; }
  // Whether it must run although nothing uses its outputs.
  bool must_run() const { return has(Effect::kWrite) || has(Effect::kOrdered); }
  // Whether a second run is harmless, and gives the same unless a variable has changed.
  bool repeatable() const { return !must_run() && !has(Effect::kVaries); }
  void Add(Effects other) { bits_ |= other.bits_; }

 private:
  static int Bit(Effect effect) { return 1 << static_cast<int>(effect); }

  int bits_;
};

// The ops that do nothing but call their functions, each with its stateless twin.
enum class Functional { kNo, kCall, kIf, kCase, kWhile };
Functional FunctionalKind(const Op& op);
// The op of that kind.
const Op& FunctionalOp(Functional kind, bool stateful);

// The values of the call's `func` and `list(func)` attrs, in the order of the op's definition.
std::vector<FunctionPtr> FunctionsOf(const OpCall& call);

// Finds a node for which a test holds, looking into the functions that nodes call, however deep.
// Each function is searched once. The results are null if there is no such node.
class NodeSearch {
 public:
  explicit NodeSearch(std::function<bool(const Node&)> test) : test_(std::move(test)) {}

  // In the functions of a call.
  const Node* Within(const OpCall& call);
  // Among these nodes, and in their functions.
  const Node* Among(const std::vector<const Node*>& nodes);

 private:
  const std::function<bool(const Node&)> test_;
  std::map<const FunctionBody*, const Node*> found_;
};

Effects EffectsOf(const OpCall& call);
Effects EffectsOf(const FunctionBody& body);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_EFFECTS_H_
