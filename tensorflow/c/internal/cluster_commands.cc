// Commands for clusters. Python carries parts and tensors between the tasks.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/cluster/member.h"
#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf::cluster {
namespace {

// The run of one part. A coordinator's is good only within the callback that gets it, but anybody
// may abort it at any time.
struct Activity {
  explicit Activity(const KernelSite& caller) : run(*caller.run), site(caller) {
    run.rewrite = caller.run->rewrite;
    run.cluster = caller.run->cluster;
    site.run = &run;
  }
  Activity(std::shared_ptr<Member> member, std::shared_ptr<VariableStore> store)
      : variables(std::move(store)), site{.variables = variables.get()} {
    run.cluster = std::move(member);
    site.run = &run;
  }

  Member& member() const { return static_cast<Member&>(*run.cluster); }

  RunContext run;
  std::shared_ptr<VariableStore> variables;
  KernelSite site;
};

Datum ToDatum(std::span<const Tensor> tensors) {
  Datum::List values;
  for (const Tensor& tensor : tensors) values.push_back(Handle::Eager(tensor));
  return values;
}

std::vector<Tensor> ToTensors(const Datum& values) {
  std::vector<Tensor> tensors;
  for (const Datum& value : values.AsList())
    tensors.push_back(Handle::Of(value.AsValue()).tensor());
  return tensors;
}

// Requests name the switches by their places here, so add new ones at the end.
constexpr bool RewriteOptions::* kSwitches[] = {
    &RewriteOptions::enabled,
    &RewriteOptions::constant_folding,
    &RewriteOptions::shape_optimization,
    &RewriteOptions::common_subgraph_elimination,
    &RewriteOptions::arithmetic_optimization,
    &RewriteOptions::dependency_optimization,
    &RewriteOptions::function_optimization,
    &RewriteOptions::remapping,
    &RewriteOptions::model_pruning,
};

Datum ToDatum(const RewriteOptions& options) {
  Ints numbers{options.min_graph_nodes};
  for (const auto flag : kSwitches) numbers.push_back(options.*flag);
  return numbers;
}

RewriteOptions ToOptions(const Ints& numbers) {
  Require(numbers.size() == std::size(kSwitches) + 1, "the optimizer's options are not whole");
  RewriteOptions options{.min_graph_nodes = static_cast<int>(numbers[0])};
  for (size_t i = 0; i < std::size(kSwitches); ++i) options.*kSwitches[i] = numbers[i + 1];
  return options;
}

class HostPost final : public Post {
 public:
  HostPost(Callback receive, Callback send)
      : receive_(std::move(receive)), send_(std::move(send)) {}

  std::vector<Tensor> Receive(const std::vector<std::string>& names) override {
    return ToTensors(receive_.Call({names}));
  }

  void Send(std::vector<Parcel> parcels, bool is_last_stage) override {
    Datum::List items;
    for (const auto& [task, name, value] : parcels)
      items.push_back(Datum::List{task, name, Handle::Eager(value)});
    send_.Call({items, is_last_stage});
  }

 private:
  const Callback receive_, send_;
};

// In `prepare(parts, options)`, each part is a task,
// a GraphDef and a number of early replies. That returns `launch(activity, part, feeds, named)`,
// where `named` tells whether variables go by their names, as in a session.
std::shared_ptr<Cluster> NewMember(const std::vector<std::string>& tasks, int64_t first_id,
                                   const Callback& prepare) {
  const auto transport = [prepare](const auto& parts, const RewriteOptions& options) {
    Datum::List items;
    for (const auto& [task, part] : parts) {
      items.push_back(
          Datum::List{task, Datum::Bytes(SerializeGraph(*part.graph)), part.early_replies});
    }
    return [launch = prepare.Call({items, ToDatum(options)})](const std::shared_ptr<Part>& own,
                                                              std::span<const Tensor> feeds,
                                                              const KernelSite& site) {
      return ToTensors(
          launch.Call({Datum::Object(std::make_shared<Activity>(site)), Datum::Object(own),
                       ToDatum(feeds), site.variables != nullptr}));
    };
  };
  return std::make_shared<Member>(Tasks(tasks), transport, first_id);
}

std::shared_ptr<Part> LoadPart(const Bytes& graph_def, const Ints& options) {
  const LongWork long_work;
  Graph graph;
  FunctionLibrary library;
  ImportGraphDef(*graph_def, {}, graph, library);
  return std::make_shared<Part>(graph, ToOptions(options));
}

// The two callbacks are those of a Post.
std::vector<Tensor> RunPart(Activity& activity, Part& part, const std::vector<Tensor>& feeds,
                            const Callback& receive, const Callback& send) {
  HostPost post(receive, send);
  const LongWork long_work;
  activity.run.rewrite = &part.options;
  return part.Run(feeds, &post, activity.site);
}

// Returns nothing for a plain tensor, and a task, an id, a type and a shape for a variable.
std::optional<std::tuple<std::string, int64_t, DType, Shape>> Refer(Activity& activity,
                                                                    const Tensor& tensor) {
  if (!IsOpaque(tensor.dtype())) return std::nullopt;
  const auto variable = activity.member().Refer(tensor);
  return std::tuple(variable->task, variable->id, variable->held.dtype, variable->held.shape);
}

// Takes what Refer gave, and an object to keep for as long as the handle lives.
Tensor Resolve(Activity& activity, const std::string& task, int64_t id, DType dtype,
               const Shape& shape, const Datum& lease) {
  const auto variable = std::make_shared<RemoteVariable>();
  variable->task = task;
  variable->id = id;
  variable->held = {dtype, shape};
  variable->lease = std::make_shared<Datum>(lease);
  return activity.member().Resolve(variable);
}

TFI_COMMAND(cluster_member, "tasks, first_id, prepare", NewMember);
TFI_COMMAND(set_default_cluster, "cluster",
            [](std::shared_ptr<Cluster> cluster) { SetDefaultCluster(std::move(cluster)); });
TFI_COMMAND(apply_config, "config", [](const Bytes& config) { SessionOptionsFromProto(*config); });
TFI_COMMAND(variable_store, "", [] { return std::make_shared<VariableStore>(); });
TFI_COMMAND(load_part, "graph_def, options", LoadPart);
TFI_COMMAND(run_part, "activity, part, feeds, receive, send", RunPart);
TFI_COMMAND(refer_to_variable, "activity, value", Refer);
TFI_COMMAND(resolve_variable, "activity, task, id, dtype, shape, lease", Resolve);
TFI_COMMAND(activity, "member, variables",
            [](std::shared_ptr<Cluster> member,
               std::optional<std::shared_ptr<VariableStore>> variables) {
              return std::make_shared<Activity>(std::static_pointer_cast<Member>(member),
                                                variables.value_or(nullptr));
            });
TFI_COMMAND(check_activity, "activity", [](Activity& activity) { activity.run.Check(); });
TFI_COMMAND(abort_activity, "activity", [](Activity& activity) {
  activity.run.Abort(Error(Code::kCancelled, "the run was cancelled"));
});

}  // namespace
}  // namespace tf::cluster
