// Stages that work ahead of their consumer. They have threads of their own, not the pool's, since
// they may wait for files, peers or Python.

#ifndef TENSORFLOW_CORE_DATA_BACKGROUND_H_
#define TENSORFLOW_CORE_DATA_BACKGROUND_H_

#include <chrono>
#include <cstdint>
#include <functional>

#include "tensorflow/core/data/dataset.h"

namespace tf::data {

// How long a wait lasts before it asks again whether its run should end.
inline constexpr std::chrono::milliseconds kPatience{50};

struct Background {
  // If it is set, the threads apply it to elements side by side.
  std::function<Element(Element, RunContext&)> transform;
  int threads = 1;
  // The most elements that are started but not yet asked for. With kAutotune it is from 2 to 64 for
  // each thread, as many as fit in 16 MB.
  int64_t ahead = kAutotune;
  bool keeps_order = true;
};

// The threads start at the first request, or at once for the run `starts_for`. They end soon after
// the result is destroyed, which does not wait for them.
Iterator InBackground(Iterator input, Background options, const RunContext* starts_for = nullptr);

// The threads for a `num_parallel_calls`. Fails if that is neither positive nor kAutotune.
int ThreadsFor(int64_t parallel_calls);

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_BACKGROUND_H_
