#include "tensorflow/core/exchange/frames.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "tensorflow/core/exchange/function_library.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"

namespace tf {
namespace {

constexpr int64_t kMostBranches = 10'000;

bool IsSwitch(std::string_view op) { return op == "Switch" || op == "_SwitchN"; }

// Where a node or a value lies. Only the outermost construct is told apart: those within it are
// found when its regions are read.
struct Place {
  int depth = 0;   // The number of constructs around it.
  int opener = 0;  // The position of a Switch or an Enter of the outermost one.
  int branch = 0;
};

// The nodes of a graph by their positions, each with its place.
class Frames {
 public:
  explicit Frames(NodeDefs defs)
      : defs_(defs), positions_(PositionsOf(defs)), places_(defs.size()), joined_(defs.size()) {
    for (const NodeDef* def : defs) inputs_.push_back(InputsOf(def));
    std::iota(joined_.begin(), joined_.end(), 0);
    for (const int node : Sorted()) Locate(node);
  }

  const NodeDef* def(int node) const { return defs_[node]; }
  std::string name(int node) const { return std::string(NameOf(defs_[node])); }
  std::string_view op(int node) const { return node < 0 ? "" : OpOf(defs_[node]); }
  const std::vector<OutputName>& inputs(int node) const { return inputs_[node]; }
  int depth(int node) const { return places_[node].depth; }

  // -1 for what a region gets from outside.
  int Find(const OutputName& output) const {
    const auto found = positions_.find(output.first);
    return found == positions_.end() ? -1 : found->second;
  }

  const OutputName& Input(int node, size_t i) const {
    Require(i < inputs_[node].size() && inputs_[node][i].second != kControlIndex, "the ", op(node),
            " node '", name(node), "' has too few inputs");
    return inputs_[node][i];
  }

  // The same number for all nodes of an outermost construct. It is that of one of its openers.
  int ConstructOf(int node) { return Root(places_[node].opener); }

  Place PlaceOf(const OutputName& output) const {
    const int node = Find(output);
    if (node < 0) return {};
    Place place = places_[node];
    if (op(node) == "Exit" || IsMergeOfChoice(node)) --place.depth;
    if (IsSwitchOfChoice(node) && place.depth == 1) place.branch = output.second;
    return place;
  }

 private:
  bool IsSwitchOfChoice(int node) const {
    return IsSwitch(op(node)) && op(Find(Input(node, 1))) != "LoopCond";
  }

  bool IsBackEdge(const OutputName& input) const { return op(Find(input)) == "NextIteration"; }

  bool IsMergeOfChoice(int node) const {
    return op(node) == "Merge" &&
           std::ranges::none_of(inputs_[node], [&](const auto& x) { return IsBackEdge(x); });
  }

  int Root(int node) {
    while (joined_[node] != node) node = joined_[node] = joined_[joined_[node]];
    return node;
  }

  // Each node after its inputs, but for those that come from a loop's last round.
  std::vector<int> Sorted() const {
    std::vector<int> order, waits(defs_.size());
    std::vector<std::vector<int>> consumers(defs_.size());
    for (int node = 0; node < std::ssize(defs_); ++node) {
      for (const OutputName& input : inputs_[node]) {
        if (Find(input) < 0 || (op(node) == "Merge" && IsBackEdge(input))) continue;
        consumers[Find(input)].push_back(node);
        ++waits[node];
      }
      if (waits[node] == 0) order.push_back(node);
    }
    for (size_t i = 0; i < order.size(); ++i) {
      for (const int consumer : consumers[order[i]]) {
        if (--waits[consumer] == 0) order.push_back(consumer);
      }
    }
    for (int node = 0; node < std::ssize(defs_); ++node) {
      Require(waits[node] == 0, "the graph has a cycle, which node '", name(node),
              "' is in or depends on");
    }
    return order;
  }

