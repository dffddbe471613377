#include "tensorflow/core/data/pass.h"

#include <algorithm>
#include <charconv>

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/runtime/effects.h"

namespace tf::data {
namespace {

constexpr std::string_view kFormat = "tf.data iterator, version 1";

// Whether the node has a state that no checkpoint of an iterator holds, or changes one.
bool HasOutsideState(const Node& node) {
  const Op& op = node.call.op();
  const bool makes_dataset = op.shape == HandleShape;
  if (makes_dataset || FunctionalKind(op) != Functional::kNo) return false;
  if (op.name == "ReadFile" || op.name == "MatchingFiles" || op.name == "Assert") return false;
  return !Effects(op.effect).repeatable();
}

// Such as "MapDataset(int64, string)".
std::string StageName(const OpCall& call) {
  std::string types;
  for (const auto& [name, value] : call.attrs()) {
    if (name != "output_types" && name != "Toutput_types") continue;
    for (const DType dtype : value.AsTypes()) types += Join({types.empty() ? "" : ", ", dtype});
  }
  return Join({call.op().name, "(", types, ")"});
}

}  // namespace

State::State(RunContext& run) : run_(run) { fields_.emplace_back(kFormat); }

State::State(RunContext& run, Tensor saved) : run_(run), saved_(std::move(saved)), position_(1) {
  if (saved_.dtype() != DType::kString || saved_.size() == 0 || saved_.string(0) != kFormat)
    Fail(Code::kUnimplemented, "the saved state is not that of a '", kFormat, "'");
}

State::~State() {
  for (const auto& action : at_end_) action();
}

void State::Keep(std::string& bytes) {
  if (!is_restoring()) return fields_.push_back(bytes);
  if (position_ == saved_.size()) Mismatch("its state ends early");
  bytes = saved_.string(position_++);
}

void State::Keep(int64_t& number) {
  std::string text = std::to_string(number);
  Keep(text);
  if (!is_restoring()) return;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (stop != end || error != std::errc()) Mismatch("its state has other fields");
}

void State::Keep(uint64_t& number) {
  auto bits = static_cast<int64_t>(number);
  Keep(bits);
  if (is_restoring()) number = bits;
}

void State::Keep(bool& flag) {
  int64_t number = flag;
  Keep(number);
  if (is_restoring()) flag = number != 0;
}

void State::Keep(Tensor& tensor) {
  if (!is_restoring()) return fields_.push_back(SerializeTensor(tensor));
  std::string bytes;
  Keep(bytes);
  tensor = ParseTensor(bytes);
}

void State::Keep(Next& element) {
  bool is_present = element.has_value();
  Keep(is_present);
  if (!is_present) return;
  if (is_restoring()) element.emplace();
  Keep(*element);
}

void State::Keep(std::optional<Error>& error) {
  int64_t code = error ? static_cast<int64_t>(error->code()) : 0;
  Keep(code);
  if (code == 0) return;
  std::string message = error ? error->what() : "";
  Keep(message);
  if (is_restoring()) error.emplace(static_cast<Code>(code), message);
}

size_t State::KeepCount(size_t count) {
  uint64_t number = count;
  Keep(number);
  // Each item has a field at least.
  if (is_restoring() && number > static_cast<uint64_t>(saved_.size() - position_))
    Mismatch("its state ends early");
  return number;
}

void State::Expect(std::string_view text) {
  std::string found(text);
  Keep(found);
  if (found != text)
    Mismatch(Join({"it had '", found.substr(0, 200), "' in place of '", text, "'"}));
}

void State::Mismatch(std::string_view what) {
  Fail(Code::kNotFound, "the iterator was saved from another pipeline: ", what,
       ". Build the same pipeline, or restore without the iterator");
}

void State::Describe(const std::shared_ptr<const Dataset>& dataset) {
  if (std::ranges::count(datasets_, dataset) > 0) return;
  datasets_.push_back(dataset);
  if (const Node* node = NodeSearch(HasOutsideState).Within(dataset->call())) {
    Fail(Code::kFailedPrecondition, "the iterator cannot be part of a checkpoint, as ",
         node->call.op().name, " is stateful. Use tf.random.stateless_* and plain ops in its ",
         "functions, or keep the iterator outside the objects that are saved");
  }
  if (dataset->call().op().name == "_HostDataset") RefuseHostState();
  Expect(StageName(dataset->call()));
  for (const Tensor& input : dataset->inputs()) {
    if (const auto other = std::dynamic_pointer_cast<const Dataset>(input.shared_buffer()))
      Describe(other);
  }
}

// It comes last, since by then all threads that could change it are paused.
void State::KeepShared() {
  for (const auto& dataset : datasets_) {
    if (dataset->keep_shared) dataset->keep_shared(*this);
  }
}

Tensor State::FinishSaving() {
  KeepShared();
  const Tensor saved(DType::kString, Shape(Ints{std::ssize(fields_)}));
  for (size_t i = 0; i < fields_.size(); ++i) saved.SetString(i, std::move(fields_[i]));
  return saved;
}

std::vector<std::function<void()>> State::FinishRestoring() {
  KeepShared();
  if (position_ != saved_.size()) Mismatch("its state has more fields");
  return std::move(changes_);
}

void RefuseHostState() {
  Fail(Code::kFailedPrecondition, "an iterator that reads from_generator or the tf.data service ",
       "cannot be part of a checkpoint. Keep it outside the objects that are saved");
}

Next Iterator::operator()(RunContext& run) {
  Next element = pass_ != nullptr ? pass_->Get(run) : std::nullopt;
  if (!element) pass_.reset();
  return element;
}

void Iterator::Keep(State& state) {
  bool is_open = pass_ != nullptr;
  state.Keep(is_open);
  if (!is_open) return pass_.reset();
  if (pass_ == nullptr) State::Mismatch("a stage that is empty now had elements");
  pass_->Keep(state);
}

void Iterator::Keep(State& state, const Dataset& dataset) {
  if (state.is_restoring() && pass_ == nullptr) *this = dataset.Iterate();
  Keep(state);
}

}  // namespace tf::data
