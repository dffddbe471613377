// What a filesystem plugin implements. The layout of each struct is TensorFlow's.
//
// A plugin is a shared library that exports TF_InitPlugin. Its operations are called from any
// thread, but one file is used by one thread at a time. Each reports through its status, which
// starts as TF_OK. One that is null fails with TF_UNIMPLEMENTED, unless a default is named here.
// Whatever a plugin hands over, it allocates so that `plugin_memory_free` can free it.

#ifndef TENSORFLOW_C_EXPERIMENTAL_FILESYSTEM_FILESYSTEM_INTERFACE_H_
#define TENSORFLOW_C_EXPERIMENTAL_FILESYSTEM_FILESYSTEM_INTERFACE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/tf_file_statistics.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// The library owns these four, and the plugin owns what they point to.
typedef struct TF_RandomAccessFile {
  void* plugin_file;
} TF_RandomAccessFile;

typedef struct TF_WritableFile {
  void* plugin_file;
} TF_WritableFile;

typedef struct TF_ReadOnlyMemoryRegion {
  void* plugin_memory_region;
} TF_ReadOnlyMemoryRegion;

typedef struct TF_Filesystem {
  void* plugin_filesystem;
} TF_Filesystem;

// Options are declared so that plugins compile. This library passes none.
typedef union TF_Filesystem_Option_Value_Union {
  int64_t int_val;
  double real_val;
  struct {
    char* buf;
    int buf_length;
  } buffer_val;
} TF_Filesystem_Option_Value_Union;

typedef struct TF_Filesystem_Option_Value {
  int type_tag;
  int num_values;
  TF_Filesystem_Option_Value_Union* values;
} TF_Filesystem_Option_Value;

typedef enum TF_Filesystem_Option_Type {
  TF_Filesystem_Option_Type_Int = 0,
  TF_Filesystem_Option_Type_Real,
  TF_Filesystem_Option_Type_Buffer,
  TF_Filesystem_Num_Option_Types
} TF_Filesystem_Option_Type;

typedef struct TF_Filesystem_Option {
  char* name;
  char* description;
  int per_file;
  TF_Filesystem_Option_Value* value;
} TF_Filesystem_Option;

typedef struct TF_RandomAccessFileOps {
  // Required.
  void (*cleanup)(TF_RandomAccessFile* file);
  // Returns how many bytes it read. If the file ends before `n`, it sets TF_OUT_OF_RANGE.
  int64_t (*read)(const TF_RandomAccessFile* file, uint64_t offset, size_t n, char* buffer,
                  TF_Status* status);
} TF_RandomAccessFileOps;

typedef struct TF_WritableFileOps {
  // Required. It is called last, with or without `close` before it.
  void (*cleanup)(TF_WritableFile* file);
  void (*append)(const TF_WritableFile* file, const char* buffer, size_t n, TF_Status* status);
  // This library never calls it.
  int64_t (*tell)(const TF_WritableFile* file, TF_Status* status);
  // These make the data visible, make it durable, and end the file. By default they do nothing.
  void (*flush)(const TF_WritableFile* file, TF_Status* status);
  void (*sync)(const TF_WritableFile* file, TF_Status* status);
  void (*close)(const TF_WritableFile* file, TF_Status* status);
} TF_WritableFileOps;

// If there is such a table, it needs all three. This library maps no files.
typedef struct TF_ReadOnlyMemoryRegionOps {
  void (*cleanup)(TF_ReadOnlyMemoryRegion* region);
  const void* (*data)(const TF_ReadOnlyMemoryRegion* region);
  uint64_t (*length)(const TF_ReadOnlyMemoryRegion* region);
} TF_ReadOnlyMemoryRegionOps;

