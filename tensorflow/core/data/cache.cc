// Keeping the elements of a whole pass, in memory or in a file.
//
// The file NAME.cache is a TFRecord file. Its records are kFormat, a description of the elements,
// a TensorProto for each component of each element, and an empty one.

#include <mutex>
#include <random>
#include <utility>

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/io/records.h"

namespace tf::data {
namespace {

constexpr std::string_view kFormat = "tf.data cache, version 1";

using Elements = std::vector<Element>;

// Only a pass that reaches the end fills it.
struct MemoryCache {
  std::shared_ptr<const Elements> Get() {
    std::lock_guard lock(mutex);
    return elements;
  }

  std::mutex mutex;
  std::shared_ptr<const Elements> elements;
};

// It reads the cache if that is filled, and otherwise the input.
class MemoryPass final : public Pass {
 public:
  MemoryPass(DatasetPtr input, std::shared_ptr<MemoryCache> cache)
      : input_(std::move(input)), cache_(std::move(cache)), reads_cache_(cache_->Get() != nullptr) {
    if (!reads_cache_) next_ = input_->Iterate();
  }

  Next Get(RunContext& run) override { return reads_cache_ ? Read() : Write(run); }

  void Keep(State& state) override {
    state.Keep(reads_cache_);
    state.Keep(position_);
    state.Keep(seen_);
    next_.Keep(state, *input_);
  }

 private:
  Next Read() {
    if (whole_ == nullptr) whole_ = cache_->Get();  // Only now, as a restore fills the cache last.
    if (whole_ == nullptr)
      Fail(Code::kFailedPrecondition, "a restore has emptied the cache; make a new iterator");
    if (position_ >= whole_->size()) return std::nullopt;
    return (*whole_)[position_++];
  }

  Next Write(RunContext& run) {
    Next element = next_(run);
    if (element) seen_.push_back(*element);
    if (!element || std::ssize(seen_) == input_->cardinality()) {
      std::lock_guard lock(cache_->mutex);
      if (cache_->elements == nullptr) cache_->elements = std::make_shared<Elements>(seen_);
    }
    return element;
  }

  const DatasetPtr input_;
  const std::shared_ptr<MemoryCache> cache_;
  bool reads_cache_;
  std::shared_ptr<const Elements> whole_;
  uint64_t position_ = 0;  // In `whole_`.
  Iterator next_;
  Elements seen_;
};

// The input may give other elements in another pass, so a checkpoint holds those of the cache.
void KeepMemory(State& state, const std::shared_ptr<MemoryCache>& cache) {
  const std::shared_ptr<const Elements> present = state.is_restoring() ? nullptr : cache->Get();
  bool is_filled = present != nullptr;
  const auto elements = std::make_shared<Elements>(is_filled ? *present : Elements());
  state.Keep(is_filled);
  state.Keep(*elements);
  state.OnCommit([=] {
    std::shared_ptr<const Elements> other = is_filled ? elements : nullptr;
    std::lock_guard lock(cache->mutex);
    cache->elements.swap(other);
  });
}

struct CacheFile {
  std::string path, description;
  size_t width;
};

// Writes under a name of its own, which only Finish changes to the cache's.
class CacheWriter {
 public:
  explicit CacheWriter(const CacheFile& file) : path_(file.path) {
    std::random_device random;
    temporary_ = Join({path_, ".tempstate", int64_t{random()}, int64_t{random()}});
    MakeDirectoriesFor(path_);
    out_.emplace(temporary_, nullptr);
    io::WriteRecord(*out_, kFormat);
    io::WriteRecord(*out_, file.description);
  }

  ~CacheWriter() {
    out_.reset();
    try {
      if (!temporary_.empty()) FileSystemOf(path_).RemoveFile(temporary_);
    } catch (const Error&) {
      // A file that is left over is never read.
    }
  }

  // Returns how many elements it has.
  int64_t Add(const Element& element) {
    for (const Tensor& component : element) io::WriteRecord(*out_, SerializeTensor(component));
    return ++count_;
  }

  void Finish() {
    io::WriteRecord(*out_, "");
    out_->Sync();
    out_->Close();
    FileSystemOf(path_).Rename(temporary_, path_);
    temporary_.clear();
  }

