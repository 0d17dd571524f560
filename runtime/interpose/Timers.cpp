// The C library runs a `SIGEV_THREAD` timer's function with every signal
// blocked, so a fault on managed memory there would kill the process.

#include "runtime/interpose/Export.h"
#include "runtime/interpose/Signals.h"

#include <ctime>
#include <mutex>
#include <set>

using namespace umguard;

namespace {

using Callback = std::pair<void (*)(sigval), void *>;

/// It is never freed, since a function can start after its timer is deleted.
Callback *keep(const Callback &Given) {
  static constinit std::mutex Lock;
  static auto &All = *new std::set<Callback>;
  const std::lock_guard Guard(Lock);
  return const_cast<Callback *>(&*All.insert(Given).first);
}

void runUnblocked(sigval Kept) {
  const auto &[Function, Value] =
      *static_cast<const Callback *>(Kept.sival_ptr);
  unblockOwnSignals();
  Function({.sival_ptr = Value});
}

} // namespace

UMGUARD_EXPORT int timer_create(clockid_t Clock, sigevent *Given,
                                timer_t *Out) noexcept {
  // `dlsym` may give an older function of this name, with another `timer_t`.
#ifdef __x86_64__
  constexpr const char *Version = "GLIBC_2.3.3";
#else
  constexpr const char *Version = "GLIBC_2.17";
#endif
  static const auto Real = reinterpret_cast<decltype(&timer_create)>(
      dlvsym(dlopen("librt.so.1", RTLD_NOW), "timer_create", Version));
  if (!Given || Given->sigev_notify != SIGEV_THREAD)
    return Real(Clock, Given, Out);
  sigevent Wrapped = *Given;
  Wrapped.sigev_notify_function = runUnblocked;
  Wrapped.sigev_value.sival_ptr =
      keep({Given->sigev_notify_function, Given->sigev_value.sival_ptr});
  return Real(Clock, &Wrapped, Out);
}
