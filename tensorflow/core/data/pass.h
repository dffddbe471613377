// A pass over a dataset, and its state in a checkpoint.

#ifndef TENSORFLOW_CORE_DATA_PASS_H_
#define TENSORFLOW_CORE_DATA_PASS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf::data {

class Dataset;

using Element = std::vector<Tensor>;  // On the CPU.
using Next = std::optional<Element>;

// Saves fields in order, or restores them in the same order. So one function describes both:
//
//   void Keep(State& state) override {
//     state.Keep(left_);
//     input_.Keep(state);
//   }
//
// What is kept, and in which order, is a stored format: see docs/framework/checkpoints.md.
class State {
 public:
  explicit State(RunContext& run);  // It saves.
  State(RunContext& run, Tensor saved);
  ~State();

  bool is_restoring() const { return saved_.valid(); }
  RunContext& run() const { return run_; }

  void Keep(std::string& bytes);
  void Keep(int64_t& number);
  void Keep(uint64_t& number);
  void Keep(bool& flag);
  void Keep(Tensor& tensor);
  void Keep(Next& element);
  void Keep(std::optional<Error>& error);
  // A vector or a deque of any of these.
  template <typename Items>
    requires requires(Items items) { items.emplace_back(); }
  void Keep(Items& items) {
    KeepSize(items);
    for (auto& item : items) Keep(item);
  }
  // For items that the caller keeps itself.
  template <typename Items>
  void KeepSize(Items& items) {
    items.resize(KeepCount(items.size()));
  }

  // Saves a text, or fails unless the same was saved.
  void Expect(std::string_view text);
  // Fails because what was saved is of another pipeline.
  [[noreturn]] static void Mismatch(std::string_view what);

  // Comes before the fields of a pass over `dataset`. Checks that all its stages can be saved, or
  // are those that were. What their passes share is then kept by Finish.
  void Describe(const std::shared_ptr<const Dataset>& dataset);

  // `action` runs when the state is destroyed.
  void AtEnd(std::function<void()> action) { at_end_.push_back(std::move(action)); }
  // `change` is to something that others see, so it waits until the whole restore has succeeded.
  void OnCommit(std::function<void()> change) { changes_.push_back(std::move(change)); }

  // One of these comes last. The first returns a vector of strings.
  Tensor FinishSaving();
  std::vector<std::function<void()>> FinishRestoring();

 private:
  size_t KeepCount(size_t count);
  void KeepShared();

  RunContext& run_;
  const Tensor saved_;
  int64_t position_ = 0;  // In `saved_`.
  std::vector<std::string> fields_;
  std::vector<std::shared_ptr<const Dataset>> datasets_;
  std::vector<std::function<void()>> at_end_, changes_;
};

// Fails because the elements come from Python, whose state cannot be saved.
[[noreturn]] void RefuseHostState();

// What one stage does in one pass. One thread calls it at a time, within LongWork.
class Pass {
 public:
  virtual ~Pass() = default;

  // Gives the next element, or nothing at the end. What it throws stands for one element: the next
  // call goes on after it.
  virtual Next Get(RunContext& run) = 0;
  // Saves its place, or restores it in a pass that is new.
  virtual void Keep(State& state) = 0;
};

// Owns a pass, and frees it at its end. It may be called after that.
class Iterator {
 public:
  Iterator() = default;  // At the end.
  explicit Iterator(std::unique_ptr<Pass> pass) : pass_(std::move(pass)) {}

  explicit operator bool() const { return pass_ != nullptr; }
  Next operator()(RunContext& run);

  void Keep(State& state);
  // For a pass that is started when it is needed: a restore starts one over `dataset`.
  void Keep(State& state, const Dataset& dataset);

 private:
  std::unique_ptr<Pass> pass_;
};

template <typename P, typename... Args>
Iterator Start(Args&&... args) {
  return Iterator(std::make_unique<P>(std::forward<Args>(args)...));
}

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_PASS_H_
