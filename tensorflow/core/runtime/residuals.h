// The gradient of a branch or loop computes again whatever is a function of its arguments. What is
// not, the outputs of ops with effects, the forward op must return: these are its residuals. A loop
// returns a list for each, and one for each argument that changes, with an element for each round.

#ifndef TENSORFLOW_CORE_RUNTIME_RESIDUALS_H_
#define TENSORFLOW_CORE_RUNTIME_RESIDUALS_H_

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/framework/gradient.h"

namespace tf {

// The outputs of the nodes with effects, less resources.
std::vector<Edge> EffectOutputs(const FunctionBody& body);

// For a loop's body: the positions of the lists to which it only appends, with what it appends.
std::map<int, Edge> Accumulators(const FunctionBody& body);

// The inputs and attrs of a call that has further outputs after the original ones.
struct ExtendedCall {
  Values inputs;
  Attrs attrs;
};

// Nothing if the call returns its residuals already, or calls no function.
std::optional<ExtendedCall> AddResiduals(Emitter& emitter, const OpCall& call,
                                         std::span<const Value> inputs);

// `body`, or a copy in which the branches and loops that have effects return their residuals.
FunctionPtr WithInnerResiduals(const FunctionPtr& body);

// Replaces the functions among the attrs of a call, an If or a Case.
void SetBranches(Attrs& attrs, const std::vector<FunctionPtr>& branches);

// An int32 constant that describes `shape` to the ops on lists.
Value ElementShape(Emitter& emitter, const Shape& shape);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_RESIDUALS_H_
