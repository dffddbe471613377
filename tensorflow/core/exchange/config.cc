#include "tensorflow/core/exchange/config.h"

#include <algorithm>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/threads.h"
#include "tensorflow/core/protos/message.h"
#include "tensorflow/core/protos/protobuf/config.upb.h"
#include "tensorflow/core/protos/protobuf/rewriter_config.upb.h"

namespace tf {
namespace {

void Refuse(bool is_set, const char* field) {
  if (is_set) Fail(Code::kUnimplemented, field, " is not supported; leave it unset");
}

bool HasFields(const upb_MiniTable& table, const void* message) {
  return message != nullptr && !SerializeMessage(table, message).empty();
}

struct Pass {
  std::string_view name;  // In RewriterConfig.optimizers.
  bool RewriteOptions::* flag;
  int32_t (*toggle)(const tensorflow_RewriterConfig*);
};

constexpr Pass kPasses[] = {
    {"constfold", &RewriteOptions::constant_folding, tensorflow_RewriterConfig_constant_folding},
    {"shape", &RewriteOptions::shape_optimization, tensorflow_RewriterConfig_shape_optimization},
    {"common_subgraph_elimination", &RewriteOptions::common_subgraph_elimination,
     tensorflow_RewriterConfig_common_subgraph_elimination},
    {"arithmetic", &RewriteOptions::arithmetic_optimization,
     tensorflow_RewriterConfig_arithmetic_optimization},
    {"dependency", &RewriteOptions::dependency_optimization,
     tensorflow_RewriterConfig_dependency_optimization},
    {"function", &RewriteOptions::function_optimization,
     tensorflow_RewriterConfig_function_optimization},
    {"remap", &RewriteOptions::remapping, tensorflow_RewriterConfig_remapping},
    {"pruning", &RewriteOptions::model_pruning,
     [](const tensorflow_RewriterConfig* config) -> int32_t {
       return tensorflow_RewriterConfig_disable_model_pruning(config)
                  ? tensorflow_RewriterConfig_OFF
                  : tensorflow_RewriterConfig_ON;
     }},
};

// The passes that this library lacks may be turned off, but not on.
void RefuseOtherPasses(const tensorflow_RewriterConfig* config) {
#define REFUSE_PASS(name)                                                                 \
  Refuse(tensorflow_RewriterConfig_##name(config) != tensorflow_RewriterConfig_DEFAULT && \
             tensorflow_RewriterConfig_##name(config) != tensorflow_RewriterConfig_OFF,   \
         "RewriterConfig." #name)
  REFUSE_PASS(auto_mixed_precision);
  REFUSE_PASS(auto_mixed_precision_cpu);
  REFUSE_PASS(auto_mixed_precision_mkl);
  REFUSE_PASS(auto_mixed_precision_onednn_bfloat16);
  REFUSE_PASS(debug_stripper);
  REFUSE_PASS(experimental_conditional_code_motion);
  REFUSE_PASS(implementation_selector);
  REFUSE_PASS(layout_optimizer);
  REFUSE_PASS(loop_optimization);
  REFUSE_PASS(pin_to_host_optimization);
  REFUSE_PASS(scoped_allocator_optimization);
  REFUSE_PASS(use_plugin_optimizers);
#undef REFUSE_PASS
  Refuse(tensorflow_RewriterConfig_cpu_layout_conversion(config) != 0,
         "RewriterConfig.cpu_layout_conversion");
  Refuse(
      tensorflow_RewriterConfig_memory_optimization(config) > tensorflow_RewriterConfig_NO_MEM_OPT,
      "RewriterConfig.memory_optimization");
  Refuse(HasFields(tensorflow__AutoParallelOptions_msg_init,
                   tensorflow_RewriterConfig_auto_parallel(config)),
         "RewriterConfig.auto_parallel");
  Refuse(!Items(tensorflow_RewriterConfig_custom_optimizers, config).empty(),
         "RewriterConfig.custom_optimizers");
}

RewriteOptions ReadRewriteOptions(const tensorflow_RewriterConfig* config) {
  if (config == nullptr) return {};
  RefuseOtherPasses(config);
  RewriteOptions options{.enabled = !tensorflow_RewriterConfig_disable_meta_optimizer(config),
                         .min_graph_nodes = tensorflow_RewriterConfig_min_graph_nodes(config)};
  // A list of names takes the place of the switches.
  const auto names = Items(tensorflow_RewriterConfig_optimizers, config);
  for (const Pass& pass : kPasses)
    options.*pass.flag = names.empty() && pass.toggle(config) != tensorflow_RewriterConfig_OFF;
  for (const upb_StringView name : names) {
    const Pass* pass = std::ranges::find(kPasses, View(name), &Pass::name);
    if (pass == std::end(kPasses))
      Fail(Code::kUnimplemented, "the optimizer '", View(name), "' is not supported");
    options.*pass->flag = true;
  }
  return options;
}

RewriteOptions ReadGraphOptions(const tensorflow_GraphOptions* graph) {
  if (graph == nullptr) return {};
  Refuse(tensorflow_GraphOptions_build_cost_model(graph) != 0, "GraphOptions.build_cost_model");
  Refuse(tensorflow_GraphOptions_enable_bfloat16_sendrecv(graph),
         "GraphOptions.enable_bfloat16_sendrecv");
  Refuse(tensorflow_GraphOptions_timeline_step(graph) != 0, "GraphOptions.timeline_step");
  // The other OptimizerOptions steer TensorFlow's older passes, which this library does not have.
  if (const auto* optimizer = tensorflow_GraphOptions_optimizer_options(graph)) {
    Refuse(tensorflow_OptimizerOptions_global_jit_level(optimizer) > 0,
           "OptimizerOptions.global_jit_level");
    Refuse(tensorflow_OptimizerOptions_cpu_global_jit(optimizer),
           "OptimizerOptions.cpu_global_jit");
  }
  return ReadRewriteOptions(tensorflow_GraphOptions_rewrite_options(graph));
}

SessionOptions ReadConfig(const tensorflow_ConfigProto* config) {
  Refuse(tensorflow_ConfigProto_has_cluster_def(config), "ConfigProto.cluster_def");
  Refuse(!Items(tensorflow_ConfigProto_device_filters, config).empty(),
         "ConfigProto.device_filters");
  Refuse(!Items(tensorflow_ConfigProto_session_inter_op_thread_pool, config).empty(),
         "ConfigProto.session_inter_op_thread_pool");
  Refuse(HasFields(tensorflow__RPCOptions_msg_init, tensorflow_ConfigProto_rpc_options(config)),
         "ConfigProto.rpc_options");
  Refuse(HasFields(tensorflow__ConfigProto__Experimental_msg_init,
                   tensorflow_ConfigProto_experimental(config)),
         "ConfigProto.experimental");
  Refuse(HasFields(tensorflow__GPUOptions_msg_init,
                   tensorflow_ConfigProto_pluggable_device_options(config)),
         "ConfigProto.pluggable_device_options");
  // As in TensorFlow, these mean nothing to a build without GPU support.
  const auto* gpu = tensorflow_ConfigProto_gpu_options(config);
  if (gpu != nullptr && FindBackend(Device::kGpu) != nullptr) {
    Refuse(tensorflow_GPUOptions_per_process_gpu_memory_fraction(gpu) != 0,
           "GPUOptions.per_process_gpu_memory_fraction");
    Refuse(tensorflow_GPUOptions_visible_device_list(gpu).size > 0,
           "GPUOptions.visible_device_list");
    Refuse(HasFields(tensorflow__GPUOptions__Experimental_msg_init,
                     tensorflow_GPUOptions_experimental(gpu)),
           "GPUOptions.experimental");
  }
  int32_t cpus = 1;
  tensorflow_ConfigProto_device_count_get(config, Borrow("CPU"), &cpus);
  Require(cpus > 0, "ConfigProto.device_count must allow a CPU");
  Require(tensorflow_ConfigProto_intra_op_parallelism_threads(config) >= 0,
          "ConfigProto.intra_op_parallelism_threads must not be negative");
  return {
      .rewrite = ReadGraphOptions(tensorflow_ConfigProto_graph_options(config)),
      .timeout_ms = std::max<int64_t>(0, tensorflow_ConfigProto_operation_timeout_in_ms(config))};
}

void ApplyToProcess(const tensorflow_ConfigProto* config) {
  int32_t gpus = 1;
  tensorflow_ConfigProto_device_count_get(config, Borrow("GPU"), &gpus);
  if (gpus == 0 && FindBackend(Device::kGpu) != nullptr) SetGpuVisible(false);
  if (tensorflow_ConfigProto_log_device_placement(config)) SetLogPlacement(true);
  const int threads = tensorflow_ConfigProto_intra_op_parallelism_threads(config);
  try {
    if (threads > 0) SetThreadBudget(threads);
  } catch (const Error& error) {
    // As in TensorFlow, a pool that is running keeps its size.
    if (error.code() != Code::kFailedPrecondition) throw;
  }
}

}  // namespace

SessionOptions SessionOptionsFromProto(std::string_view bytes) {
  Arena arena;
  const auto* config = TF_PARSE(ConfigProto, bytes, arena);
  const SessionOptions options = ReadConfig(config);
  ApplyToProcess(config);
  return options;
}

void CheckConfigProto(std::string_view bytes) {
  Arena arena;
  ReadConfig(TF_PARSE(ConfigProto, bytes, arena));
}

RunOptions RunOptionsFromProto(std::string_view bytes) {
  if (bytes.empty()) return {};
  Arena arena;
  const auto* run = TF_PARSE(RunOptions, bytes, arena);
  Refuse(HasFields(tensorflow__DebugOptions_msg_init, tensorflow_RunOptions_debug_options(run)),
         "RunOptions.debug_options");
  Refuse(HasFields(tensorflow__RunOptions__Experimental_msg_init,
                   tensorflow_RunOptions_experimental(run)),
         "RunOptions.experimental");
  Refuse(tensorflow_RunOptions_inter_op_thread_pool(run) > 0, "RunOptions.inter_op_thread_pool");
  Refuse(tensorflow_RunOptions_report_tensor_allocations_upon_oom(run),
         "RunOptions.report_tensor_allocations_upon_oom");
  return {.timeout_ms = std::max<int64_t>(0, tensorflow_RunOptions_timeout_in_ms(run)),
          .record_stats = tensorflow_RunOptions_trace_level(run) != tensorflow_RunOptions_NO_TRACE,
          .record_graphs = tensorflow_RunOptions_output_partition_graphs(run)};
}

}  // namespace tf