  void Locate(int node) {
    Place& own = places_[node];
    bool has_two_branches = false;
    for (const OutputName& input : inputs_[node]) {
      const Place other = PlaceOf(input);
      if (other.depth == 0 || (op(node) == "Merge" && IsBackEdge(input))) continue;
      if (own.depth == 0) own = other;
      Require((op(own.opener) == "Enter") == (op(other.opener) == "Enter"), "the node '",
              name(node), "' has inputs from a branch and from a loop");
      has_two_branches |= own.branch != other.branch;
      own.depth = std::max(own.depth, other.depth);
      joined_[Root(other.opener)] = Root(own.opener);
    }
    Require(!has_two_branches || (own.depth == 1 && IsMergeOfChoice(node)), "the node '",
            name(node), "' has inputs from different branches");
    if (op(node) == "Enter" || IsSwitchOfChoice(node)) {
      if (++own.depth == 1) own.opener = node;
      Require(own.depth <= kMaxFunctionDepth, "branches and loops are nested more than ",
              kMaxFunctionDepth, " deep");
    }
    Require(own.depth > 0 || !IsLoweredControlFlow(op(node)), "the ", op(node), " node '",
            name(node), "' is in no branch or loop");
  }

  const NodeDefs defs_;
  const std::map<std::string_view, int> positions_;
  std::vector<std::vector<OutputName>> inputs_;
  std::vector<Place> places_;
  std::vector<int> joined_;  // Openers that turn out to be of one construct lead to one of them.
};

// Cuts one outermost construct out of a graph.
class Raiser {
 public:
  Raiser(const Frames& frames, const std::vector<int>& members, Arena& arena)
      : frames_(frames), members_(members), arena_(arena) {}

  void AddTo(RaisedGraph& graph) {
    const bool is_loop = !Own("Enter").empty();
    const std::vector<int> exits = Own(is_loop ? "Exit" : "Merge");
    if (exits.empty()) return;  // Nothing outside can need it.
    const std::vector<int> outputs = is_loop ? Loop(exits) : Choice(exits);
    CheckWrites(exits);

    const std::string name = frames_.name(exits[0]) + "/_raised";
    passed_.insert(passed_.end(), controls_.begin(), controls_.end());
    passed_.insert(passed_.begin(), selector_.begin(), selector_.end());
    graph.nodes.push_back(NewNodeDef(name, is_loop ? "While" : "If", passed_, arena_));
    graph.constructs[graph.nodes.back()] = std::move(construct_);
    for (size_t i = 0; i < exits.size(); ++i) {
      graph.nodes.push_back(
          NewNodeDef(frames_.name(exits[i]), "Identity", {{name, outputs[i]}}, arena_));
    }
  }

 private:
  // Its nodes with this op, but not those of the constructs within it.
  std::vector<int> Own(std::string_view op) const {
    std::vector<int> found;
    for (const int node : members_) {
      if (frames_.depth(node) == 1 && frames_.op(node) == op) found.push_back(node);
    }
    return found;
  }

  bool IsInside(const OutputName& output) const { return frames_.PlaceOf(output).depth > 0; }

  // The output that this one is a copy of.
  OutputName Origin(OutputName output) const {
    while (frames_.op(frames_.Find(output)) == "Identity")
      output = frames_.Input(frames_.Find(output), 0);
    return output;
  }

  // Returns the place among the arguments of a value from outside.
  int Pass(const OutputName& value) {
    const auto [entry, is_new] = passed_places_.try_emplace(value, passed_.size());
    if (is_new) passed_.push_back(value);
    return entry->second;
  }

  // Takes in the control inputs of a node that is no part of any region. Returns the inner ones.
  std::vector<OutputName> ControlsOf(int node) {
    std::vector<OutputName> inner;
    for (const OutputName& input : frames_.inputs(node)) {
      if (input.second != kControlIndex) continue;
      if (IsInside(input)) {
        inner.push_back(input);
      } else {
        controls_.insert(input);
      }
    }
    return inner;
  }

  void RequireNoInnerControls(int node) {
    if (ControlsOf(node).empty()) return;
    Fail(Code::kUnimplemented, "the ", frames_.op(node), " node '", frames_.name(node),
         "' has a control input from within its loop, which is not supported");
  }

