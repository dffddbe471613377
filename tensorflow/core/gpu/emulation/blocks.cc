// Runs the threads of an emulated block as fibers, each until it ends or has to wait for others.

#include <cuda_runtime.h>
#include <ucontext.h>

#include <cstdlib>

dim3 threadIdx, blockIdx, gridDim;

namespace {

constexpr int kWarp = 32, kMostThreads = 1024;
constexpr size_t kStackBytes = 64 << 10;

struct Barrier {
  int waiting = 0;
  unsigned round = 0;
};

struct Fiber {
  void* resume[5];  // For __builtin_setjmp, which unlike swapcontext makes no system call.
  bool exists, is_done;
  int shuffles;
};

Fiber fibers[kMostThreads], scheduler;
Barrier block_barrier, warp_barriers[kMostThreads / kWarp];
int offered[2][kMostThreads];  // Two shuffles may be under way in a warp.
int block_size;
bool made_progress;
void (*body)(const void*);
const void* body_context;

[[gnu::noinline]] void Jump(Fiber& to) { __builtin_longjmp(to.resume, 1); }

[[gnu::noinline]] void Switch(Fiber& from, Fiber& to) {
  if (__builtin_setjmp(from.resume) == 0) Jump(to);
}

// A fiber serves the same thread number in every block.
void FiberMain() {
  for (Fiber& self = fibers[threadIdx.x];;) {
    body(body_context);
    self.is_done = made_progress = true;
    Switch(self, scheduler);
  }
}

[[gnu::noinline]] void Create(Fiber& fiber) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = std::malloc(kStackBytes), .ss_size = kStackBytes};
  fiber.exists = true;
  makecontext(&context, FiberMain, 0);
  if (__builtin_setjmp(scheduler.resume) == 0) setcontext(&context);
}

void Arrive(Barrier& barrier, int members) {
  made_progress = true;
  if (++barrier.waiting == members) {
    barrier = {0, barrier.round + 1};
    return;
  }
  Fiber& self = fibers[threadIdx.x];
  for (const unsigned round = barrier.round; barrier.round == round;) Switch(self, scheduler);
}

// Odd blocks run their threads backwards, so that a missing barrier shows whichever way data flows.
void RunBlock() {
  for (int i = 0; i < block_size; ++i) fibers[i].is_done = false, fibers[i].shuffles = 0;
  for (int left = block_size; left > 0;) {
    made_progress = false;
    for (int i = 0; i < block_size; ++i) {
      threadIdx.x = blockIdx.x % 2 == 0 ? i : block_size - 1 - i;
      Fiber& fiber = fibers[threadIdx.x];
      if (fiber.is_done) continue;
      fiber.exists ? Switch(scheduler, fiber) : Create(fiber);
      left -= fiber.is_done;
    }
    if (!made_progress) emulation::Die("some threads wait for others that never come");
  }
}

}  // namespace

void __syncthreads() { Arrive(block_barrier, block_size); }

int __shfl_xor_sync(unsigned lanes, int value, int lane_mask) {
  if (lanes != ~0u || lane_mask >= kWarp) emulation::Die("only whole warps can shuffle here");
  const unsigned self = threadIdx.x;
  int* slots = offered[fibers[self].shuffles++ % 2];
  slots[self] = value;
  Arrive(warp_barriers[self / kWarp], kWarp);
  return slots[self ^ lane_mask];
}

cudaError_t emulation::RunGrid(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                               const void* context) {
  const unsigned size = config.blockDim.x;
  if (config.gridDim.x == 0 || size == 0 || size > kMostThreads || config.stream == nullptr) {
    return cudaErrorInvalidValue;
  }
  config.stream->Run([&] {
    gridDim = config.gridDim, block_size = size, body = thread, body_context = context;
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) RunBlock();
  });
  return cudaSuccess;
}
