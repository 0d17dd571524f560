#include "passes/rewrite/safety/SyncSafety.h"

#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/safety/Locks.h"
#include "passes/rewrite/source/SpinLoops.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

namespace {

/// Whether a range has a `while` loop that only some GPU architectures compile,
/// beside volatile or atomic code. The usual fallback for a missing atomic
/// retries `atomicCAS`, and does not count.
bool maySpinOnSomeArchitecture(const Outline &Text, Span Range) {
  auto TestsArchitecture = [](const std::vector<std::string> &Directives) {
    return llvm::any_of(Directives, [](llvm::StringRef Directive) {
      return Directive.contains("__CUDA_ARCH") &&
             Directive.find_first_of("<>=") != llvm::StringRef::npos;
    });
  };
  return Text.text().contains("__CUDA_ARCH") &&
         mayShareFlags(Text.tokensIn(Range)) &&
         llvm::any_of(Text.tokensIn(Range), [&](const text::Token &T) {
           return T.Text == "while" &&
                  llvm::any_of(Text.conditionsAt(T.Offset),
                               TestsArchitecture) &&
                  !Text.mentions(Text.armAt(T.Offset), "atomicCAS");
         });
}

/// Whether the `Sync` event proves that `Work`, if it came earlier, has ended.
bool drains(const EventGraph &Events, const Event &Sync, const Event &Work) {
  if (Sync.Kind != EventKind::Sync)
    return false;
  if (Sync.Stream)
    return Sync.Stream == Work.Stream &&
           !Events.facts().Streams[*Sync.Stream].Merged;
  return describeFunction(Sync.Name).Syncs == libraries::Wait::Device &&
         Sync.Device == Work.Device;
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

} // namespace

DeadlockCheck::DeadlockCheck(const Snapshot &Now, const EventGraph &Events)
    : Now(Now), Events(Events) {
  std::set<std::tuple<SiteIndex, std::optional<trace::StreamIndex>, EventKind,
                      std::string, bool>>
      Seen;
  for (const Event &E : Events.facts().Events)
    if ((E.Kind == EventKind::Launch || E.Kind == EventKind::HostFunction) &&
        !E.Captured &&
        Seen.emplace(*E.Site, E.Stream, E.Kind, E.Name, E.PollsHost).second)
      Queued.push_back(&E);
}

const Definitions &DeadlockCheck::code() {
  return Code ? *Code : Code.emplace(Now);
}

bool DeadlockCheck::anyCall(llvm::function_ref<bool(const Call &)> Test) {
  return llvm::any_of(code().all(), [&](Definition D) {
    return llvm::any_of(D.In->Calls, Test);
  });
}

/// Whether the kernel may run a spin loop that its footprint does not cover:
/// behind a function pointer, or in the code for another architecture.
bool DeadlockCheck::mayHideSpin(const Event &Kernel) {
  const auto [Known, IsNew] =
      HidesSpin.try_emplace({Kernel.Name, Kernel.FootprintComplete}, false);
  // A look at the text spares most programs a parse.
  if (!IsNew || llvm::none_of(Now.userFiles(), [&](const FileDraft *File) {
        const Outline &Text = File->current();
        return maySpinOnSomeArchitecture(Text, WholeFile) ||
               (!Kernel.FootprintComplete &&
                mayShareFlags(Text.tokensIn(WholeFile)));
      }))
    return Known->second;
  const FunctionSet Spinning = code().withCallers([&](Definition D) {
    return D.In->IsDeviceCode &&
           ((!Kernel.FootprintComplete && D.In->Spins) ||
            maySpinOnSomeArchitecture(D.File->current(), D.In->Range));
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

std::string DeadlockCheck::whyHostFunctionBlocks(const Event &Work,
                                                 const Event &Waiter) {
  // Empty if the call does not name the function, which then may be any.
  std::vector<const Function *> Callbacks;
  const Position &At = Events.stack(*Work.Site).front();
  for (const Call *C : Now.callsAt(At, [](const Call &C) {
         return C.Does->CallbackRuns == libraries::CallbackTime::Stream;
       })) {
    if (C->Callback.LambdaAt)
      Callbacks.push_back(Now.functionAt({At.File, *C->Callback.LambdaAt}));
    for (const Definition &D : code().named(C->Callback.Name))
      Callbacks.push_back(D.In);
  }
  auto Waits = [&](const Function &In) {
    return !In.IsDeviceCode &&
           (In.Spins || llvm::any_of(In.Calls, [](const Call &C) {
              return C.Threads == libraries::ThreadEffect::Waits ||
                     C.Threads == libraries::ThreadEffect::Joins;
            }));
  };
  if (mayReach(code(), Callbacks, Waits))
    return "a host function that is queued before it may be waiting for this "
           "thread, so a sync could hang";
  const bool MayHoldLock = Waiter.Kind == EventKind::Sync &&
                           (holdsLock(Now, Events.stack(*Waiter.Site)) ||
                            llvm::any_of(code().all(), [](Definition D) {
                              return mayReturnLocked(*D.In);
                            }));
  if (MayHoldLock && mayReach(code(), Callbacks, takesLock))
    return "a host function that is queued before it may need a lock that is "
           "held "
           "here, so a sync could hang; wait before you take the lock";
  return "";
}

std::string DeadlockCheck::whyWaitsForCpu(const Event &Work,
                                          const Event &Waiter) {
  if (Work.Kind == EventKind::HostFunction)
    return whyHostFunctionBlocks(Work, Waiter);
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

/// Work on another stream counts unless no event or default stream can join the
/// two.
bool DeadlockCheck::mayDelay(const Event &Work, const Event &Waiter) {
  auto IsSeparate = [&](const Event &E) {
    return E.Stream && !Events.facts().Streams[*E.Stream].Merged &&
           Events.facts().Streams[*E.Stream].Model.Kind ==
               StreamKind::NonBlocking;
  };
  auto IsKnown = [&](const Event &E) {
    return E.Stream && !Events.facts().Streams[*E.Stream].Merged;
  };
  return Work.Stream == Waiter.Stream || !IsKnown(Work) || !IsKnown(Waiter) ||
         !(IsSeparate(Work) || IsSeparate(Waiter)) ||
         anyCall([](const Call &C) {
           return C.Does->HandledBy == libraries::Handler::WaitEvent;
         });
}

/// Looks for blocked work that may still be pending at `From`, and delay it.
std::string DeadlockCheck::whyBlocked(EventIndex From) {
  const Event &Waiter = Events[From];
  for (const Event &Work : llvm::make_pointee_range(Queued)) {
    const std::string Why = whyWaitsForCpu(Work, Waiter);
    if (Why.empty() || !mayDelay(Work, Waiter))
      continue;
    // The trace does not order the events of threads that run side by side.
    bool IsPending =
        Work.Threaded && Waiter.Threaded && Work.Thread != Waiter.Thread;
    Events.walkBack(From, {}, [&](EventIndex Earlier) {
      const Event &E = Events[Earlier];
      IsPending |=
          E.Kind == Work.Kind && E.Site == Work.Site && E.Stream == Work.Stream;
      return !IsPending && !drains(Events, E, Work);
    });
    if (IsPending)
      return Why;
  }
  return "";
}

std::string DeadlockCheck::whySyncMayHang(EventIndex Sync) {
  // `moveToHost` waits only for a stream that it has just created.
  const Event &Waiter = Events[Sync];
  if (Waiter.Stream)
    if (const std::optional<SiteIndex> Created =
            Events.facts().Streams[*Waiter.Stream].Site;
        Created && Events.stack(*Created) == Events.stack(*Waiter.Site))
      return "";
  return whyBlocked(Sync);
}

std::string DeadlockCheck::whyWorkMayStall(EventIndex Work) {
  std::string Why = whyWaitsForCpu(Events[Work], Events[Work]);
  return Why.empty() ? whyBlocked(Work) : Why;
}

std::string whyLaunchMayIntervene(const Snapshot &Now, const EventGraph &Events,
                                  const Violation &V) {
  if (llvm::none_of(V.Accesses, [&](EventIndex Access) {
        return Events[Access].ConflictsAcrossThreads && Events[Access].Threaded;
      }))
    return "";
  for (const EventIndex Index : V.Conflicts)
    // A lock that both sides take may keep the other thread from launching.
    if (const Event &Pending = Events[Index];
        Pending.Threaded && !(holdsLock(Now, Events.stack(V.Site)) &&
                              holdsLock(Now, Events.stack(*Pending.Site))))
      return "another thread may launch " + inQuotes(Pending.Name) +
             " at any time; give each thread its own memory and stream, or use "
             "pinned memory";
  return "";
}

} // namespace umguard::rewrite
