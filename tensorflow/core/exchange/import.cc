#include "tensorflow/core/exchange/import.h"

#include <algorithm>
#include <set>

#include "tensorflow/core/exchange/node_importer.h"
#include "tensorflow/core/exchange/old_ops.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/graph.upb.h"
#include "tensorflow/core/protos/framework/versions.upb.h"

namespace tf {
namespace {

// Returns the version of the program that wrote the graph.
int CheckVersions(const tensorflow_VersionDef* versions) {
  if (versions == nullptr) return 0;
  const int needed = tensorflow_VersionDef_min_consumer(versions);
  Require(needed <= kGraphDefVersion, "the GraphDef needs a reader of version ", needed,
          ", but this library has version ", kGraphDefVersion);
  Require(std::ranges::count(Items(tensorflow_VersionDef_bad_consumers, versions),
                             kGraphDefVersion) == 0,
          "the GraphDef rules out readers of version ", kGraphDefVersion);
  return tensorflow_VersionDef_producer(versions);
}

std::string ChoosePrefix(const ImportOptions& options, const Graph& graph) {
  std::string base = options.prefix;
  if (base.ends_with('/')) base.pop_back();
  if (base.empty()) return "";
  Require(IsValidNodeName(base), "the prefix '", base, "' would make the names of nodes invalid");
  std::string prefix = base;
  for (int n = 1; options.uniquify_prefix && PrefixIsInUse(graph, prefix); ++n)
    prefix = Join({base, "_", n});
  return prefix + "/";
}

std::vector<std::string> ChooseNames(NodeDefs defs, const ImportOptions& options,
                                     const Graph& graph) {
  const std::string prefix = ChoosePrefix(options, graph);
  std::vector<std::string> names;
  for (const auto* def : defs) names.push_back(Join({prefix, NameOf(def)}));
  std::set<std::string> taken;
  for (std::string& name : names) {
    if (graph.Find(name) == nullptr) continue;
    Require(options.uniquify_names, "Node name '", name, "' already exists in the graph");
    if (taken.empty()) taken.insert(names.begin(), names.end());
    const std::string base = name;
    for (int n = 1; graph.Find(name) != nullptr || !taken.insert(name).second; ++n)
      name = Join({base, "_", n});
  }
  return names;
}

void CheckOptions(const ImportOptions& options, const Graph& graph) {
  for (const auto& [name, edge] : options.input_map) {
    name.second == kControlIndex ? graph.CheckOwns(edge.node) : graph.CheckOwns(edge);
  }
  for (const Node* node : options.control_dependencies) graph.CheckOwns(node);
}

}  // namespace

bool IsRewrittenOnImport(std::string_view op) { return IsOldOp(op) || IsLoweredControlFlow(op); }

bool IsValidNodeName(std::string_view name) {
  const auto may_start = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
           c == '_';
  };
  return !name.empty() && may_start(name[0]) && std::ranges::all_of(name, [&](char c) {
    return may_start(c) || c == '-' || c == '/' || c == '>';
  });
}

bool PrefixIsInUse(const Graph& graph, std::string_view prefix) {
  for (int i = 0, size = graph.size(); i < size; ++i) {
    const std::string& name = graph.node(i).name;
    if (name.starts_with(prefix) && (name.size() == prefix.size() || name[prefix.size()] == '/'))
      return true;
  }
  return false;
}

const Node* AddNode(Graph& graph, NewNode node) {
  return &graph.AddNode(std::move(node.name), *node.op, std::move(node.inputs), node.attrs,
                        std::move(node.control_inputs), std::move(node.device));
}

ImportResults ImportGraphDef(std::string_view bytes, const ImportOptions& options,
                             const Graph& graph, FunctionLibrary& library, NodeAdder add) {
  CheckOptions(options, graph);
  Arena arena;
  const auto* graph_def = TF_PARSE(GraphDef, bytes, arena);
  const int producer = CheckVersions(tensorflow_GraphDef_versions(graph_def));
  const NodeDefs given = Items(tensorflow_GraphDef_node, graph_def);
  FunctionLibrary functions = library;
  functions.Add(tensorflow_GraphDef_library(graph_def));
  std::vector<const NodeDef*> staying(given.begin(), given.end());
  std::erase_if(staying, [](const NodeDef* def) { return IsRewrittenOnImport(OpOf(def)); });
  functions.CheckOpsExist(staying);
  const RaisedGraph raised = RaiseControlFlow(ReplaceOldOps(given, options, arena), arena);
  const NodeDefs defs = raised.nodes;
  const NodeImporter::Dialect dialect{.producer = producer, .constructs = &raised.constructs};
  Allowance allowance;
  NodeImporter importer(defs, dialect, options, functions, allowance);

  ImportResults results;
  for (const auto& [name, edge] : options.input_map) {
    if (importer.Has(name)) continue;
    Require(!options.needs_all_mapped_inputs,
            "Attempted to map inputs that were not found in graph_def: [", name.first, ":",
            name.second, "]");
    results.missing_inputs.push_back(name);
  }
  std::vector<NodeImporter::Source> outputs;
  for (const OutputName& output : options.return_outputs) {
    Require(importer.Has(output), "Requested return tensor '", output.first, ":", output.second,
            "' not found in graph def");
    outputs.push_back(importer.Resolve(output.first, output.second));
  }
  for (const std::string& name : options.return_nodes) {
    Require(importer.PositionOf(name) >= 0, "Requested return node '", name,
            "' not found in graph def");
  }
  importer.Commit(ChooseNames(defs, options, graph), add);
  library = std::move(functions);

  for (const NodeImporter::Source output : outputs)
    results.outputs.push_back(importer.EdgeOf(output));
  for (const std::string& name : options.return_nodes)
    results.nodes.push_back(importer.NodeAt(importer.PositionOf(name)));
  return results;
}

ImportResults ImportGraphDef(std::string_view bytes, const ImportOptions& options, Graph& graph,
                             FunctionLibrary& library) {
  return ImportGraphDef(bytes, options, graph, library,
                        [&](NewNode node) { return AddNode(graph, std::move(node)); });
}

}  // namespace tf
