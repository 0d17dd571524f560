#include "runtime/core/HostAccesses.h"

#include "runtime/driver/Driver.h"
#include "runtime/rules/Notes.h"

#include <future>
#include <thread>

namespace umguard {

/// With two copies, a program that goes on after a finding gets what the GPU
/// computes only if the access waits for it. A kernel may in turn be waiting
/// for this very access, so the wait is bounded.
void HostAccesses::drain(cu::Context Owner) {
  constexpr std::chrono::seconds Patience(10);

  const std::pair Launched(Now.Queued.launchCount(), Owner);
  if (Drained == Launched)
    return;
  std::packaged_task<void()> Wait([Owner] {
    const cu::PrivateCalls Scope(Owner);
    cu::CtxSynchronize();
  });
  const std::future<void> Done = Wait.get_future();
  StillRunning = withoutLock(Now.Lock, [&] {
    std::thread(std::move(Wait)).detach();
    return Done.wait_for(Patience) == std::future_status::timeout;
  });
  Drained = Launched;
  if (StillRunning)
    Now.Reports.gap(GapKind::Unobserved,
                    "the host shares pages with a kernel that does not end, so "
                    "writes may be lost; use --backing=mapped");
}

/// Returns once the host's copy can be brought up to date.
HostAccesses::Checked HostAccesses::check(HostAccess Use) {
  for (bool Waited = false;;) {
    Allocation *A = Now.Memory.find(Use.Bytes.Begin);
    if (!A)
      return {};
    // Work that a host function would wait for may be waiting for it.
    const bool CanWait = !Now.Queued.hostFunctionRunning();
    if (Now.Pages.busy(*A) && CanWait) {
      Now.Lock.wait();
      continue;
    }
    const bool Synchronises =
        !Use.By && !A->Freed && Rules.synchronise(*A, Use);
    Use.Atomic |= Synchronises;
    const bool Broke = Rules.forbid(*A, Use);
    if (!Broke || Waited || !Now.Target.Store.TwoCopies || !CanWait ||
        model().capturing() || A->Freed)
      return {A, Broke, Synchronises};
    drain(A->Where.Owner);
    Waited = true;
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
    return Now.Pages.pager().blockFor(A, At);
  // A profile must see every fault that the driver would.
  return Range::sized(A.Pages.Begin +
                          roundDown(At - A.Pages.Begin, FaultGranule),
                      FaultGranule);
}

void HostAccesses::listLeftOpen(const HostAccess &Use, bool CanStep,
                                bool Faulty) {
  Now.Reports.gapOnLine(
      std::string("further accesses to the pages that stay open after this ") +
          (Faulty ? "faulty" : "atomic") + " one, since " +
          (CanStep ? "it is repeated too often"
                   : "this processor cannot step over it"),
      Use.stack());
}

/// After so many steps the pages stay open: a loop over a large array must end.
/// A loop that waits loses nothing by being slow.
bool HostAccesses::mayStep(const HostAccess &Use, bool Synchronises) {
  constexpr unsigned MostSteps = 4096, MostPolls = 1 << 20;
  Stepped &Count = Instructions[Use.stack()];
  if (Synchronises && !Use.Write && Count.Steps < MostSteps &&
      !Count.Flags.insert(Use.Bytes.Begin).second)
    return (Count.Polls = std::min(Count.Polls + 1, MostPolls)) < MostPolls;
  return ++Count.Steps <= MostSteps;
}

FaultVerdict HostAccesses::handleFault(HostAccess Fault, bool CanStep) {
  const std::lock_guard Guard(Now.Lock);
  const auto [A, Broke, Synchronises] = check(Fault);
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
  if (!Broke && Now.Pages.canOpenNeighbours(*A) && !Rules.needEveryFault()) {
    const Access How = accessFor(*A, Fault, A->Pages);
    Now.Pages.openWithNeighbours(*A, At, How);
    Rules.notify(&Observer::opened, *A, Fault, A->Pages, How);
    return FaultVerdict::Opened;
  }
  const bool Once = (Broke && StillRunning) ||
                    ((Broke || Synchronises) && mayStep(Fault, Synchronises));
  Fault.Atomic |= Synchronises;
  Fault.Alone = Once && CanStep;
  open(*A, Fault, Once ? Range::sized(At, 1) : blockFor(*A, At));
  if (Fault.Alone)
    return FaultVerdict::OpenedOnce;
  if (Broke || Synchronises)
    listLeftOpen(Fault, CanStep, Broke);
  return FaultVerdict::Opened;
}

void HostAccesses::endStep(Address At) {
  const std::lock_guard Guard(Now.Lock);
  // A kernel that is still running has to see the write, and the CPU its
  // answer.
  if (Allocation *A = Now.Memory.find(At); StillRunning && A && !A->Freed)
    Now.Pages.pager().close(*A, Range::sized(At, 1), /*GpuWrites=*/true);
  else
    Now.Pages.watch(Range::sized(At, 1));
}

Range HostAccesses::hold(const HostAccess &Use, Range Bound) {
  const std::lock_guard Guard(Now.Lock);
  const auto [A, Broke, Synchronises] = check(Use);
  if (!A)
    return {};
  const Range Part = Bound.within(A->Pages);
  Now.Pages.pager().hold(Part);
  open(*A, Use, Part);
  if (Broke)
    HeldAfterFinding.insert(Part);
  return Part;
}

void HostAccesses::release(Range Held, bool Asynchronous) {
  const std::lock_guard Guard(Now.Lock);
  Now.Pages.pager().release(Held);
  // Later lines that touch these pages may be faulty too.
  if (HeldAfterFinding.erase(Held))
    Now.Pages.watch(Held);
  if (Asynchronous)
    Rules.notify(&Observer::accessEnded, Held.Begin);
}

} // namespace umguard
