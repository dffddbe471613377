// Reading tensors from a checkpoint, for the restore op of a SavedModel.
// docs/framework/checkpoints.md has the format.

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/platform/crc32c.h"
#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/core/protos/protobuf/tensor_bundle.upb.h"

namespace tf::io {
namespace {

// Takes bytes and numbers from the front of a part of a file.
struct Cursor {
  void Check(bool holds, std::string_view fault) const {
    if (!holds) Fail(Code::kDataLoss, "The checkpoint file '", path, "' is damaged: ", fault);
  }

  std::string_view Take(uint64_t count) {
    Check(count <= rest.size(), "a part of it reaches past its end");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  uint64_t Varint() {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      Check(shift < 64, "a number in it is too long");
      const auto byte = static_cast<unsigned char>(Take(1)[0]);
      number |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) return number;
    }
  }

  uint32_t Fixed32() {
    uint32_t number;
    std::memcpy(&number, Take(4).data(), 4);
    return number;
  }

  const std::string& path;
  std::string_view rest;
};

using Entries = std::map<std::string, std::string_view>;

// Adds the entries of the block of the index `file` that `handle` points to.
void ReadBlock(Cursor file, Cursor& handle, Entries& entries) {
  file.Take(handle.Varint());
  const uint64_t size = handle.Varint();
  file.Check(size >= 4 && size < file.rest.size(), "a block reaches past its end");
  const std::string_view block = file.Take(size + 1);  // The last byte says if it is compressed.
  file.Check(MaskedCrc32c(block) == file.Fixed32() && block.back() == 0, "a checksum is wrong");
  const uint64_t restarts = Cursor{file.path, block.substr(size - 4)}.Fixed32();
  Cursor items{file.path, Cursor{file.path, block}.Take(size - 4 - 4 * restarts)};
  for (std::string key; !items.rest.empty();) {
    const uint64_t shared = items.Varint(), own = items.Varint(), length = items.Varint();
    key = key.substr(0, shared) += items.Take(own);
    entries[key] = items.Take(length);
  }
}

// A number of a key, written so that keys sort as their numbers do. It is -1 or more.
void AppendOrdered(std::string& key, int64_t number) {
  if (number < 0) return key.push_back('\x7f');
  const int size = std::bit_width(static_cast<uint64_t>(number)) / 7 + 1;
  Require(size <= 8, "a slice is too large");
  const uint64_t marked = number | ((uint64_t{1} << size) - 1) << 7 * size;
  for (int i = size - 1; i >= 0; --i) key.push_back(static_cast<char>(marked >> 8 * i));
}

// The key of a part of a partitioned variable. "9 4 0,5:-" is rows 0 to 4 of a matrix of 9 by 4.
// `shape` is set to that of the part.
std::string SliceKey(std::string_view name, std::string_view slice, Shape& shape) {
  const std::string_view whole = slice;
  const auto take_number = [&](char separator) {
    int64_t number = -1;
    const auto end = std::from_chars(slice.data(), slice.data() + slice.size(), number).ptr;
    slice.remove_prefix(end - slice.data());
    Require(number >= 0 && (slice.empty() || slice[0] == separator), "'", whole, "' is no slice");
    slice.remove_prefix(!slice.empty());
    return number;
  };
  Ints dims;
  while (slice.find(' ') != slice.npos) dims.push_back(take_number(' '));
  std::string key = Join({std::string_view("\0", 1), name, std::string_view("\0\1\1", 3)});
  key.push_back(static_cast<char>(dims.size()));
  for (int64_t& size : dims) {
    const bool is_all = slice.starts_with('-');
    if (is_all) slice.remove_prefix(std::min<size_t>(2, slice.size()));
    AppendOrdered(key, is_all ? 0 : take_number(','));
    AppendOrdered(key, is_all ? -1 : size = take_number(':'));
  }
  shape = Shape(dims);
  return key;
}

std::string FiveDigits(int number) {
  const std::string digits = Join({number});
  return std::string(5 - std::min<size_t>(digits.size(), 5), '0') + digits;
}

class Bundle {
 public:
  explicit Bundle(std::string_view prefix)
      : prefix_(prefix), path_(prefix_ + ".index"), index_(ReadWholeFile(path_)) {
    constexpr size_t kFooterSize = 48;
    const Cursor file{path_, index_};
    file.Check(index_.size() >= kFooterSize && index_.ends_with("\x57\xfb\x80\x8b\x24\x75\x47\xdb"),
               "it is cut short, or is no checkpoint's index");
    Cursor footer{path_, file.rest.substr(index_.size() - kFooterSize)};
    Entries unused, blocks;
    ReadBlock(file, footer, unused);
    ReadBlock(file, footer, blocks);
    for (const auto& [last_key, place] : blocks) {
      Cursor handle{path_, place};
      ReadBlock(file, handle, entries_);
    }
    file.Check(entries_.contains(""), "it has no header");
    const auto* header = TF_PARSE(BundleHeaderProto, entries_[""], arena_);
    file.Check(tensorflow_BundleHeaderProto_endianness(header) == 0, "it is big-endian");
    shard_count_ = tensorflow_BundleHeaderProto_num_shards(header);
  }

