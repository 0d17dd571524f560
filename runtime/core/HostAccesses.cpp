#include "runtime/core/HostAccesses.h"

#include "runtime/driver/Driver.h"
#include "runtime/rules/Notes.h"

namespace umguard {

/// Returns once the host's copy can be brought up to date.
HostAccesses::Checked HostAccesses::check(const HostAccess &Use) {
  for (bool Drained = false;;) {
    Allocation *A = Now.Memory.find(Use.Bytes.Begin);
    if (!A)
      return {};
    // Work that a host function would wait for may be waiting for it.
    const bool CanWait = !Now.Queued.hostFunctionRunning();
    if (Now.Pages.busy(*A) && CanWait) {
      Now.Lock.wait();
      continue;
    }
    const bool Broke = Rules.forbid(*A, Use);
    if (!Broke || Drained || !Now.Target.Store.TwoCopies || !CanWait ||
        model().capturing() || A->Freed)
      return {A, Broke};
    // The finding was suppressed. Give the program what the GPU computes.
    const cu::PrivateCalls Scope(A->Where.Owner);
    withoutLock(Now.Lock, [] { cu::CtxSynchronize(); });
    Drained = true;
  }
}

Access HostAccesses::accessFor(Allocation &A, const HostAccess &Use,
                               Range Part) {
  // Not every Linux says that a fault was a write, but one on a readable page
  // is. It may also be a read that lost a race to open the page, which makes
  // the page dirty for nothing.
  const bool Rewrites =
      !Use.By && Now.Pages.pager().accessAt(Use.Bytes.Begin) == Access::Read;
  bool Write = Use.Write || Rewrites;

  // A result that the CPU reads and then resets would fault twice. Once that is
  // seen, the next reads open it for writing too.
  constexpr unsigned ReadsTrusted = 16;
  if (!Now.Target.On.ConcurrentAccess && !Use.By &&
      Part.size() <= FaultGranule) {
    if (Rewrites)
      A.RewritesExpected = ReadsTrusted;
    if (!Use.Write && A.RewritesExpected > 0) {
      --A.RewritesExpected;
      Write = true;
    }
  }
  return Write ? Access::Write : Access::Read;
}

void HostAccesses::open(Allocation &A, const HostAccess &Use, Range Part) {
  const Access How = accessFor(A, Use, Part);
  Now.Pages.open(A, Part, How);
  if (!A.Freed)
    Rules.notify(&Observer::opened, A, Use,
                 Part.within(A.Bytes).widened(pageSize()), How);
}

Range HostAccesses::blockFor(Allocation &A, Address At) const {
  if (!Now.Target.Opts.profiles())
    return Pager::blockFor(A, At);
  // A profile must see every fault that the driver would.
  return Range::sized(A.Pages.Begin +
                          roundDown(At - A.Pages.Begin, FaultGranule),
                      FaultGranule);
}

FaultVerdict HostAccesses::handleFault(const HostAccess &Fault) {
  // After so many, the pages stay open: a loop over a large array must end.
  constexpr unsigned MostSteps = 4096;

  const std::lock_guard Guard(Now.Lock);
  const auto [A, Broke] = check(Fault);
  if (!A)
    return FaultVerdict::Foreign;
  if (!Now.Target.Store.Emulated) {
    // The driver's fault is proof, even if another thread's launch has yet to
    // return, or its sync has returned meanwhile.
    if (const LaunchSite *Latest = Now.Queued.latestSite(); !Broke && Latest)
      Now.report(conflict(Rule::HostAccessWhileGpuActive, *A, Fault, *Latest,
                          Latest->On));
    return FaultVerdict::Foreign;
  }
  const Address At = Fault.Bytes.Begin;
  const bool Once = Broke && ++Steps[Fault.stack()] <= MostSteps;
  open(*A, Fault, Once ? Range::sized(At, 1) : blockFor(*A, At));
  return Once ? FaultVerdict::OpenedOnce : FaultVerdict::Opened;
}

void HostAccesses::endStep(Address At) {
  const std::lock_guard Guard(Now.Lock);
  Now.Pages.watch(Range::sized(At, 1));
}

Range HostAccesses::hold(const HostAccess &Use) {
  const std::lock_guard Guard(Now.Lock);
  Allocation *A = check(Use).A;
  if (!A)
    return {};
  const Range Part = Use.Bytes.within(A->Pages);
  Now.Pages.pager().hold(Part);
  open(*A, Use, Part);
  return Part;
}

void HostAccesses::release(Range Held) {
  const std::lock_guard Guard(Now.Lock);
  Now.Pages.pager().release(Held);
}

} // namespace umguard
