#include "tensorflow/core/data/portable.h"

#include <atomic>
#include <limits>
#include <map>
#include <utility>

#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf::data {
namespace {

constexpr char kResultName[] = "dataset";

[[noreturn]] void Refuse(const char* part, const char* fix) {
  Fail(Code::kFailedPrecondition, "the dataset cannot be sent to another process, since it has ",
       part, ". ", fix);
}

class GraphMaker {
 public:
  explicit GraphMaker(Graph& graph) : graph_(graph) {}

  Edge Add(const Tensor& tensor) {
    if (!IsOpaque(tensor.dtype())) {
      return Node("Const", {}, {{"value", tensor.On(Device::kCpu)}, {"dtype", tensor.dtype()}});
    }
    Edge& edge = added_[tensor.buffer()];
    if (edge.node == nullptr) edge = AddOpaque(tensor);
    return edge;
  }

 private:
  Edge Node(std::string_view op, std::vector<Edge> inputs, const Attrs& attrs) {
    return {&graph_.AddNode(Join({op, "_", graph_.size()}), FindOp(op), std::move(inputs), attrs)};
  }

  Edge AddOpaque(const Tensor& tensor) {
    if (const auto* variable = dynamic_cast<const Variable*>(tensor.buffer())) {
      const Edge handle =
          Node("VarHandleOp", {}, {{"dtype", variable->dtype()}, {"shape", variable->shape()}});
      const Edge assign = Node("AssignVariableOp", {handle, Add(variable->Read())}, {});
      return {&graph_.AddNode(handle.node->name + "/assigned", FindOp("Identity"), {handle}, {},
                              {assign.node})};
    }
    const auto* dataset = dynamic_cast<const Dataset*>(tensor.buffer());
    if (dataset == nullptr) {
      Refuse("an iterator, a generator or another object of this process",
             "Use it after `distribute`, or read the data from files or tensors");
    }
    CheckCall(dataset->call());
    std::vector<Edge> inputs;
    for (const Tensor& input : dataset->inputs()) inputs.push_back(Add(input));
    return Node(dataset->call().op().name, std::move(inputs), dataset->call().attrs());
  }

  void CheckCall(const OpCall& call) {
    if (call.op().name == "_HostDataset") {
      Refuse("a source that runs in Python: from_generator, or the tf.data service itself",
             "Read the data from files or tensors instead");
    }
    if (call.op().name == "EagerPyFunc") {
      Refuse("a py_function or numpy_function",
             "Write that function with ops, or map it after `distribute`");
    }
    for (const FunctionPtr& function : FunctionsOf(call)) CheckFunction(function);
  }

  void CheckFunction(const FunctionPtr& function) {
    if (function == nullptr || !added_.emplace(function.get(), Edge()).second) return;
    for (const tf::Node* node : NodesOf(*function)) CheckCall(node->call);
  }

  Graph& graph_;
  std::map<const void*, Edge> added_;  // Buffers, and the functions that have been checked.
};

std::vector<Tensor> Run(const OpCall& call, const std::vector<Tensor>& inputs) {
  std::vector<Tensor> outputs;
  const std::vector<Operand> operands(inputs.begin(), inputs.end());
  for (const Value& output : Execute(call, operands, "/device:CPU:0"))
    outputs.push_back(Handle::Of(output).tensor());
  return outputs;
}

// The positions of the inputs that are earlier stages, and not what a function captured.
std::vector<int> Upstream(const OpCall& call) {
  std::vector<int> positions;
  int position = 0;
  for (const ArgDef& arg : call.op().inputs) {
    for (int64_t i = call.Length(arg); i > 0; --i, ++position) {
      if (arg.dtype == DType::kVariant) positions.push_back(position);
    }
  }
  return positions;
}

bool IsReplicated(const OpCall& call) {
  for (const Attr& attr : call.attrs()) {
    if (attr.name == "replicate_on_split") return attr.value.AsBool();
  }
  return false;
}

class Splitter {
 public:
  explicit Splitter(const SplitProvider& provider) : provider_(provider) {}

