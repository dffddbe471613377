#ifndef TENSORFLOW_CORE_RUNTIME_TRACE_H_
#define TENSORFLOW_CORE_RUNTIME_TRACE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/gradient.h"
#include "tensorflow/core/framework/graph.h"

namespace tf {

// A graph that is built by running a program on symbolic values.
// Reads and writes of each variable get control edges that keep them in the program's order.
class Trace : public std::enable_shared_from_this<Trace> {
 public:
  // A value from outside that the program used, and the placeholder that stands for it.
  struct Capture {
    Value value;
    Edge placeholder;
  };

  Trace();
  ~Trace();

  Value AddArgument(DType dtype, Shape shape);
  // Adds a node, with a name that starts with `name` or else with the op's.
  AppliedOp AddOp(const Op& op, std::span<const Value> inputs, const Attrs& attrs,
                  std::string_view name, std::string_view device);
  // The edge for `value`, which is captured if it comes from outside.
  Edge EdgeFor(const Value& value);

  const Graph& graph() const { return graph_; }
  const std::vector<Edge>& arguments() const { return arguments_; }
  const std::vector<Capture>& captures() const { return captures_; }
  // The nodes that must run although no result may depend on them.
  const std::vector<const Node*>& writes() const { return writes_; }

 private:
  struct Accesses {
    const Node* last_write = nullptr;
    std::vector<const Node*> later_reads;
  };

  Edge AddSource(std::string_view op, std::string_view name, const Attrs& attrs);

  Graph graph_;
  std::vector<Edge> arguments_;
  std::vector<Capture> captures_;
  std::map<uint64_t, Edge> captured_;
  std::map<Edge, Accesses> accesses_;
  std::vector<const Node*> writes_;
};

// Computes a value now, even if it is symbolic. Fails if it depends on a traced function's
// arguments or on a variable that the function has updated.
Tensor Evaluate(const Value& value);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_TRACE_H_
