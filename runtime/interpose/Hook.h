// How a driver entry point is replaced. A file of hooks holds handlers, and a
// table with one row for each entry point:
//
//   cu::Result query(Call C, cu::StreamHandle On) { ... C(On) ... }
//
//   #define HOOKS(ONE, BOTH) BOTH(cuStreamQuery, 2000, , _ptsz, 1, query)
//   UMGUARD_DEFINE_HOOKS(streamHooks, HOOKS)
//
// A row gives the name and first release under which `cuGetProcAddress` finds
// the function, the version suffix of its symbol, for `BOTH` the suffix of its
// per-thread twin, the number of parameters, and the handler. Each symbol is
// exported too, for programs that link the driver directly.

#ifndef UMGUARD_RUNTIME_INTERPOSE_HOOK_H
#define UMGUARD_RUNTIME_INTERPOSE_HOOK_H

#include "runtime/core/Process.h"
#include "runtime/driver/Driver.h"
#include "runtime/interpose/Export.h"

#include <span>
#include <tuple>

namespace umguard {

struct Hook {
  const char *Name;
  int Since;
  const char *Symbol;
  bool PerThread;
  void *Replacement;
};

std::span<const Hook> copyHooks();
std::span<const Hook> deviceHooks();
std::span<const Hook> graphHooks();
std::span<const Hook> hintHooks();
std::span<const Hook> launchHooks();
std::span<const Hook> memoryHooks();
std::span<const Hook> streamHooks();

/// A call that the program made. Calling it calls the driver's own function.
struct Call {
  Runtime &R;
  cu::Symbol &Real;
  bool PerThread;

  template <typename... Args> cu::Result operator()(Args... Arguments) const {
    return Real.call(Arguments...);
  }

  StreamArgument stream(cu::StreamHandle Given = nullptr) const {
    return {Given, PerThread};
  }

  /// Names what the call makes the runtime miss.
  void unsupported(const std::string &Reason) const {
    R.reports().gap(GapKind::Unobserved, Reason, captureStack());
  }
};

/// A handler for a call whose first parameter receives its result. That place
/// may be managed memory, and the driver must not fault under its own locks.
template <typename T, typename... Rest>
cu::Result viaLocal(Call C, T *Out, Rest... Others) {
  T Local{};
  const cu::Result Status = C(Out ? &Local : nullptr, Others...);
  if (Status == cu::Success && Out)
    *Out = Local;
  return Status;
}

/// A handler for a call that only orders the stream in parameter `Index`.
template <std::size_t Index, typename... Args>
cu::Result passive(Call C, Args... Arguments) {
  return C.R.ordering().enqueuePassive(
      C.stream(std::get<Index>(std::tie(Arguments...))),
      [&] { return C(Arguments...); });
}

template <auto Handler, typename... Args>
cu::Result dispatch(cu::Symbol &Real, bool PerThread, Args... Arguments) {
  Runtime *R = activeRuntime();
  if (!R)
    return Real.call(Arguments...);
  const cu::Result Status = Handler(Call{*R, Real, PerThread}, Arguments...);
  if (Status == cu::IllegalAddress)
    R->announce(&Observer::gpuFaulted);
  if (cu::isContextLost(Status))
    R->ordering().abandonWork(cu::currentDevice());
  return Status;
}

template <typename... Args>
std::tuple<Args...> parametersOf(cu::Result (*)(Call, Args...));

template <std::size_t Index, auto Handler>
using ParameterOf =
    std::tuple_element_t<Index, decltype(parametersOf(Handler))>;

} // namespace umguard

// `UMGUARD_LIST_N(F, X...)` is `F(0, X...), ..., F(N - 1, X...)`.
#define UMGUARD_LIST_0(F, ...)
#define UMGUARD_LIST_1(F, ...) F(0, __VA_ARGS__)
#define UMGUARD_LIST_2(F, ...) UMGUARD_LIST_1(F, __VA_ARGS__), F(1, __VA_ARGS__)
#define UMGUARD_LIST_3(F, ...) UMGUARD_LIST_2(F, __VA_ARGS__), F(2, __VA_ARGS__)
#define UMGUARD_LIST_4(F, ...) UMGUARD_LIST_3(F, __VA_ARGS__), F(3, __VA_ARGS__)
#define UMGUARD_LIST_5(F, ...) UMGUARD_LIST_4(F, __VA_ARGS__), F(4, __VA_ARGS__)
#define UMGUARD_LIST_6(F, ...) UMGUARD_LIST_5(F, __VA_ARGS__), F(5, __VA_ARGS__)
#define UMGUARD_LIST_7(F, ...) UMGUARD_LIST_6(F, __VA_ARGS__), F(6, __VA_ARGS__)
#define UMGUARD_LIST_8(F, ...) UMGUARD_LIST_7(F, __VA_ARGS__), F(7, __VA_ARGS__)
#define UMGUARD_LIST_9(F, ...) UMGUARD_LIST_8(F, __VA_ARGS__), F(8, __VA_ARGS__)
#define UMGUARD_LIST_10(F, ...)                                                \
  UMGUARD_LIST_9(F, __VA_ARGS__), F(9, __VA_ARGS__)
#define UMGUARD_LIST_11(F, ...)                                                \
  UMGUARD_LIST_10(F, __VA_ARGS__), F(10, __VA_ARGS__)

#define UMGUARD_PARAMETER(I, ...) ParameterOf<I, __VA_ARGS__> A##I
#define UMGUARD_ARGUMENT(I, ...) A##I

#define UMGUARD_FUNCTION(Exported, PerThread, Count, ...)                      \
  UMGUARD_EXPORT cu::Result Exported(                                          \
      UMGUARD_LIST_##Count(UMGUARD_PARAMETER, __VA_ARGS__)) {                  \
    static_assert(std::tuple_size_v<decltype(parametersOf(__VA_ARGS__))> ==    \
                  Count);                                                      \
    static constinit cu::Symbol Real(#Exported);                               \
    return [](auto... Arguments) {                                             \
      return dispatch<__VA_ARGS__>(Real, PerThread, Arguments...);             \
    }(UMGUARD_LIST_##Count(UMGUARD_ARGUMENT, ));                               \
  }
#define UMGUARD_ONE_FUNCTION(Name, Since, Version, ...)                        \
  UMGUARD_FUNCTION(Name##Version, false, __VA_ARGS__)
#define UMGUARD_BOTH_FUNCTIONS(Name, Since, Version, Twin, ...)                \
  UMGUARD_FUNCTION(Name##Version, false, __VA_ARGS__)                          \
  UMGUARD_FUNCTION(Name##Version##Twin, true, __VA_ARGS__)

#define UMGUARD_ROW(Name, Since, Exported, PerThread)                          \
  {#Name, Since, #Exported, PerThread, reinterpret_cast<void *>(Exported)},
#define UMGUARD_ONE_ROW(Name, Since, Version, ...)                             \
  UMGUARD_ROW(Name, Since, Name##Version, false)
#define UMGUARD_BOTH_ROWS(Name, Since, Version, Twin, ...)                     \
  UMGUARD_ROW(Name, Since, Name##Version, false)                               \
  UMGUARD_ROW(Name, Since, Name##Version##Twin, true)

#define UMGUARD_DEFINE_HOOKS(Getter, Table)                                    \
  Table(UMGUARD_ONE_FUNCTION, UMGUARD_BOTH_FUNCTIONS) std::span<const Hook>    \
  Getter() {                                                                   \
    static const Hook Rows[] = {Table(UMGUARD_ONE_ROW, UMGUARD_BOTH_ROWS)};    \
    return Rows;                                                               \
  }

#endif
