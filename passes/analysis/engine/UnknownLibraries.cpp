#include "passes/analysis/engine/UnknownLibraries.h"

#include "passes/analysis/engine/Engine.h"
#include "passes/libraries/Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"

namespace umguard {

/// Libraries name their functions alike: "cv" for `cv::cuda::resize`, "vpi" for
/// `vpiStreamSync`, and "MPI" for `MPI_Send`.
static llvm::StringRef libraryOf(llvm::StringRef Qualified) {
  if (Qualified.contains("::"))
    return Qualified.split("::").first;
  const bool Lower = llvm::isLower(Qualified.front());
  return Qualified.take_until(
      [&](char C) { return C == '_' || (Lower && llvm::isUpper(C)); });
}

/// Whether `Address` is a function that uses CUDA, or a table that holds one.
static bool isGpuCode(Engine &E, const State &S, const Value &Address) {
  const ObjectInfo &Info = E.memory().info(Address.Base);
  if (const auto *F = llvm::dyn_cast_or_null<llvm::Function>(Info.Declaration))
    return has(E.functions()[*F].All, Traits::Gpu);
  bool Found = false;
  if (Info.IsCode)
    E.memory()
        .object(S, Address.Base)
        .Bytes.forEachAddress(
            E.values(), Address.Offset, Range::Max, [&](const Value &Entry) {
              Found |= E.memory().kind(Entry.Base) == ObjectKind::Function &&
                       isGpuCode(E, S, Entry);
            });
  return Found;
}

/// What the arguments lead to, in words. Null if it is nothing of CUDA's.
static const char *describeGiven(Engine &E, const State &S,
                                 llvm::ArrayRef<Value> Arguments) {
  bool Callback = false;
  auto NoteCode = [&](const Value &Address) {
    Callback |= isGpuCode(E, S, Address);
  };
  for (const Value &Argument : Arguments)
    E.values().forEachAddress(Argument, NoteCode);
  for (const Value &Address : E.memory().reachable(S, Arguments)) {
    if (E.memory().kind(Address.Base) == ObjectKind::Managed)
      return "managed memory";
    if (E.memory().kind(Address.Base) == ObjectKind::Stream)
      return "a stream";
    E.memory()
        .object(S, Address.Base)
        .Bytes.forEachAddress(E.values(), Range::Min, Range::Max, NoteCode);
  }
  return Callback ? "code that uses CUDA" : nullptr;
}

void noteLibraryCall(Engine &E, const State &S, const Invocation &Call) {
  if (!Call.Callee || libraries::isRuntimeSupport(*Call.Callee) ||
      !E.queue().sharesMemory())
    return;
  const std::string &Name = E.functions()[*Call.Callee].Name.Qualified;
  if (const char *Given = describeGiven(E, S, Call.Arguments);
      Given && E.gaps().firstMentionOfLibrary(libraryOf(Name)))
    E.gaps().add(
        GapKind::UnknownFunction,
        quoted(Name) + " is given " + Given +
            ", and its library is not known; describe it under "
            "'libraries' in .umguard.yaml, starting from {function: \"" +
            Name + "\", launches: false, keeps: all}");
}

} // namespace umguard
