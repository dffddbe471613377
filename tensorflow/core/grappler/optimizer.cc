#include "tensorflow/core/grappler/optimizer.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "tensorflow/core/grappler/passes.h"
#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

constexpr int kDefaultMinNodes = 4;
constexpr int kMaxInliningDepth = 8;

constexpr RewriteOptions kDefaults;
std::atomic<const RewriteOptions*> global_options = &kDefaults;

}  // namespace

Subgraph Optimize(Subgraph subgraph, const RewriteOptions& options) {
  if (!options.enabled) return subgraph;
  const int least = options.min_graph_nodes == 0 ? kDefaultMinNodes : options.min_graph_nodes;
  if (std::ssize(subgraph.Nodes()) + std::ssize(subgraph.feeds) < least) return subgraph;
  try {
    for (int depth = 0; options.function_optimization && depth < kMaxInliningDepth; ++depth) {
      std::optional<Subgraph> inlined = grappler::InlineCalls(subgraph);
      if (!inlined) break;
      subgraph = *std::move(inlined);
    }
    subgraph = grappler::Simplify(subgraph, options);
    // A copy leaves behind the constants that were only steps on the way to others.
    return options.remapping ? grappler::Remap(subgraph) : grappler::Rewriter(subgraph).CopyAll();
  } catch (const Error& error) {
    // A pass has learned shapes that some node does not accept. That node will say so when it runs.
    if (error.code() != Code::kInvalidArgument && error.code() != Code::kUnimplemented) throw;
    return subgraph;
  }
}

const RewriteOptions& GlobalRewriteOptions() { return *global_options; }

void SetGlobalRewriteOptions(const RewriteOptions& options) {
  // Readers take no lock, so each setting is kept for good.
  static std::mutex mutex;
  static auto& settings = *new std::vector<const RewriteOptions*>;
  std::lock_guard lock(mutex);
  for (const RewriteOptions* setting : settings) {
    if (*setting == options) return global_options.store(setting);
  }
  global_options = settings.emplace_back(new RewriteOptions(options));
}

}  // namespace tf
