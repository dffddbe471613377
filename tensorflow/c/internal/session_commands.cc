// Commands for tf.compat.v1.Session. Protocol buffers come and go as bytes.

#include "tensorflow/c/internal/graph_commands.h"
#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/grappler/optimizer.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/remote.h"
#include "tensorflow/core/runtime/session.h"

namespace tf {
namespace {

std::vector<Edge> EdgesOf(const Datum& values) {
  std::vector<Edge> edges;
  for (const Datum& value : values.AsList()) edges.push_back(Handle::Of(value.AsValue()).edge());
  return edges;
}

// Takes a trace, a ConfigProto or None, and None or a cluster with the task of the target.
TFI_COMMAND(session, [](const Datum& args) {
  SessionOptions options = args[1].is_none() ? SessionOptions{GlobalRewriteOptions()}
                                             : SessionOptionsFromProto(args[1].AsString());
  if (!args[2].is_none()) {
    options.cluster = args[2][0].AsObject<Cluster>();
    options.target = args[2][1].AsString();
  }
  return Datum::Object(
      std::make_shared<Session>(args[0].AsObject<Trace>()->shared_graph(), options));
});

// Takes the session, its trace, the fed tensors and their values, fetches, targets, and RunOptions
// or None. Returns the fetched values, and RunMetadata if there were options.
TFI_COMMAND(session_run, [](const Datum& args) -> Datum {
  std::vector<Tensor> values;
  for (const Value& value : args[3].AsValues()) values.push_back(Handle::Of(value).tensor());
  const bool has_options = !args[6].is_none();
  RunMetadata metadata;
  Values results;
  for (Tensor& result : args[0].AsObject<Session>()->Run(
           EdgesOf(args[2]), values, EdgesOf(args[4]),
           NodesFromDatum(*args[1].AsObject<Trace>(), args[5]),
           has_options ? RunOptionsFromProto(args[6].AsString()) : RunOptions(), &metadata)) {
    results.push_back(Handle::Eager(std::move(result)));
  }
  return Datum::List{results, Datum::Bytes(has_options ? RunMetadataToProto(metadata) : "")};
});

TFI_COMMAND(session_close, [](const Datum& args) -> Datum {
  args[0].AsObject<Session>()->Close();
  return {};
});

}  // namespace
}  // namespace tf
