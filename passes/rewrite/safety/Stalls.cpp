#include "passes/rewrite/safety/Stalls.h"

#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/safety/Locks.h"
#include "passes/rewrite/safety/UncompiledCode.h"
#include "passes/rewrite/source/SpinLoops.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// The arms of `#if` that the GPU's side may not have been compiled with: those
/// for some architectures only, and those that are off for another reason.
std::vector<Span> armsLeftOutOnDevice(const Snapshot &Now,
                                      const FileDraft &File) {
  const Outline &Text = File.current();
  const std::vector<Span> Skipped = skippedArms(Now, File);
  std::vector<Span> Arms = Text.conditionalArms();
  std::erase_if(Arms, [&](const Span &Arm) {
    bool TestsSide = false;
    for (const std::vector<std::string> &Level : Text.conditionsAt(Arm.Begin))
      for (const llvm::StringRef Directive : Level) {
        if (!Directive.contains("__CUDA_ARCH"))
          continue;
        if (Directive.find_first_of("<>=") != llvm::StringRef::npos)
          return false;
        TestsSide = true;
      }
    return TestsSide || !llvm::is_contained(Skipped, Arm);
  });
  return Arms;
}

/// The usual fallback for a missing atomic retries `atomicCAS`, and does not
/// count.
bool hasWaitingLoop(const Outline &Text, Span Arm) {
  return hasOpenEndedLoop(Text.tokensIn(Arm)) &&
         !Text.mentions(Arm, "atomicCAS");
}

bool makesIndirectCall(const Function &In) {
  return llvm::any_of(In.Calls, [](const Call &C) {
    return C.Callee.empty() || C.Callee == "operator()";
  });
}

/// Whether a host function may run code that passes `Test`.
bool mayReach(const Definitions &Code,
              llvm::ArrayRef<const Function *> Callbacks,
              llvm::function_ref<bool(const Function &)> Test) {
  const FunctionSet Direct =
      Code.withCallers([&](Definition D) { return Test(*D.In); });
  const bool Indirect = llvm::any_of(Direct, [&](const Function *In) {
    return Code.mayBeCalledIndirectly(*In);
  });
  if (Callbacks.empty() || !Indirect)
    return Indirect || llvm::any_of(Callbacks, [&](const Function *In) {
             return Direct.contains(In);
           });
  const FunctionSet All = Code.withCallers([&](Definition D) {
    return Direct.contains(D.In) || makesIndirectCall(*D.In);
  });
  return llvm::any_of(Callbacks,
                      [&](const Function *In) { return All.contains(In); });
}

bool queuesHostFunction(const libraries::Description &Callee) {
  return Callee.CallbackRuns == libraries::CallbackTime::Stream;
}

bool mayQueueStall(const text::Token &T) {
  if (!T.Text.starts_with("cu"))
    return T.Text == "<<<";
  const libraries::Description &Callee = describeFunction(T.Text);
  return queuesHostFunction(Callee) ||
         Callee.HandledBy == libraries::Handler::WaitValue;
}

/// The arms in which another build of this program may queue work that stalls.
/// A framework's that lie in no function hold features that it does without.
std::vector<Span> armsOfOtherBuilds(const Snapshot &Now,
                                    const FileDraft &File) {
  std::vector<Span> Arms = skippedArms(Now, File);
  // A look at the text spares most files a parse.
  std::erase_if(Arms, [&](const Span &Arm) {
    return llvm::none_of(File.current().tokensIn(Arm), mayQueueStall) ||
           (Now.isForeign(File) && !Now.functionAt({&File, Arm.Begin}));
  });
  return Arms;
}

} // namespace

Stalls::Stalls(const Snapshot &Now, const EventGraph &Events)
    : Now(Now), Events(Events) {
  for (const Event &Access : Events.facts().Events)
    for (const EventIndex Work : Access.Conflicts)
      if (Events[Work].RunsUnseenCode && !Access.Sweep &&
          Access.Uses.front().Writes &&
          useOf(Events[Work], Access.Uses.front().Allocation))
        Signalled.insert(*Events[Work].Site);
}

const Definitions &Stalls::code() { return Code ? *Code : Code.emplace(Now); }

bool Stalls::anyCall(llvm::function_ref<bool(const Call &)> Test) {
  return llvm::any_of(code().all(), [&](Definition D) {
    return llvm::any_of(D.In->Calls, Test);
  });
}

/// Whether device code has a loop beside volatile or atomic code, or names a
/// function that spins, in an arm that was not compiled.
bool Stalls::hasUncompiledSpin(Definition D) {
  const Outline &Text = D.File->current();
  if (!Text.text().slice(D.In->Range.Begin, D.In->Range.End).contains('#'))
    return false;
  auto NamesSpin = [&](llvm::StringRef Name) {
    return llvm::any_of(code().named(Name),
                        [](Definition Callee) { return Callee.In->Spins; });
  };
  return llvm::any_of(armsLeftOutOnDevice(Now, *D.File), [&](const Span &Arm) {
    return D.In->Range.contains(Arm.Begin) &&
           ((hasWaitingLoop(Text, Arm) && mayShareFlags(D.tokens())) ||
            Text.anyName(Arm, NamesSpin));
  });
}

