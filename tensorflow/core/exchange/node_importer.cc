#include "tensorflow/core/exchange/node_importer.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/function.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"

namespace tf {
namespace {

// Up to this version, a Placeholder's scalar shape meant an unknown one.
constexpr int kLastVersionWithoutScalarPlaceholders = 21;

}  // namespace

NodeImporter::NodeImporter(NodeDefs defs, Dialect dialect, const ImportOptions& options,
                           FunctionLibrary& library, Allowance& allowance)
    : defs_(defs),
      dialect_(dialect),
      options_(options),
      library_(library),
      allowance_(allowance),
      positions_(PositionsOf(defs)) {
  allowance_.Spend(defs.size(), sizeof(Plan));
  for (const tensorflow_NodeDef* def : defs) {
    Require(IsValidNodeName(NameOf(def)), "'", NameOf(def), "' is not a valid name for a node");
  }
  plans_.resize(defs.size());
  Sort();
  for (const int position : order_) {
    try {
      MakePlan(position);
    } catch (Error& error) {
      error.AddContext(Join({"node '", NameOf(defs[position]), "'"}));
      throw;
    }
  }
}

int NodeImporter::PositionOf(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? -1 : found->second;
}

bool NodeImporter::Has(const OutputName& output) const {
  const int position = PositionOf(output.first);
  return position >= 0 && output.second >= kControlIndex &&
         output.second < std::ssize(plans_[position].outputs);
}

// Keeps the given order as far as the inputs allow.
void NodeImporter::Sort() {
  std::vector<int> waits(defs_.size());
  std::vector<std::vector<int>> consumers(defs_.size());
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int i = 0; i < std::ssize(defs_); ++i) {
    for (const upb_StringView input : Items(tensorflow_NodeDef_input, defs_[i])) {
      const int producer = PositionOf(NodeOf(View(input)));
      if (producer < 0) continue;
      consumers[producer].push_back(i);
      ++waits[i];
    }
    if (waits[i] == 0) ready.push(i);
  }
  while (!ready.empty()) {
    order_.push_back(ready.top());
    ready.pop();
    for (const int consumer : consumers[order_.back()]) {
      if (--waits[consumer] == 0) ready.push(consumer);
    }
  }
  for (size_t i = 0; i < defs_.size(); ++i) {
    Require(waits[i] == 0, "the graph has a cycle, which node '", NameOf(defs_[i]),
            "' is in or depends on");
  }
}

NodeImporter::Source NodeImporter::Resolve(std::string_view name, int index) const {
  const OutputName output(name, index);
  const auto mapped = options_.input_map.find(output);
  const bool is_argument = dialect_.has_arguments && PositionOf(name) < 0;
  if (mapped != options_.input_map.end() && (Has(output) || is_argument))
    return {-1, mapped->second};
  Require(PositionOf(name) >= 0, "there is no node '", name, "' in the ",
          dialect_.in_function ? "function" : "GraphDef");
  Require(Has(output), "node '", name, "' has no output ", index);
  return {PositionOf(name), {nullptr, index}};
}

std::vector<NodeImporter::Source> NodeImporter::Resolve(std::string_view input) const {
  const std::string_view name = NodeOf(input);
  if (input.starts_with('^')) return {Resolve(input.substr(1), kControlIndex)};
  if (name.size() == input.size()) return {Resolve(name, 0)};
  const std::string_view rest = input.substr(name.size() + 1);
  if (!dialect_.in_function || PositionOf(name) < 0)
    return {Resolve(name, ParseIndex(rest, input))};

  const std::string_view output = rest.substr(0, rest.find(':'));
  const auto [first, count] = OutputRange(PositionOf(name), output);
  if (output.size() < rest.size()) {
    const int index = ParseIndex(rest.substr(output.size() + 1), input);
    Require(index < count, "there is no output '", input, "'");
    return {Resolve(name, first + index)};
  }
  allowance_.Spend(count, sizeof(Source) + sizeof(Operand));
  std::vector<Source> sources;
  for (int i = 0; i < count; ++i) sources.push_back(Resolve(name, first + i));
  return sources;
}

std::pair<int, int> NodeImporter::OutputRange(int position, std::string_view name) const {
  const Plan& plan = plans_[position];
  int first = 0;
  if (plan.calls_function) {
    Arena arena;
    const auto entry = library_.entries().find(View(tensorflow_NodeDef_op(defs_[position])));
    const auto* function = TF_PARSE(FunctionDef, *entry->second.definition, arena);
    for (const auto* arg :
         Items(tensorflow_OpDef_output_arg, tensorflow_FunctionDef_signature(function))) {
      if (View(tensorflow_OpDef_ArgDef_name(arg)) == name) return {first, 1};
      ++first;
    }
  } else {
    for (const ArgDef& arg : plan.call->op().outputs) {
      const int count = static_cast<int>(plan.call->Length(arg));
      if (arg.name == name) return {first, count};
      first += count;
    }
  }
  Fail(Code::kInvalidArgument, "node '", NameOf(defs_[position]), "' has no output '", name, "'");
}

