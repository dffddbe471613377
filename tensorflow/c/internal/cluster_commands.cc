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

RewriteOptions ToOptions(const Datum& numbers) {
  RewriteOptions options{.min_graph_nodes = static_cast<int>(numbers[0].AsInt())};
  for (size_t i = 0; i < std::size(kSwitches); ++i) options.*kSwitches[i] = numbers[i + 1].AsInt();
  return options;
}

class HostPost final : public Post {
 public:
  HostPost(Datum receive, Datum send) : receive_(std::move(receive)), send_(std::move(send)) {}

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
  const Datum receive_, send_;
};

// Takes the names of the tasks, the first id, and `prepare(parts, options)`. Each part is a task,
// a GraphDef and a number of early replies. That returns `launch(activity, part, feeds, named)`,
// where `named` tells whether variables go by their names, as in a session.
Datum NewMember(const Datum& args) {
  std::vector<std::string> names;
  for (const Datum& name : args[0].AsList()) names.push_back(name.AsString());
  const auto transport = [prepare = args[2]](const auto& parts, const RewriteOptions& options) {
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
  return Datum::Object<Cluster>(std::make_shared<Member>(Tasks(names), transport, args[1].AsInt()));
}

// Takes a GraphDef and the optimizer's options.
Datum LoadPart(const Datum& args) {
  const LongWork long_work;
  Graph graph;
  FunctionLibrary library;
  ImportGraphDef(args[0].AsString(), {}, graph, library);
  return Datum::Object(std::make_shared<Part>(graph, ToOptions(args[1])));
}

// Takes an activity, a part, its feeds, and the two callbacks of a Post.
Datum RunPart(const Datum& args) {
  const auto activity = args[0].AsObject<Activity>();
  const auto part = args[1].AsObject<Part>();
  HostPost post(args[3], args[4]);
  const LongWork long_work;
  activity->run.rewrite = &part->options;
  return ToDatum(part->Run(ToTensors(args[2]), &post, activity->site));
}

// Returns None for a plain tensor, and a task, an id, a type and a shape for a variable.
Datum Refer(const Datum& args) {
  const Tensor tensor = Handle::Of(args[1].AsValue()).tensor();
  if (!IsOpaque(tensor.dtype())) return {};
  const auto variable = args[0].AsObject<Activity>()->member().Refer(tensor);
  return Datum::List{variable->task, variable->id, static_cast<int>(variable->held.dtype),
                     ShapeToDatum(variable->held.shape)};
}

// Takes an activity, what Refer gave, and an object to keep for as long as the handle lives.
Datum Resolve(const Datum& args) {
  const auto variable = std::make_shared<RemoteVariable>();
  variable->task = args[1].AsString();
  variable->id = args[2].AsInt();
  variable->held = {args[3].AsType(), args[4].AsShape()};
  variable->lease = std::make_shared<Datum>(args[5]);
  return Handle::Eager(args[0].AsObject<Activity>()->member().Resolve(variable));
}

TFI_COMMAND(cluster_member, NewMember);
TFI_COMMAND(set_default_cluster, [](const Datum& args) -> Datum {
  SetDefaultCluster(args[0].AsObject<Cluster>());
  return {};
});
TFI_COMMAND(apply_config, [](const Datum& args) -> Datum {
  SessionOptionsFromProto(args[0].AsString());
  return {};
});
TFI_COMMAND(variable_store,
            [](const Datum&) { return Datum::Object(std::make_shared<VariableStore>()); });
TFI_COMMAND(load_part, LoadPart);
TFI_COMMAND(run_part, RunPart);
TFI_COMMAND(refer_to_variable, Refer);
TFI_COMMAND(resolve_variable, Resolve);
// Takes a member, and a store of variables or None.
TFI_COMMAND(activity, [](const Datum& args) {
  return Datum::Object(
      std::make_shared<Activity>(std::static_pointer_cast<Member>(args[0].AsObject<Cluster>()),
                                 args[1].is_none() ? nullptr : args[1].AsObject<VariableStore>()));
});
TFI_COMMAND(check_activity, [](const Datum& args) -> Datum {
  args[0].AsObject<Activity>()->run.Check();
  return {};
});
TFI_COMMAND(abort_activity, [](const Datum& args) -> Datum {
  args[0].AsObject<Activity>()->run.Abort(Error(Code::kCancelled, "the run was cancelled"));
  return {};
});

}  // namespace
}  // namespace tf::cluster
