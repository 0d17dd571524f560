// The rows that the user writes for closed libraries.

#include "passes/analysis/Calls.h"
#include "passes/api/Call.h"

#include "llvm/IR/Function.h"

namespace umguard {

static void apply(Call &C) {
  const LibraryFunction &Described = *C.Model.Library;
  // The user counts the arguments as written, without a hidden one for the
  // result.
  const unsigned Hidden = C.Callee.hasStructRetAttr() ? 1 : 0;
  auto Argument = [&](std::optional<unsigned> Index) {
    return Index ? C.at(*Index + Hidden) : Value();
  };
  C.Result = {};
  C.scrambleArguments();
  if (Described.Allocates)
    allocateManaged(C, Argument(Described.SizeArgument), AttachKind::Global,
                    [&](const Value &Pointer) {
                      if (Described.PointerArgument || Hidden)
                        C.M.Mem.store(C.S,
                                      Described.PointerArgument
                                          ? Argument(Described.PointerArgument)
                                          : C.at(0),
                                      Pointer);
                      else
                        C.Result = Pointer;
                    });
  const StreamSet On =
      C.stream(Described.StreamArgument ? Argument(Described.StreamArgument)
                                        : Value::constant(0));
  if (Described.Launches) {
    GpuWork What{.Is = GpuWork::Library, .Name = C.name(), .Bounded = false};
    addReachable(C.M, C.S, C.Args, What.Uses);
    submit(C.M, C.S, What, On);
  }
  if (Described.Syncs == LibraryFunction::Wait::Stream)
    waitForStream(C.M, C.S, On, C.name());
  if (Described.Syncs == LibraryFunction::Wait::Device)
    waitForDevice(C.M, C.S, currentDevice(C.M, C.S), C.name());
  if (Described.FreesArgument)
    freeDeviceMemory(C, Argument(Described.FreesArgument));
  // The library may keep what it is given.
  C.M.Mem.escape(C.S, C.Args);
  C.M.Callbacks.noteCall(C.M, C.S, C.Args);
}

Row configuredRow(const LibraryFunction &Described) {
  Traits Is = Traits::Gpu;
  if (Described.Allocates)
    Is |= Traits::Allocates | Traits::MakesManaged;
  if (Described.Launches)
    Is |= Traits::Launches;
  if (Described.Syncs != LibraryFunction::Wait::None)
    Is |= Traits::Synchronizes;
  if (Described.FreesArgument)
    Is |= Traits::Frees;
  return {Described.Name, apply, "", Is, nullptr, &Described};
}

} // namespace umguard
