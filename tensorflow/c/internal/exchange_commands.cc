// Commands that turn a tf.Graph into protocol buffers and back. Messages come and go as bytes.

#include "tensorflow/c/internal/graph_commands.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/exchange/freeze.h"
#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/exchange/op_list.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {
namespace {

// The elements of a tensor in the bytes that Python has passed, which are then not copied again.
class BytesBuffer final : public Buffer {
 public:
  explicit BytesBuffer(Bytes bytes) : bytes_(std::move(bytes)) {
    data_ = const_cast<char*>((*bytes_).data());
  }
  bool is_private() const override { return false; }

 private:
  const Bytes bytes_;
};

// The value of a constant that was taken out of a GraphDef.
struct Content {
  Tensor tensor;
};

OutputName OutputNamed(const std::string& node, int64_t index) {
  Require(std::in_range<int>(index), "node '", node, "' has no such output");
  return {node, static_cast<int>(index)};
}

// A mapped input is a node's name, an output's index, and a value; or for a control input, a node.
// Returns the values of `return_outputs` and the ids of `return_nodes`.
std::tuple<Values, std::vector<int>> Import(
    Trace& trace, const Bytes& graph_def, const std::string& prefix,
    const std::vector<std::tuple<std::string, int64_t, Datum>>& input_map,
    const std::vector<std::tuple<std::string, int64_t>>& return_outputs,
    const std::vector<std::string>& return_nodes,
    const std::vector<std::tuple<std::string, std::shared_ptr<Content>>>& constants) {
  ImportOptions options{
      .prefix = prefix, .uniquify_names = true, .default_device = CurrentDevice()};
  for (const auto& [node, index, source] : input_map) {
    const OutputName name = OutputNamed(node, index);
    if (index == kControlIndex) {
      options.input_map[name] = Edge{&NodeWithId(trace, source.AsInt())};
      continue;
    }
    CheckInScope(Values{source.AsValue()});
    options.input_map[name] = trace.EdgeFor(source.AsValue());
  }
  for (const auto& [node, index] : return_outputs)
    options.return_outputs.push_back(OutputNamed(node, index));
  options.return_nodes = return_nodes;
  for (const auto& [node, content] : constants) options.constants[node] = content->tensor;
  options.needs_all_mapped_inputs = true;

  // Within a function, the trace orders the new nodes' effects like any others.
  const auto add = [&](NewNode node) {
    Values inputs;
    for (const Edge input : node.inputs) inputs.push_back(trace.ValueOf(input));
    trace.AddOp(*node.op, inputs, node.attrs, node.name + "/", node.device,
                std::move(node.control_inputs));
    return trace.graph().Find(node.name);
  };
  FunctionLibrary library;
  const ImportResults results = ImportGraphDef(*graph_def, options, trace.graph(), library, add);
  Values outputs;
  for (const Edge output : results.outputs) outputs.push_back(trace.ValueOf(output));
  return {outputs, IdsOf(results.nodes)};
}

// Keeps what the nodes `kept` need, with each node of `constants` replaced by its value.
Bytes FrozenGraphDef(Trace& trace, const Ints& kept,
                     const std::vector<std::tuple<int64_t, Value>>& constants) {
  std::vector<const Node*> roots = NodesWithIds(trace, kept);
  roots.insert(roots.end(), trace.targets().begin(), trace.targets().end());
  std::map<const Node*, Tensor> values;
  for (const auto& [node, value] : constants) values[&NodeWithId(trace, node)] = Evaluate(value);
  return Bytes(SerializeGraph(*Freeze(trace.graph(), roots, values)));
}

TFI_COMMAND(import_graph_def,
            "trace, graph_def, prefix, input_map, return_outputs, return_nodes, constants", Import);
TFI_COMMAND(is_rewritten_on_import, "op",
            [](const std::string& op) { return IsRewrittenOnImport(op); });
TFI_COMMAND(frozen_graph_def, "trace, kept, constants", FrozenGraphDef);
TFI_COMMAND(tensor_from_content, "dtype, shape, content",
            [](DType dtype, const Shape& shape, const Bytes& content) {
              const Tensor tensor(dtype, shape, std::make_shared<BytesBuffer>(content));
              Require(IsFloating(dtype) && ByteSize(dtype, shape) == (*content).size(),
                      "the content does not fit a ", dtype, " tensor of shape ", shape);
              return std::make_shared<Content>(Content{tensor});
            });
TFI_COMMAND(graph_def, "trace, add_shapes", [](Trace& trace, bool add_shapes) {
  return Bytes(SerializeGraph(trace.graph(), nullptr, add_shapes));
});
TFI_COMMAND(node_def, "trace, node", [](Trace& trace, int64_t node) {
  return Bytes(SerializeNode(NodeWithId(trace, node)));
});
TFI_COMMAND(op_def, "op", [](const std::string& op) { return Bytes(SerializeOpDef(FindOp(op))); });
TFI_COMMAND(tensor_to_proto, "value",
            [](const Value& value) { return Bytes(SerializeTensor(Evaluate(value))); });
TFI_COMMAND(tensor_from_proto, "proto", [](const Bytes& proto) { return ParseTensor(*proto); });

}  // namespace
}  // namespace tf