  // Finds the nodes that the results and the targets need, and what those read from outside.
  Region Cut(std::vector<OutputName> results, std::vector<OutputName> targets) {
    Region region{.results = results};
    std::vector<OutputName>& queue = results;
    queue.insert(queue.end(), targets.begin(), targets.end());
    std::set<int> needed;
    for (size_t i = 0; i < queue.size(); ++i) {
      const OutputName output = queue[i];
      const int node = frames_.Find(output);
      if (construct_.arguments.contains(output)) continue;
      const bool is_own = IsInside(output) && frames_.depth(node) == 1;
      if (!IsInside(output)) {
        if (output.second == kControlIndex) controls_.insert(output);
        construct_.arguments[output] = output.second == kControlIndex ? 0 : Pass(output);
      } else if (is_own && (frames_.op(node) == "Enter" || IsSwitch(frames_.op(node)))) {
        ControlsOf(node);
        const auto variable = variables_.find(node);
        construct_.arguments[output] =
            variable != variables_.end() ? variable->second : Pass(frames_.Input(node, 0));
      } else if (is_own && variables_.contains(node)) {
        Require(output.second <= 0, "the index of the Merge '", output.first, "' is not supported");
        construct_.arguments[output] = variables_.at(node);
      } else if (needed.insert(node).second) {
        queue.insert(queue.end(), frames_.inputs(node).begin(), frames_.inputs(node).end());
      }
    }
    for (const int node : needed) region.nodes.push_back(frames_.def(node));
    for (const OutputName& target : targets) {
      if (!construct_.arguments.contains(target)) region.targets.push_back(target.first);
    }
    return region;
  }

  // These two return the output of the raised node that each exit stands for.
  std::vector<int> Choice(const std::vector<int>& merges) {
    std::vector<int> switches = Own("Switch"), many = Own("_SwitchN");
    Require(switches.empty() != many.empty(), "the branches at '", frames_.name(merges[0]),
            "' are of two kinds");
    int64_t count = 2;
    construct_.kind = many.empty() ? Functional::kIf : Functional::kCase;
    if (!many.empty()) {
      switches = many;
      const tensorflow_AttrValue* attr = AttrOf(frames_.def(many[0]), "num_outs");
      count = attr != nullptr ? tensorflow_AttrValue_i(attr) : 0;
      Require(count > 0 && count <= kMostBranches, "a _SwitchN cannot have ", count, " outputs");
    }
    selector_ = {frames_.Input(switches[0], 1)};
    for (const int node : switches) {
      Require(Origin(frames_.Input(node, 1)) == Origin(selector_[0]), "the branch at '",
              frames_.name(node), "' has several conditions");
    }
    std::vector<std::vector<OutputName>> results(count), targets(count);
    for (size_t i = 0; i < merges.size(); ++i) {
      for (const OutputName& input : frames_.inputs(merges[i])) {
        const int branch = frames_.PlaceOf(input).branch;
        if (input.second == kControlIndex && !IsInside(input)) continue;
        Require(IsInside(input) && branch >= 0 && branch < count, "the Merge '",
                frames_.name(merges[i]), "' has an input from no branch");
        (input.second == kControlIndex ? targets : results)[branch].push_back(input);
      }
      ControlsOf(merges[i]);
      Require(std::ranges::all_of(results, [&](const auto& x) { return x.size() == i + 1; }),
              "the Merge '", frames_.name(merges[i]), "' needs one input from each branch");
    }
    for (int i = 0; i < count; ++i) construct_.regions.push_back(Cut(results[i], targets[i]));
    std::vector<int> outputs(merges.size());
    std::iota(outputs.begin(), outputs.end(), 0);
    return outputs;
  }

  std::vector<int> Loop(const std::vector<int>& exits) {
    const std::vector<int> conditions = Own("LoopCond");
    Require(conditions.size() == 1, "the loop at '", frames_.name(exits[0]), "' has ",
            conditions.size(), " conditions");
    construct_.kind = Functional::kWhile;
    std::vector<OutputName> nexts, targets;
    for (const int merge : Own("Merge")) {
      int enter = frames_.Find(frames_.Input(merge, 0));
      int next = frames_.Find(frames_.Input(merge, 1));
      if (frames_.op(enter) != "Enter") std::swap(enter, next);
      Require(frames_.op(enter) == "Enter" && frames_.op(next) == "NextIteration", "the Merge '",
              frames_.name(merge), "' needs an Enter and a NextIteration");
      RequireNoInnerControls(merge);
      ControlsOf(enter);
      // Not through Pass, since two variables may start from one value.
      variables_[merge] = construct_.variables++;
      passed_.push_back(frames_.Input(enter, 0));
      nexts.push_back(frames_.Input(next, 0));
      for (const OutputName& target : ControlsOf(next)) targets.push_back(target);
    }
    for (const int node : Own("Switch")) {
      RequireNoInnerControls(node);
      const int variable = VariableOf(node, "Merge");
      variables_[node] = variable;
    }
    const int condition = conditions[0];
    construct_.regions.push_back(Cut({frames_.Input(condition, 0)}, ControlsOf(condition)));
    construct_.regions.push_back(Cut(nexts, targets));
    CheckShared(construct_.regions[0], construct_.regions[1]);
    std::vector<int> outputs;
    for (const int exit : exits) {
      RequireNoInnerControls(exit);
      outputs.push_back(VariableOf(exit, "Switch"));
    }
    return outputs;
  }

