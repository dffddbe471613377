#ifndef TENSORFLOW_CORE_FRAMEWORK_REWRITE_OPTIONS_H_
#define TENSORFLOW_CORE_FRAMEWORK_REWRITE_OPTIONS_H_

namespace tf {

// What the graph optimizer may do. The names follow TensorFlow's RewriterConfig.
struct RewriteOptions {
  bool enabled = true;
  int min_graph_nodes = 0;  // Smaller graphs are left alone. 0 means 4, and below 0 none are.
  bool constant_folding = true;
  bool shape_optimization = true;
  bool common_subgraph_elimination = true;
  bool arithmetic_optimization = true;
  bool dependency_optimization = true;
  bool function_optimization = true;
  bool remapping = true;  // Folding of batch norm, and fusion.
  bool model_pruning = true;

  bool operator==(const RewriteOptions&) const = default;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_REWRITE_OPTIONS_H_
