// The bits of the processor's floating-point control register that flush subnormal numbers.

#include <cstdint>

#include "tensorflow/core/platform/os.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tf::os {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kFlush = 0x8040;  // MXCSR has one bit for results, and one for operands.

uint64_t ReadControl() { return _mm_getcsr(); }
void WriteControl(uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
constexpr uint64_t kFlush = 1 << 24;  // FPCR.FZ

uint64_t ReadControl() {
  uint64_t bits;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void WriteControl(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#elif defined(__arm__) && defined(__ARM_FP)
constexpr uint64_t kFlush = 1 << 24;  // FPSCR.FZ

uint64_t ReadControl() {
  uint32_t bits;
  asm volatile("vmrs %0, fpscr" : "=r"(bits));
  return bits;
}
void WriteControl(uint32_t bits) { asm volatile("vmsr fpscr, %0" : : "r"(bits)); }
#else
constexpr uint64_t kFlush = 0;  // Any other processor keeps its subnormal numbers.

uint64_t ReadControl() { return 0; }
void WriteControl(uint64_t) {}
#endif

void SetFlushBits(uint64_t bits) {
  const uint64_t control = ReadControl();
  if ((control & kFlush) != bits) WriteControl((control & ~kFlush) | bits);
}

}  // namespace

SubnormalScope::SubnormalScope(bool flush) : before_(ReadControl() & kFlush) {
  SetFlushBits(flush ? kFlush : 0);
}

SubnormalScope::~SubnormalScope() { SetFlushBits(before_); }

bool SubnormalScope::IsFlushing() { return (ReadControl() & kFlush) == kFlush; }

}  // namespace tf::os
