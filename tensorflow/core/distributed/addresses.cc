#include "tensorflow/core/distributed/addresses.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/protobuf/cluster.upb.h"
#include "tensorflow/core/protos/protobuf/config.upb.h"
#include "tensorflow/core/protos/protobuf/tensorflow_server.upb.h"

namespace tf::cluster {
namespace {

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Whether it has only letters, digits and the `others`.
bool IsWord(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return IsLetter(c) || (c >= '0' && c <= '9') || others.find(c) != others.npos;
  });
}

bool IsHost(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']'))
    return IsWord(host.substr(1, host.size() - 2), ".-_:%");
  // gRPC would take each of these for a kind of socket.
  constexpr std::string_view kSchemes[] = {"unix", "unix-abstract", "vsock", "external"};
  return IsWord(host, ".-_") && std::ranges::count(kSchemes, host) == 0;
}

const char* OptionOfSessions(const tensorflow_ConfigProto* config) {
  if (config == nullptr) return nullptr;
  const tensorflow_GraphOptions* graph = tensorflow_ConfigProto_graph_options(config);
  if (graph != nullptr && !TF_SERIALIZE(GraphOptions, graph).empty()) return "graph_options";
  if (tensorflow_ConfigProto_operation_timeout_in_ms(config) > 0) return "operation_timeout_in_ms";
  return tensorflow_ConfigProto_isolate_session_state(config) ? "isolate_session_state" : nullptr;
}

}  // namespace

Address Address::Parse(std::string_view given) {
  constexpr std::string_view kScheme = "grpc://";
  const std::string_view text = given.substr(given.starts_with(kScheme) ? kScheme.size() : 0);
  const size_t colon = text.rfind(':');
  const std::string_view host = text.substr(0, colon), digits = text.substr(colon + 1);
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
  const bool is_port = error == std::errc() && end == digits.data() + digits.size();
  Require(colon != text.npos && IsHost(host) && is_port && digits.size() <= 5, "'",
          given.substr(0, 200),
          "' is not an address. Write HOST:PORT, as in localhost:2222 or [::1]:2222.");
  return {std::string(host), port};
}

std::string Address::ToString() const { return Join({host, ":", port}); }

std::string TaskName(std::string_view job, int64_t index) {
  Require(IsWord(job, "_-") && IsLetter(job[0]), "'", job.substr(0, 200),
          "' cannot name a job. Use a letter, then letters, digits or _.");
  Require(index >= 0 && index <= INT32_MAX, index, " cannot number a task of job '", job,
          "'. Count from 0.");
  return DeviceName{std::string(job), 0, static_cast<int>(index)}.ToString();
}

Addresses AddressesFromProto(const tensorflow_ClusterDef* cluster) {
  Addresses addresses;
  for (const tensorflow_JobDef* job : Items(tensorflow_ClusterDef_job, cluster)) {
    int32_t index = 0;
    upb_StringView address;
    for (size_t at = kUpb_Map_Begin; tensorflow_JobDef_tasks_next(job, &index, &address, &at);) {
      addresses[TaskName(View(tensorflow_JobDef_name(job)), index)] =
          Address::Parse(View(address)).ToString();
    }
  }
  return addresses;
}

tensorflow_ClusterDef* AddressesToProto(const Addresses& addresses, Arena& arena) {
  tensorflow_ClusterDef* cluster = Checked(tensorflow_ClusterDef_new(arena));
  std::map<std::string, tensorflow_JobDef*> jobs;
  for (const auto& [task, address] : addresses) {
    const DeviceName name = DeviceName::Parse(task);
    tensorflow_JobDef*& job = jobs[name.job];
    if (job == nullptr) job = Checked(tensorflow_ClusterDef_add_job(cluster, arena));
    tensorflow_JobDef_set_name(job, arena.Copy(name.job));
    Checked(tensorflow_JobDef_tasks_set(job, name.task, arena.Copy(address), arena));
  }
  return cluster;
}

Membership Membership::Parse(std::string_view server_def) {
  Arena arena;
  const tensorflow_ServerDef* proto = TF_PARSE(ServerDef, server_def, arena);
  const std::string_view protocol = View(tensorflow_ServerDef_protocol(proto));
  if (!protocol.empty() && protocol != "grpc")
    Fail(Code::kUnimplemented, "the protocol '", protocol, "' is not supported. Use \"grpc\"");
  const tensorflow_ConfigProto* config = tensorflow_ServerDef_default_session_config(proto);
  const Membership read = {
      TaskName(View(tensorflow_ServerDef_job_name(proto)), tensorflow_ServerDef_task_index(proto)),
      AddressesFromProto(tensorflow_ServerDef_cluster(proto)), tensorflow_ServerDef_port(proto),
      config != nullptr ? TF_SERIALIZE(ConfigProto, config) : "", OptionOfSessions(config)};
  Require(read.addresses.contains(read.task), "the ServerDef's cluster has no task ", read.task);
  Require(read.port >= 0 && read.port <= UINT16_MAX, read.port, " is no port");
  return read;
}

}  // namespace tf::cluster