  // The loop's variable that a node gets from its first input, which must have this op.
  int VariableOf(int node, std::string_view op) const {
    const int source = frames_.Find(frames_.Input(node, 0));
    Require(frames_.op(source) == op && variables_.contains(source), "the ", frames_.op(node), " '",
            frames_.name(node), "' must follow a ", op, " of its loop");
    return variables_.at(source);
  }

  static Effect EffectOf(const NodeDef* def) {
    const Op* op = FindOpOrNull(OpOf(def));
    return op != nullptr ? op->effect : Effect::kNone;
  }

  // A node that both functions have runs twice in a round, where it should run once.
  static void CheckShared(const Region& condition, const Region& body) {
    const std::set<const NodeDef*> earlier(condition.nodes.begin(), condition.nodes.end());
    for (const NodeDef* def : body.nodes) {
      if (!earlier.contains(def) || EffectOf(def) == Effect::kNone) continue;
      Fail(Code::kUnimplemented, "a loop's condition and its body both use the node '", NameOf(def),
           "', which has a state. That is not supported");
    }
  }

  // The raised node runs whole, whereas TensorFlow runs only what the wanted results need.
  void CheckWrites(const std::vector<int>& exits) const {
    std::vector<const NodeDef*> writers;
    for (const Region& region : construct_.regions) {
      for (const NodeDef* def : region.nodes) {
        if (EffectOf(def) == Effect::kWrite) writers.push_back(def);
      }
    }
    for (size_t i = 0; i < exits.size() && !writers.empty(); ++i) {
      std::set<const NodeDef*> needed;
      for (std::vector<int> queue = {exits[i]}; !queue.empty();) {
        const int node = queue.back();
        queue.pop_back();
        for (const OutputName& input : frames_.inputs(node)) {
          const int source = frames_.Find(input);
          if (IsInside(input) && needed.insert(frames_.def(source)).second) queue.push_back(source);
        }
      }
      for (const NodeDef* writer : writers) {
        if (needed.contains(writer)) continue;
        Fail(Code::kUnimplemented, "the node '", NameOf(writer), "' changes a variable in a ",
             "branch or loop whose result '", frames_.name(exits[i]), "' does not wait for it. ",
             "That is not supported");
      }
    }
  }

  const Frames& frames_;
  const std::vector<int>& members_;
  Arena& arena_;
  Construct construct_;
  std::map<int, int> variables_;  // For a loop's Merges and Switches, the variable's number.
  // The inputs of the raised node: a choice's condition, the arguments, and the control inputs.
  std::vector<OutputName> selector_, passed_;
  std::set<OutputName> controls_;
  std::map<OutputName, int> passed_places_;
};

}  // namespace

bool IsLoweredControlFlow(std::string_view op) {
  return IsSwitch(op) || op == "Merge" || op == "Enter" || op == "Exit" || op == "NextIteration" ||
         op == "LoopCond";
}

RaisedGraph RaiseControlFlow(NodeDefs defs, Arena& arena) {
  RaisedGraph graph;
  if (std::ranges::none_of(defs, IsLoweredControlFlow, OpOf)) {
    graph.nodes.assign(defs.begin(), defs.end());
    return graph;
  }
  Frames frames(defs);
  std::map<int, std::vector<int>> members;
  for (int node = 0; node < std::ssize(defs); ++node) {
    if (frames.depth(node) > 0) members[frames.ConstructOf(node)].push_back(node);
  }
  // A construct takes the place of its last node, so that the order stays as far as it can.
  for (int node = 0; node < std::ssize(defs); ++node) {
    if (frames.depth(node) == 0) {
      graph.nodes.push_back(defs[node]);
    } else if (const auto& own = members[frames.ConstructOf(node)]; node == own.back()) {
      Raiser(frames, own, arena).AddTo(graph);
    }
  }
  return graph;
}

}  // namespace tf
