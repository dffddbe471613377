// The ops that consume datasets, and those of the optional element that an iterator can give.

#include "tensorflow/core/data/iterator.h"

#include <utility>

#include "tensorflow/core/data/background.h"
#include "tensorflow/core/framework/random_streams.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf::data {
namespace {

RunContext ContextOf(const KernelContext& c) {
  return c.site().run != nullptr ? RunContext(*c.site().run) : RunContext();
}

void ElementShapes(ShapeContext& c) {
  const std::vector<Shape>& shapes = c.attr("output_shapes").AsShapes();
  Require(std::ssize(shapes) == c.num_outputs(), "each output needs a type and a shape");
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, shapes[i]);
}

void SetElement(KernelContext& c, Element element) {
  Require(std::ssize(element) == c.num_outputs(), "expected ", c.num_outputs(),
          " components, but got ", element.size());
  for (int i = 0; i < c.num_outputs(); ++i) {
    const TensorSpec& spec = c.output_spec(i);
    Require(element[i].dtype() == spec.dtype && spec.shape.CompatibleWith(element[i].shape()),
            "component ", i, " must be ", spec.dtype, spec.shape, ", but is ", element[i].dtype(),
            element[i].shape());
    c.set_output(i, std::move(element[i]));
  }
}

void GetNext(KernelContext& c) {
  RunContext run = ContextOf(c);
  Next element = IteratorResource::From(c.input(0)).GetNext(run);
  if (!element) Fail(Code::kOutOfRange, "End of sequence");
  SetElement(c, std::move(*element));
}

struct OptionalBuffer final : Buffer {
  explicit OptionalBuffer(Next given) : element(std::move(given)) {}
  const Next element;
};

void SetOptional(KernelContext& c, Next element) {
  const auto buffer = std::make_shared<OptionalBuffer>(std::move(element));
  c.set_output(0, Tensor(DType::kVariant, Shape(), buffer));
}

const Next& InputOptional(const KernelContext& c) {
  const auto* optional = dynamic_cast<const OptionalBuffer*>(c.input(0).buffer());
  Require(optional != nullptr, "the tensor is not an optional");
  return optional->element;
}

void Reduce(KernelContext& c) {
  Element state = InputRange(c, 1, std::ssize(c.attr("Tstate").AsTypes()));
  const CapturedFunction f(c, "f", 1 + static_cast<int>(state.size()));
  Iterator next = InputDataset(c)->Iterate();
  RunContext run = ContextOf(c);
  const auto streams = std::make_shared<OwnRandomStreams>();
  run.random_streams = streams.get();
  while (const Next element = next(run)) {
    state.insert(state.end(), element->begin(), element->end());
    state = f(std::move(state), run);
    run.Check();
  }
  SetElement(c, std::move(state));
}

TF_REGISTER_OP(AnonymousIteratorV3, .outputs = "handle: resource", .attrs = TF_ELEMENT_ATTRS,
               .shape = HandleShape, .effect = Effect::kVaries,
               .doc = "Returns a new iterator, for MakeIterator to start.");
TF_REGISTER_KERNEL(AnonymousIteratorV3, kCpu, [](KernelContext& c) {
  c.set_output(0, Tensor(DType::kResource, Shape(), std::make_shared<IteratorResource>()));
});

TF_REGISTER_OP(
    MakeIterator, .inputs = "dataset: variant; iterator: resource", .shape = [](ShapeContext&) {},
    .effect = Effect::kOrdered, .slow = true,
    .doc = "Starts an iterator at a dataset's beginning.");
TF_REGISTER_KERNEL(MakeIterator, kCpu, [](KernelContext& c) {
  RunContext run = ContextOf(c);
  IteratorResource::From(c.input(1)).Reset(InputDataset(c), run);
});

// These are ordered, as the functions of a dataset may have any effects.
TF_REGISTER_OP(IteratorGetNext, .inputs = "iterator: resource",
               .outputs = "components: output_types", .attrs = TF_ELEMENT_ATTRS,
               .shape = ElementShapes, .effect = Effect::kOrdered, .slow = true,
               .doc = "Returns the next element, or fails with OutOfRange.");
TF_REGISTER_KERNEL(IteratorGetNext, kCpu, GetNext, {.all_types = true});

TF_REGISTER_OP(IteratorGetNextAsOptional, .inputs = "iterator: resource",
               .outputs = "optional: variant", .attrs = TF_ELEMENT_ATTRS, .shape = HandleShape,
               .effect = Effect::kOrdered, .slow = true,
               .doc = "Returns an optional with the next element, which is empty at the end.");
TF_REGISTER_KERNEL(IteratorGetNextAsOptional, kCpu, [](KernelContext& c) {
  RunContext run = ContextOf(c);
  SetOptional(c, IteratorResource::From(c.input(0)).GetNext(run));
});

