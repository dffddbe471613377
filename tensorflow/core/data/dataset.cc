#include "tensorflow/core/data/dataset.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/runtime/function.h"

namespace tf::data {
namespace {

using ElementAt = std::function<Element(int64_t)>;

class NumberedPass final : public Pass {
 public:
  NumberedPass(std::shared_ptr<const ElementAt> at, int64_t count)
      : at_(std::move(at)), count_(count) {}

  Next Get(RunContext& run) override {
    if (next_ % 64 == 63) run.Check();
    if (next_ == count_) return std::nullopt;
    return (*at_)(next_++);
  }

  void Keep(State& state) override {
    state.Keep(next_);
    if (next_ < 0 || (count_ != kInfinite && next_ > count_))
      State::Mismatch(Join({"it had read ", next_, " elements of a source that has ", count_}));
  }

 private:
  const std::shared_ptr<const ElementAt> at_;
  const int64_t count_;
  int64_t next_ = 0;
};

}  // namespace

bool IsWithinIterator(const KernelContext& c) {
  return c.site().run != nullptr && c.site().run->random_streams != nullptr;
}

Dataset::Dataset(const KernelContext& c, int64_t cardinality, std::function<Iterator()> iterate)
    : is_inner(IsWithinIterator(c)),
      call_(c.call()),
      inputs_(InputRange(c, 0, c.num_inputs())),
      cardinality_(cardinality),
      iterate_(std::move(iterate)) {
  for (const Tensor& input : inputs_) {
    if (const auto* other = dynamic_cast<const Dataset*>(input.buffer()))
      depth_ = std::max(depth_, other->depth_ + 1);
  }
  Require(depth_ <= kMaxDepth, "a pipeline may have ", kMaxDepth,
          " stages at most; join many datasets with flat_map");
}

Dataset::~Dataset() = default;

std::shared_ptr<const Dataset> Dataset::From(const Tensor& variant) {
  auto dataset = std::dynamic_pointer_cast<const Dataset>(variant.shared_buffer());
  Require(dataset != nullptr, "the tensor does not hold a dataset");
  return dataset;
}

std::shared_ptr<const Dataset> InputDataset(const KernelContext& c, int input) {
  return Dataset::From(c.input(input));
}

Dataset& SetDataset(KernelContext& c, int64_t cardinality, std::function<Iterator()> iterate) {
  const auto dataset = std::make_shared<Dataset>(c, cardinality, std::move(iterate));
  c.set_output(0, Tensor(DType::kVariant, Shape(), dataset));
  return *dataset;
}

void SetSource(KernelContext& c, int64_t cardinality, std::function<Element(int64_t)> at) {
  const auto shared = std::make_shared<const decltype(at)>(std::move(at));
  Dataset& dataset = SetDatasetOf<NumberedPass>(c, cardinality, shared, cardinality);
  dataset.at = [shared](int64_t i) { return (*shared)(i); };
}

std::vector<Tensor> InputRange(const KernelContext& c, int first, int64_t count) {
  std::vector<Tensor> tensors;
  for (int i = 0; i < count; ++i) tensors.push_back(c.input(first + i));
  return tensors;
}

CapturedFunction::CapturedFunction(const KernelContext& c, const char* attr, int first_capture)
    : body_(c.attr(attr).AsFunction()),
      captures_(InputRange(c, first_capture, std::ssize(c.attr("Targuments").AsTypes()))) {}

CapturedFunction::CapturedFunction(const CapturedFunction&) = default;
CapturedFunction::~CapturedFunction() = default;

Element CapturedFunction::operator()(Element arguments, RunContext& run) const {
  arguments.insert(arguments.end(), captures_.begin(), captures_.end());
  RunContext call(run);
  try {
    Element results =
        RunFunction(*body_, std::move(arguments), {.device = "/device:CPU:0", .run = &call});
    for (Tensor& result : results) {
      if (result.device() != Device::kCpu) result = result.On(Device::kCpu);
    }
    return results;
  } catch (const Error& error) {
    // The caller would take that code for the end of the data.
    if (error.code() == Code::kOutOfRange) Fail(Code::kInvalidArgument, error.what());
    throw;
  }
}

void HandleShape(ShapeContext& c) { c.set_output(0, Shape()); }

}  // namespace tf::data
