#include <algorithm>
#include <map>

#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/protos/framework/allocation_description.upb.h"
#include "tensorflow/core/protos/framework/step_stats.upb.h"
#include "tensorflow/core/protos/framework/tensor_description.upb.h"
#include "tensorflow/core/protos/protobuf/config.upb.h"

namespace tf {
namespace {

void Fill(tensorflow_NodeExecStats* proto, const NodeStats& stats, Arena& arena) {
  tensorflow_NodeExecStats_set_node_name(proto, Borrow(stats.name));
  tensorflow_NodeExecStats_set_timeline_label(proto, Borrow(stats.label));
  tensorflow_NodeExecStats_set_thread_id(proto, stats.thread);
  tensorflow_NodeExecStats_set_all_start_nanos(proto, stats.start_nanos);
  tensorflow_NodeExecStats_set_all_start_micros(proto, stats.start_nanos / 1000);
  tensorflow_NodeExecStats_set_op_end_rel_nanos(proto, stats.duration_nanos);
  tensorflow_NodeExecStats_set_op_end_rel_micros(proto, stats.duration_nanos / 1000);
  tensorflow_NodeExecStats_set_all_end_rel_nanos(proto, stats.duration_nanos);
  tensorflow_NodeExecStats_set_all_end_rel_micros(proto, stats.duration_nanos / 1000);
  int slot = 0;
  for (const auto& [dtype, shape, bytes] : stats.outputs) {
    auto* output = Checked(tensorflow_NodeExecStats_add_output(proto, arena));
    tensorflow_NodeOutput_set_slot(output, slot++);
    auto* tensor = Checked(tensorflow_NodeOutput_mutable_tensor_description(output, arena));
    tensorflow_TensorDescription_set_dtype(tensor, static_cast<int>(dtype));
    tensorflow_TensorDescription_set_shape(tensor, ShapeToProto(shape, arena));
    auto* memory =
        Checked(tensorflow_TensorDescription_mutable_allocation_description(tensor, arena));
    tensorflow_AllocationDescription_set_requested_bytes(memory, bytes);
  }
}

// The nodes that ran, and the placeholders that were fed.
std::vector<const Node*> NodesToShow(const ExecutedGraph& graph) {
  std::vector<const Node*> nodes;
  for (const Edge feed : graph.feeds) {
    const bool is_source = feed.node->inputs.empty() && feed.node->control_inputs.empty();
    if (is_source && std::ranges::count(graph.nodes, feed.node) == 0) nodes.push_back(feed.node);
  }
  nodes.insert(nodes.end(), graph.nodes.begin(), graph.nodes.end());
  return nodes;
}

}  // namespace

std::string RunMetadataToProto(const RunMetadata& metadata) {
  Arena arena;
  auto* proto = Checked(tensorflow_RunMetadata_new(arena));
  std::map<std::string_view, tensorflow_DeviceStepStats*> devices;
  for (const NodeStats& stats : metadata.stats) {
    tensorflow_DeviceStepStats*& device = devices[stats.device];
    if (device == nullptr) {
      auto* step = Checked(tensorflow_RunMetadata_mutable_step_stats(proto, arena));
      device = Checked(tensorflow_StepStats_add_dev_stats(step, arena));
      tensorflow_DeviceStepStats_set_device(device, Borrow(stats.device));
    }
    Fill(Checked(tensorflow_DeviceStepStats_add_node_stats(device, arena)), stats, arena);
  }
  for (size_t i = 0; i < metadata.graphs.size(); ++i) {
    Checked(tensorflow_RunMetadata_resize_partition_graphs(proto, i + 1, arena))[i] =
        Exporter(arena).GraphDef(NodesToShow(metadata.graphs[i]));
  }
  return TF_SERIALIZE(RunMetadata, proto);
}

}  // namespace tf
