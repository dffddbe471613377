#include "tensorflow/core/grappler/rewriter.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/platform/error.h"

namespace tf::grappler {
namespace {

// More control inputs than this are gathered in a NoOp, or a chain would hand on ever more.
constexpr size_t kMaxPending = 4;
// How many ancestors are searched for a control input.
constexpr size_t kMaxAncestors = 32;

void Append(Nodes& to, const Nodes& more) { to.insert(to.end(), more.begin(), more.end()); }

bool IsEarlier(const Node* a, const Node* b) { return a->id < b->id; }

void SortUnique(Nodes& nodes) {
  std::sort(nodes.begin(), nodes.end(), IsEarlier);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

}  // namespace

bool Is(const Node& node, std::string_view op) { return node.call.op().name == op; }

const Tensor* ConstantOf(Edge edge) {
  const bool is_constant = Is(*edge.node, "Const") && edge.node->control_inputs.empty();
  return is_constant ? edge.spec().value.get() : nullptr;
}

const AttrValue& Draft::attr(std::string_view attr_name) const {
  for (const Attr& entry : attrs) {
    if (entry.name == attr_name) return entry.value;
  }
  Fail(Code::kInternal, op->name, " has no attr '", attr_name, "'");
}

void Draft::Set(std::string_view attr_name, AttrValue value) {
  std::erase_if(attrs, [&](const Attr& entry) { return entry.name == attr_name; });
  attrs.push_back({attr_name, std::move(value)});
}

void Draft::Become(const Op& other) {
  op = &other;
  std::erase_if(attrs, [&](const Attr& entry) {
    return std::ranges::find(other.attrs, entry.name, &AttrDef::name) == other.attrs.end();
  });
}

void Draft::SkipInput(int i) {
  Append(after, inputs[i].node->control_inputs);
  inputs[i] = inputs[i].node->inputs[0];
}

std::vector<Operand> Draft::operands() const {
  std::vector<Operand> all;
  for (const Edge input : inputs) all.push_back(input.operand());
  return all;
}

std::vector<TensorSpec> Draft::InferOutputs() const {
  const std::vector<Operand> all = operands();
  return OpCall(*op, all, attrs).InferOutputs(all, /*for_graph=*/true);
}

Edge Images::Use(Edge old, Nodes& after) const {
  if (const auto found = fed_.find(old); found != fed_.end()) return found->second;
  const Image& image = images_[old.node->id];
  Append(after, image.pending);
  return image.outputs[old.index];
}

void Images::Await(const Node& old, Nodes& after) const {
  const Image& image = images_[old.id];  // It is empty for a placeholder that is fed.
  Append(after, image.pending);
  if (image.node != nullptr) return after.push_back(image.node);
  for (const Edge output : image.outputs) after.push_back(output.node);
}

Draft Images::DraftOf(const Node& old) const {
  Draft draft{old.name, &old.call.op(), {}, old.call.attrs(), {}, old.device};
  for (const Edge input : old.inputs) draft.inputs.push_back(Use(input, draft.after));
  for (const Node* input : old.control_inputs) Await(*input, draft.after);
  return draft;
}

Rewriter::Rewriter(const Subgraph& source)
    : source_(source),
      nodes_(source.Nodes()),
      graph_(std::make_shared<Graph>()),
      images_(*source.graph) {
  for (const Edge feed : source.feeds) {
    const bool is_taken =
        feed.index > 0 || std::binary_search(nodes_.begin(), nodes_.end(), feed.node, IsEarlier);
    const Node& placeholder =
        graph_->AddNode(is_taken ? NewName(feed.node->name, "fed") : feed.node->name,
                        FindOp("Placeholder"), {}, PlaceholderAttrs(feed.operand()));
    images_.Feed(feed, feeds_.emplace_back(&placeholder, 0));
  }
}

Image Rewriter::Add(Draft draft) {
  SortUnique(draft.after);
  Image image;
  image.node = &graph_->AddNode(std::move(draft.name), *draft.op, std::move(draft.inputs),
                                draft.attrs, std::move(draft.after), std::move(draft.device));
  for (int i = 0; i < std::ssize(image.node->outputs); ++i)
    image.outputs.push_back({image.node, i});
  return image;
}

Edge Rewriter::AddConstant(std::string name, const Tensor& value, std::string device) {
  const Attrs attrs = {{"dtype", value.dtype()}, {"value", value}};
  return {&graph_->AddNode(std::move(name), FindOp("Const"), {}, attrs, {}, std::move(device)), 0};
}

Image Rewriter::Replace(Draft draft, std::vector<Edge> outputs) {
  // Users of one output do not wait for the others.
  draft.inputs = outputs.size() == 1 ? outputs : std::vector<Edge>();
  Tidy(draft);
  if (draft.after.size() > kMaxPending) {
    std::string name = draft.Is("NoOp") ? draft.name : NewName(draft.name, "after");
    draft.after = {Add({std::move(name), &FindOp("NoOp"), {}, {}, draft.after, draft.device}).node};
  }
  return {std::move(outputs), std::move(draft.after)};
}

std::string Rewriter::NewName(std::string_view base, std::string_view suffix) {
  std::string name = Join({base, "/", suffix});
  while (graph_->Find(name) != nullptr || source_.graph->Find(name) != nullptr) {
    name = Join({base, "/", suffix, "_", ++names_made_});
  }
  return name;
}

void Rewriter::Tidy(Draft& draft) const {
  if (draft.after.empty()) return;
  SortUnique(draft.after);
  Nodes ancestors;
  for (const Edge input : draft.inputs) ancestors.push_back(input.node);
  for (size_t i = 0; i < ancestors.size() && ancestors.size() < kMaxAncestors; ++i) {
    const Node& node = *ancestors[i];
    if (node.inputs.size() + node.control_inputs.size() > kMaxAncestors) continue;
    for (const Edge input : node.inputs) ancestors.push_back(input.node);
    Append(ancestors, node.control_inputs);
  }
  SortUnique(ancestors);
  std::erase_if(draft.after, [&](const Node* node) {
    return node->id < std::ssize(feeds_) || ConstantOf({node, 0}) != nullptr ||
           std::binary_search(ancestors.begin(), ancestors.end(), node, IsEarlier);
  });
}

std::optional<Device> Rewriter::DeviceFor(const std::string& device) {
  const auto [entry, is_new] = devices_.try_emplace(device);
  try {
    if (is_new) entry->second = PlaceValue(Tensor::Scalar(DType::kFloat32, 0), device).device();
  } catch (const Error&) {
    // The node stays as it is, and reports this when it runs.
  }
  return entry->second;
}

Subgraph Rewriter::Finish() {
  Subgraph result{graph_, feeds_};
  for (const Edge fetch : source_.fetches) {
    result.fetches.push_back(images_.Use(fetch, result.targets));
  }
  for (const Node* target : source_.targets) images_.Await(*target, result.targets);
  SortUnique(result.targets);
  return result;
}

Subgraph Rewriter::CopyAll() {
  for (const Node* node : nodes_) images_.Set(*node, Add(images_.DraftOf(*node)));
  return Finish();
}

}  // namespace tf::grappler
