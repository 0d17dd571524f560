#include "runtime/core/Hints.h"

#include "runtime/rules/Notes.h"
#include "runtime/state/ForeignMemory.h"

namespace umguard {
namespace {

bool isAdvice(const Hint &Asked) { return !Asked.On; }

bool discards(HintKind Kind) {
  return Kind == HintKind::Discard || Kind == HintKind::DiscardAndPrefetch;
}

bool namesProcessor(const Hint &Asked) {
  if (!isAdvice(Asked))
    return Asked.Kind != HintKind::Discard;
  return Asked.Given == Advice::SetPreferredLocation ||
         Asked.Given >= Advice::SetAccessedBy;
}

/// Only whole pages are discarded, but nothing follows an allocation on its
/// last page.
Range wholePages(const Allocation &A, Range Bytes) {
  return {roundUp(Bytes.Begin, pageSize()),
          Bytes.End >= A.Bytes.End ? roundUp(A.Bytes.End, pageSize())
                                   : roundDown(Bytes.End, pageSize())};
}

} // namespace

/// What the platform's driver would say of one range.
cu::Result Hints::validate(const Hint &Asked, const Hint::Target &T,
                           CallSite By) {
  if (namesProcessor(Asked) && (T.Processor < cu::CpuDevice ||
                                T.Processor >= std::ssize(Now.Target.Devices)))
    return cu::InvalidDevice;
  const MemoryKind Foreign =
      mayBeManaged(T.At) ? MemoryKind::Device : foreignMemoryKind(T.At);
  const std::lock_guard Guard(Now.Lock);
  const Allocation *A = Now.Memory.find(T.At);
  if (A && A->Freed) {
    Now.report(
        useAfterFree(std::string(Asked.Name) + " is given freed managed memory",
                     note("called", By), *A));
    return cu::InvalidValue;
  }
  if (hintFails(Asked.Kind, T.Processor == cu::CpuDevice, Now.Target.On)) {
    Rules.notify(&Observer::hintFailed, Asked.Name, By);
    return cu::InvalidDevice;
  }
  const bool Accepted = A ? Range::sized(T.At, T.Bytes).End <= A->Pages.End
                          : Foreign == MemoryKind::Managed ||
                                (Foreign == MemoryKind::Pageable &&
                                 Now.Target.On.PageableAccess && T.At);
  return Accepted && T.Bytes ? cu::Success : cu::InvalidValue;
}

void Hints::apply(const Hint &Asked, const Hint::Target &T, CallSite By) {
  Allocation *A = Now.Memory.find(T.At);
  if (!A || A->Freed || (!Now.Target.On.Migrates && !isAdvice(Asked)))
    return;
  const Range Bytes = Range::sized(T.At, T.Bytes).within(A->Bytes);
  const Range Pages = Bytes.widened(pageSize());
  AppliedHint Done{Asked.Name, Asked.Kind, By};
  if (isAdvice(Asked))
    Now.Hinted.advise(Pages, Asked.Given, T.Processor);
  if (discards(Asked.Kind)) {
    Done.Discarded = wholePages(*A, Bytes);
    Now.Hinted.discard(Done.Discarded);
  }
  if (!isAdvice(Asked) && Asked.Kind != HintKind::Discard) {
    Done.Prefetched = Pages;
    Done.Moved = Now.Hinted.prefetch(Pages, T.Processor);
  }
  if (Now.Target.Opts.profiles() || discards(Asked.Kind))
    Now.Pages.watch(Pages);
  // A batch is one call.
  Done.Moved.HintCalls = &T == Asked.Targets.data();
  Rules.notify(&Observer::hinted, *A, Done);
}

cu::Result Hints::give(const Hint &Asked, Forward Give) {
  const CallSite By = CallSite::here();
  if (!Now.Target.Store.Emulated) {
    const cu::Result Status = Give();
    const std::lock_guard Guard(Now.Lock);
    if (Status == cu::InvalidDevice)
      Rules.notify(&Observer::hintFailed, Asked.Name, By);
    return Status;
  }

  for (const Hint::Target &T : Asked.Targets)
    if (const cu::Result Status = validate(Asked, T, By))
      return Status;
  if (Asked.Targets.empty() || (Asked.IsBatch && Asked.On->isLegacy()))
    return cu::InvalidValue;
  if (Asked.On) {
    if (Order.isCapturing(*Asked.On)) {
      Now.Reports.gap(GapKind::Unmodelled,
                      "a hint during stream capture is ignored", By.Calls);
      return cu::Success;
    }
    Order.orderLikeWork(*Asked.On);
    Order.enqueuePassive(*Asked.On, [] { return cu::Success; });
  }
  const std::lock_guard Guard(Now.Lock);
  for (const Hint::Target &T : Asked.Targets)
    apply(Asked, T, By);
  return cu::Success;
}

std::optional<RangeHints> Hints::query(Range Bytes) {
  const std::lock_guard Guard(Now.Lock);
  const Allocation *A = Now.Memory.find(Bytes.Begin);
  if (!Now.Target.Store.Emulated || !A || A->Freed || Bytes.empty() ||
      Bytes.End > A->Pages.End)
    return std::nullopt;
  return Now.Hinted.hints(Bytes);
}

} // namespace umguard
