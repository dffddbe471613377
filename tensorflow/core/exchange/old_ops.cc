// tools/selective/write_script.py lists the ops that each old one becomes.

#include "tensorflow/core/exchange/old_ops.h"

#include <algorithm>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"

namespace tf {
namespace {

using Inputs = std::vector<OutputName>;
using OpNames = std::initializer_list<std::string_view>;

// A chain of nodes that pass one variable or array on may be this long.
constexpr int kLongestChain = 1000;

bool IsAmong(std::string_view op, OpNames ops) { return std::ranges::count(ops, op) > 0; }
bool IsVariable(std::string_view op) { return IsAmong(op, {"VariableV2", "Variable"}); }
bool IsUpdate(std::string_view op) { return IsAmong(op, {"Assign", "AssignAdd", "AssignSub"}); }
bool PassesReference(std::string_view op) {
  return IsAmong(op, {"RefIdentity", "RefSwitch", "RefEnter"});
}
bool IsArrayOp(std::string_view op) {
  return IsAmong(op, {"TensorArrayV3", "TensorArrayWriteV3", "TensorArrayScatterV3",
                      "TensorArrayReadV3", "TensorArrayGatherV3", "TensorArrayConcatV3",
                      "TensorArraySizeV3", "TensorArrayCloseV3"});
}

class Rewriter {
 public:
  Rewriter(NodeDefs defs, const ImportOptions& options, Arena& arena)
      : defs_(defs), positions_(PositionsOf(defs)), options_(options), arena_(arena) {}

  std::vector<const NodeDef*> Run() {
    for (const NodeDef* def : defs_) {
      try {
        Rewrite(def);
      } catch (Error& error) {
        error.AddContext(Join({"node '", NameOf(def), "'"}));
        throw;
      }
    }
    return std::move(result_);
  }

 private:
  void Rewrite(const NodeDef* def) {
    def_ = def, name_ = NameOf(def);
    data_.clear(), controls_.clear();
    for (OutputName& input : InputsOf(def))
      (input.second == kControlIndex ? controls_ : data_).push_back(std::move(input));
    // To wait for a variable is not to read it, which fails before it has a value.
    for (OutputName& control : controls_) {
      const NodeDef* source = Find(control);
      if (source != nullptr && (IsVariable(OpOf(source)) || PassesReference(OpOf(source))))
        control.first = HandleOf(control).first;
    }
    const std::string_view op = OpOf(def);
    const bool takes_reference =
        IsUpdate(op) || PassesReference(op) || op == "IsVariableInitialized";
    // As in TensorFlow, each node reads a reference when it runs, and not when that was made.
    for (size_t i = takes_reference; i < data_.size(); ++i) {
      if (VariableOf(data_[i]) != nullptr) data_[i] = Read(Join({name_, "/_read_", i}), data_[i]);
    }
    if (IsVariable(op)) {
      Variable();
    } else if (takes_reference) {
      UseReference(op);
    } else if (op == "Gather") {
      data_.push_back(Constant("/_axis", Tensor::Scalar(DType::kInt32, 0)));
      Add(name_, "GatherV2", data_);
    } else if (op == "ParseExample") {
      ParseExample();
    } else if (IsArrayOp(op)) {
      Array(op);
    } else {
      Keep(op);
    }
  }

  // Adds a node that waits for all that the old one waited for.
  NodeDef* Add(std::string_view name, std::string_view op, Inputs inputs) {
    inputs.insert(inputs.end(), controls_.begin(), controls_.end());
    NodeDef* added = NewNodeDef(name, op, inputs, arena_);
    tensorflow_NodeDef_set_device(added, tensorflow_NodeDef_device(def_));
    result_.push_back(added);
    return added;
  }

  void CopyAttrs(NodeDef* to, OpNames names) {
    for (const std::string_view name : names) SetAttr(to, name, AttrOf(def_, name), arena_);
  }

  void Keep(std::string_view op) {
    NodeDef* kept = Add(name_, op, data_);
    // An Identity may pass on the handle or the flow of a TensorArray, which are lists now.
    if (op == "Identity") return;
    upb_StringView key;
    const tensorflow_AttrValue* value;
    for (size_t at = kUpb_Map_Begin; tensorflow_NodeDef_attr_next(def_, &key, &value, &at);)
      SetAttr(kept, View(key), value, arena_);
  }

  OutputName Constant(std::string_view suffix, const Tensor& value) {
    NodeDef* constant = Add(Join({name_, suffix}), "Const", {});
    SetAttr(constant, "dtype", value.dtype(), arena_);
    SetAttr(constant, "value", value, arena_);
    return {std::string(NameOf(constant)), 0};
  }