/// Whether the kernel may run a spin loop that its footprint does not cover:
/// behind a function pointer, or in code for another build or architecture.
bool Stalls::mayHideSpin(const Event &Kernel) {
  const auto [Known, IsNew] =
      HidesSpin.try_emplace({Kernel.Name, Kernel.FootprintComplete}, false);
  // A look at the text spares most programs a parse.
  if (!IsNew || llvm::none_of(Now.userFiles(), [&](const FileDraft *File) {
        const llvm::ArrayRef<text::Token> Tokens =
            File->current().tokensIn(WholeFile);
        return !File->path().ends_with(HintsHeader) && mayShareFlags(Tokens) &&
               (!Kernel.FootprintComplete ||
                (hasOpenEndedLoop(Tokens) &&
                 !armsLeftOutOnDevice(Now, *File).empty()));
      }))
    return Known->second;
  const FunctionSet Spinning = code().withCallers([&](Definition D) {
    return D.In->IsDeviceCode &&
           ((!Kernel.FootprintComplete && D.In->Spins) || hasUncompiledSpin(D));
  });
  const std::vector<text::Token> Name = text::scan(Kernel.Name);
  return Known->second = llvm::any_of(Spinning, [&](const Function *In) {
           return In->IsDeviceCode &&
                  (code().mayBeCalledIndirectly(*In) ||
                   llvm::is_contained(
                       llvm::map_range(Name, std::mem_fn(&text::Token::Text)),
                       In->Name));
         });
}

/// Whether the function itself may wait for another thread, or calls one that
/// has no body to show that it does not.
bool Stalls::mayBlock(const Function &In) {
  return !In.IsDeviceCode &&
         (In.Spins || llvm::any_of(In.Calls, [&](const Call &C) {
            return C.Threads == libraries::ThreadEffect::Waits ||
                   C.Threads == libraries::ThreadEffect::Joins ||
                   (C.IsUndefined && code().named(C.Callee).empty());
          }));
}

std::optional<std::vector<const Function *>>
Stalls::callbacksOf(const Event &Work) {
  std::vector<const Function *> Callbacks;
  const Position &At = Events.stack(*Work.Site).front();
  for (const Call *C : Now.callsAt(
           At, [](const Call &C) { return queuesHostFunction(*C.Does); })) {
    if (C->Callback.LambdaAt)
      Callbacks.push_back(Now.functionAt({At.File, *C->Callback.LambdaAt}));
    else if (!C->Callback.Name.empty() &&
             code().named(C->Callback.Name).empty())
      return std::nullopt;
    for (const Definition &D : code().named(C->Callback.Name))
      Callbacks.push_back(D.In);
  }
  return Callbacks;
}

bool Stalls::mayNeedLock(const Event &Work, const Event &Sync) {
  const auto Callbacks = callbacksOf(Work);
  return (!Callbacks || mayReach(code(), *Callbacks, takesLock)) &&
         (holdsLock(Now, Events.stack(*Sync.Site)) ||
          llvm::any_of(code().all(),
                       [](Definition D) { return mayReturnLocked(*D.In); }));
}

std::string Stalls::whyWaitsForCpu(const Event &Work) {
  if (Work.Kind == EventKind::HostFunction) {
    const auto Callbacks = callbacksOf(Work);
    return !Callbacks ||
                   mayReach(code(), *Callbacks,
                            [&](const Function &In) { return mayBlock(In); })
               ? "a host function that is queued before it may be waiting for "
                 "this thread, so a sync could hang"
               : "";
  }
  if (Work.RunsUnseenCode && (Work.PollsHost || Signalled.contains(*Work.Site)))
    return inQuotes(Work.Name) +
           " has code without a body, which may be waiting for the CPU, so a "
           "sync could hang; add its source";
  // The CPU can write device memory only with a copy or a kernel, and those
  // overtake a running kernel only on another stream.
  auto HasOtherStream = [&] {
    return llvm::any_of(
               Events.facts().Streams,
               [](const trace::StreamInfo &S) { return S.PerThread; }) ||
           anyCall([](const Call &C) {
             return C.allocates(libraries::Resource::Stream);
           });
  };
  if ((Work.PollsHost && (!Work.PollsOnlyDeviceMemory || HasOtherStream())) ||
      (Work.IsKernel && !Work.PollsHost && mayHideSpin(Work)))
    return inQuotes(Work.Name) +
           " may be waiting for the CPU, so a sync could hang; keep all that "
           "the CPU touches meanwhile in pinned memory (cudaHostAlloc)";
  return "";
}

bool Stalls::findStallOfOtherBuild() {
  bool Launches = false, CallsBack = false;
  for (const FileDraft *File : Now.userFiles()) {
    if (File->path().ends_with(HintsHeader))
      continue;
    for (const Span &Arm : armsOfOtherBuilds(Now, *File))
      for (const text::Token &T : File->current().tokensIn(Arm)) {
        Launches |= T.Text == "<<<" &&
                    mayShareFlags(File->current().tokensIn(WholeFile));
        if (!T.Text.starts_with("cu"))
          continue;
        const libraries::Description &Callee = describeFunction(T.Text);
        CallsBack |= queuesHostFunction(Callee);
        if (Callee.HandledBy == libraries::Handler::WaitValue)
          return true;
      }
  }
  if (!Launches && !CallsBack)
    return false;
  const UncompiledCode Text(Now);
  for (const Function *In : code().withCallers([&](Definition D) {
         return D.In->IsDeviceCode ? Launches && D.In->Spins
                                   : CallsBack && mayBlock(*D.In);
       }))
    if ((In->IsDeviceCode ? Launches : CallsBack) &&
        Text.mentions([&](llvm::StringRef Word) { return Word == In->Name; }))
      return true;
  return false;
}

bool Stalls::mayOtherBuildStall() {
  return OtherBuild ? *OtherBuild : OtherBuild.emplace(findStallOfOtherBuild());
}

} // namespace umguard::rewrite
