// The plugin in the file PLUGIN_FILE, under the scheme PLUGIN_SCHEME, and with PLUGIN_CHANGE.

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <tensorflow/c/experimental/filesystem/filesystem_interface.h>

namespace {

// Each optional operation says that it was called, and with which path.
template <typename R, typename... Middle>
struct Reporter {
  static R Run(const TF_Filesystem*, const char* path, Middle..., TF_Status* status) {
    TF_SetStatus(status, TF_ABORTED, path);
    return R();
  }
};

void AddOptionalOperations(TF_FilesystemOps& table) {
  table.recursively_create_dir = Reporter<void>::Run;
  table.delete_recursively = Reporter<void, uint64_t*, uint64_t*>::Run;
  table.copy_file = Reporter<void, const char*>::Run;
  table.is_directory = Reporter<bool>::Run;
  table.get_file_size = Reporter<int64_t>::Run;
  table.get_matching_paths = Reporter<int, char***>::Run;
  table.translate_name = [](const TF_Filesystem*, const char* uri) {
    return strdup(strrchr(uri, '/'));
  };
}

}  // namespace

void TF_InitPlugin(TF_FilesystemPluginInfo* info) {
  const auto init = reinterpret_cast<decltype(&TF_InitPlugin)>(
      dlsym(dlopen(getenv("PLUGIN_FILE"), RTLD_NOW), "TF_InitPlugin"));
  const auto is = [](const char* change) { return strcmp(getenv("PLUGIN_CHANGE"), change) == 0; };
  init(info);
  TF_FilesystemPluginOps& ops = *info->ops;
  TF_FilesystemOps& table = *ops.filesystem_ops;
  free(ops.scheme);
  ops.scheme = is("no scheme") ? nullptr : strdup(getenv("PLUGIN_SCHEME"));

  if (is("filesystem ABI")) ops.filesystem_ops_abi = 7;
  if (is("reading ABI")) ops.random_access_file_ops_abi = 7;
  if (is("writing ABI")) ops.writable_file_ops_abi = 7;
  if (is("no size")) ops.filesystem_ops_size = 0;
  if (is("no init")) table.init = nullptr;
  if (is("no cleanup")) ops.writable_file_ops->cleanup = nullptr;
  if (is("no table")) ops.random_access_file_ops = nullptr;
  if (is("no free")) info->plugin_memory_free = nullptr;
  if (is("nothing")) info->num_schemes = 0;
  if (is("failing init")) {
    table.init = [](TF_Filesystem*, TF_Status* status) {
      TF_SetStatus(status, TF_UNAUTHENTICATED, "no key");
    };
  }
  if (is("older")) ops.filesystem_ops_size = offsetof(TF_FilesystemOps, get_children);
  if (is("newer")) ops.filesystem_ops_api = 7, ops.filesystem_ops_size += 64;
  if (is("fewest")) table.rename_file = nullptr, table.path_exists = nullptr;
  if (is("most")) AddOptionalOperations(table);
  if (is("second scheme")) {
    TF_FilesystemPluginInfo second{};
    init(&second);
    info->ops = static_cast<TF_FilesystemPluginOps*>(realloc(info->ops, 2 * sizeof ops));
    info->ops[info->num_schemes++] = *second.ops;
    free(second.ops);
  }
}
