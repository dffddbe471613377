#ifndef TENSORFLOW_CORE_RUNTIME_TAPE_H_
#define TENSORFLOW_CORE_RUNTIME_TAPE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "tensorflow/core/framework/gradient.h"

namespace tf {

// Takes a gradient or null for each output of an op, and returns the same for each input.
using CustomGradient = std::function<Values(const Values&)>;

// Records the ops that depend on watched values, and differentiates them in reverse.
class Tape {
 public:
  Tape(bool persistent, bool watch_trainable);
  ~Tape();

  void Watch(const Value& value);
  // Whether an op with these inputs concerns this tape.
  bool TracksAny(std::span<const Value> inputs) const;
  // `custom` replaces the op's own gradient, unless it is null.
  void Record(std::shared_ptr<const AppliedOp> applied, CustomGradient custom = nullptr);

  // The ids of the watched variables' handles, in the order of their first use.
  const std::vector<uint64_t>& watched_variables() const { return watched_variables_; }

  // Returns, for each source, the gradient of the sum of `targets`, or null if they do not depend
  // on it. `seeds` weight the targets; a null seed means ones. Unless the tape is persistent, it
  // gives up what it recorded. A result may be a RowsGradient.
  Values Gradient(Emitter& emitter, std::span<const Value> targets, std::span<const Value> sources,
                  std::span<const Value> seeds);

 private:
  struct Entry {
    std::shared_ptr<const AppliedOp> op;
    CustomGradient custom;
  };

  const bool persistent_;
  const bool watch_trainable_;
  std::unordered_set<uint64_t> tracked_;
  std::vector<uint64_t> watched_variables_;
  std::vector<Entry> ops_;
};

// Gradients as a host language takes them, with three entries for each: the values, indices and
// dense shape of a RowsGradient, or else the gradient and two nulls.
Values GradientParts(const Values& gradients);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_TAPE_H_
