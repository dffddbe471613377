// Commands for tf.compat.v1.Session. Protocol buffers come and go as bytes.

#include "tensorflow/c/internal/graph_commands.h"
#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/grappler/optimizer.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/remote.h"
#include "tensorflow/core/runtime/session.h"

namespace tf {
namespace {

std::vector<Edge> EdgesOf(const Values& values) {
  std::vector<Edge> edges;
  for (const Value& value : values) edges.push_back(Handle::Of(value).edge());
  return edges;
}

// `config` is a ConfigProto, and `target` a cluster with the task that the session runs on.
std::shared_ptr<Session> NewSession(
    Trace& trace, const std::optional<Bytes>& config,
    const std::optional<std::tuple<std::shared_ptr<Cluster>, std::string>>& target) {
  SessionOptions options =
      config ? SessionOptionsFromProto(**config) : SessionOptions{GlobalRewriteOptions()};
  if (target) std::tie(options.cluster, options.target) = *target;
  return std::make_shared<Session>(trace.shared_graph(), options);
}

// Returns the fetched values, and RunMetadata if there were RunOptions.
std::tuple<std::vector<Tensor>, Bytes> RunSession(Session& session, Trace& trace, const Values& fed,
                                                  const std::vector<Tensor>& values,
                                                  const Values& fetches, const Ints& targets,
                                                  const std::optional<Bytes>& options) {
  RunMetadata metadata;
  std::vector<Tensor> results =
      session.Run(EdgesOf(fed), values, EdgesOf(fetches), NodesWithIds(trace, targets),
                  options ? RunOptionsFromProto(**options) : RunOptions(), &metadata);
  return {std::move(results), Bytes(options ? RunMetadataToProto(metadata) : "")};
}

TFI_COMMAND(session, "trace, config, target", NewSession);
TFI_COMMAND(session_run, "session, trace, fed, values, fetches, targets, options", RunSession);
TFI_COMMAND(session_close, "session", [](Session& session) { session.Close(); });

}  // namespace
}  // namespace tf