  // A dataset that is used twice is split twice.
  Tensor Visit(const Tensor& variant, bool is_zipped) {
    constexpr int kMostStages = 100'000;
    Require(++stages_ <= kMostStages, "a pipeline that is split may have ", kMostStages,
            " stages at most, counting each use of a dataset");
    const auto dataset = Dataset::From(variant);
    const OpCall& call = dataset->call();
    const std::string& op = call.op().name;
    if (dataset->cardinality() == 0 || IsReplicated(call)) return variant;
    if (dataset->at) return SplitSource(dataset, is_zipped);
    const std::vector<int> upstream = Upstream(call);
    if (upstream.empty()) {
      Fail(Code::kUnimplemented, op, " cannot be split for distributed_epoch. Start from ",
           "from_tensor_slices, and flat_map its elements to this source");
    }
    std::vector<Tensor> inputs = dataset->inputs();
    if (op == "CacheDataset" && !inputs[1].string().empty()) {
      Fail(Code::kUnimplemented, "a cache with a `filename` is not supported under ",
           "distributed_epoch, where it would hold one worker's part. Cache after `distribute`");
    }
    int zipped = 0;
    for (const int i : upstream)
      zipped += op == "ZipDataset" && !IsReplicated(Dataset::From(inputs[i])->call());
    const int uncached_before = uncached_;
    for (const int i : upstream) inputs[i] = Visit(inputs[i], is_zipped || zipped > 1);
    if (op == "CacheDataset") uncached_ = uncached_before;
    // An endless repeat stops at an empty pass, but here others may have taken all of that one.
    if (op == "RepeatDataset" && inputs[1].ToInt() < 0 && uncached_ > uncached_before) {
      inputs[1] =
          Tensor::FromInts(DType::kInt64, {std::numeric_limits<int64_t>::max()}).Reshaped(Shape());
    }
    return Run(call, inputs)[0];
  }

 private:
  Tensor SplitSource(const std::shared_ptr<const Dataset>& whole, bool is_zipped) {
    ++uncached_;
    const auto iterate = [whole, is_zipped, provider = provider_, source = sources_++,
                          passes = std::make_shared<std::atomic<int64_t>>()]() -> Iterator {
      const SourcePass pass{source, (*passes)++, whole->cardinality(), is_zipped};
      return [=, left = Split()](RunContext& run) mutable -> Next {
        while (left.begin == left.end) {
          run.Check();
          const std::optional<Split> split = provider(pass);
          if (!split) continue;
          if (split->begin == split->end) return std::nullopt;
          Require(0 <= split->begin && split->begin < split->end &&
                      (pass.size == kInfinite || split->end <= pass.size),
                  "the split [", split->begin, ", ", split->end, ") is not part of the source");
          left = *split;
        }
        return whole->at(left.begin++);
      };
    };
    const std::vector<Operand> inputs(whole->inputs().begin(), whole->inputs().end());
    const KernelSite site;
    const KernelContext c(whole->call(), inputs, {}, {}, site, Device::kCpu);
    return {DType::kVariant, Shape(), std::make_shared<Dataset>(c, kUnknownCardinality, iterate)};
  }

  const SplitProvider& provider_;
  int stages_ = 0;
  int sources_ = 0;
  int uncached_ = 0;  // The sources so far that no cache hides.
};

}  // namespace

void AddToGraph(const Tensor& variant, Graph& graph) {
  graph.AddNode(kResultName, FindOp("Identity"), {GraphMaker(graph).Add(variant)}, {});
}

Tensor FromGraph(const Graph& graph) {
  const Node* result = graph.Find(kResultName);
  Require(result != nullptr && result->outputs.size() == 1, "the graph makes no dataset");
  std::vector<std::vector<Tensor>> outputs;
  for (int id = 0; id <= result->id; ++id) {
    std::vector<Tensor> inputs;
    for (const Edge input : graph.node(id).inputs)
      inputs.push_back(outputs[input.node->id][input.index]);
    outputs.push_back(Run(graph.node(id).call, inputs));
  }
  return outputs.back()[0];
}

Tensor WithSplits(const Tensor& variant, const SplitProvider& provider) {
  return Splitter(provider).Visit(variant, false);
}

}  // namespace tf::data
