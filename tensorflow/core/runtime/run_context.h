// What one run of a graph shares with the functions that it calls: when to stop, and what to
// record.

#ifndef TENSORFLOW_CORE_RUNTIME_RUN_CONTEXT_H_
#define TENSORFLOW_CORE_RUNTIME_RUN_CONTEXT_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/framework/rewrite_options.h"

namespace tf {

class Cluster;
class OwnRandomStreams;

// One execution of one node.
struct NodeStats {
  struct Output {
    DType dtype;
    Shape shape;
    int64_t bytes;
  };

  std::string name;   // Within a function, after the name of the calling node and a slash.
  std::string label;  // "name = Op(input, input)"
  std::string device;
  int64_t start_nanos;  // Since 1970.
  int64_t duration_nanos;
  uint32_t thread;
  std::vector<Output> outputs;
};

// The part of a graph that ran, after optimization. Its nodes may have inputs among `feeds`.
struct ExecutedGraph {
  std::shared_ptr<const Graph> graph;
  std::vector<Edge> feeds;
  std::vector<const Node*> nodes;
};

struct RunMetadata {
  // A loop stops adding to these at kMaxStats.
  static constexpr size_t kMaxStats = 1 << 20;
  std::vector<NodeStats> stats;
  std::vector<ExecutedGraph> graphs;
};

struct RunContext {
  // Both of these are optional. The creating thread is the one that polls for interrupts.
  explicit RunContext(int64_t timeout_ms = 0, RunMetadata* stats = nullptr);

  // Part of another run, whose end it shares. Its own failure leaves that run going.
  explicit RunContext(RunContext& parent);
  // Work in the background, which ends when `stop` becomes true, and polls for nothing.
  explicit RunContext(const std::atomic<bool>& stop);

  // Fails if the run has been aborted or stopped, has timed out, or is interrupted now.
  void Check();
  // Has the run end soon, because of an error. Only the first counts. Thread-safe.
  void Abort(const Error& cause);

  bool records() const { return metadata_ != nullptr; }
  void Record(NodeStats stats);

  // May be null. Once it is true, the run is cancelled.
  const std::atomic<bool>* stop = nullptr;
  // For the functions that it calls. If it is null, the global options hold.
  const RewriteOptions* rewrite = nullptr;
  // For those functions too. May be null.
  std::shared_ptr<Cluster> cluster;
  // Set within an iterator, whose random ops have positions of their own.
  OwnRandomStreams* random_streams = nullptr;

 private:
  RunContext* const parent_ = nullptr;
  RunMetadata* const metadata_ = nullptr;
  const uint32_t owner_ = 0;
  const int64_t timeout_ms_ = 0;
  const int64_t start_ms_ = 0;
  int64_t last_poll_ms_ = 0;
  std::atomic<bool> aborted_ = false;
  std::optional<Error> cause_;
  std::mutex mutex_;
};

// For kernels that loop or wait: call it in each round, or every 50 ms. Fails like
// RunContext::Check. An eager call has no context, and is only polled for interrupts.
void CheckInterrupt(const KernelSite& site);

// `check` throws if the host wants work to stop, as on Ctrl-C. A thread that started a run calls it
// some ten times a second, between nodes. Set it once, before any work starts.
void SetInterruptCheck(std::function<void()> check);

// A small number that tells the calling thread from the others.
uint32_t ThreadNumber();

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_RUN_CONTEXT_H_
