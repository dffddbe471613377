#include <algorithm>
#include <cctype>

#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/function.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"
#include "tensorflow/core/protos/framework/resource_handle.upb.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"

namespace tf {
namespace {

// Arguments, results and nodes share one set of names.
class Names {
 public:
  // Keeps `name` itself, which must be free.
  std::string Reserve(const std::string& name) {
    Require(IsValidNodeName(name) && taken_.insert(name).second, "the name '", name,
            "' is invalid, or is given twice");
    return name;
  }

  std::string Unique(const std::string& base) {
    std::string name = base;
    for (int& n = suffixes_[base]; !taken_.insert(name).second; ++n) name = Join({base, "_", n});
    return name;
  }

  // As the names of an op's inputs are: lower case, and starting with a letter.
  std::string ForArgument(std::string base) {
    for (char& c : base) {
      const auto byte = static_cast<unsigned char>(c);
      c = byte < 0x80 && std::isalnum(byte) ? static_cast<char>(byte | 0x20) : '_';
    }
    base.erase(0, base.find_first_not_of("_0123456789"));
    return Unique(base.empty() ? "unknown" : base);
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> suffixes_;
};

// ":output_name:index"
std::string OutputSuffix(Edge edge) {
  int64_t index = edge.index;
  for (const ArgDef& arg : edge.node->call.op().outputs) {
    if (index < edge.node->call.Length(arg)) return Join({":", arg.name, ":", index});
    index -= edge.node->call.Length(arg);
  }
  Fail(Code::kInternal, "node '", edge.node->name, "' has no output ", edge.index);
}

void FillArg(tensorflow_OpDef_ArgDef* arg, std::string_view name, const TensorSpec& spec,
             Arena& arena) {
  tensorflow_OpDef_ArgDef_set_name(Checked(arg), arena.Copy(name));
  tensorflow_OpDef_ArgDef_set_type(arg, static_cast<int>(spec.dtype));
  if (spec.dtype != DType::kResource || spec.contents.dtype == DType::kInvalid) return;
  auto* held = Checked(tensorflow_OpDef_ArgDef_add_handle_data(arg, arena));
  tensorflow_ResourceHandleProto_DtypeAndShape_set_dtype(held,
                                                         static_cast<int>(spec.contents.dtype));
  tensorflow_ResourceHandleProto_DtypeAndShape_set_shape(held,
                                                         ShapeToProto(spec.contents.shape, arena));
}

void SetArgumentShape(tensorflow_FunctionDef* function, size_t index, const TensorSpec& spec,
                      Arena& arena) {
  if (!spec.shape.has_rank() || IsOpaque(spec.dtype)) return;
  auto* attrs = Checked(tensorflow_FunctionDef_ArgAttrs_new(arena));
  Checked(tensorflow_FunctionDef_ArgAttrs_attr_set(attrs, Borrow("_output_shapes"),
                                                   ShapesToProto({spec.shape}, arena), arena));
  Checked(tensorflow_FunctionDef_arg_attr_set(function, index, attrs, arena));
}

}  // namespace

tensorflow_FunctionDef* Exporter::FunctionDef(const FunctionBody& body,
                                              const FunctionLabels& labels) {
  auto* function = Checked(tensorflow_FunctionDef_new(arena_));
  auto* signature = Checked(tensorflow_FunctionDef_mutable_signature(function, arena_));
  tensorflow_OpDef_set_name(signature, arena_.Copy(body.name));
  tensorflow_OpDef_set_description(signature, arena_.Copy(labels.description));

  Names names;
  for (const std::string& name : labels.results) names.Reserve(name);
  std::map<const Node*, std::string> argument_names, node_names;
  for (size_t i = 0; i < body.arguments.size(); ++i) {
    const Edge argument = body.arguments[i];
    const std::string& name = argument_names[argument.node] =
        names.ForArgument(argument.node->name);
    FillArg(tensorflow_OpDef_add_input_arg(signature, arena_), name, argument.spec(), arena_);
    SetArgumentShape(function, i, argument.spec(), arena_);
  }
  const auto name_of = [&](const Node* node) {
    return argument_names.contains(node) ? argument_names.at(node) : node_names.at(node);
  };
  const auto reference = [&](Edge edge) {
    return arena_.Copy(name_of(edge.node) +
                       (argument_names.contains(edge.node) ? "" : OutputSuffix(edge)));
  };

  std::vector<std::string> results = labels.results;
  for (size_t i = results.size(); i < body.results.size(); ++i)
    results.push_back(names.ForArgument(body.results[i].node->name));

  std::vector<const Node*> nodes = labels.keep_unused_nodes ? NodesOf(*body.graph) : NodesOf(body);
  std::erase_if(nodes, [&](const Node* node) { return argument_names.contains(node); });
  auto** slot =
      nodes.empty()
          ? nullptr
          : Checked(tensorflow_FunctionDef_resize_node_def(function, nodes.size(), arena_));
  for (const Node* node : nodes) {
    tensorflow_NodeDef* proto = *slot++ =
        Describe(*node, node_names[node] = names.Unique(node->name));
    for (const Edge input : node->inputs)
      Checked(tensorflow_NodeDef_add_input(proto, reference(input), arena_));
    for (const Node* input : node->control_inputs) {
      Checked(tensorflow_NodeDef_add_input(proto, arena_.Copy("^" + name_of(input)), arena_));
    }
    if (EffectsOf(node->call).any()) tensorflow_OpDef_set_is_stateful(signature, true);
  }

  for (size_t i = 0; i < results.size(); ++i) {
    FillArg(tensorflow_OpDef_add_output_arg(signature, arena_), results[i], body.results[i].spec(),
            arena_);
    Checked(tensorflow_FunctionDef_ret_set(function, arena_.Copy(results[i]),
                                           reference(body.results[i]), arena_));
  }
  for (size_t i = 0; i < body.targets.size(); ++i) {
    if (argument_names.contains(body.targets[i])) continue;
    const upb_StringView node = arena_.Copy(name_of(body.targets[i]));
    const upb_StringView name = i < labels.targets.size() ? arena_.Copy(labels.targets[i]) : node;
    if (tensorflow_FunctionDef_control_ret_get(function, name, nullptr)) continue;
    Checked(tensorflow_OpDef_add_control_output(signature, name, arena_));
    Checked(tensorflow_FunctionDef_control_ret_set(function, name, node, arena_));
  }
  return function;
}

}  // namespace tf