  const OutputName& Input(size_t i) const {
    Require(i < data_.size(), "it has too few inputs");
    return data_[i];
  }

  const NodeDef* Find(const OutputName& output) const {
    const auto found = positions_.find(output.first);
    return found == positions_.end() ? nullptr : defs_[found->second];
  }

  // Follows first inputs for as long as the nodes only pass something on. The result may be null.
  const NodeDef* Origin(const OutputName& output, bool (*passes_on)(std::string_view op)) const {
    const NodeDef* def = Find(output);
    for (int steps = 0; def != nullptr && passes_on(OpOf(def)); ++steps) {
      const Inputs inputs = InputsOf(def);
      Require(!inputs.empty() && steps < kLongestChain, "'", output.first, "' has no origin");
      def = Find(inputs[0]);
    }
    return def;
  }

  // Reference variables. Beside each node that gave a reference stands one that gives the handle.

  const Edge* MappingOf(const OutputName& output) const {
    const auto found = options_.input_map.find(output);
    return found == options_.input_map.end() ? nullptr : &found->second;
  }

  bool IsMappedToResource(const OutputName& output) const {
    const Edge* edge = MappingOf({output.first, 0});
    return edge != nullptr && edge->spec().dtype == DType::kResource;
  }

  // Null unless the output is a reference.
  const NodeDef* VariableOf(const OutputName& output) const {
    if (MappingOf(output) != nullptr && !IsMappedToResource(output)) return nullptr;
    const NodeDef* origin =
        Origin(output, [](std::string_view op) { return IsUpdate(op) || PassesReference(op); });
    return origin != nullptr && IsVariable(OpOf(origin)) ? origin : nullptr;
  }

  OutputName HandleOf(const OutputName& reference) const {
    if (IsMappedToResource(reference)) return reference;
    return {reference.first + "/_handle", reference.second};
  }

  OutputName Read(std::string_view name, const OutputName& reference) {
    NodeDef* read = Add(name, "ReadVariableOp", {HandleOf(reference)});
    const NodeDef* variable = VariableOf(reference);
    SetAttr(read, "dtype", AttrOf(variable != nullptr ? variable : def_, "dtype"), arena_);
    return {std::string(name), 0};
  }

  void Variable() {
    const OutputName own(name_, 0);
    if (IsMappedToResource(own)) {
      SetAttr(Add(name_, "Placeholder", {}), "dtype", DType::kResource, arena_);
      return;
    }
    NodeDef* handle = Add(HandleOf(own).first, "VarHandleOp", {});
    CopyAttrs(handle, {"dtype", "shape", "container", "shared_name"});
    // The first kind of variable had a scalar shape where it was unknown.
    if (OpOf(def_) == "Variable") SetAttr(handle, "shape", Shape::Unknown(), arena_);
    Read(name_, own);
  }

  void UseReference(std::string_view op) {
    Require(VariableOf(Input(0)) != nullptr, "its first input is no variable");
    data_[0] = HandleOf(data_[0]);
    const OutputName own(name_, 0);
    if (op == "IsVariableInitialized") {
      Add(name_, "VarIsInitializedOp", data_);
    } else if (IsUpdate(op)) {
      const std::string update = name_ + "/_update";
      Add(update, Join({op, "VariableOp"}), data_);
      Add(HandleOf(own).first, "Identity", {data_[0], {update, kControlIndex}});
      Read(name_, own);
    } else {
      NodeDef* handle = Add(HandleOf(own).first, op.substr(3), data_);
      if (op == "RefEnter") CopyAttrs(handle, {"frame_name"});
      if (op == "RefIdentity") Read(name_, own);
    }
  }

  // TensorArrays. Each op passes a `flow` on to the next, to keep them in order. A list takes its
  // place, and the array's handle only leads to the node that has its attrs.

  const NodeDef* ArrayOf(const OutputName& handle) const {
    const NodeDef* array = Origin(
        handle, [](std::string_view op) { return IsAmong(op, {"Identity", "Switch", "Enter"}); });
    Require(array != nullptr && OpOf(array) == "TensorArrayV3", "its first input is no array");
    return array;
  }

  OutputName ElementShape(const NodeDef* array) {
    Shape shape = Shape::Unknown();
    for (const NodeDef* def : {def_, array}) {
      const tensorflow_AttrValue* attr = AttrOf(def, "element_shape");
      if (attr != nullptr && !shape.has_rank())
        shape = ShapeFromProto(tensorflow_AttrValue_shape(attr));
    }
    return Constant("/_shape", shape.has_rank() ? Tensor::FromInts(DType::kInt32, shape.dims())
                                                : Tensor::Scalar(DType::kInt32, -1));
  }

