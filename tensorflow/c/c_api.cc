#include "tensorflow/c/c_api.h"

#include <algorithm>
#include <mutex>
#include <new>
#include <shared_mutex>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/c/graph_state.h"
#include "tensorflow/c/objects.h"
#include "tensorflow/core/distributed/coordinator.h"
#include "tensorflow/core/distributed/grpc_library.h"
#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/exchange/saved_model.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/runtime/session.h"

struct TF_SessionOptions {
  std::string config;
  std::string target;
};

struct TF_Session {
  std::shared_ptr<tf::GraphState> state;
  tf::Session session;
  std::vector<std::string> other_tasks;
};

struct TF_DeviceList {
  struct Device {
    std::string name;
    const char* type;
  };
  std::vector<Device> devices;

  const Device& at(int index) const {
    tf::Require(index >= 0 && index < std::ssize(devices), "there is no device ", index,
                " in the list");
    return devices[index];
  }
};

TF_SessionOptions* TF_NewSessionOptions() { return new (std::nothrow) TF_SessionOptions; }

void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t proto_len,
                  TF_Status* status) {
  tf::Guard(status, [&] {
    tf::CheckConfigProto(tf::BytesFromC(proto, proto_len));
    options->config = tf::BytesFromC(proto, proto_len);
  });
}

void TF_SetTarget(TF_SessionOptions* options, const char* target) {
  options->target = target != nullptr ? target : "";
}

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options, TF_Status* status) {
  return tf::Guarded(status, [&] {
    tf::Require(graph != nullptr, "the graph is null");
    const TF_SessionOptions given = options != nullptr ? *options : TF_SessionOptions();
    tf::SessionOptions chosen = tf::SessionOptionsFromProto(given.config);
    std::vector<std::string> other_tasks;
    if (!given.target.empty()) {
      if (!given.target.starts_with("grpc://")) {
        tf::Fail(tf::Code::kNotFound, "'", given.target,
                 "' is no target. Write grpc://HOST:PORT, or '' for this process.");
      }
      const std::string address = tf::cluster::Address::Parse(given.target).ToString();
      const auto [peers, task] = tf::cluster::Peers::Through(tf::cluster::GrpcDial(), address, {});
      chosen.cluster = tf::cluster::NewMember(peers);
      chosen.target = task;
      other_tasks = peers->others();
    }
    return new TF_Session{graph->state, tf::Session(graph->state->graph, chosen), other_tasks};
  });
}

TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* session_options,
                                         const TF_Buffer* run_options, const char* export_dir,
                                         const char* const* tags, int tags_len, TF_Graph* graph,
                                         TF_Buffer* meta_graph_def, TF_Status* status) {
  std::unique_ptr<TF_Session> session(TF_NewSession(graph, session_options, status));
  if (session == nullptr) return nullptr;
  return tf::Guarded(status, [&] {
    tf::Require(export_dir != nullptr, "the folder is null");
    std::set<std::string> wanted;
    for (const char* tag : tf::SpanFromC(tags, tags_len)) {
      tf::Require(tag != nullptr, "a tag is null");
      wanted.insert(tag);
    }
    const tf::RunOptions options =
        tf::RunOptionsFromProto(run_options != nullptr ? tf::BytesFromC(run_options) : "");
    tf::GraphState& state = *graph->state;
    const std::lock_guard lock(state.mutex);
    const std::string described = tf::LoadSavedModel(export_dir, wanted, options, *state.graph,
                                                     state.library, session->session);
    if (meta_graph_def != nullptr) tf::FillBuffer(meta_graph_def, described);
    return session.release();
  });
}

void TF_CloseSession(TF_Session* session, TF_Status* status) {
  tf::Guard(status, [&] {
    tf::Require(session != nullptr, "the session is null");
    session->session.Close();
  });
}

void TF_DeleteSession(TF_Session* session, TF_Status* status) {
  tf::Guard(status, [&] { delete session; });
}

void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options, const TF_Output* inputs,
                   TF_Tensor* const* input_values, int ninputs, const TF_Output* outputs,
                   TF_Tensor** output_values, int noutputs, const TF_Operation* const* target_opers,
                   int ntargets, TF_Buffer* run_metadata, TF_Status* status) {
  std::fill_n(output_values, noutputs, nullptr);
  tf::Guard(status, [&] {
    tf::Require(session != nullptr, "the session is null");
    tf::Require(run_metadata == nullptr || run_metadata->data == nullptr,
                "run_metadata must be empty");
    const std::vector<tf::Edge> feeds = tf::EdgesFromC(inputs, ninputs),
                                fetches = tf::EdgesFromC(outputs, noutputs);
    std::vector<tf::Tensor> values;
    for (const TF_Tensor* value : tf::SpanFromC(input_values, ninputs))
      values.push_back(tf::TensorFromC(value));
    const tf::RunOptions options =
        tf::RunOptionsFromProto(run_options != nullptr ? tf::BytesFromC(run_options) : "");

    const std::shared_lock lock(session->state->shapes);
    tf::RunMetadata metadata;
    std::vector<std::unique_ptr<TF_Tensor>> results;
    for (tf::Tensor& result :
         session->session.Run(feeds, values, fetches, tf::NodesFromC(target_opers, ntargets),
                              options, run_metadata != nullptr ? &metadata : nullptr)) {
      results.push_back(tf::TensorToC(std::move(result)));
    }
    if (run_metadata != nullptr) tf::FillBuffer(run_metadata, tf::RunMetadataToProto(metadata));
    for (int i = 0; i < noutputs; ++i) output_values[i] = results[i].release();
  });
}

TF_DeviceList* tf::ListDevices(const std::vector<std::string>& other_tasks) {
  TF_DeviceList list{{{FullName(Device::kCpu), "CPU"}}};
  if (UsesGpu()) list.devices.push_back({FullName(Device::kGpu), "GPU"});
  for (const std::string& task : other_tasks)
    list.devices.push_back({task + "/device:CPU:0", "CPU"});
  return new TF_DeviceList(std::move(list));
}

TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status) {
  return tf::Guarded(status, [&] { return tf::ListDevices(session->other_tasks); });
}

void TF_DeleteDeviceList(TF_DeviceList* list) { delete list; }

int TF_DeviceListCount(const TF_DeviceList* list) { return std::ssize(list->devices); }

const char* TF_DeviceListName(const TF_DeviceList* list, int index, TF_Status* status) {
  return tf::Guarded(status, [&] { return list->at(index).name.c_str(); });
}

const char* TF_DeviceListType(const TF_DeviceList* list, int index, TF_Status* status) {
  return tf::Guarded(status, [&] { return list->at(index).type; });
}
