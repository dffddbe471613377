// Only --config=mobile links this.

#include "tensorflow/core/framework/selection.h"

namespace {

[[maybe_unused]] const bool is_marked = (tf::MarkAsMobile(), true);

}  // namespace
