// One task's share of a run: a graph from partition.h, ready to run stage by stage.

#ifndef TENSORFLOW_CORE_CLUSTER_PART_H_
#define TENSORFLOW_CORE_CLUSTER_PART_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/framework/rewrite_options.h"

namespace tf::cluster {

struct Parcel {
  std::string task;  // Where it goes.
  std::string name;
  Tensor value;
};

// Carries the tensors of one run. No thread of the pool waits for them: the one that runs the part
// calls this between stages.
class Post {
 public:
  virtual ~Post() = default;
  virtual std::vector<Tensor> Receive(const std::vector<std::string>& names) = 0;
  virtual void Send(std::vector<Parcel> parcels, bool is_last_stage) = 0;
};

class Part {
 public:
  Part(const Graph& graph, const RewriteOptions& options);
  ~Part();

  // Returns the fetches. `post` may be null if the part is the only one. Thread-safe.
  std::vector<Tensor> Run(std::span<const Tensor> feeds, Post* post, const KernelSite& site) const;

  const RewriteOptions options;

 private:
  struct Stage;
  class Builder;

  std::vector<Stage> stages_;
  int slots_ = 0;
  std::vector<int> feed_slots_, fetch_slots_;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_CLUSTER_PART_H_
