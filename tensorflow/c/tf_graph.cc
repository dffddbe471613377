#include "tensorflow/c/tf_graph.h"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

#include "tensorflow/c/objects.h"

struct TF_OperationDescription {
  std::shared_ptr<tf::Graph> graph;
  const tf::Op* op = nullptr;
  std::string name;
  std::vector<tf::Edge> inputs;
  std::vector<const tf::Node*> control_inputs;
  tf::Attrs attrs;
  std::exception_ptr first_error;
};

namespace tf {
namespace {

// The builder's functions have no status, so the first error waits for TF_FinishOperation.
void Build(TF_OperationDescription* desc, FunctionRef<void()> step) noexcept {
  if (desc->first_error) return;
  try {
    step();
  } catch (...) {
    desc->first_error = std::current_exception();
  }
}

void SetAttr(TF_OperationDescription* desc, const char* name, FunctionRef<AttrValue()> make) {
  Build(desc,
        [&] { desc->attrs.push_back({desc->op->attrs[desc->op->FindAttr(name)].name, make()}); });
}

void CheckDevice(std::string_view device) {
  for (const std::string_view prefix : {"/job:localhost", "/replica:0", "/task:0"}) {
    if (device.starts_with(prefix)) device.remove_prefix(prefix.size());
  }
  if (device.empty() || device == "/device:CPU:0" || device == "/cpu:0" || device == "/CPU:0")
    return;
  Fail(Code::kInvalidArgument, "there is no device '", device, "'; use /device:CPU:0");
}

const Shape& ShapeOf(TF_Graph* graph, TF_Output output) {
  graph->graph->CheckOwns(EdgeFromC(output));
  return EdgeFromC(output).spec().shape;
}

}  // namespace
}  // namespace tf

using tf::NodeFromC;

TF_Graph* TF_NewGraph() {
  return tf::Guarded(nullptr, [] { return new TF_Graph{std::make_shared<tf::Graph>()}; });
}

void TF_DeleteGraph(TF_Graph* graph) { delete graph; }

TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* op_type,
                                         const char* oper_name) {
  return tf::Guarded(nullptr, [&] {
    auto* desc = new TF_OperationDescription;
    tf::Build(desc, [&] {
      desc->graph = graph->graph;
      desc->name = oper_name;
      desc->op = &tf::FindOp(op_type);
    });
    return desc;
  });
}

void TF_SetDevice(TF_OperationDescription* desc, const char* device) {
  tf::Build(desc, [&] { tf::CheckDevice(device); });
}

void TF_AddInput(TF_OperationDescription* desc, TF_Output input) {
  tf::Build(desc, [&] { desc->inputs.push_back(tf::EdgeFromC(input)); });
}

void TF_AddInputList(TF_OperationDescription* desc, const TF_Output* inputs, int num_inputs) {
  for (int i = 0; i < num_inputs; ++i) TF_AddInput(desc, inputs[i]);
}

void TF_AddControlInput(TF_OperationDescription* desc, TF_Operation* input) {
  tf::Build(desc, [&] { desc->control_inputs.push_back(NodeFromC(input)); });
}

void TF_SetAttrString(TF_OperationDescription* desc, const char* attr_name, const void* value,
                      size_t length) {
  tf::SetAttr(desc, attr_name, [&]() -> tf::AttrValue {
    return std::string(std::string_view(static_cast<const char*>(value), length));
  });
}

void TF_SetAttrInt(TF_OperationDescription* desc, const char* attr_name, int64_t value) {
  tf::SetAttr(desc, attr_name, [&] { return tf::AttrValue(value); });
}

void TF_SetAttrIntList(TF_OperationDescription* desc, const char* attr_name, const int64_t* values,
                       int num_values) {
  tf::SetAttr(desc, attr_name, [&] {
    tf::Require(num_values >= 0, "a list cannot have ", num_values, " values");
    return tf::AttrValue(tf::Ints(values, values + num_values));
  });
}

void TF_SetAttrFloat(TF_OperationDescription* desc, const char* attr_name, float value) {
  tf::SetAttr(desc, attr_name, [&] { return tf::AttrValue(value); });
}

void TF_SetAttrBool(TF_OperationDescription* desc, const char* attr_name, unsigned char value) {
  tf::SetAttr(desc, attr_name, [&] { return tf::AttrValue(value != 0); });
}

void TF_SetAttrType(TF_OperationDescription* desc, const char* attr_name, TF_DataType value) {
  tf::SetAttr(desc, attr_name, [&] { return tf::AttrValue(tf::DTypeFromNumber(value)); });
}

void TF_SetAttrShape(TF_OperationDescription* desc, const char* attr_name, const int64_t* dims,
                     int num_dims) {
  tf::SetAttr(desc, attr_name, [&] { return tf::AttrValue(tf::ShapeFromC(dims, num_dims)); });
}

void TF_SetAttrTensor(TF_OperationDescription* desc, const char* attr_name, TF_Tensor* value,
                      TF_Status* status) {
  tf::Guard(status, [&] {
    tf::Require(value != nullptr, "the tensor for attr '", attr_name, "' is null");
    const tf::AttrValue copy(value->tensor.Clone());
    tf::SetAttr(desc, attr_name, [&] { return copy; });
  });
}

TF_Operation* TF_FinishOperation(TF_OperationDescription* desc, TF_Status* status) {
  const std::unique_ptr<TF_OperationDescription> owned(desc);
  return tf::Guarded(status, [&] {
    if (desc->first_error) std::rethrow_exception(desc->first_error);
    return tf::NodeToC(&desc->graph->AddNode(std::move(desc->name), *desc->op,
                                             std::move(desc->inputs), desc->attrs,
                                             std::move(desc->control_inputs)));
  });
}

const char* TF_OperationName(TF_Operation* oper) { return NodeFromC(oper)->name.c_str(); }

const char* TF_OperationOpType(TF_Operation* oper) {
  return NodeFromC(oper)->call.op().name.c_str();
}

int TF_OperationNumInputs(TF_Operation* oper) { return std::ssize(NodeFromC(oper)->inputs); }

int TF_OperationNumOutputs(TF_Operation* oper) { return std::ssize(NodeFromC(oper)->outputs); }

TF_Output TF_OperationInput(TF_Input input) {
  if (input.index < 0 || input.index >= TF_OperationNumInputs(input.oper)) return {nullptr, -1};
  const tf::Edge edge = NodeFromC(input.oper)->inputs[input.index];
  return {tf::NodeToC(edge.node), edge.index};
}

TF_DataType TF_OperationInputType(TF_Input input) {
  return TF_OperationOutputType(TF_OperationInput(input));
}

TF_DataType TF_OperationOutputType(TF_Output output) {
  if (output.index < 0 || output.index >= TF_OperationNumOutputs(output.oper)) return {};
  return static_cast<TF_DataType>(tf::EdgeFromC(output).spec().dtype);
}

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* oper_name) {
  return tf::NodeToC(graph->graph->Find(oper_name));
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* pos) {
  if (std::cmp_greater_equal(*pos, graph->graph->size())) return nullptr;
  return tf::NodeToC(&graph->graph->node(static_cast<int>((*pos)++)));
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  int rank = -1;
  tf::Guard(status, [&] { rank = tf::ShapeOf(graph, output).rank(); });
  return rank;
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims,
                            TF_Status* status) {
  tf::Guard(status, [&] {
    const tf::Shape& shape = tf::ShapeOf(graph, output);
    tf::Require(shape.rank() == num_dims, "num_dims is ", num_dims, ", but the shape is ", shape);
    std::ranges::copy(shape.dims(), dims);
  });
}
