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
class DatumBuffer final : public Buffer {
 public:
  explicit DatumBuffer(Datum bytes) : bytes_(std::move(bytes)) {
    data_ = const_cast<char*>(bytes_.AsString().data());
  }
  bool is_private() const override { return false; }

 private:
  const Datum bytes_;
};

OutputName OutputNameFromDatum(const Datum& item) {
  Require(std::in_range<int>(item[1].AsInt()), "node '", item[0].AsString(),
          "' has no such output");
  return {item[0].AsString(), static_cast<int>(item[1].AsInt())};
}

// Takes the trace, the GraphDef and the prefix, and lists of mapped inputs (name, index, and a
// value or a node), of outputs (name, index) and nodes to return, and of constants (name, tensor).
Datum Import(const Datum& args) {
  Trace& trace = *args[0].AsObject<Trace>();
  ImportOptions options{
      .prefix = args[2].AsString(), .uniquify_names = true, .default_device = CurrentDevice()};
  for (const Datum& item : args[3].AsList()) {
    const OutputName name = OutputNameFromDatum(item);
    if (name.second != kControlIndex) CheckInScope(Values{item[2].AsValue()});
    options.input_map[name] = name.second == kControlIndex ? Edge{&NodeFromDatum(trace, item[2])}
                                                           : trace.EdgeFor(item[2].AsValue());
  }
  for (const Datum& item : args[4].AsList())
    options.return_outputs.push_back(OutputNameFromDatum(item));
  for (const Datum& name : args[5].AsList()) options.return_nodes.push_back(name.AsString());
  for (const Datum& item : args[6].AsList())
    options.constants[item[0].AsString()] = *item[1].AsObject<Tensor>();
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
  const ImportResults results =
      ImportGraphDef(args[1].AsString(), options, trace.graph(), library, add);
  Datum::List outputs, nodes;
  for (const Edge output : results.outputs) outputs.push_back(trace.ValueOf(output));
  for (const Node* node : results.nodes) nodes.push_back(node->id);
  return Datum::List{outputs, nodes};
}

// Takes the trace, the nodes to keep, and a list of nodes with their values.
Datum FrozenGraphDef(const Datum& args) {
  const Trace& trace = *args[0].AsObject<Trace>();
  std::vector<const Node*> roots = NodesFromDatum(trace, args[1]);
  roots.insert(roots.end(), trace.targets().begin(), trace.targets().end());
  std::map<const Node*, Tensor> values;
  for (const Datum& item : args[2].AsList())
    values[&NodeFromDatum(trace, item[0])] = Evaluate(item[1].AsValue());
  return Datum::Bytes(SerializeGraph(*Freeze(trace.graph(), roots, values)));
}

TFI_COMMAND(import_graph_def, Import);
TFI_COMMAND(frozen_graph_def, FrozenGraphDef);
TFI_COMMAND(tensor_from_content, [](const Datum& args) {
  const Tensor tensor(args[0].AsType(), args[1].AsShape(), std::make_shared<DatumBuffer>(args[2]));
  Require(IsFloating(tensor.dtype()) &&
              ByteSize(tensor.dtype(), tensor.shape()) == args[2].AsString().size(),
          "the content does not fit a ", tensor.dtype(), " tensor of shape ", tensor.shape());
  return Datum::Object(std::make_shared<Tensor>(tensor));
});
TFI_COMMAND(graph_def, [](const Datum& args) {
  return Datum::Bytes(
      SerializeGraph(args[0].AsObject<Trace>()->graph(), nullptr, args[1].AsBool()));
});
TFI_COMMAND(node_def, [](const Datum& args) {
  return Datum::Bytes(SerializeNode(NodeFromDatum(*args[0].AsObject<Trace>(), args[1])));
});
TFI_COMMAND(op_def, [](const Datum& args) {
  return Datum::Bytes(SerializeOpDef(FindOp(args[0].AsString())));
});
TFI_COMMAND(tensor_to_proto, [](const Datum& args) {
  return Datum::Bytes(SerializeTensor(Evaluate(args[0].AsValue())));
});
TFI_COMMAND(tensor_from_proto, [](const Datum& args) -> Datum {
  return Handle::Eager(ParseTensor(args[0].AsString()));
});

}  // namespace
}  // namespace tf