// Each path has been through `translate_name`. One that is missing is TF_NOT_FOUND, one that is
// taken is TF_ALREADY_EXISTS, and a file in place of a directory, or the reverse, is
// TF_FAILED_PRECONDITION.
typedef struct TF_FilesystemOps {
  // Both are required. A scheme stays until the process ends, so only a plugin that is refused
  // after `init` sees `cleanup`.
  void (*init)(TF_Filesystem* filesystem, TF_Status* status);
  void (*cleanup)(TF_Filesystem* filesystem);

  // Each of these needs the table for its kind of file.
  void (*new_random_access_file)(const TF_Filesystem* filesystem, const char* path,
                                 TF_RandomAccessFile* file, TF_Status* status);
  void (*new_writable_file)(const TF_Filesystem* filesystem, const char* path,
                            TF_WritableFile* file, TF_Status* status);
  void (*new_appendable_file)(const TF_Filesystem* filesystem, const char* path,
                              TF_WritableFile* file, TF_Status* status);
  void (*new_read_only_memory_region_from_file)(const TF_Filesystem* filesystem, const char* path,
                                                TF_ReadOnlyMemoryRegion* region, TF_Status* status);

  void (*create_dir)(const TF_Filesystem* filesystem, const char* path, TF_Status* status);
  // The default uses `is_directory` and `create_dir`.
  void (*recursively_create_dir)(const TF_Filesystem* filesystem, const char* path,
                                 TF_Status* status);
  void (*delete_file)(const TF_Filesystem* filesystem, const char* path, TF_Status* status);
  void (*delete_dir)(const TF_Filesystem* filesystem, const char* path, TF_Status* status);
  // The default uses `is_directory`, `get_children`, `delete_file` and `delete_dir`.
  void (*delete_recursively)(const TF_Filesystem* filesystem, const char* path,
                             uint64_t* undeleted_files, uint64_t* undeleted_dirs,
                             TF_Status* status);
  // Replaces `dst`. The default copies and deletes, which a crash can leave half done.
  void (*rename_file)(const TF_Filesystem* filesystem, const char* src, const char* dst,
                      TF_Status* status);
  // The default reads and writes.
  void (*copy_file)(const TF_Filesystem* filesystem, const char* src, const char* dst,
                    TF_Status* status);
  // The default uses `stat`.
  void (*path_exists)(const TF_Filesystem* filesystem, const char* path, TF_Status* status);
  // This library never calls it.
  bool (*paths_exist)(const TF_Filesystem* filesystem, char** paths, int num_files,
                      TF_Status** statuses);
  void (*stat)(const TF_Filesystem* filesystem, const char* path, TF_FileStatistics* stats,
               TF_Status* status);
  // The defaults of these two use `stat`.
  bool (*is_directory)(const TF_Filesystem* filesystem, const char* path, TF_Status* status);
  int64_t (*get_file_size)(const TF_Filesystem* filesystem, const char* path, TF_Status* status);
  // The default drops "scheme://host", and resolves ".", ".." and doubled slashes.
  char* (*translate_name)(const TF_Filesystem* filesystem, const char* uri);
  // Hands over an array of the names in a directory, and returns their number.
  int (*get_children)(const TF_Filesystem* filesystem, const char* path, char*** entries,
                      TF_Status* status);
  // Likewise, for the URIs that fit `glob`, which is not translated. The default uses
  // `get_children`, `is_directory` and `path_exists`.
  int (*get_matching_paths)(const TF_Filesystem* filesystem, const char* glob, char*** entries,
                            TF_Status* status);

  // This library never calls the rest.
  void (*flush_caches)(const TF_Filesystem* filesystem);
  void (*get_filesystem_configuration)(const TF_Filesystem* filesystem,
                                       TF_Filesystem_Option** options, int* num_options,
                                       TF_Status* status);
  void (*set_filesystem_configuration)(const TF_Filesystem* filesystem,
                                       const TF_Filesystem_Option* options, int num_options,
                                       TF_Status* status);
  void (*get_filesystem_configuration_option)(const TF_Filesystem* filesystem, const char* key,
                                              TF_Filesystem_Option** option, TF_Status* status);
  void (*set_filesystem_configuration_option)(const TF_Filesystem* filesystem,
                                              const TF_Filesystem_Option* option,
                                              TF_Status* status);
  void (*get_filesystem_configuration_keys)(const TF_Filesystem* filesystem, char** keys,
                                            int* num_keys, TF_Status* status);
} TF_FilesystemOps;

