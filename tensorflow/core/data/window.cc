// The dataset of windows, each of which is a dataset itself.

#include <deque>
#include <utility>

#include "tensorflow/core/data/dataset.h"

namespace tf::data {
namespace {

struct Windows {
  int64_t span;  // From a window's first element to its last, with those that it leaves out.
  int64_t shift, stride;
  bool drop_remainder;
};

Tensor DatasetOf(const std::vector<Tensor>& items, RunContext& run) {
  const std::vector<Operand> operands(items.begin(), items.end());
  const OpCall call(FindOp("ListDataset"), operands,
                    {{"output_types", std::vector{items[0].dtype()}},
                     {"output_shapes", std::vector{Shape::Unknown()}}});
  Tensor dataset;
  RunKernel(call, operands, call.InferOutputs(operands), {&dataset, 1}, {.run = &run});
  return dataset;
}

class WindowPass final : public Pass {
 public:
  WindowPass(const DatasetPtr& input, Windows windows)
      : next_(input->Iterate()), windows_(windows) {}

  Next Get(RunContext& run) override {
    while (std::ssize(buffer_) < windows_.span) {
      const bool is_skipped = to_skip_ > 0;
      to_skip_ -= is_skipped;
      Next element = next_(run);
      if (!element) break;
      if (!is_skipped) buffer_.push_back(std::move(*element));
    }
    if (std::ssize(buffer_) < (windows_.drop_remainder ? windows_.span : 1)) return std::nullopt;
    Element window;
    for (size_t component = 0; component < buffer_[0].size(); ++component) {
      std::vector<Tensor> items;
      for (size_t i = 0; i < buffer_.size(); i += windows_.stride)
        items.push_back(buffer_[i].at(component));
      window.push_back(DatasetOf(items, run));
    }
    for (to_skip_ = windows_.shift; to_skip_ > 0 && !buffer_.empty(); --to_skip_)
      buffer_.pop_front();
    return window;
  }

  void Keep(State& state) override {
    state.Keep(buffer_);
    state.Keep(to_skip_);
    next_.Keep(state);
  }

 private:
  Iterator next_;
  const Windows windows_;
  std::deque<Element> buffer_;
  int64_t to_skip_ = 0;  // Elements that lie between the last window and the next.
};

void Window(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t size = c.input(1).ToInt(), shift = c.input(2).ToInt(), stride = c.input(3).ToInt();
  Require(size > 0 && shift > 0 && stride > 0,
          "the size, shift and stride of a window must be greater than zero");
  const int64_t span = size - 1 < INT64_MAX / stride ? (size - 1) * stride + 1 : INT64_MAX;
  const Windows windows{span, shift, stride, c.input(4).ToInt() != 0};
  int64_t count = input->cardinality();
  const int64_t least = windows.drop_remainder ? span : 1;
  if (count >= 0) count = count < least ? 0 : (count - least) / shift + 1;
  SetDatasetOf<WindowPass>(c, count, input, windows);
}

TF_REGISTER_DATASET(
    WindowDataset, Window,
    "input_dataset: variant; size: int64; shift: int64; stride: int64; drop_remainder: bool", "",
    "Has windows of elements, with a dataset for each component.");

}  // namespace
}  // namespace tf::data
