#include "tensorflow/core/runtime/tape.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {
namespace {

using Ids = std::unordered_set<uint64_t>;

uint64_t Id(const Value& value) { return Handle::Of(value).id(); }

bool CanHaveGradient(const Operand& operand) {
  const bool is_typed = operand.dtype == DType::kResource && operand.contents != nullptr &&
                        operand.contents->dtype != DType::kInvalid;
  return CarriesGradient(is_typed ? operand.contents->dtype : operand.dtype);
}

Expr Seed(const Expr& target, const Value& given) {
  if (given == nullptr) return Emit("OnesLike", {target});
  const Expr seed(target.emitter(), given);
  if (target.dtype() == DType::kResource) return seed;
  Require(seed.dtype() == target.dtype() && seed.shape().CompatibleWith(target.shape()),
          "an output gradient is ", seed.dtype(), seed.shape(), ", but its target is ",
          target.dtype(), target.shape());
  return seed;
}

// The sum of the gradients that reach one value. It consists of rows as long as all of them do.
class GradientSum {
 public:
  void Add(Emitter& emitter, const Value& term) {
    if (RowsGradient::Of(term) != nullptr) return rows_.push_back(term);
    if (dense_ == nullptr) return void(dense_ = term);
    const Expr before(emitter, dense_), more(emitter, term);
    dense_ = Emit(more.dtype() == DType::kVariant ? "AddN" : "AddV2", {before, more}).value();
  }

  // Null if there was no term.
  Value Total(Emitter& emitter) {
    if (rows_.empty()) return dense_;
    const Value rows = RowsGradient::Sum(std::exchange(rows_, {}));
    Add(emitter, dense_ == nullptr ? rows : Dense(rows));
    return dense_ == nullptr ? rows : dense_;
  }

 private:
  Value dense_;
  Values rows_;  // They are joined all at once, so that many lookups take linear time.
};

}  // namespace

Tape::Tape(bool persistent, bool watch_trainable)
    : persistent_(persistent), watch_trainable_(watch_trainable) {}

Tape::~Tape() = default;

void Tape::Watch(const Value& value) {
  const DType dtype = value->operand().dtype;
  if (CanHaveGradient(value->operand()) && tracked_.insert(Id(value)).second &&
      dtype == DType::kResource) {
    watched_variables_.push_back(Id(value));
  }
}

bool Tape::TracksAny(std::span<const Value> inputs) const {
  return std::ranges::any_of(inputs, [this](const Value& input) {
    return (watch_trainable_ && Handle::Of(input).trainable()) || tracked_.contains(Id(input));
  });
}

void Tape::Record(std::shared_ptr<const AppliedOp> applied, CustomGradient custom) {
  bool differentiable = false;
  for (const Value& output : applied->outputs) {
    if (!CarriesGradient(output->operand().dtype)) continue;
    tracked_.insert(Id(output));
    differentiable = true;
  }
  if (!differentiable) return;
  for (const Value& input : applied->inputs) {
    if (watch_trainable_ && Handle::Of(input).trainable()) Watch(input);
  }
  ops_.push_back({std::move(applied), std::move(custom)});
}

Values Tape::Gradient(Emitter& emitter, std::span<const Value> targets,
                      std::span<const Value> sources, std::span<const Value> seeds) {
  // A persistent tape may be recording this very computation, so work on a copy.
  std::vector<Entry> ops = persistent_ ? ops_ : std::exchange(ops_, {});
  Ids wanted;
  for (const Value& source : sources) {
    if (tracked_.contains(Id(source))) wanted.insert(Id(source));
  }
  Ids relevant = wanted;
  const auto is_relevant = [&](const Value& value) { return relevant.contains(Id(value)); };
  for (const Entry& entry : ops) {
    if (std::ranges::none_of(entry.op->inputs, is_relevant)) continue;
    for (const Value& output : entry.op->outputs) {
      if (CarriesGradient(output->operand().dtype)) relevant.insert(Id(output));
    }
  }

  std::unordered_map<uint64_t, GradientSum> grads;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!relevant.contains(Id(targets[i]))) continue;
    grads[Id(targets[i])].Add(emitter, Seed(Expr(emitter, targets[i]), seeds[i]).value());
  }

  // Dropping each op and gradient as soon as it is used frees memory on the way back.
  for (; !ops.empty(); ops.pop_back()) {
    const AppliedOp& op = *ops.back().op;
    Values output_grads(op.outputs.size());
    bool reached = false;
    for (size_t i = 0; i < op.outputs.size(); ++i) {
      const auto found = grads.find(Id(op.outputs[i]));
      if (found == grads.end()) continue;
      reached = true;
      output_grads[i] = found->second.Total(emitter);
      if (!wanted.contains(found->first)) grads.erase(found);
    }
    std::vector<bool> needed;
    for (const Value& input : op.inputs) needed.push_back(relevant.contains(Id(input)));
    if (!reached || std::ranges::count(needed, true) == 0) continue;
    const Values input_grads =
        ops.back().custom ? ops.back().custom(Dense(std::move(output_grads)))
                          : GradientContext(emitter, op, std::move(output_grads), needed).Run();
    for (size_t i = 0; i < input_grads.size(); ++i) {
      if (!needed[i] || input_grads[i] == nullptr) continue;
      grads[Id(op.inputs[i])].Add(emitter, input_grads[i]);
    }
  }

  Values results;
  for (const Value& source : sources) results.push_back(grads[Id(source)].Total(emitter));
  return results;
}

Values GradientParts(const Values& gradients) {
  Values parts;
  for (const Value& gradient : gradients) {
    if (const RowsGradient* rows = RowsGradient::Of(gradient)) {
      parts.insert(parts.end(),
                   {rows->values.value(), rows->indices.value(), rows->dense_shape.value()});
    } else {
      parts.insert(parts.end(), {gradient, nullptr, nullptr});
    }
  }
  return parts;
}

}  // namespace tf
