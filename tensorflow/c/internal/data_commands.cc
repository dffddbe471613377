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
  explicit HostFunction(Datum function) : function(std::move(function)) {}
  const Datum function;
};

// For each pass `start(*arguments)` returns a function, which gives a list of values or None.
void FromHost(KernelContext& c) {
  const auto* host = dynamic_cast<const HostFunction*>(c.input(0).buffer());
  Require(host != nullptr, "the tensor does not hold a function");
  SetDataset(c, c.attr("cardinality").AsInt(),
             [start = host->function, arguments = ToDatum(InputRange(c, 1, c.num_inputs() - 1))] {
               return [=, next = Datum()](RunContext& run) mutable -> Next {
                 if (next.is_none()) next = start.Call(arguments.AsList());
                 Datum result;
                 // True says that it has waited a while in vain, and may be asked again.
                 do {
                   run.Check();
                   result = next.Call({});
                 } while (result.kind() == TFI_BOOL);
                 if (result.is_none()) return std::nullopt;
                 Element element;
                 for (const Datum& value : result.AsList())
                   element.push_back(Handle::Of(value.AsValue()).tensor().On(Device::kCpu));
                 return element;
               };
             });
}

TF_REGISTER_DATASET(_HostDataset, FromHost, "start: variant; arguments: Targuments",
                    "Targuments: list(type); cardinality: int = -2;",
                    "Has the elements that Python gives it.");

TFI_COMMAND(host_function, [](const Datum& args) -> Datum {
  return Handle::Eager(Tensor(DType::kVariant, Shape(), std::make_shared<HostFunction>(args[0])));
});

// Quicker than the op, and gives None at the end.
TFI_COMMAND(iterator_next, [](const Datum& args) -> Datum {
  IteratorResource& iterator = IteratorResource::From(Handle::Of(args[0].AsValue()).tensor());
  const LongWork long_work;
  RunContext run;
  const Next element = iterator.GetNext(run);
  return element ? ToDatum(*element) : Datum();
});

}  // namespace
}  // namespace tf::data
