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
  std::mutex mutex;
  std::shared_ptr<const Elements> elements;
};

Iterator InMemory(const Dataset& input, const std::shared_ptr<MemoryCache>& cache) {
  if (std::lock_guard lock(cache->mutex); cache->elements != nullptr) {
    return [elements = cache->elements, i = size_t{0}](RunContext&) mutable -> Next {
      return i < elements->size() ? Next((*elements)[i++]) : std::nullopt;
    };
  }
  return [cache, next = input.Iterate(), count = input.cardinality(),
          seen = std::make_shared<Elements>()](RunContext& run) {
    Next element = next(run);
    if (element) seen->push_back(*element);
    if (!element || std::ssize(*seen) == count) {
      std::lock_guard lock(cache->mutex);
      if (cache->elements == nullptr) cache->elements = std::make_shared<Elements>(*seen);
    }
    return element;
  };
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

// A pass that has lost an element to an error is not kept.
Iterator Writing(const Dataset& input, const CacheFile& file) {
  return [next = input.Iterate(), count = input.cardinality(),
          writer = std::make_shared<CacheWriter>(file)](RunContext& run) mutable {
    std::shared_ptr<CacheWriter> current = std::move(writer);
    Next element = next(run);
    if (current == nullptr) return element;
    if (!element || current->Add(*element) == count) {
      current->Finish();
    } else {
      writer = std::move(current);
    }
    return element;
  };
}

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

Iterator Reading(const CacheFile& file) {
  auto in = std::make_shared<io::InputStream>(file.path, io::Compression::kNone);
  if (ReadPart(*in) != kFormat)
    Fail(Code::kFailedPrecondition, file.path, " is not a '", kFormat, "'; delete it");
  if (const std::string found = ReadPart(*in); found != file.description) {
    Fail(Code::kFailedPrecondition, file.path, " holds elements of ", found, ", not of ",
         file.description, "; delete it, or choose another name");
  }
  return [in, width = file.width](RunContext& run) mutable -> Next {
    run.Check();
    std::shared_ptr<io::InputStream> current = std::move(in);  // An error ends the pass.
    if (current == nullptr) return std::nullopt;
    Element element;
    while (element.size() < width) {
      const std::string record = ReadPart(*current);
      if (record.empty()) return std::nullopt;
      element.push_back(ParseTensor(record));
    }
    in = std::move(current);
    return element;
  };
}

void Cache(KernelContext& c) {
  const auto input = InputDataset(c);
  Require(c.input(1).size() == 1, "the file name must be a scalar");
  if (c.input(1).string().empty()) {
    SetDataset(c, input->cardinality(), [input, cache = std::make_shared<MemoryCache>()] {
      return InMemory(*input, cache);
    });
    return;
  }
  const std::vector<DType>& types = c.attr("output_types").AsTypes();
  const std::vector<Shape>& shapes = c.attr("output_shapes").AsShapes();
  Require(!types.empty() && types.size() == shapes.size(), "components need types and shapes");
  CacheFile file{Join({c.input(1).string(), ".cache"}), "", types.size()};
  for (size_t i = 0; i < types.size(); ++i)
    file.description += Join({i > 0 ? ", " : "", types[i], shapes[i]});
  // Files are opened at the first request, and failing to do so ends the pass.
  SetDataset(c, input->cardinality(), [=] {
    return [=, next = Iterator(), has_started = false](RunContext& run) mutable -> Next {
      if (!std::exchange(has_started, true))
        next = FileSystemOf(file.path).Exists(file.path) ? Reading(file) : Writing(*input, file);
      return next ? next(run) : std::nullopt;
    };
  });
}

TF_REGISTER_DATASET(CacheDataset, Cache, "input_dataset: variant; filename: string", "",
                    "Keeps the elements of its first whole pass.");

}  // namespace
}  // namespace tf::data