Attrs NodeImporter::ReadAttrs(const tensorflow_NodeDef* def, const Op& op) {
  const auto find = [&](std::string_view name) { return library_.Get(name, allowance_); };
  const auto constant =
      op.name == "Const" ? options_.constants.find(NameOf(def)) : options_.constants.end();
  Attrs attrs;
  upb_StringView key;
  const tensorflow_AttrValue* proto;
  for (size_t at = kUpb_Map_Begin; tensorflow_NodeDef_attr_next(def, &key, &proto, &at);) {
    if (IsPrivateAttr(View(key))) continue;  // Hints for TensorFlow's own passes.
    const AttrDef& attr = op.attrs[op.FindAttr(View(key))];
    try {
      attrs.push_back({attr.name, AttrFromProto(proto, attr.kind, find, allowance_)});
    } catch (Error& error) {
      error.AddContext(Join({"attr '", attr.name, "'"}));
      throw;
    }
    if (op.name == "Placeholder" && attr.name == "shape" &&
        attrs.back().value.AsShape().rank() == 0 &&
        dialect_.producer <= kLastVersionWithoutScalarPlaceholders) {
      attrs.pop_back();
    }
  }
  if (constant != options_.constants.end()) attrs.push_back({"value", constant->second});
  return attrs;
}

void NodeImporter::MakePlan(int position) {
  const tensorflow_NodeDef* def = defs_[position];
  Plan& plan = plans_[position];
  for (const upb_StringView text : Items(tensorflow_NodeDef_input, def)) {
    const bool is_control = View(text).starts_with('^');
    Require(is_control || plan.control_inputs.empty(), "control inputs must come last");
    for (const Source source : Resolve(View(text)))
      (is_control ? plan.control_inputs : plan.inputs).push_back(source);
  }
  std::vector<Operand> operands;
  for (const auto& [producer, edge] : plan.inputs) {
    operands.emplace_back(producer < 0 ? edge.spec() : plans_[producer].outputs[edge.index]);
  }

  const std::string_view op_name = OpOf(def);
  plan.calls_function = library_.Has(op_name);
  if (dialect_.constructs != nullptr && dialect_.constructs->contains(def)) {
    const auto [op, attrs] =
        CallOfConstruct(dialect_.constructs->at(def), operands, options_, library_, allowance_);
    plan.call.emplace(*op, operands, attrs);
  } else if (plan.calls_function) {
    const auto [op, attrs] = library_.CallOf(op_name, allowance_);
    plan.call.emplace(*op, operands, attrs);
  } else {
    const Op& op = FindOp(op_name);
    plan.call.emplace(op, operands, ReadAttrs(def, op));
  }
  // Once here and once in the graph, with a shape each.
  for (const ArgDef& arg : plan.call->op().outputs)
    allowance_.Spend(plan.call->Length(arg), 4 * sizeof(TensorSpec));
  plan.outputs = plan.call->InferOutputs(operands, /*for_graph=*/true);
}

void NodeImporter::Commit(std::vector<std::string> names, NodeAdder add) {
  for (const int position : order_) {
    Plan& plan = plans_[position];
    NewNode node{std::move(names[position]),
                 &plan.call->op(),
                 {},
                 plan.call->attrs(),
                 {},
                 std::string(View(tensorflow_NodeDef_device(defs_[position])))};
    if (node.device.empty()) node.device = options_.default_device;
    bool follows_new_node = false;
    for (const Source source : plan.inputs) {
      node.inputs.push_back(EdgeOf(source));
      follows_new_node |= source.position >= 0;
    }
    for (const Source source : plan.control_inputs) {
      node.control_inputs.push_back(EdgeOf(source).node);
      follows_new_node |= source.position >= 0;
    }
    for (const Node* dependency : options_.control_dependencies) {
      if (!follows_new_node && std::ranges::count(node.control_inputs, dependency) == 0) {
        node.control_inputs.push_back(dependency);
      }
    }
    plan.node = add(std::move(node));
  }
}

Edge NodeImporter::EdgeOf(Source source) const {
  return source.position < 0 ? source.edge : Edge{NodeAt(source.position), source.edge.index};
}

}  // namespace tf
