#include "tensorflow/core/exchange/saved_model.h"

#include <algorithm>
#include <map>

#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/graph.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"
#include "tensorflow/core/protos/protobuf/meta_graph.upb.h"
#include "tensorflow/core/protos/protobuf/saved_model.upb.h"
#include "tensorflow/core/protos/protobuf/saver.upb.h"

namespace tf {
namespace {

using MetaGraph = tensorflow_MetaGraphDef;
using Names = std::vector<std::string_view>;

constexpr std::string_view kInitSignature = "__saved_model_init_op";

MetaGraph* Choose(tensorflow_SavedModel* model, const std::set<std::string>& tags) {
  std::string offered;
  for (const MetaGraph* graph : Items(tensorflow_SavedModel_meta_graphs, model)) {
    std::set<std::string> own;
    offered += " {";
    for (const upb_StringView tag : Items(tensorflow_MetaGraphDef_MetaInfoDef_tags,
                                          tensorflow_MetaGraphDef_meta_info_def(graph))) {
      offered += Join({own.empty() ? "" : ", ", View(tag)});
      own.emplace(View(tag));
    }
    offered += "}";
    if (own == tags) return const_cast<MetaGraph*>(graph);
  }
  if (offered.empty()) Fail(Code::kDataLoss, "it has no graph, so it is cut short");
  Fail(Code::kNotFound, "no graph has the given tags. Those that it has are", offered);
}

void AddTensors(const tensorflow_TensorInfo* info, Names& names) {
  if (const auto* sparse = tensorflow_TensorInfo_coo_sparse(info)) {
    names.push_back(View(tensorflow_TensorInfo_CooSparse_indices_tensor_name(sparse)));
    names.push_back(View(tensorflow_TensorInfo_CooSparse_values_tensor_name(sparse)));
    names.push_back(View(tensorflow_TensorInfo_CooSparse_dense_shape_tensor_name(sparse)));
  } else if (const auto* composite = tensorflow_TensorInfo_composite_tensor(info)) {
    for (const auto* part : Items(tensorflow_TensorInfo_CompositeTensor_components, composite))
      AddTensors(part, names);
  } else {
    names.push_back(View(tensorflow_TensorInfo_name(info)));
  }
}

Names TensorsOf(const tensorflow_SignatureDef* signature) {
  Names names;
  upb_StringView key;
  const tensorflow_TensorInfo* info;
  for (const auto next :
       {tensorflow_SignatureDef_inputs_next, tensorflow_SignatureDef_outputs_next}) {
    for (size_t at = kUpb_Map_Begin; next(signature, &key, &info, &at);) AddTensors(info, names);
  }
  return names;
}

const tensorflow_CollectionDef* Collection(const MetaGraph* meta, std::string_view name) {
  tensorflow_CollectionDef* found = nullptr;
  return tensorflow_MetaGraphDef_collection_def_get(meta, Borrow(name), &found) ? found : nullptr;
}

Names Initializers(const MetaGraph* meta) {
  tensorflow_SignatureDef* signature = nullptr;
  if (tensorflow_MetaGraphDef_signature_def_get(meta, Borrow(kInitSignature), &signature))
    return TensorsOf(signature);
  const tensorflow_CollectionDef* listed = Collection(meta, "saved_model_main_op");
  if (listed == nullptr) listed = Collection(meta, "legacy_init_op");
  if (listed == nullptr) return {};
  Names names;
  for (const upb_StringView name :
       Items(tensorflow_CollectionDef_NodeList_value, tensorflow_CollectionDef_node_list(listed)))
    names.push_back(View(name));
  return names;
}

// For each tensor that is fed the path of an asset, that path.
std::map<std::string_view, std::string> AssetPaths(const MetaGraph* meta, const std::string& folder,
                                                   Arena& arena) {
  const auto own = Items(tensorflow_MetaGraphDef_asset_file_def, meta);
  std::vector<const tensorflow_AssetFileDef*> assets(own.begin(), own.end());
  if (const auto* listed = Collection(meta, "saved_model_assets"); listed && assets.empty()) {
    for (const auto* any :
         Items(tensorflow_CollectionDef_AnyList_value, tensorflow_CollectionDef_any_list(listed)))
      assets.push_back(
          TF_PARSE(AssetFileDef, View(tensorflow_CollectionDef_Any_value(any)), arena));
  }
  std::map<std::string_view, std::string> paths;
  for (const tensorflow_AssetFileDef* asset : assets) {
    const std::string_view name = View(tensorflow_AssetFileDef_filename(asset));
    std::string parts = Join({"/", name, "/"});
    std::ranges::replace(parts, '\\', '/');
    Require(!parts.starts_with("//") && parts.find("/../") == parts.npos, "the asset '", name,
            "' lies outside the model's folder");
    const tensorflow_TensorInfo* info = tensorflow_AssetFileDef_tensor_info(asset);
    Require(info != nullptr, "the asset '", name, "' has no tensor");
    paths[View(tensorflow_TensorInfo_name(info))] = JoinPath(JoinPath(folder, "assets"), name);
  }
  return paths;
}

// The nodes that `roots` depend on, in the graph's order. The rest is for training and saving.
std::vector<tensorflow_NodeDef*> NeededBy(Names roots, tensorflow_GraphDef* graph) {
  size_t count = 0;
  tensorflow_NodeDef** all = tensorflow_GraphDef_mutable_node(graph, &count);
  std::map<std::string_view, size_t> places;
  for (size_t i = 0; i < count; ++i) places[View(tensorflow_NodeDef_name(all[i]))] = i;
  std::vector<bool> is_needed(count);
  for (size_t i = 0; i < roots.size(); ++i) {
    const auto place = places.find(NodeOf(roots[i]));
    Require(place != places.end(), "there is no node '", roots[i], "'");
    if (is_needed[place->second]) continue;
    is_needed[place->second] = true;
    for (const upb_StringView input : Items(tensorflow_NodeDef_input, all[place->second]))
      roots.push_back(View(input));
  }
  std::vector<tensorflow_NodeDef*> needed;
  for (size_t i = 0; i < count; ++i) {
    if (is_needed[i]) needed.push_back(all[i]);
  }
  return needed;
}

// The bytes of a GraphDef with only what `roots` need. This changes `meta`.
std::string ServingGraph(MetaGraph* meta, const Names& roots, Arena& arena) {
  tensorflow_GraphDef* graph = Checked(tensorflow_MetaGraphDef_mutable_graph_def(meta, arena));
  std::vector<tensorflow_NodeDef*> nodes = NeededBy(roots, graph);
  Require(!nodes.empty(), "it has no signature");
  for (tensorflow_NodeDef* node : nodes) tensorflow_NodeDef_set_device(node, Borrow(""));
  std::ranges::copy(nodes, Checked(tensorflow_GraphDef_resize_node(graph, nodes.size(), arena)));
  return TF_SERIALIZE(GraphDef, graph);
}

const Node* Find(std::string_view name, const Graph& graph) {
  const Node* node = graph.Find(NodeOf(name));
  Require(node != nullptr, "the node '", name, "' lies within a branch or a loop");
  return node;
}

void Run(const Names& targets, const std::map<std::string_view, std::string>& fed,
         const RunOptions& options, const Graph& graph, Session& session) {
  std::vector<Edge> feeds;
  std::vector<Tensor> values;
  for (const auto& [name, text] : fed) {
    feeds.push_back({Find(name, graph), 0});
    values.push_back(Tensor::String(text));
  }
  std::vector<const Node*> nodes;
  for (const std::string_view name : targets) nodes.push_back(Find(name, graph));
  session.Run(feeds, values, {}, nodes, options);
}

}  // namespace

std::string LoadSavedModel(const std::string& folder, const std::set<std::string>& tags,
                           const RunOptions& options, Graph& graph, FunctionLibrary& library,
                           Session& session) {
  const std::string path = JoinPath(folder, "saved_model.pb"), bytes = ReadWholeFile(path);
  try {
    Arena arena;
    MetaGraph* meta = Choose(TF_PARSE(SavedModel, bytes, arena), tags);
    std::string described = TF_SERIALIZE(MetaGraphDef, meta);
    std::map<std::string_view, std::string> fed = AssetPaths(meta, folder, arena);
    const Names initializers = Initializers(meta);
    Names restore, roots = initializers;
    if (const tensorflow_SaverDef* saver = tensorflow_MetaGraphDef_saver_def(meta)) {
      roots.push_back(restore.emplace_back(View(tensorflow_SaverDef_restore_op_name(saver))));
      fed[View(tensorflow_SaverDef_filename_tensor_name(saver))] =
          JoinPath(JoinPath(folder, "variables"), "variables");
    }
    for (const auto& [name, value] : fed) roots.push_back(name);
    upb_StringView key;
    const tensorflow_SignatureDef* signature;
    for (size_t at = kUpb_Map_Begin;
         tensorflow_MetaGraphDef_signature_def_next(meta, &key, &signature, &at);) {
      if (View(key) == "__saved_model_train_op") continue;
      for (const std::string_view name : TensorsOf(signature)) roots.push_back(name);
    }
    ImportGraphDef(ServingGraph(meta, roots, arena), {}, graph, library);
    Run(restore, fed, options, graph, session);
    Run(initializers, fed, options, graph, session);
    return described;
  } catch (Error& error) {
    error.AddContext(Join({"'", path, "'"}));
    throw;
  }
}

}  // namespace tf
