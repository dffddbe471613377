#include "tensorflow/c/tf_graph_def.h"

#include <algorithm>
#include <exception>
#include <new>

#include "tensorflow/c/graph_state.h"
#include "tensorflow/core/exchange/api_def_map.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/exchange/op_list.h"
#include "tensorflow/core/protos/framework/function.upb.h"
#include "tensorflow/core/protos/framework/op_def.upb.h"
#include "tensorflow/core/protos/framework/versions.upb.h"

struct TF_ImportGraphDefOptions {
  tf::ImportOptions options;
  bool ran_out_of_memory = false;  // The setters have no status.

  void Change(tf::FunctionRef<void()> change) noexcept {
    try {
      change();
    } catch (const std::exception&) {
      ran_out_of_memory = true;
    }
  }
};

struct TF_ImportGraphDefResults {
  tf::ImportResults results;
  std::vector<TF_Output> outputs;
  std::vector<TF_Operation*> opers;
  std::vector<const char*> missing_names;
  std::vector<int> missing_indices;
};

struct TF_ApiDefMap {
  tf::ApiDefMap map;
  std::mutex mutex;
  bool was_read = false;
};

namespace {

using Options = TF_ImportGraphDefOptions;

std::unique_ptr<TF_ImportGraphDefResults> Import(TF_Graph* graph, const TF_Buffer* graph_def,
                                                 const Options* opts) {
  if (opts != nullptr && opts->ran_out_of_memory) throw std::bad_alloc();
  auto out = std::make_unique<TF_ImportGraphDefResults>();
  const std::lock_guard lock(graph->state->mutex);
  out->results = tf::ImportGraphDef(tf::BytesFromC(graph_def),
                                    opts != nullptr ? opts->options : tf::ImportOptions(),
                                    *graph->state->graph, graph->state->library);
  for (const tf::Edge edge : out->results.outputs) out->outputs.push_back(tf::EdgeToC(edge));
  for (const tf::Node* node : out->results.nodes) out->opers.push_back(tf::NodeToC(node));
  for (const auto& [name, index] : out->results.missing_inputs) {
    out->missing_names.push_back(name.c_str());
    out->missing_indices.push_back(index);
  }
  return out;
}

}  // namespace

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* output, TF_Status* status) {
  tf::Guard(status, [&] {
    const std::lock_guard lock(graph->state->mutex);
    tf::FillBuffer(output, tf::SerializeGraph(*graph->state->graph, &graph->state->library));
  });
}

void TF_OperationToNodeDef(TF_Operation* oper, TF_Buffer* output, TF_Status* status) {
  tf::Guard(status, [&] { tf::FillBuffer(output, tf::SerializeNode(*tf::NodeFromC(oper))); });
}

void TF_GraphVersions(TF_Graph*, TF_Buffer* output, TF_Status* status) {
  tf::Guard(status, [&] {
    tf::Arena arena;
    tf::FillBuffer(output, TF_SERIALIZE(VersionDef, tf::Versions(arena)));
  });
}

Options* TF_NewImportGraphDefOptions() { return new (std::nothrow) Options; }

void TF_DeleteImportGraphDefOptions(Options* opts) { delete opts; }

void TF_ImportGraphDefOptionsSetPrefix(Options* opts, const char* prefix) {
  opts->Change([&] { opts->options.prefix = prefix; });
}

void TF_ImportGraphDefOptionsSetDefaultDevice(Options* opts, const char* device) {
  opts->Change([&] { opts->options.default_device = device; });
}

void TF_ImportGraphDefOptionsSetUniquifyNames(Options* opts, unsigned char uniquify) {
  opts->options.uniquify_names = uniquify;
}

void TF_ImportGraphDefOptionsSetUniquifyPrefix(Options* opts, unsigned char uniquify) {
  opts->options.uniquify_prefix = uniquify;
}

void TF_ImportGraphDefOptionsAddInputMapping(Options* opts, const char* name, int index,
                                             TF_Output dst) {
  opts->Change([&] { opts->options.input_map[{name, index}] = tf::EdgeFromC(dst); });
}

void TF_ImportGraphDefOptionsRemapControlDependency(Options* opts, const char* name,
                                                    TF_Operation* dst) {
  TF_ImportGraphDefOptionsAddInputMapping(opts, name, tf::kControlIndex, {dst, tf::kControlIndex});
}

