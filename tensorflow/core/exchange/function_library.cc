#include "tensorflow/core/exchange/function_library.h"

#include <algorithm>
#include <set>

#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/framework/selection.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/function.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"
#include "tensorflow/core/runtime/function.h"

namespace tf {
namespace {

constexpr int64_t kBytesOfInlinedNode = 512;

void AddCallees(const tensorflow_NodeDef* node, std::vector<std::string_view>& names) {
  upb_StringView key;
  const tensorflow_AttrValue* attr;
  for (size_t at = kUpb_Map_Begin; tensorflow_NodeDef_attr_next(node, &key, &attr, &at);) {
    if (IsPrivateAttr(View(key))) continue;
    if (const auto* function = tensorflow_AttrValue_func(attr)) {
      names.push_back(View(tensorflow_NameAttrList_name(function)));
    }
    for (const auto* function :
         Items(tensorflow_AttrValue_ListValue_func, tensorflow_AttrValue_list(attr))) {
      names.push_back(View(tensorflow_NameAttrList_name(function)));
    }
  }
}

[[noreturn]] void FailOnOps(const std::set<std::string_view>& ops) {
  std::string names;
  for (const std::string_view op : ops) names += Join({names.empty() ? "'" : ", '", op, "'"});
  Fail(Code::kNotFound, "Op type not registered: this library does not support ", names,
       std::ranges::any_of(ops, IsRewrittenOnImport)
           ? ". Only a graph's own nodes may have TensorFlow 1's control flow and variables"
           : "",
       SelectionHint());
}

}  // namespace

void FunctionLibrary::Add(const tensorflow_FunctionDef* function) {
  const tensorflow_OpDef* signature = tensorflow_FunctionDef_signature(function);
  const std::string name(signature != nullptr ? View(tensorflow_OpDef_name(signature)) : "");
  Require(!name.empty(), "a function needs a name");
  Require(FindOpOrNull(name) == nullptr, "function '", name, "' has the name of an op");
  auto bytes = std::make_shared<const std::string>(TF_SERIALIZE(FunctionDef, function));
  const Entry& entry = entries_.emplace(name, Entry{bytes}).first->second;
  Require(*entry.definition == *bytes, "there is a different function named '", name, "' already");
}

void FunctionLibrary::Add(const tensorflow_FunctionDefLibrary* library) {
  for (const auto* function : Items(tensorflow_FunctionDefLibrary_function, library)) Add(function);
  for (const auto* pair : Items(tensorflow_FunctionDefLibrary_gradient, library)) {
    const std::string_view name = View(tensorflow_GradientDef_function_name(pair));
    // Pruning a graph can leave the entry of a function that is gone.
    if (Has(name)) SetGradient(name, View(tensorflow_GradientDef_gradient_func(pair)));
  }
}

void FunctionLibrary::SetGradient(std::string_view name, std::string_view gradient) {
  const auto& [key, entry] = Find(name);
  if (entry.gradient == gradient) return;
  Require(entry.gradient.empty(), "function '", name, "' has the gradient '", entry.gradient,
          "' already");
  entries_[key].gradient = gradient;
  built_.clear();  // It and its callers were built without the gradient.
}

void FunctionLibrary::Remove(std::string_view name) {
  entries_.erase(std::string(Find(name).first));
  built_.clear();
  made_.clear();
}

const FunctionLibrary::Entries::value_type& FunctionLibrary::Find(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) Fail(Code::kNotFound, "there is no function named '", name, "'");
  return *found;
}

FunctionPtr FunctionLibrary::Get(std::string_view name, Allowance& allowance) {
  const auto found = built_.find(name);
  const Built built = found != built_.end() ? found->second : Build(Find(name), allowance);
  Require(std::ssize(stack_) + built.extent.height <= kMaxFunctionDepth,
          "functions are nested more than ", kMaxFunctionDepth, " deep");
  // Functions that each call the next twice would be too much for any pass that looks into calls.
  allowance.Spend(built.extent.nodes, kBytesOfInlinedNode);
  if (!stack_.empty()) {
    Extent& caller = stack_.back().extent;
    caller = {std::max(caller.height, built.extent.height + 1), caller.nodes + built.extent.nodes};
  }
  return built.body;
}

FunctionLibrary::Built FunctionLibrary::Build(const Entries::value_type& entry,
                                              Allowance& allowance) {
  const std::string& name = entry.first;
  if (std::ranges::count(stack_, name, &Frame::name) > 0) {
    Fail(Code::kUnimplemented, "function '", name,
         "' calls itself, which is not supported; use a loop");
  }
  Require(std::ssize(stack_) < kMaxFunctionDepth, "functions are nested more than ",
          kMaxFunctionDepth, " deep");
  stack_.push_back({name});
  try {
    Arena arena;
    FunctionPtr body =
        ImportFunction(TF_PARSE(FunctionDef, *entry.second.definition, arena), *this, allowance);
    Effects effects;
    for (const Node* node : NodesOf(*body)) effects.Add(EffectsOf(node->call));
    made_[body] = effects;
    stack_.back().extent.nodes += body->graph->size();
    if (!entry.second.gradient.empty()) {
      // The gradient may call the function, and then gets it without a gradient.
      built_[name] = {body, stack_.back().extent};
      body.reset(new FunctionBody{name, body->graph, body->arguments, body->results, body->targets,
                                  Get(entry.second.gradient, allowance)});
      made_[body] = effects;
    }
    built_[name] = {body, stack_.back().extent};
  } catch (...) {
    stack_.pop_back();
    built_.erase(name);
    throw;
  }
  stack_.pop_back();
  return built_[name];
}

void FunctionLibrary::CheckOpsExist(NodeDefs nodes) const {
  Arena arena;
  std::set<std::string_view> missing, seen;
  std::vector<std::string_view> callees;
  const auto scan = [&](NodeDefs some) {
    for (const tensorflow_NodeDef* node : some) {
      const std::string_view op = View(tensorflow_NodeDef_op(node));
      if (Has(op)) {
        callees.push_back(op);
      } else if (FindOpOrNull(op) == nullptr) {
        missing.insert(op);
      }
      AddCallees(node, callees);
    }
  };
  scan(nodes);
  while (!callees.empty()) {
    const auto entry = entries_.find(callees.back());
    callees.pop_back();
    if (entry == entries_.end() || !seen.insert(entry->first).second) continue;
    callees.push_back(entry->second.gradient);
    scan(Items(tensorflow_FunctionDef_node_def,
               TF_PARSE(FunctionDef, *entry->second.definition, arena)));
  }
  if (!missing.empty()) FailOnOps(missing);
}

Effects FunctionLibrary::EffectsOf(const OpCall& call) const {
  if (FunctionalKind(call.op()) == Functional::kNo) return call.op().effect;
  Effects effects;
  for (const FunctionPtr& function : FunctionsOf(call)) effects.Add(made_.at(function));
  return effects;
}

std::pair<const Op*, Attrs> FunctionLibrary::CallOf(std::string_view name, Allowance& allowance) {
  const FunctionPtr function = Get(name, allowance);
  std::vector<DType> inputs, outputs;
  for (const Edge edge : function->arguments) inputs.push_back(edge.spec().dtype);
  for (const Edge edge : function->results) outputs.push_back(edge.spec().dtype);
  return {&FunctionalOp(Functional::kCall, made_.at(function).any()),
          {{"Tin", std::move(inputs)}, {"Tout", std::move(outputs)}, {"f", function}}};
}

}  // namespace tf
