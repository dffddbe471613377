#include "tensorflow/c/tf_graph.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tensorflow/c/graph_state.h"
#include "tensorflow/core/framework/device_name.h"

namespace tf {
namespace {

// Calls `use` on an output's spec, under the graph's lock.
void WithSpec(TF_Graph* graph, TF_Output output, TF_Status* status,
              FunctionRef<void(const TensorSpec&)> use) {
  Guard(status, [&] {
    const std::lock_guard lock(graph->state->mutex);
    graph->state->graph->CheckOwns(EdgeFromC(output));
    use(EdgeFromC(output).spec());
  });
}

void ForEachLaterNode(const Node* node, FunctionRef<void(const Node&)> visit) {
  for (int i = node->id + 1, size = node->graph->size(); i < size; ++i) visit(node->graph->node(i));
}

int ListLength(TF_Operation* oper, std::vector<ArgDef> OpDef::* args, const char* name,
               TF_Status* status) {
  const OpCall& call = NodeFromC(oper)->call;
  int length = -1;
  Guard(status, [&] { length = LengthOf(call, call.op().*args, name); });
  return length;
}

}  // namespace

std::vector<Edge> EdgesFromC(const TF_Output* outputs, int count) {
  std::vector<Edge> edges;
  for (const TF_Output output : SpanFromC(outputs, count)) edges.push_back(EdgeFromC(output));
  return edges;
}

std::vector<const Node*> NodesFromC(const TF_Operation* const* opers, int count) {
  std::vector<const Node*> nodes;
  for (const TF_Operation* oper : SpanFromC(opers, count)) nodes.push_back(NodeFromC(oper));
  return nodes;
}

}  // namespace tf

using tf::NodeFromC;

TF_Graph* TF_NewGraph() {
  return tf::Guarded(nullptr, [] { return new TF_Graph{std::make_shared<tf::GraphState>()}; });
}

void TF_DeleteGraph(TF_Graph* graph) { delete graph; }

TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* op_type,
                                         const char* oper_name) {
  return tf::Guarded(nullptr, [&] {
    auto* desc = new TF_OperationDescription{graph->state};
    desc->builder.Try([&] {
      desc->node.name = oper_name;
      desc->builder.Start(op_type, *graph->state);
    });
    return desc;
  });
}

void TF_SetDevice(TF_OperationDescription* desc, const char* device) {
  desc->builder.Try([&] {
    tf::DeviceName::Parse(device);
    desc->node.device = device;
  });
}

void TF_ColocateWith(TF_OperationDescription* desc, TF_Operation* op) {
  TF_SetDevice(desc, TF_OperationDevice(op));
}

void TF_AddInput(TF_OperationDescription* desc, TF_Output input) {
  desc->builder.Try([&] { desc->node.inputs.push_back(tf::EdgeFromC(input)); });
  desc->builder.NoteInput();
}

void TF_AddInputList(TF_OperationDescription* desc, const TF_Output* inputs, int num_inputs) {
  desc->builder.Try([&] {
    std::vector<tf::DType> types;
    for (const tf::Edge input : tf::EdgesFromC(inputs, num_inputs)) {
      desc->state->graph->CheckOwns(input);
      desc->node.inputs.push_back(input);
      types.push_back(input.spec().dtype);
    }
    desc->builder.NoteInputList(std::move(types));
  });
}

void TF_AddControlInput(TF_OperationDescription* desc, TF_Operation* input) {
  std::vector<const tf::Node*>& inputs = desc->node.control_inputs;
  desc->builder.Try([&] {
    if (std::ranges::count(inputs, NodeFromC(input)) == 0) inputs.push_back(NodeFromC(input));
  });
}

TF_Operation* TF_FinishOperation(TF_OperationDescription* desc, TF_Status* status) {
  const std::unique_ptr<TF_OperationDescription> owned(desc);
  return tf::Guarded(status, [&] {
    desc->node.op = &desc->builder.op();
    desc->node.attrs = desc->builder.attrs();
    const std::lock_guard lock(desc->state->mutex);
    return tf::NodeToC(tf::AddNode(*desc->state->graph, std::move(desc->node)));
  });
}

const char* TF_OperationName(TF_Operation* oper) { return NodeFromC(oper)->name.c_str(); }

const char* TF_OperationOpType(TF_Operation* oper) {
  return NodeFromC(oper)->call.op().name.c_str();
}

const char* TF_OperationDevice(TF_Operation* oper) { return NodeFromC(oper)->device.c_str(); }

int TF_OperationNumInputs(TF_Operation* oper) { return std::ssize(NodeFromC(oper)->inputs); }