TF_REGISTER_OP(OptionalFromValue, .inputs = "components: Toutput_types",
               .outputs = "optional: variant", .attrs = "Toutput_types: list(type)",
               .shape = HandleShape, .doc = "Returns an optional that holds these tensors.");
TF_REGISTER_KERNEL(OptionalFromValue, kCpu,
                   [](KernelContext& c) { SetOptional(c, InputRange(c, 0, c.num_inputs())); },
                   {.all_types = true});

TF_REGISTER_OP(OptionalNone, .outputs = "optional: variant", .shape = HandleShape,
               .doc = "Returns an empty optional.");
TF_REGISTER_KERNEL(OptionalNone, kCpu, [](KernelContext& c) { SetOptional(c, std::nullopt); });

TF_REGISTER_OP(OptionalHasValue, .inputs = "optional: variant", .outputs = "has_value: bool",
               .shape = HandleShape, .doc = "Returns whether an optional holds tensors.");
TF_REGISTER_KERNEL(OptionalHasValue, kCpu, [](KernelContext& c) {
  *c.Allocate(0).data<bool>() = InputOptional(c).has_value();
});

TF_REGISTER_OP(OptionalGetValue, .inputs = "optional: variant",
               .outputs = "components: output_types", .attrs = TF_ELEMENT_ATTRS,
               .shape = ElementShapes,
               .doc = "Returns what an optional holds. It must not be empty.");
TF_REGISTER_KERNEL(OptionalGetValue, kCpu,
                   [](KernelContext& c) {
                     Require(InputOptional(c).has_value(), "the optional does not have a value");
                     SetElement(c, *InputOptional(c));
                   },
                   {.all_types = true});

TF_REGISTER_OP(
    ReduceDataset,
    .inputs = "input_dataset: variant; initial_state: Tstate; other_arguments: Targuments",
    .outputs = "components: output_types",
    .attrs =
        "f: func; Tstate: list(type); Targuments: list(type); use_inter_op_parallelism: bool = "
        "true;" TF_DATASET_ATTRS,
    .shape = ElementShapes, .effect = Effect::kOrdered, .slow = true,
    .doc = "Folds all elements into a state.");
TF_REGISTER_KERNEL(ReduceDataset, kCpu, Reduce, {.all_types = true});

TF_REGISTER_OP(
    DatasetCardinality, .inputs = "input_dataset: variant", .outputs = "cardinality: int64",
    .attrs = "cardinality_options: string = ''", .shape = HandleShape,
    .doc = "Returns the number of elements: -1 if it is infinite, and -2 if it is unknown.");
TF_REGISTER_KERNEL(DatasetCardinality, kCpu, [](KernelContext& c) {
  *c.Allocate(0).data<int64_t>() = InputDataset(c)->cardinality();
});

}  // namespace

IteratorResource& IteratorResource::From(const Tensor& handle) {
  auto* iterator = dynamic_cast<IteratorResource*>(handle.buffer());
  Require(iterator != nullptr, "the tensor is not the handle of an iterator");
  return *iterator;
}

std::unique_lock<std::timed_mutex> IteratorResource::Lock(RunContext& run) {
  std::unique_lock lock(mutex_, std::try_to_lock);
  while (!lock) {
    run.Check();
    const Waiting waiting;
    if (lock.try_lock_for(kPatience)) break;
  }
  return lock;
}

std::unique_lock<std::timed_mutex> IteratorResource::LockStarted(RunContext& run) {
  auto lock = Lock(run);
  if (dataset_ == nullptr)
    Fail(Code::kFailedPrecondition, "the iterator has not been started; run MakeIterator first");
  return lock;
}

void IteratorResource::Reset(DatasetPtr dataset, RunContext& run) {
  Iterator other = dataset->Iterate();
  const auto lock = Lock(run);
  std::swap(next_, other);
  dataset_.swap(dataset);
  random_streams_ = std::make_shared<OwnRandomStreams>();
}

Next IteratorResource::GetNext(RunContext& run) {
  const auto lock = LockStarted(run);
  run.random_streams = random_streams_.get();
  return next_(run);
}

Tensor IteratorResource::Save(RunContext& run) {
  const auto lock = LockStarted(run);
  State state(run);
  state.Describe(dataset_);
  next_.Keep(state);
  return state.FinishSaving();
}

std::shared_ptr<PreparedIterator> IteratorResource::Prepare(const Tensor& saved, RunContext& run) {
  const auto lock = LockStarted(run);
  run.random_streams = random_streams_.get();
  const auto prepared = std::make_shared<PreparedIterator>();
  State state(run, saved);
  state.Describe(dataset_);
  prepared->next.Keep(state, *dataset_);
  prepared->changes = state.FinishRestoring();
  return prepared;
}

void IteratorResource::Restore(PreparedIterator& prepared, RunContext& run) {
  const auto lock = LockStarted(run);
  next_ = std::move(prepared.next);
  for (const auto& change : prepared.changes) change();
}

}  // namespace tf::data
