// The C library's ways to free memory and to end the program.

#include "runtime/core/Process.h"
#include "runtime/interpose/Bypasses.h"
#include "runtime/interpose/Export.h"
#include "runtime/interpose/Signals.h"

#include <cstdio>
#include <cstdlib>

using namespace umguard;

namespace {

constinit std::atomic<decltype(&::free)> NextFree = nullptr;
constinit std::atomic<decltype(&::realloc)> NextRealloc = nullptr;

/// Both are looked up at the first chance: `dlerror` calls them, and does not
/// survive a `dlsym` meanwhile. False in a call that the look-up itself makes.
bool findAllocator() {
  static constinit thread_local bool LookingUp = false;
  if (NextFree || LookingUp)
    return NextFree;
  LookingUp = true;
  NextRealloc = UMGUARD_NEXT(realloc);
  NextFree = UMGUARD_NEXT(free);
  LookingUp = false;
  return true;
}

bool isMismatchedFree(void *Pointer, const char *Function) {
  Runtime *R = mayBeManaged(addressOf(Pointer)) ? activeRuntime() : nullptr;
  return R && !RuntimeLock::heldByThisThread() &&
         R->allocator().rejectForeignFree(addressOf(Pointer), Function);
}

int finish(int Status) {
  const int Final = finishProcess(Status & 0xFF);
  if (!RuntimeLock::heldByThisThread())
    processReporter().withdrawProvisionalGaps();
  return Final;
}

void onExit(int Status, void *) {
  listBypasses();
  checkHooksWereReached();
  const int Final = finish(Status);
  if (Final == (Status & 0xFF))
    return;
  std::fflush(nullptr);
  UMGUARD_NEXT(_exit)(Final);
}

/// Registered this early, `onExit` runs after every destructor.
__attribute__((constructor)) void onLoad() {
  findAllocator();
  unblockOwnSignals();
  processReporter();
  on_exit(onExit, nullptr);
}

} // namespace

UMGUARD_EXPORT void free(void *Pointer) noexcept {
  if (Pointer && findAllocator() &&
      !isMismatchedFree(Pointer, "free or operator delete"))
    NextFree.load()(Pointer);
}

UMGUARD_EXPORT void *realloc(void *Pointer, std::size_t Bytes) noexcept {
  return findAllocator() && !isMismatchedFree(Pointer, "realloc")
             ? NextRealloc.load()(Pointer, Bytes)
             : nullptr;
}

UMGUARD_EXPORT void _exit(int Status) {
  if (startedHere() || processReporter().hasProvisionalGaps())
    listBypasses();
  UMGUARD_NEXT(_exit)(finish(Status));
  __builtin_unreachable();
}

UMGUARD_EXPORT void _Exit(int Status) noexcept { _exit(Status); }
