#ifndef TENSORFLOW_CORE_FRAMEWORK_SELECTION_H_
#define TENSORFLOW_CORE_FRAMEWORK_SELECTION_H_

namespace tf {

// Goes at the end of a message about something that is not registered. It is empty unless the
// library was linked with only some of its ops.
const char* SelectionHint();

// Whether this is a library of --config=mobile, which says so while it loads.
bool IsMobile();
void MarkAsMobile();

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_SELECTION_H_
