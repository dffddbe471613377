// Finds the branches and loops in a graph that has them as plain nodes, as TensorFlow 1 writes
// them and as freezing lowers them.
//
// A value enters a branch through a Switch, and leaves it through a Merge. It enters a loop through
// an Enter, goes round through a Merge, a Switch and a NextIteration, and leaves through an Exit.

#ifndef TENSORFLOW_CORE_EXCHANGE_FRAMES_H_
#define TENSORFLOW_CORE_EXCHANGE_FRAMES_H_

#include <map>
#include <string>
#include <vector>

#include "tensorflow/core/exchange/node_defs.h"
#include "tensorflow/core/runtime/effects.h"

namespace tf {

// What becomes one function: a branch, or a loop's condition or body. It may have constructs in it.
struct Region {
  std::vector<const NodeDef*> nodes;
  std::vector<OutputName> results;
  std::vector<std::string> targets;  // These nodes run although no result needs them.
};

// A choice among branches, or a loop.
struct Construct {
  Functional kind = Functional::kNo;
  std::vector<Region> regions;  // The branches in the order of their Switch's outputs.
  // For what the regions read but do not compute, its place among their functions' arguments.
  std::map<OutputName, int> arguments;
  // A loop's first arguments change from round to round, and are its body's results.
  int variables = 0;
};

using Constructs = std::map<const NodeDef*, Construct>;

struct RaisedGraph {
  // Each outermost construct is one node here, whose inputs are those of an If, a Case or a While.
  // Its Merges or Exits have become Identity nodes, and the other nodes in it are gone.
  std::vector<const NodeDef*> nodes;
  Constructs constructs;
};

bool IsLoweredControlFlow(std::string_view op);

RaisedGraph RaiseControlFlow(NodeDefs defs, Arena& arena);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_FRAMES_H_
