#include "tensorflow/c/tf_function.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "tensorflow/c/graph_state.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/function.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"
#include "tensorflow/core/runtime/graph_gradients.h"

struct TF_Function {
  std::string name;
  std::string definition;  // A serialized FunctionDef.
  // Likewise, those that it calls and that the user cannot name, such as TF_AddGradients makes.
  std::vector<std::string> helpers;
};

namespace tf {
namespace {

// Copies a part of a graph into a function.
class Extractor {
 public:
  explicit Extractor(const Graph& source) : source_(source) { body_.graph = graph_; }

  // It takes any shape, as in TensorFlow.
  void AddArgument(Edge input) {
    source_.CheckOwns(input);
    Require(!arguments_.contains(input), "'", input.node->name, ":", input.index,
            "' is an input twice");
    const Attrs attrs{{"dtype", input.spec().dtype},
                      {"_held_type", static_cast<int>(input.spec().contents.dtype)}};
    body_.arguments.push_back(
        {&graph_->AddNode(graph_->UnusedName(input.node->name), FindOp("Placeholder"), {}, attrs),
         0});
    arguments_[input] = body_.arguments.back();
    copies_[input.node] = body_.arguments.back().node;
  }

  // All nodes but those of the arguments.
  std::vector<const Node*> OtherNodes() const {
    for (const auto& [input, copy] : arguments_) {
      Require(input.node->outputs.size() == 1, "node '", input.node->name,
              "' gives an input and has other outputs, so list the function's nodes");
    }
    std::vector<const Node*> nodes = NodesOf(source_);
    std::erase_if(nodes, [&](const Node* node) { return copies_.contains(node); });
    return nodes;
  }

  void AddNodes(std::vector<const Node*> nodes) {
    for (const Node* node : nodes) source_.CheckOwns(node);
    std::ranges::sort(nodes, {}, &Node::id);
    for (const Node* node : nodes) {
      NewNode copy{graph_->UnusedName(node->name),
                   &node->call.op(),
                   {},
                   node->call.attrs(),
                   {},
                   node->device};
      for (const Edge input : node->inputs) copy.inputs.push_back(CopyOf(input));
      for (const Node* input : node->control_inputs) copy.control_inputs.push_back(CopyOf(input));
      copies_[node] = inner_[node] = AddNode(*graph_, std::move(copy));
    }
  }

  Edge CopyOf(Edge edge) const {
    source_.CheckOwns(edge);
    if (arguments_.contains(edge)) return arguments_.at(edge);
    Require(inner_.contains(edge.node), "'", edge.node->name, ":", edge.index,
            "' is neither an input of the function nor computed in it");
    return {inner_.at(edge.node), edge.index};
  }

  const Node* CopyOf(const Node* node) const {
    source_.CheckOwns(node);
    Require(copies_.contains(node), "node '", node->name, "' is not in the function");
    return copies_.at(node);
  }

  FunctionBody& body() { return body_; }

 private:
  const Graph& source_;
  const std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  FunctionBody body_;
  std::map<Edge, Edge> arguments_;
  std::map<const Node*, const Node*> inner_, copies_;  // The second has the arguments' nodes too.
};

std::vector<std::string> NamesFromC(const char* const* names, int count) {
  return names != nullptr ? std::vector<std::string>(names, names + count)
                          : std::vector<std::string>();
}

TF_Function* Define(const FunctionBody& body, const FunctionLabels& labels,
                    const FunctionLibrary& known, bool append_hash) {
  Arena arena;
  Exporter exporter(arena, &known);
  tensorflow_FunctionDef* proto = exporter.FunctionDef(body, labels);
  TF_Function function{body.name};
  if (append_hash) {
    const size_t hash = std::hash<std::string>()(TF_SERIALIZE(FunctionDef, proto));
    function.name = Join({body.name, "_", static_cast<int64_t>(hash >> 1)});
    tensorflow_OpDef_set_name(tensorflow_FunctionDef_mutable_signature(proto, arena),
                              Borrow(function.name));
  }
  function.definition = TF_SERIALIZE(FunctionDef, proto);
  for (const auto* helper : Items(tensorflow_FunctionDefLibrary_function, exporter.library())
                                .subspan(known.entries().size())) {
    function.helpers.push_back(TF_SERIALIZE(FunctionDef, helper));
  }
  return new TF_Function(std::move(function));
}

std::string GradientPrefix(const Graph& graph, const char* asked) {
  if (asked != nullptr) {
    Require(IsValidNodeName(asked) && !PrefixIsInUse(graph, asked), "the prefix '", asked,
            "' is invalid or in use");
    return asked;
  }
  std::string prefix = "gradients";
  for (int n = 1; PrefixIsInUse(graph, prefix); ++n) prefix = Join({"gradients_", n});
  return prefix;
}

}  // namespace

void AddFunction(FunctionLibrary& library, const TF_Function* function) {
  Require(function != nullptr, "the function is null");
  Arena arena;
  library.Add(TF_PARSE(FunctionDef, function->definition, arena));
  for (const std::string& helper : function->helpers)
    library.Add(TF_PARSE(FunctionDef, helper, arena));
}

}  // namespace tf

TF_Function* TF_GraphToFunction(const TF_Graph* fn_body, const char* fn_name,
                                unsigned char append_hash, int num_opers,
                                const TF_Operation* const* opers, int ninputs,
                                const TF_Output* inputs, int noutputs, const TF_Output* outputs,
                                const char* const* output_names, const TF_FunctionOptions* opts,
                                const char* description, TF_Status* status) {
  return TF_GraphToFunctionWithControlOutputs(fn_body, fn_name, append_hash, num_opers, opers,
                                              ninputs, inputs, noutputs, outputs, output_names, 0,
                                              nullptr, nullptr, opts, description, status);
}

TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* fn_body, const char* fn_name, unsigned char append_hash, int num_opers,
    const TF_Operation* const* opers, int ninputs, const TF_Output* inputs, int noutputs,
    const TF_Output* outputs, const char* const* output_names, int ntargets,
    const TF_Operation* const* targets, const char* const* target_names, const TF_FunctionOptions*,
    const char* description, TF_Status* status) {
  return tf::Guarded(status, [&] {
    tf::Require(fn_name != nullptr && tf::IsValidNodeName(fn_name),
                "the function needs a valid name");
    const std::lock_guard lock(fn_body->state->mutex);
    tf::Extractor extractor(*fn_body->state->graph);
    for (const tf::Edge input : tf::EdgesFromC(inputs, ninputs)) extractor.AddArgument(input);
    extractor.AddNodes(num_opers == -1 ? extractor.OtherNodes() : tf::NodesFromC(opers, num_opers));
    tf::FunctionBody& body = extractor.body();
    body.name = fn_name;
    for (const tf::Edge output : tf::EdgesFromC(outputs, noutputs))
      body.results.push_back(extractor.CopyOf(output));
    for (const tf::Node* target : tf::NodesFromC(targets, ntargets))
      body.targets.push_back(extractor.CopyOf(target));
    const tf::FunctionLabels labels{
        tf::NamesFromC(output_names, noutputs), tf::NamesFromC(target_names, ntargets),
        description != nullptr ? description : "", /*keep_unused_nodes=*/true};
    return tf::Define(body, labels, fn_body->state->library, append_hash);
  });
}

TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t proto_len, TF_Status* status) {
  return tf::Guarded(status, [&] {
    tf::Arena arena;
    tf::FunctionLibrary library;
    library.Add(TF_PARSE(FunctionDef, tf::BytesFromC(proto, proto_len), arena));
    const auto& [name, entry] = *library.entries().begin();
    return new TF_Function{name, *entry.definition};
  });
}

void TF_DeleteFunction(TF_Function* func) { delete func; }

const char* TF_FunctionName(TF_Function* func) { return func->name.c_str(); }

void TF_FunctionToFunctionDef(TF_Function* func, TF_Buffer* output, TF_Status* status) {
  tf::Guard(status, [&] { tf::FillBuffer(output, func->definition); });
}

void TF_FunctionSetAttrValueProto(TF_Function* func, const char* attr_name, const void* proto,
                                  size_t proto_len, TF_Status* status) {
  tf::Guard(status, [&] {
    tf::Arena arena;
    auto* function = TF_PARSE(FunctionDef, func->definition, arena);
    auto* value = TF_PARSE(AttrValue, tf::BytesFromC(proto, proto_len), arena);
    tf::Checked(tensorflow_FunctionDef_attr_set(function, tf::Borrow(attr_name), value, arena));
    func->definition = TF_SERIALIZE(FunctionDef, function);
  });
}

void TF_FunctionGetAttrValueProto(TF_Function* func, const char* attr_name, TF_Buffer* output,
                                  TF_Status* status) {
  tf::Guard(status, [&] {
    tf::Arena arena;
    tensorflow_AttrValue* value = nullptr;
    tf::Require(tensorflow_FunctionDef_attr_get(TF_PARSE(FunctionDef, func->definition, arena),
                                                tf::Borrow(attr_name), &value),
                "Function '", func->name, "' has no attr named '", attr_name, "'.");
    tf::FillBuffer(output, TF_SERIALIZE(AttrValue, value));
  });
}

void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* func, const TF_Function* grad,
                          TF_Status* status) {
  tf::Guard(status, [&] {
    const std::lock_guard lock(graph->state->mutex);
    tf::FunctionLibrary library = graph->state->library;
    tf::AddFunction(library, func);
    if (grad != nullptr) {
      tf::AddFunction(library, grad);
      library.SetGradient(func->name, grad->name);
    }
    graph->state->library = std::move(library);
  });
}

int TF_GraphNumFunctions(TF_Graph* graph) {
  const std::lock_guard lock(graph->state->mutex);
  return std::ssize(graph->state->library.entries());
}

int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** funcs, int max_func, TF_Status* status) {
  int count = 0;
  tf::Guard(status, [&] {
    const std::lock_guard lock(graph->state->mutex);
    for (const auto& [name, entry] : graph->state->library.entries()) {
      if (count >= max_func) break;
      funcs[count] = new TF_Function{name, *entry.definition};
      ++count;
    }
  });
  return count;
}

void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx, TF_Output* dx,
                     TF_Status* status, TF_Output* dy) {
  TF_AddGradientsWithPrefix(graph, nullptr, y, ny, x, nx, dx, status, dy);
}

void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y, int ny,
                               TF_Output* x, int nx, TF_Output* dx, TF_Status* status,
                               TF_Output* dy) {
  tf::Guard(status, [&] {
    const std::lock_guard lock(graph->state->mutex);
    tf::Graph& target = *graph->state->graph;
    const auto owned = [&](const TF_Output* outputs, int count) {
      const std::vector<tf::Edge> edges = tf::EdgesFromC(outputs, count);
      for (const tf::Edge edge : edges) target.CheckOwns(edge);
      return edges;
    };
    const std::vector<tf::Edge> xs = owned(x, nx);
    const std::vector<tf::Edge> gradients =
        tf::AddGradients(target, tf::GradientPrefix(target, prefix), owned(y, ny), xs,
                         owned(dx, dx != nullptr ? ny : 0));
    for (int i = 0; i < nx; ++i) {
      tf::Require(gradients[i].node != nullptr, "no gradient reaches node '", xs[i].node->name,
                  "'");
    }
    std::ranges::transform(gradients, dy, tf::EdgeToC);
  });
}