// A table of another ABI is refused. Within one ABI tables only grow, which raises their API: what
// a shorter one lacks is null, and what a longer one adds is not used.
#define TF_FILESYSTEM_OPS_ABI 0
#define TF_FILESYSTEM_OPS_API 0
#define TF_FILESYSTEM_OPS_SIZE sizeof(TF_FilesystemOps)
#define TF_RANDOM_ACCESS_FILE_OPS_ABI 0
#define TF_RANDOM_ACCESS_FILE_OPS_API 0
#define TF_RANDOM_ACCESS_FILE_OPS_SIZE sizeof(TF_RandomAccessFileOps)
#define TF_WRITABLE_FILE_OPS_ABI 0
#define TF_WRITABLE_FILE_OPS_API 0
#define TF_WRITABLE_FILE_OPS_SIZE sizeof(TF_WritableFileOps)
#define TF_READ_ONLY_MEMORY_REGION_OPS_ABI 0
#define TF_READ_ONLY_MEMORY_REGION_OPS_API 0
#define TF_READ_ONLY_MEMORY_REGION_OPS_SIZE sizeof(TF_ReadOnlyMemoryRegionOps)

// One scheme, such as "s3". The name and the tables are handed over. Only `filesystem_ops` must
// not be null.
typedef struct TF_FilesystemPluginOps {
  char* scheme;
  int filesystem_ops_abi;
  int filesystem_ops_api;
  size_t filesystem_ops_size;
  TF_FilesystemOps* filesystem_ops;
  int random_access_file_ops_abi;
  int random_access_file_ops_api;
  size_t random_access_file_ops_size;
  TF_RandomAccessFileOps* random_access_file_ops;
  int writable_file_ops_abi;
  int writable_file_ops_api;
  size_t writable_file_ops_size;
  TF_WritableFileOps* writable_file_ops;
  int read_only_memory_region_ops_abi;
  int read_only_memory_region_ops_api;
  size_t read_only_memory_region_ops_size;
  TF_ReadOnlyMemoryRegionOps* read_only_memory_region_ops;
} TF_FilesystemPluginOps;

// All of it is required. The array `ops` is handed over.
typedef struct TF_FilesystemPluginInfo {
  size_t num_schemes;
  TF_FilesystemPluginOps* ops;
  void* (*plugin_memory_allocate)(size_t size);
  void (*plugin_memory_free)(void* ptr);
} TF_FilesystemPluginInfo;

// Notes which header the plugin was compiled with. Call it for each scheme.
static inline void TF_SetFilesystemVersionMetadata(TF_FilesystemPluginOps* ops) {
#define TF_INTERNAL_NOTE(table, TABLE)                                      \
  ops->table##_abi = TF_##TABLE##_ABI, ops->table##_api = TF_##TABLE##_API, \
  ops->table##_size = TF_##TABLE##_SIZE
  TF_INTERNAL_NOTE(filesystem_ops, FILESYSTEM_OPS);
  TF_INTERNAL_NOTE(random_access_file_ops, RANDOM_ACCESS_FILE_OPS);
  TF_INTERNAL_NOTE(writable_file_ops, WRITABLE_FILE_OPS);
  TF_INTERNAL_NOTE(read_only_memory_region_ops, READ_ONLY_MEMORY_REGION_OPS);
#undef TF_INTERNAL_NOTE
}

// The plugin defines this, and fills in `plugin_info`, which starts as zeros.
#ifdef _WIN32
__declspec(dllexport)
#endif
TF_CAPI_EXPORT void TF_InitPlugin(TF_FilesystemPluginInfo* plugin_info);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EXPERIMENTAL_FILESYSTEM_FILESYSTEM_INTERFACE_H_
