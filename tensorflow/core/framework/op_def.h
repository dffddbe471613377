// The definition of an op. Type checks, Python wrappers and documentation all come from it.

#ifndef TENSORFLOW_CORE_FRAMEWORK_OP_DEF_H_
#define TENSORFLOW_CORE_FRAMEWORK_OP_DEF_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/attr.h"

namespace tf {

class ShapeContext;

// Checks the inputs' shapes and sets the outputs'. It runs when a node is added to a graph, where
// shapes may be partial, and again before every kernel, which therefore need not check.
using ShapeFn = void (*)(ShapeContext&);

// What an op does besides computing outputs from inputs. Only those with kNone may be folded or
// merged. Those with kWrite or kOrdered run even if nothing uses their outputs.
enum class Effect {
  kNone,
  kRead,     // It reads the resource that is its first input.
  kWrite,    // It changes that resource.
  kVaries,   // Its outputs differ from call to call, as random numbers do.
  kOrdered,  // It reaches outside, as printing does. Such ops keep the program's order.
};

// An op as it is written down. Entries are separated by semicolons.
//
//   inputs, outputs  "x: T" (T is a type attr), "mask: bool", "values: N * T" (N is an int attr),
//                    or "args: Tin" (Tin is a list(type) attr)
//   attrs            "NAME: KIND" or "NAME: KIND = DEFAULT". KIND is an AttrKindName, or types and
//                    sets of types joined by "|". The sets are "floating", "signed" and "unsigned"
//                    (integers), "integer", "index" (int32 and int64), "numeric" (floating and
//                    integer), "complex" and "plain" (numeric, complex and bool). Defaults look
//                    like true, 1, 0.5, float32, 'NHWC', unknown, [1, 1], [].
struct OpSpec {
  const char* inputs = "";
  const char* outputs = "";
  const char* attrs = "";
  ShapeFn shape = nullptr;
  Effect effect = Effect::kNone;
  bool slow =
      false;  // It may take long however small its tensors are: it waits, or calls functions.
  const char* doc = "";
};

struct ArgDef {
  std::string name;
  DType dtype = DType::kInvalid;  // Unless it has a type attr.
  int type_attr = -1;             // An index into OpDef::attrs.
  int count_attr = -1;            // Likewise, for a list of one type.
  int types_attr = -1;  // Likewise, for a list of any types; it then has neither of those.

  bool is_list() const { return count_attr >= 0 || types_attr >= 0; }
};

struct AttrDef {
  std::string name;
  AttrKind kind = AttrKind::kUnset;
  std::vector<DType> allowed_types;  // Empty allows all.
  AttrValue default_value;
};

struct OpDef {
  std::string name;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attrs;
  ShapeFn shape = nullptr;
  Effect effect = Effect::kNone;
  bool slow = false;
  const char* doc = "";

  // The index of the attr; fails if there is none of that name.
  int FindAttr(std::string_view attr_name) const;
};

// Fails if `spec` is malformed.
OpDef ParseOpSpec(std::string_view name, const OpSpec& spec);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_OP_DEF_H_
