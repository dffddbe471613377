// Datasets that call a function on each element.

#include <algorithm>
#include <utility>

#include "tensorflow/core/data/background.h"
#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/runtime/effects.h"

namespace tf::data {
namespace {

// Whether each call of `f` is much work, and the results do not depend on when the calls are made.
bool DeservesThreads(const OpCall& map) {
  const auto is_costly = [](const Node& node) {
    static constexpr std::string_view kCostly[] = {"DecodeAndCropJpeg", "DecodeImage", "DecodeJpeg",
                                                   "DecodePng"};
    return std::ranges::count(kCostly, node.call.op().name) > 0;
  };
  const auto has_state = [](const Node& node) {
    const Op& op = node.call.op();
    return op.effect != Effect::kNone && FunctionalKind(op) == Functional::kNo &&
           op.name != "ReadFile" && op.name != "Assert";
  };
  return NodeSearch(is_costly).Within(map) != nullptr &&
         NodeSearch(has_state).Within(map) == nullptr;
}

class MapPass final : public Pass {
 public:
  MapPass(const DatasetPtr& input, const CapturedFunction& f) : f_(f), next_(input->Iterate()) {}

  Next Get(RunContext& run) override {
    Next element = next_(run);
    if (!element) return std::nullopt;
    return f_(std::move(*element), run);
  }

  void Keep(State& state) override { next_.Keep(state); }

 private:
  const CapturedFunction f_;
  Iterator next_;
};

void Map(KernelContext& c) {
  const auto input = InputDataset(c);
  if (!c.attr("force_synchronous").AsBool() && DeservesThreads(c.call())) {
    const Background options{.transform = CapturedFunction(c, "f"),
                             .threads = ThreadsFor(kAutotune)};
    SetDataset(c, input->cardinality(), [=] { return InBackground(input->Iterate(), options); });
    return;
  }
  SetDatasetOf<MapPass>(c, input->cardinality(), input, CapturedFunction(c, "f"));
}

void ParallelMap(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t calls = c.input(c.num_inputs() - 1).ToInt();
  const int threads = ThreadsFor(calls);
  const Background options{.transform = CapturedFunction(c, "f"),
                           .threads = threads,
                           .ahead = calls == kAutotune ? kAutotune : 2 * threads,
                           .keeps_order = c.attr("deterministic").AsString() != "false"};
  SetDataset(c, input->cardinality(), [=] { return InBackground(input->Iterate(), options); });
}

bool Holds(const CapturedFunction& predicate, const Element& element, RunContext& run) {
  const Element result = predicate(element, run);
  Require(result.size() == 1 && result[0].dtype() == DType::kBool && result[0].size() == 1,
          "the predicate must return a scalar bool");
  return *result[0].data<bool>();
}

class FilterPass final : public Pass {
 public:
  FilterPass(const DatasetPtr& input, const CapturedFunction& predicate, bool ends_at_first_failure)
      : predicate_(predicate),
        ends_at_first_failure_(ends_at_first_failure),
        next_(input->Iterate()) {}

  Next Get(RunContext& run) override {
    for (;; run.Check()) {
      Next element = next_(run);
      if (!element || Holds(predicate_, *element, run)) return element;
      if (ends_at_first_failure_) return std::nullopt;
    }
  }

  void Keep(State& state) override { next_.Keep(state); }

 private:
  const CapturedFunction predicate_;
  const bool ends_at_first_failure_;
  Iterator next_;
};

template <bool ends_at_first_failure>
void Filter(KernelContext& c) {
  SetDatasetOf<FilterPass>(c, kUnknownCardinality, InputDataset(c),
                           CapturedFunction(c, "predicate"), ends_at_first_failure);
}

#define INPUTS "input_dataset: variant; other_arguments: Targuments"
#define MAP_ATTRS                                                                                  \
  "f: func; Targuments: list(type); use_inter_op_parallelism: bool = true; preserve_cardinality: " \
  "bool = false;"
#define FILTER_ATTRS "predicate: func; Targuments: list(type);"

TF_REGISTER_DATASET(MapDataset, Map, INPUTS, MAP_ATTRS "force_synchronous: bool = false;",
                    "Has `f` of each element.");
TF_REGISTER_DATASET(ParallelMapDatasetV2, ParallelMap, INPUTS "; num_parallel_calls: int64",
                    MAP_ATTRS
                    "deterministic: string = 'default'; use_unbounded_threadpool: bool = false;",
                    "Has `f` of each element, computed on several threads.");
TF_REGISTER_DATASET(FilterDataset, Filter<false>, INPUTS, FILTER_ATTRS,
                    "Has the elements for which `predicate` holds.");
TF_REGISTER_DATASET(TakeWhileDataset, Filter<true>, INPUTS, FILTER_ATTRS,
                    "Ends before the first element for which `predicate` fails.");

}  // namespace
}  // namespace tf::data