  void AddTyped(std::string_view name, std::string_view op, Inputs inputs) {
    SetAttr(Add(name, op, std::move(inputs)), "element_dtype", AttrOf(def_, "dtype"), arena_);
  }

  void Array(std::string_view op) {
    if (op == "TensorArrayV3") {
      const OutputName list(name_ + "/_list", 0), shape = ElementShape(def_);
      AddTyped(list.first, "TensorListReserve", {shape, Input(0)});
      Add(name_, "IdentityN", {shape, list});
    } else if (op == "TensorArrayWriteV3") {
      const tensorflow_AttrValue* grows = AttrOf(ArrayOf(Input(0)), "dynamic_size");
      NodeDef* write = Add(name_, "TensorListSetItem", {Input(3), Input(1), Input(2)});
      SetAttr(write, "resize_if_index_out_of_bounds", grows, arena_);
    } else if (op == "TensorArrayScatterV3") {
      Add(name_, "TensorListScatterIntoExistingList", {Input(3), Input(2), Input(1)});
    } else if (op == "TensorArrayReadV3" || op == "TensorArrayGatherV3") {
      AddTyped(name_, op == "TensorArrayReadV3" ? "TensorListGetItem" : "TensorListGather",
               {Input(2), Input(1), ElementShape(ArrayOf(Input(0)))});
    } else if (op == "TensorArrayConcatV3") {
      AddTyped(name_, "TensorListConcatV2",
               {Input(1), Constant("/_shape", Tensor::Scalar(DType::kInt32, -1)),
                Constant("/_lengths", Tensor::FromInts(DType::kInt64, {}))});
    } else if (op == "TensorArraySizeV3") {
      Add(name_, "TensorListLength", {Input(1)});
    } else {
      Add(name_, "NoOp", {});  // A list needs no closing.
    }
  }

  // ParseExampleV2 takes each list of keys as one tensor.

  int64_t Count(std::string_view attr) const {
    const tensorflow_AttrValue* value = AttrOf(def_, attr);
    const int64_t count = value != nullptr ? tensorflow_AttrValue_i(value) : -1;
    Require(count >= 0 && count < std::ssize(data_), "attr '", attr, "' does not fit its inputs");
    return count;
  }

  OutputName Keys(std::string_view suffix, int64_t first, int64_t count) {
    if (count == 0) return Constant(suffix, Tensor(DType::kString, Shape({0})));
    Inputs keys;
    for (int64_t i = 0; i < count; ++i) keys.push_back(Input(first + i));
    return {std::string(NameOf(Add(Join({name_, suffix}), "Pack", keys))), 0};
  }

  void ParseExample() {
    const int64_t sparse = Count("Nsparse"), dense = Count("Ndense");
    Inputs inputs = {Input(0), Input(1), Keys("/_sparse", 2, sparse),
                     Keys("/_dense", 2 + sparse, dense), Keys("/_ragged", 0, 0)};
    for (size_t i = 2 + sparse + dense; i < data_.size(); ++i) inputs.push_back(data_[i]);
    NodeDef* parse = Add(name_, "ParseExampleV2", inputs);
    CopyAttrs(parse, {"Tdense", "sparse_types", "dense_shapes"});
    SetAttr(parse, "num_sparse", sparse, arena_);
    for (const char* attr : {"ragged_value_types", "ragged_split_types"})
      SetAttr(parse, attr, AttrValue::EmptyList(AttrKind::kTypes), arena_);
  }

  const NodeDefs defs_;
  const std::map<std::string_view, int> positions_;
  const ImportOptions& options_;
  Arena& arena_;
  std::vector<const NodeDef*> result_;

  // The node that is being rewritten.
  const NodeDef* def_ = nullptr;
  std::string name_;
  Inputs data_, controls_;
};

}  // namespace

bool IsOldOp(std::string_view op) {
  return IsVariable(op) || IsUpdate(op) || PassesReference(op) || IsArrayOp(op) ||
         IsAmong(op, {"IsVariableInitialized", "Gather", "ParseExample"});
}

std::vector<const NodeDef*> ReplaceOldOps(NodeDefs defs, const ImportOptions& options,
                                          Arena& arena) {
  if (std::ranges::none_of(defs, IsOldOp, OpOf)) return {defs.begin(), defs.end()};
  return Rewriter(defs, options, arena).Run();
}

}  // namespace tf
