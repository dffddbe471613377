// Commands for the graph optimizer.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/grappler/optimizer.h"

namespace tf {
namespace {

void SetRewriteOptions(bool enabled, int min_graph_nodes, bool constant_folding,
                       bool shape_optimization, bool common_subgraph_elimination,
                       bool arithmetic_optimization, bool dependency_optimization,
                       bool function_optimization, bool remapping, bool model_pruning) {
  SetGlobalRewriteOptions({
      .enabled = enabled,
      .min_graph_nodes = min_graph_nodes,
      .constant_folding = constant_folding,
      .shape_optimization = shape_optimization,
      .common_subgraph_elimination = common_subgraph_elimination,
      .arithmetic_optimization = arithmetic_optimization,
      .dependency_optimization = dependency_optimization,
      .function_optimization = function_optimization,
      .remapping = remapping,
      .model_pruning = model_pruning,
  });
}

TFI_COMMAND(set_rewrite_options,
            "enabled, min_graph_nodes, constant_folding, shape_optimization, "
            "common_subgraph_elimination, arithmetic_optimization, dependency_optimization, "
            "function_optimization, remapping, model_pruning",
            SetRewriteOptions);

}  // namespace
}  // namespace tf