 private:
  const std::string path_;
  std::string temporary_;
  std::optional<io::OutputStream> out_;
  int64_t count_ = 0;
};

std::string ReadPart(io::InputStream& in) {
  try {
    std::optional<std::string> record = io::ReadRecord(in);
    if (!record) in.FailAt(in.offset(), "it ends early");
    return std::move(*record);
  } catch (Error& error) {
    if (error.code() == Code::kDataLoss) error.AddContext("the cache is damaged, so delete it");
    throw;
  }
}

std::unique_ptr<io::InputStream> OpenCache(const CacheFile& file) {
  auto in = std::make_unique<io::InputStream>(file.path, io::Compression::kNone);
  if (ReadPart(*in) != kFormat)
    Fail(Code::kFailedPrecondition, file.path, " is not a '", kFormat, "'; delete it");
  if (const std::string found = ReadPart(*in); found != file.description) {
    Fail(Code::kFailedPrecondition, file.path, " holds elements of ", found, ", not of ",
         file.description, "; delete it, or choose another name");
  }
  return in;
}

// It reads the file if that exists, and otherwise the input. Files are opened at the first request,
// and failing to do so ends the pass.
class FilePass final : public Pass {
 public:
  FilePass(DatasetPtr input, CacheFile file) : input_(std::move(input)), file_(std::move(file)) {}

  Next Get(RunContext& run) override {
    if (!std::exchange(has_started_, true)) {
      if (FileSystemOf(file_.path).Exists(file_.path)) {
        in_ = OpenCache(file_);
      } else {
        writer_ = std::make_unique<CacheWriter>(file_);
        next_ = input_->Iterate();
      }
    }
    return in_ != nullptr ? Read(run) : Write(run);
  }

  // A pass that is restored while it writes goes on with its input, and leaves no cache.
  void Keep(State& state) override {
    int64_t offset = in_ != nullptr ? in_->offset() : -1;
    state.Keep(has_started_);
    state.Keep(offset);
    next_.Keep(state, *input_);
    if (!state.is_restoring() || offset < 0) return;
    in_ = OpenCache(file_);
    in_->SkipTo(offset);
  }

 private:
  Next Read(RunContext& run) {
    run.Check();
    std::unique_ptr<io::InputStream> current = std::move(in_);  // An error ends the pass.
    Element element;
    while (element.size() < file_.width) {
      const std::string record = ReadPart(*current);
      if (record.empty()) return std::nullopt;
      element.push_back(ParseTensor(record));
    }
    in_ = std::move(current);
    return element;
  }

  // A pass that has lost an element to an error is not kept.
  Next Write(RunContext& run) {
    std::unique_ptr<CacheWriter> current = std::move(writer_);
    Next element = next_(run);
    if (current == nullptr) return element;
    if (!element || current->Add(*element) == input_->cardinality()) {
      current->Finish();
    } else {
      writer_ = std::move(current);
    }
    return element;
  }

  const DatasetPtr input_;
  const CacheFile file_;
  bool has_started_ = false;
  std::unique_ptr<io::InputStream> in_;
  Iterator next_;
  std::unique_ptr<CacheWriter> writer_;
};

void Cache(KernelContext& c) {
  const auto input = InputDataset(c);
  Require(c.input(1).size() == 1, "the file name must be a scalar");
  if (c.input(1).string().empty()) {
    const auto cache = std::make_shared<MemoryCache>();
    Dataset& dataset = SetDatasetOf<MemoryPass>(c, input->cardinality(), input, cache);
    dataset.keep_shared = [cache](State& state) { KeepMemory(state, cache); };
    return;
  }
  const std::vector<DType>& types = c.attr("output_types").AsTypes();
  const std::vector<Shape>& shapes = c.attr("output_shapes").AsShapes();
  Require(!types.empty() && types.size() == shapes.size(), "components need types and shapes");
  CacheFile file{Join({c.input(1).string(), ".cache"}), "", types.size()};
  for (size_t i = 0; i < types.size(); ++i)
    file.description += Join({i > 0 ? ", " : "", types[i], shapes[i]});
  SetDatasetOf<FilePass>(c, input->cardinality(), input, file);
}

TF_REGISTER_DATASET(CacheDataset, Cache, "input_dataset: variant; filename: string", "",
                    "Keeps the elements of its first whole pass.");

}  // namespace
}  // namespace tf::data
