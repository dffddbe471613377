// What TF_OperationDescription and TFE_Op share: an op that gets its attrs one at a time.

#ifndef TENSORFLOW_C_CALL_BUILDER_H_
#define TENSORFLOW_C_CALL_BUILDER_H_

#include <exception>
#include <mutex>
#include <string_view>
#include <vector>

#include "tensorflow/c/objects.h"
#include "tensorflow/core/exchange/function_library.h"

namespace tf {

// The functions of a graph or of an eager context.
struct SharedFunctions {
  // Takes the lock.
  FunctionPtr Get(std::string_view name);

  std::mutex mutex;
  FunctionLibrary library;
};

// Most of C's setters have no status, so the first error waits until the call is used.
class CallBuilder {
 public:
  // Takes the name of an op or of a function. Fails if there is neither.
  void Start(std::string_view name, SharedFunctions& functions);
  // Takes the op and all attrs of a call.
  void Start(const OpCall& call);

  // Runs `step`, unless an earlier one has failed, and keeps its error.
  void Try(FunctionRef<void()> step) noexcept;
  // Sets an attr, within Try. `status`, unless it is null, gets the first error at once.
  void Set(const char* name, FunctionRef<AttrValue()> make, TF_Status* status = nullptr) noexcept;

  // Sets those of the other's attrs that have no value yet, within Try.
  void AddAttrsOf(const CallBuilder& other) noexcept;

  // Notes the op's next input. A list settles the attr for its length or its types.
  void NoteInput() { ++next_input_; }
  void NoteInputList(std::vector<DType> types);
  void ForgetInputs();

  // Throws the first error, if there was one.
  const Op& op() const;
  Attrs attrs() const;

 private:
  const Op* op_ = nullptr;
  Attrs given_, inferred_;
  size_t next_input_ = 0;
  std::exception_ptr first_error_;
};

// The values of attrs, from C's arguments.
AttrValue StringsFromC(const void* const* values, const size_t* lengths, int count);
AttrValue IntsFromC(const int64_t* values, int count);
AttrValue FloatsFromC(const float* values, int count);
AttrValue TypesFromC(const TF_DataType* values, int count);
AttrValue ShapesFromC(const int64_t* const* dims, const int* ranks, int count);
AttrValue ConstantFromC(const TF_Tensor* tensor);
// For the kinds of attr that no op has.
[[noreturn]] AttrValue FailOnKind(const char* name, const char* kind);

struct KindInC {
  TF_AttrType type;
  bool is_list;
};
KindInC KindToC(AttrKind kind);

// How many tensors the input or output of that name stands for.
int LengthOf(const OpCall& call, const std::vector<ArgDef>& args, std::string_view name);

}  // namespace tf

#endif  // TENSORFLOW_C_CALL_BUILDER_H_
