#include "tensorflow/core/data/portable.h"

#include <map>
#include <utility>

#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf::data {
namespace {

constexpr char kResultName[] = "dataset";

[[noreturn]] void Refuse(const char* part, const char* fix) {
  Fail(Code::kFailedPrecondition, "the dataset cannot be sent to another process, since it has ",
       part, ". ", fix);
}

bool RunsInPython(const Node& node) {
  return node.call.op().name == "_HostDataset" || node.call.op().name == "EagerPyFunc";
}

class GraphMaker {
 public:
  explicit GraphMaker(Graph& graph) : graph_(graph) {}

  Edge Add(const Tensor& tensor) {
    if (!IsOpaque(tensor.dtype())) {
      return Node("Const", {}, {{"value", tensor.On(Device::kCpu)}, {"dtype", tensor.dtype()}});
    }
    Edge& edge = added_[tensor.buffer()];
    if (edge.node == nullptr) edge = AddOpaque(tensor);
    return edge;
  }

 private:
  Edge Node(std::string_view op, std::vector<Edge> inputs, const Attrs& attrs) {
    return {&graph_.AddNode(Join({op, "_", graph_.size()}), FindOp(op), std::move(inputs), attrs)};
  }

  Edge AddOpaque(const Tensor& tensor) {
    if (const auto* variable = dynamic_cast<const Variable*>(tensor.buffer())) {
      const Edge handle =
          Node("VarHandleOp", {}, {{"dtype", variable->dtype()}, {"shape", variable->shape()}});
      const Edge assign = Node("AssignVariableOp", {handle, Add(variable->Read())}, {});
      return {&graph_.AddNode(handle.node->name + "/assigned", FindOp("Identity"), {handle}, {},
                              {assign.node})};
    }
    const auto* dataset = dynamic_cast<const Dataset*>(tensor.buffer());
    if (dataset == nullptr) {
      Refuse("an iterator, a generator or another object of this process",
             "Use it after `distribute`, or read the data from files or tensors");
    }
    CheckCall(dataset->call());
    std::vector<Edge> inputs;
    for (const Tensor& input : dataset->inputs()) inputs.push_back(Add(input));
    return Node(dataset->call().op().name, std::move(inputs), dataset->call().attrs());
  }

  void CheckCall(const OpCall& call) {
    const tf::Node* inner = python_search_.Within(call);
    const std::string& op = (inner != nullptr ? inner->call : call).op().name;
    if (op == "_HostDataset") {
      Refuse("a source that runs in Python: from_generator, or the tf.data service itself",
             "Read the data from files or tensors instead");
    }
    if (op == "EagerPyFunc") {
      Refuse("a py_function or numpy_function",
             "Write that function with ops, or map it after `distribute`");
    }
  }

  Graph& graph_;
  std::map<const void*, Edge> added_;  // By buffer.
  NodeSearch python_search_{RunsInPython};
};

}  // namespace

std::vector<Tensor> RunOnCpu(const OpCall& call, const std::vector<Tensor>& inputs) {
  std::vector<Tensor> outputs;
  const std::vector<Operand> operands(inputs.begin(), inputs.end());
  for (const Value& output : Execute(call, operands, "/device:CPU:0"))
    outputs.push_back(Handle::Of(output).tensor());
  return outputs;
}

void AddToGraph(const Tensor& variant, Graph& graph) {
  graph.AddNode(kResultName, FindOp("Identity"), {GraphMaker(graph).Add(variant)}, {});
}

Tensor FromGraph(const Graph& graph) {
  const Node* result = graph.Find(kResultName);
  Require(result != nullptr && result->outputs.size() == 1, "the graph makes no dataset");
  std::vector<std::vector<Tensor>> outputs;
  for (int id = 0; id <= result->id; ++id) {
    std::vector<Tensor> inputs;
    for (const Edge input : graph.node(id).inputs)
      inputs.push_back(outputs[input.node->id][input.index]);
    outputs.push_back(RunOnCpu(graph.node(id).call, inputs));
  }
  return outputs.back()[0];
}

}  // namespace tf::data
