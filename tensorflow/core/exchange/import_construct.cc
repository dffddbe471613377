// Makes an If, a Case or a While of a construct that frames.h has found.

#include <memory>

#include "tensorflow/core/exchange/node_importer.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/framework/subgraph.h"
#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

// A loop's variable may change its shape from round to round, and the graph does not tell.
Attrs ArgumentLike(const Operand& value, bool is_variable) {
  if (!is_variable) return PlaceholderAttrs(value);
  return {{"dtype", value.dtype}, {"shape", IsOpaque(value.dtype) ? Shape() : Shape::Unknown()}};
}

std::shared_ptr<FunctionBody> ImportRegion(const Construct& construct, const Region& region,
                                           Operands arguments, const ImportOptions& outer,
                                           FunctionLibrary& library, Allowance& allowance) {
  const auto graph = std::make_shared<Graph>();
  const auto body = std::make_shared<FunctionBody>();
  body->name = construct.kind == Functional::kWhile ? "while" : "branch";
  body->graph = graph;
  allowance.Spend(arguments.size() + construct.arguments.size(), sizeof(Node));
  for (int i = 0; i < std::ssize(arguments); ++i) {
    const Attrs attrs = ArgumentLike(arguments[i], i < construct.variables);
    const Node& node = graph->AddNode(Join({"argument_", i}), FindOp("Placeholder"), {}, attrs);
    body->arguments.push_back({&node, 0});
  }
  ImportOptions options;
  for (const auto& [name, place] : construct.arguments)
    options.input_map[name] = body->arguments.at(place);
  for (const NodeDef* def : region.nodes) {
    const auto constant = outer.constants.find(NameOf(def));
    if (constant != outer.constants.end()) options.constants.insert(*constant);
  }

  Arena arena;
  const RaisedGraph raised = RaiseControlFlow(region.nodes, arena);
  const NodeImporter::Dialect dialect{.has_arguments = true, .constructs = &raised.constructs};
  NodeImporter importer(raised.nodes, dialect, options, library, allowance);
  std::vector<std::string> names;
  for (const NodeDef* def : raised.nodes) names.emplace_back(NameOf(def));
  importer.Commit(std::move(names), [&](NewNode node) {
    node.name = graph->UnusedName(node.name);
    return AddNode(*graph, std::move(node));
  });
  for (const auto& [name, index] : region.results)
    body->results.push_back(importer.EdgeOf(importer.Resolve(name, index)));
  for (const std::string& name : region.targets)
    body->targets.push_back(importer.EdgeOf(importer.Resolve(name, kControlIndex)).node);
  return body;
}

}  // namespace

std::pair<const Op*, Attrs> CallOfConstruct(const Construct& construct, Operands inputs,
                                            const ImportOptions& options, FunctionLibrary& library,
                                            Allowance& allowance) {
  const bool is_loop = construct.kind == Functional::kWhile;
  const Operands arguments = inputs.subspan(is_loop ? 0 : 1);
  std::vector<FunctionPtr> functions;
  Effects effects;
  for (const Region& region : construct.regions) {
    const auto body = ImportRegion(construct, region, arguments, options, library, allowance);
    if (is_loop && !functions.empty()) {  // The body passes on what does not change.
      body->results.insert(body->results.end(), body->arguments.begin() + construct.variables,
                           body->arguments.end());
    }
    effects.Add(EffectsOf(*body));
    functions.push_back(body);
  }
  const Op* op = &FunctionalOp(construct.kind, effects.any());
  if (is_loop) return {op, {{"cond", functions[0]}, {"body", functions[1]}}};
  std::vector<DType> types;
  for (const Edge result : functions[0]->results) types.push_back(result.spec().dtype);
  if (construct.kind == Functional::kCase) return {op, {{"Tout", types}, {"branches", functions}}};
  return {op, {{"Tout", types}, {"else_branch", functions[0]}, {"then_branch", functions[1]}}};
}

}  // namespace tf
