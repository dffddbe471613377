// Iterating over datasets from Python, and datasets whose elements come from Python.

#include <utility>

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/data/iterator.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf::data {
namespace {

Datum ToDatum(const Element& element) {
  Datum::List values;
  for (const Tensor& tensor : element) values.emplace_back(Handle::Eager(tensor));
  return values;
}

struct HostFunction final : Buffer {
  explicit HostFunction(Callback function) : function(std::move(function)) {}
  const Callback function;
};

// `start(*arguments)` returns a function, which gives a list of values, or None at the end.
class HostPass final : public Pass {
 public:
  HostPass(Callback start, Datum arguments)
      : start_(std::move(start)), arguments_(std::move(arguments)) {}

  Next Get(RunContext& run) override {
    if (next_.is_none()) next_ = start_.Call(arguments_.AsList());
    Datum result;
    // True says that it has waited a while in vain, and may be asked again.
    do {
      run.Check();
      result = next_.Call({});
    } while (result.kind() == TFI_BOOL);
    if (result.is_none()) return std::nullopt;
    Element element;
    for (const Datum& value : result.AsList())
      element.push_back(Handle::Of(value.AsValue()).tensor().On(Device::kCpu));
    return element;
  }

  void Keep(State&) override { RefuseHostState(); }

 private:
  const Callback start_;
  const Datum arguments_;
  Datum next_;
};

void FromHost(KernelContext& c) {
  const auto* host = dynamic_cast<const HostFunction*>(c.input(0).buffer());
  Require(host != nullptr, "the tensor does not hold a function");
  SetDatasetOf<HostPass>(c, c.attr("cardinality").AsInt(), host->function,
                         ToDatum(InputRange(c, 1, c.num_inputs() - 1)));
}

TF_REGISTER_DATASET(_HostDataset, FromHost, "start: variant; arguments: Targuments",
                    "Targuments: list(type); cardinality: int = -2;",
                    "Has the elements that Python gives it.");

TFI_COMMAND(host_function, "start", [](const Callback& start) {
  return Tensor(DType::kVariant, Shape(), std::make_shared<HostFunction>(start));
});

// Quicker than the op, and gives None at the end.
TFI_COMMAND(iterator_next, "iterator", [](const Tensor& iterator) {
  const LongWork long_work;
  RunContext run;
  return IteratorResource::From(iterator).GetNext(run);
});

TFI_COMMAND(save_iterator, "iterator", [](const Tensor& iterator) {
  const LongWork long_work;
  RunContext run;
  return IteratorResource::From(iterator).Save(run);
});
// A restore has two steps, of which only the first can fail.
TFI_COMMAND(prepare_iterator, "iterator, saved", [](const Tensor& iterator, const Tensor& saved) {
  const LongWork long_work;
  RunContext run;
  return IteratorResource::From(iterator).Prepare(saved, run);
});
TFI_COMMAND(restore_iterator, "iterator, prepared",
            [](const Tensor& iterator, PreparedIterator& prepared) {
              const LongWork long_work;
              RunContext run;
              IteratorResource::From(iterator).Restore(prepared, run);
            });

}  // namespace
}  // namespace tf::data
