#include "tensorflow/core/runtime/function.h"

#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

std::vector<Edge> EdgesFor(Trace& trace, std::span<const Value> values) {
  CheckInScope(values);
  std::vector<Edge> edges;
  for (const Value& value : values) edges.push_back(trace.EdgeFor(value));
  return edges;
}

std::vector<Edge> InputsOf(const Trace& trace) {
  std::vector<Edge> inputs = trace.arguments();
  for (const Trace::Capture& capture : trace.captures()) inputs.push_back(capture.placeholder);
  return inputs;
}

std::vector<Edge> OutputsOf(const std::vector<const Node*>& nodes) {
  std::vector<Edge> outputs;
  for (const Node* node : nodes) {
    for (int i = 0; i < std::ssize(node->outputs); ++i) outputs.push_back({node, i});
  }
  return outputs;
}

Values Run(const Executor& executor, const Values& inputs) {
  std::vector<Tensor> tensors;
  tensors.reserve(inputs.size());
  for (const Value& input : inputs) tensors.push_back(Handle::Of(input).tensor());
  {
    const LongWork long_work;
    tensors = executor.Run(tensors);
  }
  Values outputs;
  outputs.reserve(tensors.size());
  for (Tensor& tensor : tensors) outputs.push_back(Handle::Eager(std::move(tensor)));
  return outputs;
}

}  // namespace

Function::Function(std::shared_ptr<Trace> trace, std::span<const Value> results)
    : trace_(trace),
      results_(EdgesFor(*trace, results)),
      inputs_(InputsOf(*trace)),
      nodes_(NeededNodes(trace->graph(), inputs_, results_, trace->writes())),
      executor_(trace->graph(), inputs_, results_, trace->writes()),
      recording_executor_(trace->graph(), inputs_, OutputsOf(nodes_), trace->writes()) {}

Function::~Function() = default;

template <typename F>
Values Function::Replay(const Values& inputs, const F& apply) const {
  std::vector<Values> outputs(trace_->graph().size());
  for (size_t i = 0; i < inputs.size(); ++i) outputs[inputs_[i].node->id] = {inputs[i]};
  const auto values_of = [&](const std::vector<Edge>& edges) {
    Values values;
    for (const Edge edge : edges) values.push_back(outputs[edge.node->id][edge.index]);
    return values;
  };
  for (const Node* node : nodes_) outputs[node->id] = apply(*node, values_of(node->inputs));
  return values_of(results_);
}

Values Function::Call(std::span<const Value> arguments) const {
  Require(arguments.size() == trace_->arguments().size(), "the function takes ",
          trace_->arguments().size(), " tensors, but got ", arguments.size());
  Values inputs(arguments.begin(), arguments.end());
  for (const Trace::Capture& capture : trace_->captures()) inputs.push_back(capture.value);

  if (CurrentTrace() != nullptr) {
    return Replay(inputs, [](const Node& node, const Values& values) {
      return Dispatch(node.call.op(), values, node.call.attrs(), node.name);
    });
  }
  if (!WouldRecord(inputs)) return Run(executor_, inputs);

  const Values computed = Run(recording_executor_, inputs);
  auto next = computed.begin();
  return Replay(inputs, [&](const Node& node, Values values) {
    const Values outputs(next, next + node.outputs.size());
    next += node.outputs.size();
    if (WouldRecord(values)) Record({node.call, std::move(values), outputs});
    return outputs;
  });
}

}  // namespace tf
