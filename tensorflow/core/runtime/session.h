#ifndef TENSORFLOW_CORE_RUNTIME_SESSION_H_
#define TENSORFLOW_CORE_RUNTIME_SESSION_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/rewrite_options.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf {

struct SessionOptions {
  RewriteOptions rewrite;
  int64_t timeout_ms = 0;            // For each run. 0 is none.
  std::shared_ptr<Cluster> cluster;  // May be null.
  std::string target;                // In a cluster, the task of the nodes that name none.
};

struct RunOptions {
  int64_t timeout_ms = 0;  // 0 takes the session's.
  bool record_stats = false;
  bool record_graphs = false;
};

// Runs any part of a graph, which may keep growing, and holds its variables. Thread-safe.
class Session {
 public:
  explicit Session(std::shared_ptr<const Graph> graph, SessionOptions options = {});
  ~Session();

  // Adds to `metadata`, unless it is null, what `options` ask for.
  std::vector<Tensor> Run(const std::vector<Edge>& feeds, std::span<const Tensor> values,
                          const std::vector<Edge>& fetches, const std::vector<const Node*>& targets,
                          const RunOptions& options = {}, RunMetadata* metadata = nullptr);

  // Cancels the runs under way, and frees the variables. Later runs fail.
  void Close();

 private:
  using Signature = std::tuple<std::vector<Edge>, std::vector<Edge>, std::vector<const Node*>>;

  const std::shared_ptr<const Graph> graph_;
  const SessionOptions options_;
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  std::shared_ptr<VariableStore> variables_;
  std::map<Signature, LazyState> programs_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_SESSION_H_
