#ifndef TENSORFLOW_CORE_RUNTIME_TRACE_H_
#define TENSORFLOW_CORE_RUNTIME_TRACE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/framework/gradient.h"

namespace tf {

// A graph that is built by running a program on symbolic values. Not thread-safe.
class Trace : public std::enable_shared_from_this<Trace> {
 public:
  enum class Kind {
    kGraph,  // A tf.Graph. It captures nothing, and has only the control edges that are asked for.
    kWrapped,   // The same, but it captures.
    kFunction,  // It captures, and control edges keep its effects in the program's order.
  };

  // A value from outside that the program used, and the placeholder that stands for it.
  struct Capture {
    Value value;
    Edge placeholder;
  };

  // What applies to each new node.
  struct Scope {
    std::string name;  // Empty, or it ends with a slash.
    std::vector<const Node*> control_inputs;
  };

  // Others may add nodes to the graph too. The trace does not order their effects.
  explicit Trace(Kind kind, std::shared_ptr<Graph> graph = std::make_shared<Graph>());
  ~Trace();

  Kind kind() const { return kind_; }
  // No other trace of this process has it.
  uint64_t id() const { return id_; }
  const Graph& graph() const { return *graph_; }
  const std::shared_ptr<Graph>& shared_graph() const { return graph_; }
  const std::vector<Capture>& captures() const { return captures_; }
  // The nodes that must run although no result may depend on them.
  const std::vector<const Node*>& targets() const { return targets_; }
  Scope& scope() { return scope_; }
  // After this no node can be added.
  void Finalize() { finalized_ = true; }

  // `name` in the scope, with "_1", "_2" and so on if that is in use, ignoring case.
  std::string UniqueName(std::string_view name, bool mark_as_used = true);

  // A placeholder with the type, shape and contents of `like`.
  Value AddArgument(const Operand& like, std::string_view name = "argument");
  // Names the node with UniqueName, after the op if `name` is empty. A name that ends with a slash
  // is taken as it is, less that.
  AppliedOp AddOp(const Op& op, std::span<const Value> inputs, const Attrs& attrs,
                  std::string_view name = "", std::string_view device = "",
                  std::vector<const Node*> control_inputs = {});

  // The edge for `value`, which is captured if it comes from outside.
  Edge EdgeFor(const Value& value);
  // The reverse. One edge always gives values with the same id.
  Value ValueOf(Edge edge);

  // A function of this graph. An argument is from AddArgument, or is a value from outside, whose
  // placeholder it then stands for. Fails if the results need another placeholder.
  FunctionPtr Finish(std::string name, std::span<const Value> arguments,
                     std::span<const Value> results, std::vector<const Node*> targets);

 private:
  struct Accesses {
    const Node* last_write = nullptr;
    std::vector<const Node*> later_reads;
  };

  Edge AddSource(std::string_view op, std::string_view name, const Attrs& attrs);

  const Kind kind_;
  const uint64_t id_;
  const std::shared_ptr<Graph> graph_;
  Scope scope_;
  bool finalized_ = false;
  std::map<std::string, int> name_uses_;
  std::map<Edge, uint64_t> ids_;
  std::vector<Capture> captures_;
  std::map<uint64_t, Edge> captured_;
  // By resource. Null stands for those that may be any other, and for the outside world.
  std::map<const void*, Accesses> accesses_;
  std::vector<const Node*> targets_;
};

// Adds nodes to a trace, whatever the thread is tracing, and shows them to no tape.
class TraceEmitter : public Emitter {
 public:
  explicit TraceEmitter(std::shared_ptr<Trace> trace) : trace_(std::move(trace)) {}

  Trace& trace() const { return *trace_; }
  Values Emit(const Op& op, std::span<const Value> inputs, const Attrs& attrs) override;
  Value Constant(Tensor tensor) override;

 private:
  std::shared_ptr<Trace> trace_;
};

// Computes a value now, even if it is symbolic. Fails if it depends on a traced function's
// arguments or on a variable that the function has updated.
Tensor Evaluate(const Value& value);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_TRACE_H_
