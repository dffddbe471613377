// Nodes never change, so a pass copies a graph node by node, and alters what it likes on the way.

#ifndef TENSORFLOW_CORE_GRAPPLER_REWRITER_H_
#define TENSORFLOW_CORE_GRAPPLER_REWRITER_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/subgraph.h"

namespace tf::grappler {

using Nodes = std::vector<const Node*>;

bool Is(const Node& node, std::string_view op);

// The value of a Const that waits for nothing, or else null. It may be on any device.
const Tensor* ConstantOf(Edge edge);

// A node that is about to be added. Its inputs are in the new graph.
struct Draft {
  bool Is(std::string_view op_name) const { return op->name == op_name; }
  const AttrValue& attr(std::string_view attr_name) const;
  void Set(std::string_view attr_name, AttrValue value);
  // Changes the op, and drops the attrs that the new one lacks.
  void Become(const Op& other);
  // Takes the first input of the node that gives input `i` in its place.
  void SkipInput(int i);
  std::vector<Operand> operands() const;
  std::vector<TensorSpec> InferOutputs() const;

  std::string name;
  const Op* op;
  std::vector<Edge> inputs;
  Attrs attrs;
  Nodes after;  // Control inputs.
  std::string device;
};

// What has become of a node. If it is gone, its users take over what it had to wait for.
struct Image {
  std::vector<Edge> outputs;
  Nodes pending;               // Whatever uses an output, or waits for the node, waits for these.
  const Node* node = nullptr;  // Its copy, if it has one.
};

// The images of the nodes of one graph.
class Images {
 public:
  explicit Images(const Graph& graph) : images_(graph.size()) {}

  void Feed(Edge old, Edge value) { fed_[old] = value; }
  void Set(const Node& old, Image image) { images_[old.id] = std::move(image); }

  // These add to `after` what a user of the edge, or a successor of the node, must wait for.
  Edge Use(Edge old, Nodes& after) const;
  void Await(const Node& old, Nodes& after) const;

  Draft DraftOf(const Node& old) const;

 private:
  std::vector<Image> images_;
  std::map<Edge, Edge> fed_;
};

// Builds the new graph, which starts with a placeholder for each feed.
class Rewriter {
 public:
  explicit Rewriter(const Subgraph& source);

  // The nodes of the source that are needed. Each must get an image before its users do.
  const Nodes& nodes() const { return nodes_; }
  Images& images() { return images_; }
  int size() const { return graph_->size(); }

  Image Add(Draft draft);
  Edge AddConstant(std::string name, const Tensor& value, std::string device);
  // The image of a node that gives way to `outputs`.
  Image Replace(Draft draft, std::vector<Edge> outputs);
  // A name that neither graph has.
  std::string NewName(std::string_view base, std::string_view suffix);

  // Sorts the control inputs, and drops those that wait for nothing or that the inputs imply.
  void Tidy(Draft& draft) const;

  // Where floating-point work goes that asks for `device`; nothing if that is an error.
  std::optional<Device> DeviceFor(const std::string& device);

  Subgraph Finish();
  Subgraph CopyAll();

 private:
  const Subgraph& source_;
  const Nodes nodes_;
  const std::shared_ptr<Graph> graph_;
  Images images_;
  std::vector<Edge> feeds_;
  std::map<std::string, std::optional<Device>> devices_;
  int64_t names_made_ = 0;
};

}  // namespace tf::grappler

#endif  // TENSORFLOW_CORE_GRAPPLER_REWRITER_H_
