#include "tensorflow/c/c_api.h"

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "tensorflow/c/objects.h"
#include "tensorflow/core/runtime/session.h"

struct TF_SessionOptions {};

struct TF_Session {
  tf::Session session;
};

TF_SessionOptions* TF_NewSessionOptions() { return new (std::nothrow) TF_SessionOptions; }

void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions*, TF_Status* status) {
  return tf::Guarded(status, [&] {
    tf::Require(graph != nullptr, "the graph is null");
    return new TF_Session{tf::Session(graph->graph)};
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
    tf::Require(ninputs >= 0 && noutputs >= 0 && ntargets >= 0, "a count is negative");
    if (run_options != nullptr || run_metadata != nullptr) {
      tf::Fail(tf::Code::kUnimplemented,
               "run_options and run_metadata are not supported; pass null");
    }
    std::vector<tf::Edge> feeds, fetches;
    std::vector<tf::Tensor> values;
    std::vector<const tf::Node*> targets;
    for (int i = 0; i < ninputs; ++i) {
      tf::Require(input_values[i] != nullptr, "input tensor ", i, " is null");
      feeds.push_back(tf::EdgeFromC(inputs[i]));
      values.push_back(input_values[i]->tensor);
    }
    for (int i = 0; i < noutputs; ++i) fetches.push_back(tf::EdgeFromC(outputs[i]));
    for (int i = 0; i < ntargets; ++i) targets.push_back(tf::NodeFromC(target_opers[i]));

    std::vector<std::unique_ptr<TF_Tensor>> results;
    for (tf::Tensor& result : session->session.Run(feeds, values, fetches, targets)) {
      results.push_back(tf::TensorToC(result.On(tf::Device::kCpu)));
    }
    for (int i = 0; i < noutputs; ++i) output_values[i] = results[i].release();
  });
}
