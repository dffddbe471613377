#include "tensorflow/core/exchange/export.h"

#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/function.upb.h"
#include "tensorflow/core/protos/framework/graph.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"
#include "tensorflow/core/protos/framework/versions.upb.h"

namespace tf {

Exporter::Exporter(Arena& arena, const FunctionLibrary* known)
    : arena_(arena), known_(known), library_(Checked(tensorflow_FunctionDefLibrary_new(arena))) {
  if (known == nullptr) return;
  for (const auto& [name, entry] : known->entries()) {
    taken_.insert(name);
    Append(TF_PARSE(FunctionDef, *entry.definition, arena), entry.gradient);
  }
}

void Exporter::Append(tensorflow_FunctionDef* function, std::string_view gradient) {
  const size_t count = Items(tensorflow_FunctionDefLibrary_function, library_).size();
  Checked(tensorflow_FunctionDefLibrary_resize_function(library_, count + 1, arena_))[count] =
      function;
  if (gradient.empty()) return;
  auto* pair = Checked(tensorflow_FunctionDefLibrary_add_gradient(library_, arena_));
  tensorflow_GradientDef_set_function_name(
      pair, tensorflow_OpDef_name(tensorflow_FunctionDef_signature(function)));
  tensorflow_GradientDef_set_gradient_func(pair, arena_.Copy(gradient));
}

std::string Exporter::NameOf(const FunctionPtr& function) {
  if (known_ != nullptr && known_->Made(function)) return function->name;
  if (const auto found = names_.find(function); found != names_.end()) return found->second;
  std::string base = function->name.empty() ? "function" : function->name;
  for (char& c : base) {
    if (!IsValidNodeName({&c, 1})) c = '_';
  }
  std::string name = base;
  for (int64_t n = std::ssize(taken_); FindOpOrNull(name) != nullptr || !taken_.insert(name).second;
       ++n) {
    name = Join({base, "_", n});
  }
  names_[function] = name;
  tensorflow_FunctionDef* proto = FunctionDef(*function);
  tensorflow_OpDef_set_name(tensorflow_FunctionDef_mutable_signature(proto, arena_),
                            arena_.Copy(name));
  Append(proto, function->gradient != nullptr ? NameOf(function->gradient) : "");
  return name;
}

tensorflow_NodeDef* Exporter::Describe(const Node& node, std::string_view name) {
  auto* proto = Checked(tensorflow_NodeDef_new(arena_));
  tensorflow_NodeDef_set_name(proto, arena_.Copy(name));
  tensorflow_NodeDef_set_op(proto, Borrow(node.call.op().name));
  tensorflow_NodeDef_set_device(proto, Borrow(node.device));
  const auto name_of = [&](const FunctionPtr& function) { return NameOf(function); };
  for (const AttrDef& attr : node.call.op().attrs) {
    if (IsPrivateAttr(attr.name)) continue;
    auto* value = AttrToProto(node.call.attr(attr.name), name_of, arena_);
    Checked(tensorflow_NodeDef_attr_set(proto, Borrow(attr.name), value, arena_));
  }
  return proto;
}

tensorflow_NodeDef* Exporter::NodeDef(const Node& node) {
  tensorflow_NodeDef* proto = Describe(node, node.name);
  const auto add = [&](const std::string& input) {
    Checked(tensorflow_NodeDef_add_input(proto, arena_.Copy(input), arena_));
  };
  for (const auto [source, index] : node.inputs)
    add(index == 0 ? source->name : Join({source->name, ":", index}));
  for (const Node* source : node.control_inputs) add("^" + source->name);
  return proto;
}

tensorflow_GraphDef* Exporter::GraphDef(std::span<const Node* const> nodes, bool add_shapes) {
  auto* graph = Checked(tensorflow_GraphDef_new(arena_));
  auto** slot = nodes.empty()
                    ? nullptr
                    : Checked(tensorflow_GraphDef_resize_node(graph, nodes.size(), arena_));
  for (const Node* node : nodes) {
    tensorflow_NodeDef* proto = *slot++ = NodeDef(*node);
    if (!add_shapes || node->outputs.empty()) continue;
    std::vector<Shape> shapes;
    for (const TensorSpec& output : node->outputs) shapes.push_back(output.shape);
    Checked(tensorflow_NodeDef_attr_set(proto, Borrow("_output_shapes"),
                                        ShapesToProto(shapes, arena_), arena_));
  }
  if (!taken_.empty()) tensorflow_GraphDef_set_library(graph, library_);
  tensorflow_GraphDef_set_versions(graph, Versions(arena_));
  return graph;
}

tensorflow_VersionDef* Versions(Arena& arena) {
  auto* versions = Checked(tensorflow_VersionDef_new(arena));
  tensorflow_VersionDef_set_producer(versions, kGraphDefVersion);
  return versions;
}

std::vector<const Node*> NodesOf(const Graph& graph) {
  std::vector<const Node*> nodes(graph.size());
  for (int i = 0; i < std::ssize(nodes); ++i) nodes[i] = &graph.node(i);
  return nodes;
}

std::string SerializeGraph(const Graph& graph, const FunctionLibrary* known, bool add_shapes) {
  Arena arena;
  return TF_SERIALIZE(GraphDef, Exporter(arena, known).GraphDef(NodesOf(graph), add_shapes));
}

std::string SerializeNode(const Node& node) {
  Arena arena;
  return TF_SERIALIZE(NodeDef, Exporter(arena).NodeDef(node));
}

}  // namespace tf
