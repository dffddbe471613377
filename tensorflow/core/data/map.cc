// Datasets that call a function on each element.

#include <algorithm>
#include <utility>

#include "tensorflow/core/data/background.h"
#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"

namespace tf::data {
namespace {

// The ops of a function, and of those that it calls.
void CollectOps(const FunctionBody& body, std::vector<const Op*>& ops) {
  for (const Node* node : NodesOf(body)) {
    if (FunctionalKind(node->call.op()) == Functional::kNo) {
      ops.push_back(&node->call.op());
      continue;
    }
    for (const FunctionPtr& inner : FunctionsOf(node->call)) CollectOps(*inner, ops);
  }
}

// Whether each call is much work, and the results do not depend on when the calls are made.
bool DeservesThreads(const FunctionBody& body) {
  static constexpr std::string_view kCostly[] = {"DecodeAndCropJpeg", "DecodeImage", "DecodeJpeg",
                                                 "DecodePng"};
  std::vector<const Op*> ops;
  CollectOps(body, ops);
  bool is_costly = false;
  for (const Op* op : ops) {
    if (op->effect != Effect::kNone && op->name != "ReadFile" && op->name != "Assert") return false;
    is_costly |= std::ranges::count(kCostly, op->name) > 0;
  }
  return is_costly;
}

void Map(KernelContext& c) {
  const auto input = InputDataset(c);
  if (!c.attr("force_synchronous").AsBool() && DeservesThreads(*c.attr("f").AsFunction())) {
    const Background options{.transform = CapturedFunction(c, "f"),
                             .threads = ThreadsFor(kAutotune)};
    SetDataset(c, input->cardinality(), [=] { return InBackground(input->Iterate(), options); });
    return;
  }
  SetDataset(c, input->cardinality(), [input, f = CapturedFunction(c, "f")] {
    return [f, next = input->Iterate()](RunContext& run) -> Next {
      Next element = next(run);
      return element ? Next(f(std::move(*element), run)) : std::nullopt;
    };
  });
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

template <bool ends_at_first_failure>
void Filter(KernelContext& c) {
  SetDataset(c, kUnknownCardinality,
             [input = InputDataset(c), predicate = CapturedFunction(c, "predicate")] {
               return [predicate, next = input->Iterate()](RunContext& run) -> Next {
                 for (;; run.Check()) {
                   Next element = next(run);
                   if (!element || Holds(predicate, *element, run)) return element;
                   if (ends_at_first_failure) return std::nullopt;
                 }
               };
             });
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
