// A scheme that a plugin serves.

#ifndef TENSORFLOW_C_PLUGIN_FILE_SYSTEM_H_
#define TENSORFLOW_C_PLUGIN_FILE_SYSTEM_H_

#include <memory>
#include <string>

#include "tensorflow/c/experimental/filesystem/filesystem_interface.h"
#include "tensorflow/core/platform/file_system.h"

namespace tf {

// Copies of a plugin's tables, which have been checked.
struct PluginTables {
  TF_FilesystemOps system;
  TF_RandomAccessFileOps readable;
  TF_WritableFileOps writable;
  void (*free)(void*);
};

// Calls the plugin's `init`.
std::unique_ptr<FileSystem> NewPluginFileSystem(const PluginTables& tables);

// Registers all schemes of a shared library, or fails with the cause and registers none.
void LoadFileSystemPlugin(const std::string& library);

}  // namespace tf

#endif  // TENSORFLOW_C_PLUGIN_FILE_SYSTEM_H_