void TF_ImportGraphDefOptionsAddControlDependency(Options* opts, TF_Operation* oper) {
  opts->Change([&] { opts->options.control_dependencies.push_back(tf::NodeFromC(oper)); });
}

void TF_ImportGraphDefOptionsAddReturnOutput(Options* opts, const char* name, int index) {
  opts->Change([&] { opts->options.return_outputs.emplace_back(name, index); });
}

int TF_ImportGraphDefOptionsNumReturnOutputs(const Options* opts) {
  return std::ssize(opts->options.return_outputs);
}

void TF_ImportGraphDefOptionsAddReturnOperation(Options* opts, const char* name) {
  opts->Change([&] { opts->options.return_nodes.emplace_back(name); });
}

int TF_ImportGraphDefOptionsNumReturnOperations(const Options* opts) {
  return std::ssize(opts->options.return_nodes);
}

void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results, int* count,
                                           TF_Output** outputs) {
  *count = std::ssize(results->outputs);
  *outputs = results->outputs.data();
}

void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results, int* count,
                                              TF_Operation*** opers) {
  *count = std::ssize(results->opers);
  *opers = results->opers.data();
}

void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults* results,
                                                        int* count, const char*** names,
                                                        int** indices) {
  *count = std::ssize(results->missing_names);
  *names = results->missing_names.data();
  *indices = results->missing_indices.data();
}

void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results) { delete results; }

void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def, const Options* options,
                            TF_Status* status) {
  tf::Guard(status, [&] { Import(graph, graph_def, options); });
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(TF_Graph* graph,
                                                            const TF_Buffer* graph_def,
                                                            const Options* options,
                                                            TF_Status* status) {
  return tf::Guarded(status, [&] { return Import(graph, graph_def, options).release(); });
}

void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph, const TF_Buffer* graph_def,
                                             const Options* options, TF_Output* outputs, int count,
                                             TF_Status* status) {
  tf::Guard(status, [&] {
    const int asked = options != nullptr ? TF_ImportGraphDefOptionsNumReturnOutputs(options) : 0;
    tf::Require(std::ssize(tf::SpanFromC(outputs, count)) == asked, "the options ask for ", asked,
                " outputs, not ", count);
    std::ranges::copy(Import(graph, graph_def, options)->outputs, outputs);
  });
}

TF_Buffer* TF_GetAllOpList() {
  return tf::Guarded(nullptr, [] { return tf::NewBuffer(tf::SerializeAllOps()); });
}

void TF_GraphGetOpDef(TF_Graph* graph, const char* op_name, TF_Buffer* output, TF_Status* status) {
  tf::Guard(status, [&] {
    const std::lock_guard lock(graph->state->mutex);
    const auto& functions = graph->state->library.entries();
    const auto found = functions.find(op_name);
    if (found == functions.end())
      return tf::FillBuffer(output, tf::SerializeOpDef(tf::FindOp(op_name)));
    tf::Arena arena;
    const auto* function = TF_PARSE(FunctionDef, *found->second.definition, arena);
    tf::FillBuffer(output, TF_SERIALIZE(OpDef, tensorflow_FunctionDef_signature(function)));
  });
}

TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list, TF_Status* status) {
  return tf::Guarded(status,
                     [&] { return new TF_ApiDefMap{tf::ApiDefMap(tf::BytesFromC(op_list))}; });
}

void TF_DeleteApiDefMap(TF_ApiDefMap* map) { delete map; }

void TF_ApiDefMapPut(TF_ApiDefMap* map, const char* text, size_t length, TF_Status* status) {
  tf::Guard(status, [&] {
    const std::lock_guard lock(map->mutex);
    if (map->was_read)
      tf::Fail(tf::Code::kFailedPrecondition, "TF_ApiDefMapPut must come before TF_ApiDefMapGet");
    map->map.Put(tf::BytesFromC(text, length));
  });
}

TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* map, const char* name, size_t length, TF_Status* status) {
  return tf::Guarded(status, [&] {
    const std::lock_guard lock(map->mutex);
    map->was_read = true;
    return tf::NewBuffer(map->map.Get(tf::BytesFromC(name, length)));
  });
}
