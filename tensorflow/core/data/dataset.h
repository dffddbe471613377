// A dataset is an immutable recipe, held in a variant tensor. An op makes one from others:
//
//   void Take(KernelContext& c) {
//     SetDatasetOf<TakePass>(c, cardinality, InputDataset(c), c.input(1).ToInt());
//   }
//   TF_REGISTER_DATASET(TakeDataset, Take, "input_dataset: variant; count: int64", "", "Doc.");

#ifndef TENSORFLOW_CORE_DATA_DATASET_H_
#define TENSORFLOW_CORE_DATA_DATASET_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "tensorflow/core/data/pass.h"
#include "tensorflow/core/framework/kernel.h"

namespace tf::data {

inline constexpr int64_t kAutotune = -1;
inline constexpr int64_t kInfinite = -1;
inline constexpr int64_t kUnknownCardinality = -2;

class Dataset final : public Buffer {
 public:
  // Fails if datasets are nested more than kMaxDepth deep, since iterators recurse.
  Dataset(const KernelContext& c, int64_t cardinality, std::function<Iterator()> iterate);
  ~Dataset() override;

  static constexpr int kMaxDepth = 1000;

  // Fails if `variant` holds something else.
  static std::shared_ptr<const Dataset> From(const Tensor& variant);

  // A new pass. Starting one takes the next seeds of a shuffle, so for TensorFlow's order each
  // stage starts the passes over its inputs exactly when TensorFlow's does.
  Iterator Iterate() const { return iterate_(); }

  int64_t cardinality() const { return cardinality_; }
  // The call that made it, from which it can be made again elsewhere.
  const OpCall& call() const { return call_; }
  const std::vector<Tensor>& inputs() const { return inputs_; }

  // Set for a source whose elements have numbers, from 0 up to its cardinality. Thread-safe.
  std::function<Element(int64_t)> at;
  // Set if its passes share a state, which a checkpoint of any of them then holds.
  std::function<void(State&)> keep_shared;
  // Set for a shuffle. Starts a pass that has so many epochs, or no end with -1.
  std::function<Iterator(int64_t)> iterate_epochs;
  // Whether a function of another dataset made it.
  const bool is_inner;

 private:
  const OpCall call_;
  std::vector<Tensor> inputs_;
  int depth_ = 0;
  const int64_t cardinality_;
  const std::function<Iterator()> iterate_;
};

using DatasetPtr = std::shared_ptr<const Dataset>;

DatasetPtr InputDataset(const KernelContext& c, int input = 0);

// Whether the kernel runs in a function of a dataset.
bool IsWithinIterator(const KernelContext& c);

// These set the kernel's output.
Dataset& SetDataset(KernelContext& c, int64_t cardinality, std::function<Iterator()> iterate);
// Each pass is a P, made from `args`.
template <typename P, typename... Args>
Dataset& SetDatasetOf(KernelContext& c, int64_t cardinality, Args... args) {
  return SetDataset(c, cardinality, [=] { return Start<P>(args...); });
}
void SetSource(KernelContext& c, int64_t cardinality, std::function<Element(int64_t)> at);

// Inputs [first, first + count).
std::vector<Tensor> InputRange(const KernelContext& c, int first, int64_t count);

// A `func` attr with the tensors that it captured: the inputs that "Targuments" describes.
class CapturedFunction {
 public:
  CapturedFunction(const KernelContext& c, const char* attr, int first_capture = 1);
  CapturedFunction(const CapturedFunction&);
  ~CapturedFunction();

  Element operator()(Element arguments, RunContext& run) const;

 private:
  FunctionPtr body_;
  std::vector<Tensor> captures_;
};

// The shape function of an op that gives a dataset or an iterator.
void HandleShape(ShapeContext& c);

// The attrs that describe a dataset's elements to a graph, and name it. Kernels have no use for
// them.
#define TF_ELEMENT_ATTRS "output_types: list(type); output_shapes: list(shape)"
#define TF_DATASET_ATTRS TF_ELEMENT_ATTRS "; metadata: string = ''"

#define TF_REGISTER_DATASET_WITH(name, kernel, op_inputs, op_attrs, summary)                   \
  TF_REGISTER_OP(name, .inputs = op_inputs, .outputs = "handle: variant", .attrs = op_attrs,   \
                 .shape = ::tf::data::HandleShape, .effect = Effect::kVaries, .doc = summary); \
  TF_REGISTER_KERNEL(name, kCpu, kernel, {.all_types = true})

// `own_attrs` is empty, or ends with a semicolon.
#define TF_REGISTER_DATASET(name, kernel, op_inputs, own_attrs, summary) \
  TF_REGISTER_DATASET_WITH(name, kernel, op_inputs, own_attrs TF_DATASET_ATTRS, summary)

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_DATASET_H_
