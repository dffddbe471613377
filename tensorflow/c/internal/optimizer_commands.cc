// Commands for the graph optimizer.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/grappler/optimizer.h"

namespace tf {
namespace {

Datum SetRewriteOptions(const Datum& args) {
  SetGlobalRewriteOptions({
      .enabled = args[0].AsBool(),
      .min_graph_nodes = static_cast<int>(args[1].AsInt()),
      .constant_folding = args[2].AsBool(),
      .shape_optimization = args[3].AsBool(),
      .common_subgraph_elimination = args[4].AsBool(),
      .arithmetic_optimization = args[5].AsBool(),
      .dependency_optimization = args[6].AsBool(),
      .function_optimization = args[7].AsBool(),
      .remapping = args[8].AsBool(),
      .model_pruning = args[9].AsBool(),
  });
  return {};
}

TFI_COMMAND(set_rewrite_options, SetRewriteOptions);

}  // namespace
}  // namespace tf
