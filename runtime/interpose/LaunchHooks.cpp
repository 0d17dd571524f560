// Kernels and host functions.

#include "runtime/interpose/Hook.h"

namespace umguard {
namespace {

using U = unsigned;
using S = cu::StreamHandle;

/// `Start` gets the arguments to pass on.
cu::Result launch(Call C, cu::KernelHandle Handle, const LaunchSizes &Sizes,
                  S On, void **Values, void **Extra,
                  FunctionRef<cu::Result(void **)> Start) {
  if (!Handle)
    return Start(Values);
  const Kernel &Code = C.R.kernels().find(Handle);
  LaunchArguments Arguments(Code, Sizes, Values, Extra);
  const KernelLaunchRef Launch = Arguments.Launch;
  const Kernel *const Only = &Code;
  const Submission Work{.On = C.stream(On),
                        .Code = &Code,
                        .RunsKernels = true,
                        .Kernels = {&Only, 1},
                        .Launches = {&Launch, 1},
                        .Arguments = Arguments.Words};
  const cu::Result Status =
      C.R.launches().submit(Work, [&] { return Start(Arguments.values()); });
  // A kernel that never starts leaves nothing unchecked.
  if (Status == cu::Success && !Code.described())
    C.unsupported(Code.describeRefusal());
  return Status;
}

/// A cooperative launch has no `Extra`.
template <typename... Extra>
cu::Result launchGrid(Call C, cu::KernelHandle Handle, U GridX, U GridY,
                      U GridZ, U BlockX, U BlockY, U BlockZ, U Shared, S On,
                      void **Values, Extra... Packed) {
  void **Given = nullptr;
  ((Given = Packed), ...);
  return launch(C, Handle, {BlockX, BlockY, BlockZ, GridX, GridY, GridZ}, On,
                Values, Given, [&](void **Read) {
                  return C(Handle, GridX, GridY, GridZ, BlockX, BlockY, BlockZ,
                           Shared, On, Read, Packed...);
                });
}

cu::Result launchConfigured(Call C, const cu::LaunchConfig *Config,
                            cu::KernelHandle Handle, void **Values,
                            void **Extra) {
  if (!Config)
    return C(Config, Handle, Values, Extra);
  const cu::LaunchConfig Read = *Config;
  return launch(C, Handle, sizesOf(Read), Read.Stream, Values, Extra,
                [&](void **Moved) { return C(&Read, Handle, Moved, Extra); });
}

/// The launches of CUDA 3, whose arguments were set by earlier calls.
template <typename... Rest>
cu::Result launchOld(Call C, cu::KernelHandle Handle, Rest... Others) {
  S On = nullptr;
  if constexpr (sizeof...(Rest) == 3)
    On = std::get<2>(std::tie(Others...));
  C.unsupported("the arguments that were set with cuParamSet");
  return launch(C, Handle, {}, On, nullptr, nullptr,
                [&](void **) { return C(Handle, Others...); });
}

/// Each device's share counts as launched by one and the same call.
cu::Result launchOnDevices(Call C, cu::DeviceLaunch *List, U Count, U Flags) {
  auto From = [&](auto &Self, U Index) -> cu::Result {
    if (!List || Index == Count)
      return C(List, Count, Flags);
    const cu::DeviceLaunch &One = List[Index];
    return launch(C, One.Function, sizesOf(One), One.Stream, One.Arguments,
                  nullptr, [&](void **) { return Self(Self, Index + 1); });
  };
  return From(From, 0);
}

/// A function queued on a stream, which runs once.
template <typename... Leading> struct Queued {
  using Function = void (*)(Leading..., void *);

  Runtime &R;
  WorkTag Tag;
  Function Body;
  void *Data;

  static void run(Leading... Arguments, void *Self) {
    const std::unique_ptr<Queued> Q(static_cast<Queued *>(Self));
    Q->R.hostFunctions().run(Q->Tag, [&] { Q->Body(Arguments..., Q->Data); });
  }
};

template <typename Wrapper, typename... Rest>
cu::Result enqueue(Call C, S On, typename Wrapper::Function Body, void *Data,
                   Rest... Others) {
  if (!Body || InHostFunction || C.R.ordering().isCapturing(C.stream(On)))
    return C(On, Body, Data, Others...);
  auto *Wrapped =
      new Wrapper{C.R, C.R.hostFunctions().enqueue(C.stream(On)), Body, Data};
  const cu::Result Status = C(On, Wrapper::run, Wrapped, Others...);
  if (Status != cu::Success)
    delete Wrapped;
  return Status;
}

template <typename... Mode>
cu::Result launchOnHost(Call C, S On, void (*Body)(void *), void *Data,
                        Mode... Given) {
  if (!C.R.ordering().isCapturing(C.stream(On)))
    return enqueue<Queued<>>(C, On, Body, Data, Given...);
  const cu::HostNode Node = C.R.graphs().wrap({Body, Data});
  return C(On, Node.Function, Node.Data, Given...);
}

} // namespace

// clang-format off
#define LAUNCH_HOOKS(ONE, BOTH)                                                \
  BOTH(cuLaunchKernel, 4000, , _ptsz, 11, launchGrid<void **>)                 \
  BOTH(cuLaunchCooperativeKernel, 9000, , _ptsz, 10, launchGrid<>)             \
  BOTH(cuLaunchKernelEx, 11060, , _ptsz, 4, launchConfigured)                  \
  ONE(cuLaunchCooperativeKernelMultiDevice, 9000, , 3, launchOnDevices)        \
  ONE(cuLaunch, 2000, , 1, launchOld<>)                                        \
  ONE(cuLaunchGrid, 2000, , 3, launchOld<int, int>)                            \
  ONE(cuLaunchGridAsync, 2000, , 4, launchOld<int, int, S>)                    \
  BOTH(cuLaunchHostFunc, 10000, , _ptsz, 3, launchOnHost<>)                    \
  BOTH(cuLaunchHostFunc, 13010, _v2, _ptsz, 4, launchOnHost<U>)                \
  BOTH(cuStreamAddCallback, 5000, , _ptsz, 4, enqueue<Queued<S, cu::Result>, U>)
UMGUARD_DEFINE_HOOKS(launchHooks, LAUNCH_HOOKS)
// clang-format on

} // namespace umguard