  Tensor Read(const std::string& name, std::string_view slice, DType dtype) {
    Shape wanted = Shape::Unknown();
    auto found = slice.empty() ? entries_.end() : entries_.find(SliceKey(name, slice, wanted));
    if (found == entries_.end()) found = entries_.find(name);  // A part may be the whole.
    if (found == entries_.end() || name.empty())
      Fail(Code::kNotFound, "Key ", name, " not found in checkpoint '", path_, "'");
    const auto* entry = TF_PARSE(BundleEntryProto, found->second, arena_);
    const Shape shape = ShapeFromProto(tensorflow_BundleEntryProto_shape(entry));
    if (!Items(tensorflow_BundleEntryProto_slices, entry).empty() || !wanted.CompatibleWith(shape))
      Fail(Code::kUnimplemented, "'", name, "' in '", path_, "' was saved in other parts");
    Require(tensorflow_BundleEntryProto_dtype(entry) == static_cast<int>(dtype) && !IsOpaque(dtype),
            "'", name, "' in '", path_, "' is not ", dtype);
    return ReadData(entry, dtype, shape);
  }

 private:
  Tensor ReadData(const tensorflow_BundleEntryProto* entry, DType dtype, const Shape& shape) const {
    const std::string path =
        Join({prefix_, ".data-", FiveDigits(tensorflow_BundleEntryProto_shard_id(entry)), "-of-",
              FiveDigits(shard_count_)});
    const int64_t offset = tensorflow_BundleEntryProto_offset(entry);
    const int64_t size = tensorflow_BundleEntryProto_size(entry);
    FileSystem& files = FileSystemOf(path);
    Cursor data{path};
    data.Check(offset >= 0 && size >= 0 && size <= files.Size(path) - offset,
               "a tensor reaches past its end");
    const bool is_text = dtype == DType::kString;
    data.Check(is_text ? shape.num_elements() <= size : ByteSize(dtype, shape) == size_t(size),
               "a tensor's size does not fit its shape");
    const Tensor out(dtype, shape), bytes = is_text ? Tensor(DType::kUint8, {size}) : out;
    const std::unique_ptr<ReadableFile> file = files.OpenForReading(path);
    for (int64_t done = 0, count = 0; done < size; done += count) {
      count = file->Read(offset + done, bytes.data() + done, size - done);
      data.Check(count > 0, "a tensor reaches past its end");
    }
    data.rest = {bytes.data(), size_t(size)};
    const uint32_t checksum = is_text ? ReadStrings(data, out) : MaskedCrc32c(data.rest);
    data.Check(checksum == tensorflow_BundleEntryProto_crc32c(entry), "a checksum is wrong");
    return out;
  }

  // All lengths come first, then their checksum, and then the texts. Returns the checksum of it
  // all, for which each length counts as four bytes.
  static uint32_t ReadStrings(Cursor data, const Tensor& out) {
    std::vector<uint32_t> lengths(out.size());
    std::string summed;
    for (uint32_t& length : lengths) {
      length = static_cast<uint32_t>(data.Varint());
      summed.append(reinterpret_cast<const char*>(&length), 4);
    }
    summed += data.rest;
    data.Take(4);
    for (int64_t i = 0; i < out.size(); ++i) out.SetString(i, std::string(data.Take(lengths[i])));
    return MaskedCrc32c(summed);
  }

  const std::string prefix_, path_, index_;
  Arena arena_;
  Entries entries_;
  int shard_count_ = 0;
};

void RestoreShape(ShapeContext& c) {
  c.InputOfRank(0, 0);
  Merge(Merge(c.input(1), c.input(2)), {c.num_outputs()});
}

void Restore(KernelContext& c) {
  Bundle bundle(c.input(0).string());
  for (int i = 0; i < c.num_outputs(); ++i) {
    const std::string name(c.input(1).string(i));
    c.set_output(i, bundle.Read(name, c.input(2).string(i), c.output_spec(i).dtype));
  }
}

TF_REGISTER_OP(RestoreV2,
               .inputs = "prefix: string; tensor_names: string; shape_and_slices: string",
               .outputs = "tensors: dtypes", .attrs = "dtypes: list(type)", .shape = RestoreShape,
               .effect = Effect::kOrdered, .slow = true, .doc = "Reads tensors from a checkpoint.");
TF_REGISTER_KERNEL(RestoreV2, kCpu, Restore, {.all_types = true});

}  // namespace
}  // namespace tf::io
