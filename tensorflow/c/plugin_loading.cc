// Loading a filesystem plugin, and holding it to the interface.

#include <algorithm>
#include <cstring>

#include "tensorflow/c/objects.h"
#include "tensorflow/c/plugin_file_system.h"
#include "tensorflow/core/platform/os_files.h"

namespace tf {
namespace {

void Demand(bool is_there, const char* what) {
  if (!is_there) Fail(Code::kFailedPrecondition, "it must provide ", what, ", but does not");
}

void CheckAbi(const void* table, const char* name, int abi, int ours) {
  if (table == nullptr || abi == ours) return;
  Fail(Code::kFailedPrecondition, "its ", name, " has ABI ", abi, ", but this library has ABI ",
       ours, ". Compile it with the headers in tf.sysconfig.get_include()");
}

template <typename Table>
Table CopyOf(const Table* table, size_t size) {
  Table copy{};
  if (table == nullptr) return copy;
  Demand(size > 0, "the sizes of its tables (call TF_SetFilesystemVersionMetadata)");
  std::memcpy(&copy, table, std::min(size, sizeof copy) / sizeof(void*) * sizeof(void*));
  return copy;
}

void CheckAbis(const TF_FilesystemPluginOps& ops) {
  CheckAbi(ops.filesystem_ops, "TF_FilesystemOps", ops.filesystem_ops_abi, TF_FILESYSTEM_OPS_ABI);
  CheckAbi(ops.random_access_file_ops, "TF_RandomAccessFileOps", ops.random_access_file_ops_abi,
           TF_RANDOM_ACCESS_FILE_OPS_ABI);
  CheckAbi(ops.writable_file_ops, "TF_WritableFileOps", ops.writable_file_ops_abi,
           TF_WRITABLE_FILE_OPS_ABI);
  CheckAbi(ops.read_only_memory_region_ops, "TF_ReadOnlyMemoryRegionOps",
           ops.read_only_memory_region_ops_abi, TF_READ_ONLY_MEMORY_REGION_OPS_ABI);
}

PluginTables TablesOf(const TF_FilesystemPluginOps& ops, void (*free)(void*)) {
  Demand(ops.scheme != nullptr, "a scheme");
  Demand(ops.filesystem_ops != nullptr, "filesystem_ops");
  const auto system = CopyOf(ops.filesystem_ops, ops.filesystem_ops_size);
  const auto readable = CopyOf(ops.random_access_file_ops, ops.random_access_file_ops_size);
  const auto writable = CopyOf(ops.writable_file_ops, ops.writable_file_ops_size);
  const auto region = CopyOf(ops.read_only_memory_region_ops, ops.read_only_memory_region_ops_size);
  Demand(system.init != nullptr, "TF_FilesystemOps.init");
  Demand(system.cleanup != nullptr, "TF_FilesystemOps.cleanup");
  if (system.new_random_access_file || ops.random_access_file_ops)
    Demand(readable.cleanup != nullptr, "TF_RandomAccessFileOps.cleanup");
  if (system.new_writable_file || system.new_appendable_file || ops.writable_file_ops)
    Demand(writable.cleanup != nullptr, "TF_WritableFileOps.cleanup");
  if (system.new_read_only_memory_region_from_file || ops.read_only_memory_region_ops)
    Demand(region.cleanup && region.data && region.length, "all of TF_ReadOnlyMemoryRegionOps");
  return {system, readable, writable, free};
}

void Free(TF_FilesystemPluginInfo* info) {
  for (const TF_FilesystemPluginOps& ops : std::span(info->ops, info->num_schemes)) {
    void* const parts[] = {ops.scheme, ops.filesystem_ops, ops.random_access_file_ops,
                           ops.writable_file_ops, ops.read_only_memory_region_ops};
    for (void* part : parts) {
      if (part != nullptr) info->plugin_memory_free(part);
    }
  }
  info->plugin_memory_free(info->ops);
}

void Load(const std::string& library) {
  if (!FileSystemOf(library).Exists(library)) Fail(Code::kNotFound, "there is no such file");
  const os::AnyFunction init = os::LoadFunction(library, "TF_InitPlugin");
  if (init == nullptr) Fail(Code::kNotFound, "it exports no C function TF_InitPlugin");
  TF_FilesystemPluginInfo info{};
  reinterpret_cast<decltype(&TF_InitPlugin)>(init)(&info);
  Demand(info.plugin_memory_allocate != nullptr, "plugin_memory_allocate");
  Demand(info.plugin_memory_free != nullptr, "plugin_memory_free");
  Demand(info.ops != nullptr && info.num_schemes > 0, "at least one scheme");
  const std::span schemes(info.ops, info.num_schemes);
  // With another ABI, it is not even known what there is to free.
  std::ranges::for_each(schemes, CheckAbis);
  const std::unique_ptr<TF_FilesystemPluginInfo, decltype(&Free)> freed(&info, Free);
  std::vector<std::pair<std::string, std::unique_ptr<FileSystem>>> systems;
  for (const TF_FilesystemPluginOps& ops : schemes) {
    const PluginTables tables = TablesOf(ops, info.plugin_memory_free);
    systems.emplace_back(ops.scheme, NewPluginFileSystem(tables));
  }
  RegisterFileSystems(std::move(systems));
}

}  // namespace

void LoadFileSystemPlugin(const std::string& library) {
  try {
    Load(library);
  } catch (Error& error) {
    error.AddContext(Join({"the filesystem plugin ", library, " is refused"}));
    throw;
  }
}

}  // namespace tf

void TF_RegisterFilesystemPlugin(const char* plugin_filename, TF_Status* status) {
  tf::Guard(status, [&] {
    tf::Require(plugin_filename != nullptr, "the file name is null");
    tf::LoadFileSystemPlugin(plugin_filename);
  });
}