int TF_OperationNumOutputs(TF_Operation* oper) { return std::ssize(NodeFromC(oper)->outputs); }

TF_Output TF_OperationInput(TF_Input input) {
  if (input.index < 0 || input.index >= TF_OperationNumInputs(input.oper)) return {nullptr, -1};
  return tf::EdgeToC(NodeFromC(input.oper)->inputs[input.index]);
}

TF_DataType TF_OperationInputType(TF_Input input) {
  return TF_OperationOutputType(TF_OperationInput(input));
}

TF_DataType TF_OperationOutputType(TF_Output output) {
  if (output.index < 0 || output.index >= TF_OperationNumOutputs(output.oper)) return {};
  return static_cast<TF_DataType>(tf::EdgeFromC(output).spec().dtype);
}

int TF_OperationInputListLength(TF_Operation* oper, const char* arg_name, TF_Status* status) {
  return tf::ListLength(oper, &tf::OpDef::inputs, arg_name, status);
}

int TF_OperationOutputListLength(TF_Operation* oper, const char* arg_name, TF_Status* status) {
  return tf::ListLength(oper, &tf::OpDef::outputs, arg_name, status);
}

void TF_OperationAllInputs(TF_Operation* oper, TF_Output* inputs, int max_inputs) {
  for (int i = 0; i < std::min(max_inputs, TF_OperationNumInputs(oper)); ++i)
    inputs[i] = TF_OperationInput({oper, i});
}

int TF_OperationNumControlInputs(TF_Operation* oper) {
  return std::ssize(NodeFromC(oper)->control_inputs);
}

int TF_OperationGetControlInputs(TF_Operation* oper, TF_Operation** control_inputs,
                                 int max_control_inputs) {
  const int count = TF_OperationNumControlInputs(oper);
  for (int i = 0; i < std::min(max_control_inputs, count); ++i)
    control_inputs[i] = tf::NodeToC(NodeFromC(oper)->control_inputs[i]);
  return count;
}

int TF_OperationOutputNumConsumers(TF_Output output) {
  return TF_OperationOutputConsumers(output, nullptr, 0);
}

int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int max_consumers) {
  int count = 0;
  tf::ForEachLaterNode(NodeFromC(output.oper), [&](const tf::Node& node) {
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (node.inputs[i] != tf::EdgeFromC(output)) continue;
      if (count < max_consumers) consumers[count] = {tf::NodeToC(&node), i};
      ++count;
    }
  });
  return count;
}

int TF_OperationNumControlOutputs(TF_Operation* oper) {
  return TF_OperationGetControlOutputs(oper, nullptr, 0);
}

int TF_OperationGetControlOutputs(TF_Operation* oper, TF_Operation** control_outputs,
                                  int max_control_outputs) {
  int count = 0;
  tf::ForEachLaterNode(NodeFromC(oper), [&](const tf::Node& node) {
    if (std::ranges::count(node.control_inputs, NodeFromC(oper)) == 0) return;
    if (count < max_control_outputs) control_outputs[count] = tf::NodeToC(&node);
    ++count;
  });
  return count;
}

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* oper_name) {
  return tf::NodeToC(graph->state->graph->Find(oper_name));
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* pos) {
  if (std::cmp_greater_equal(*pos, graph->state->graph->size())) return nullptr;
  return tf::NodeToC(&graph->state->graph->node(static_cast<int>((*pos)++)));
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  int rank = -1;
  tf::WithSpec(graph, output, status,
               [&](const tf::TensorSpec& spec) { rank = spec.shape.rank(); });
  return rank;
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims,
                            TF_Status* status) {
  tf::WithSpec(graph, output, status, [&](const tf::TensorSpec& spec) {
    tf::Require(spec.shape.rank() == num_dims, "num_dims is ", num_dims, ", but the shape is ",
                spec.shape);
    std::ranges::copy(spec.shape.dims(), dims);
  });
}

void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims,
                            TF_Status* status) {
  const std::lock_guard no_runs(graph->state->shapes);
  tf::WithSpec(graph, output, status, [&](const tf::TensorSpec& spec) {
    // With both locks held, nobody else reads the node.
    const_cast<tf::Shape&>(spec.shape) = Merge(spec.shape, tf::ShapeFromC(dims, num_dims));
  });
}

unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result,
                                     TF_Status* status) {
  *result = nullptr;
  tf::WithSpec(graph, output, status, [&](const tf::TensorSpec& spec) {
    if (spec.value != nullptr) *result = tf::TensorToC(*spec.value).release();
  });
  return *result != nullptr;
}
