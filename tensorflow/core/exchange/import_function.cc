#include <memory>
#include <utility>

#include "tensorflow/core/exchange/node_importer.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/function.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"
#include "tensorflow/core/protos/framework/resource_handle.upb.h"

namespace tf {
namespace {

using Arg = tensorflow_OpDef_ArgDef;

std::string_view NameOf(const Arg* arg) { return View(tensorflow_OpDef_ArgDef_name(arg)); }

DType TypeOf(const Arg* arg) {
  if (tensorflow_OpDef_ArgDef_type(arg) == 0 || tensorflow_OpDef_ArgDef_number_attr(arg).size > 0) {
    Fail(Code::kUnimplemented, "'", NameOf(arg), "' must be one tensor of a fixed type");
  }
  return DTypeFromNumber(tensorflow_OpDef_ArgDef_type(arg));
}

// The shape that an argument had when the function was traced.
Shape ShapeOfArgument(const tensorflow_FunctionDef* function, size_t index) {
  tensorflow_FunctionDef_ArgAttrs* attrs = nullptr;
  tensorflow_AttrValue* value = nullptr;
  if (tensorflow_FunctionDef_arg_attr_get(function, index, &attrs) &&
      tensorflow_FunctionDef_ArgAttrs_attr_get(attrs, Borrow("_output_shapes"), &value)) {
    index = 0;
  } else if (!tensorflow_FunctionDef_attr_get(function, Borrow("_input_shapes"), &value)) {
    return Shape::Unknown();
  }
  const auto shapes = Items(tensorflow_AttrValue_ListValue_shape, tensorflow_AttrValue_list(value));
  return index < shapes.size() ? ShapeFromProto(shapes[index]) : Shape::Unknown();
}

Attrs PlaceholderAttrs(const tensorflow_FunctionDef* function, const Arg* arg, size_t index) {
  const DType dtype = TypeOf(arg);
  Attrs attrs{{"dtype", dtype},
              {"shape", IsOpaque(dtype) ? Shape() : ShapeOfArgument(function, index)}};
  const auto held = Items(tensorflow_OpDef_ArgDef_handle_data, arg);
  if (IsOpaque(dtype) && held.size() == 1) {
    const int type = tensorflow_ResourceHandleProto_DtypeAndShape_dtype(held[0]);
    attrs.push_back({"_held_type", static_cast<int>(DTypeFromNumber(type))});
    attrs.push_back({"_held_shape",
                     ShapeFromProto(tensorflow_ResourceHandleProto_DtypeAndShape_shape(held[0]))});
  }
  return attrs;
}

std::vector<const Node*> TargetsOf(const tensorflow_FunctionDef* function, const Graph& graph,
                                   const FunctionLibrary& library) {
  std::vector<bool> is_named(graph.size());
  upb_StringView key, name;
  for (size_t at = kUpb_Map_Begin;
       tensorflow_FunctionDef_control_ret_next(function, &key, &name, &at);) {
    const Node* node = graph.Find(View(name));
    Require(node != nullptr, "there is no node '", View(name), "' for a control output");
    is_named[node->id] = true;
  }
  // A function without control outputs runs all of its effects.
  const bool keeps_effects = tensorflow_FunctionDef_control_ret_size(function) == 0;
  std::vector<const Node*> targets;
  for (int i = 0; i < graph.size(); ++i) {
    if (is_named[i] || (keeps_effects && library.EffectsOf(graph.node(i).call).must_run())) {
      targets.push_back(&graph.node(i));
    }
  }
  return targets;
}

void Fill(FunctionBody& body, const tensorflow_FunctionDef* function, FunctionLibrary& library,
          Allowance& allowance) {
  const tensorflow_OpDef* signature = tensorflow_FunctionDef_signature(function);
  const auto graph = std::make_shared<Graph>();
  body.graph = graph;
  ImportOptions options;
  for (const Arg* arg : Items(tensorflow_OpDef_input_arg, signature)) {
    const std::string name(NameOf(arg));
    Require(IsValidNodeName(name), "'", name, "' is not a valid name for an argument");
    const Attrs attrs = PlaceholderAttrs(function, arg, body.arguments.size());
    body.arguments.push_back({&graph->AddNode(name, FindOp("Placeholder"), {}, attrs), 0});
    options.input_map[{name, 0}] = options.input_map[{name, kControlIndex}] = body.arguments.back();
  }

  const NodeDefs defs = Items(tensorflow_FunctionDef_node_def, function);
  NodeImporter importer(defs, {.in_function = true, .has_arguments = true}, options, library,
                        allowance);
  std::vector<std::string> names;
  for (const auto* def : defs) names.emplace_back(View(tensorflow_NodeDef_name(def)));
  importer.Commit(std::move(names), [&](NewNode node) { return AddNode(*graph, std::move(node)); });

  for (const Arg* arg : Items(tensorflow_OpDef_output_arg, signature)) {
    upb_StringView source;
    Require(tensorflow_FunctionDef_ret_get(function, Borrow(NameOf(arg)), &source) &&
                !View(source).starts_with('^'),
            "result '", NameOf(arg), "' has no value");
    const std::vector<NodeImporter::Source> sources = importer.Resolve(View(source));
    Require(sources.size() == 1, "result '", NameOf(arg), "' must be one tensor");
    const Edge result = importer.EdgeOf(sources[0]);
    Require(result.spec().dtype == TypeOf(arg), "result '", NameOf(arg), "' must be ", TypeOf(arg),
            ", but is ", result.spec().dtype);
    body.results.push_back(result);
  }
  body.targets = TargetsOf(function, *graph, library);
}

}  // namespace

FunctionPtr ImportFunction(const tensorflow_FunctionDef* function, FunctionLibrary& library,
                           Allowance& allowance) {
  auto body = std::make_shared<FunctionBody>();
  body->name = View(tensorflow_OpDef_name(tensorflow_FunctionDef_signature(function)));
  try {
    Fill(*body, function, library, allowance);
  } catch (Error& error) {
    error.AddContext(Join({"function '", body->name, "'"}));
    throw;
  }
  return body;
}

}  // namespace tf
