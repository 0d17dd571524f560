#include "passes/analysis/engine/UnknownLibraries.h"

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/EventLoops.h"
#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/frontend/parse/Attributes.h"
#include "passes/libraries/Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

llvm::StringRef libraryOf(llvm::StringRef Qualified) {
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
    if (E.memory().kind(Address.Base) == ObjectKind::Device)
      return "device memory";
    E.memory()
        .object(S, Address.Base)
        .Bytes.forEachAddress(E.values(), Range::Min, Range::Max, NoteCode);
  }
  return Callback ? "code that uses CUDA" : nullptr;
}

/// What is done with a new handle is judged at the calls that take it.
static bool onlyMakesHandle(const llvm::Function &F) {
  return F.arg_empty() && F.getReturnType()->isPointerTy();
}

bool mayUseCuda(const llvm::Function &F) {
  return F.hasFnAttribute(attr::HeaderNamesCuda) && !onlyMakesHandle(F) &&
         !libraries::isRuntimeSupport(F);
}

std::string howToDescribe(const FunctionName &Name) {
  return "describe it under 'libraries' in .umguard.yaml, starting from "
         "{function: \"" +
         Name.Qualified + "\", launches: false, keeps: all}";
}

bool claimGapForLibrary(Engine &E, const llvm::Function &F) {
  const llvm::StringRef Header =
      F.getFnAttribute(attr::Header).getValueAsString();
  const bool IsNewHeader =
      Header.empty() || E.gaps().firstMentionOfLibrary(Header);
  return E.gaps().firstMentionOfLibrary(
             libraryOf(E.functions()[F].Name.Qualified)) &&
         IsNewHeader;
}

void noteLibraryCall(Engine &E, State &S, const Invocation &Call) {
  if (!Call.Callee || libraries::isRuntimeSupport(*Call.Callee))
    return;
  if (!libraries::isOfOperatingSystem(*Call.Callee) &&
      !onlyMakesHandle(*Call.Callee))
    E.observers().announce(&Observer::onUnknownLibrary, S, *Call.Callee);
  if (!E.queue().sharesMemory())
    return;
  const FunctionName &Name = E.functions()[*Call.Callee].Name;
  const char *Given = describeGiven(E, S, Call.Arguments);
  if ((Given || mayUseCuda(*Call.Callee)) &&
      E.gaps().firstMentionOfLibrary(libraryOf(Name.Qualified))) {
    claimGapForLibrary(E, *Call.Callee);
    E.gaps().add(GapKind::UnknownFunction,
                 quoted(Name.Qualified) +
                     (Given ? std::string(" is given ") + Given
                            : " comes from a header that speaks of CUDA") +
                     ", and its library is not known; " + howToDescribe(Name));
  }
}

static bool inOneLibrary(const Functions &Summaries, const llvm::Function &A,
                         const llvm::Function &B) {
  return (A.hasFnAttribute(attr::Header) &&
          A.getFnAttribute(attr::Header) == B.getFnAttribute(attr::Header)) ||
         libraryOf(Summaries[A].Name.Qualified) ==
             libraryOf(Summaries[B].Name.Qualified);
}

Outcomes runPossibleCallbacks(Engine &E, State S,
                              const llvm::Function *Callee) {
  if (!Callee || E.callbacks().registered().empty() ||
      !E.queue().sharesMemory() || libraries::isRuntimeSupport(*Callee))
    return {{std::move(S), {}}};
  Confidence &Path = E.stack().enclosing().Path;
  const llvm::SaveAndRestore Unsure(Path, Path & Confidence::forgotten());
  const llvm::SaveAndRestore Doubted(E.stack().enclosing().DoubtedWork);
  doubtPendingWork(E.stack().enclosing(), S);
  const Functions &Summaries = E.functions();
  return dispatchEvents(E, std::move(S), *Callee, [&](const Registration &One) {
    return One.Receiver && !Summaries[*One.Receiver].Model &&
           !has(Summaries[*One.Handed.Function].All, Traits::Gpu) &&
           inOneLibrary(Summaries, *One.Receiver, *Callee);
  });
}

} // namespace umguard
