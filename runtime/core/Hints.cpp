// Prefetch, advise and discard. An emulated backing moves nothing for them: it
// fails them where the platform does, and otherwise records them.

#include "runtime/core/Operations.h"

#include <utility>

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

/// What the platform's driver would say of one range.
cu::Result validate(Runtime &R, const Hint &Asked, const Hint::Target &T,
                    Origin By) {
  if (namesProcessor(Asked) &&
      (T.Processor < cu::CpuDevice || T.Processor >= std::ssize(R.Devices)))
    return cu::InvalidDevice;
  const MemoryKind Foreign =
      mayBeManaged(T.At) ? MemoryKind::Device : foreignMemoryKind(T.At);
  const std::lock_guard Guard(R.Lock);
  const Allocation *A = R.Memory.find(T.At);
  if (A && A->Freed) {
    R.report(
        useAfterFree(std::string(Asked.Name) + " is given freed managed memory",
                     scene("called", By), *A));
    return cu::InvalidValue;
  }
  if (hintFails(Asked.Kind, T.Processor == cu::CpuDevice, R.On)) {
    R.LastFailedHint = {Asked.Name, By};
    return cu::InvalidDevice;
  }
  const bool Accepted =
      A ? Range::sized(T.At, T.Bytes).End <= A->Pages.End
        : Foreign == MemoryKind::Managed ||
              (Foreign == MemoryKind::Pageable && R.On.PageableAccess && T.At);
  return Accepted && T.Bytes ? cu::Success : cu::InvalidValue;
}

void discard(Runtime &R, Allocation &A, Range Bytes, Origin By) {
  // Only whole pages go, but nothing follows an allocation on its last page.
  const Range Pages{roundUp(Bytes.Begin, pageSize()),
                    Bytes.End >= A.Bytes.End
                        ? roundUp(A.Bytes.End, pageSize())
                        : roundDown(Bytes.End, pageSize())};
  R.Where.discard(Pages);
  R.Discarded.assign(
      Pages, &R.Discards.try_emplace({By.Calls, By.Thread}, By).first->second);
}

void apply(Runtime &R, const Hint &Asked, const Hint::Target &T, Origin By,
           bool CountsAsCall) {
  Allocation *A = R.Memory.find(T.At);
  if (!A || A->Freed || (!R.On.Migrates && !isAdvice(Asked)))
    return;
  const Range Bytes = Range::sized(T.At, T.Bytes).within(A->Bytes);
  const Range Pages = Bytes.widened(pageSize());
  Traffic Moved;
  if (isAdvice(Asked))
    R.Where.advise(Pages, Asked.Given, T.Processor);
  if (discards(Asked.Kind))
    discard(R, *A, Bytes, By);
  if (!isAdvice(Asked) && Asked.Kind != HintKind::Discard) {
    Moved = R.Where.prefetch(Pages, T.Processor);
    R.Discarded.assign(Pages, nullptr);
  }
  // The CPU's next access must be seen.
  if (R.Store->Is.Emulated && (R.Counts || discards(Asked.Kind)))
    R.Pages.shut(Pages);
  Moved.HintCalls = CountsAsCall;
  if (R.Counts)
    R.Counts->hint(Asked.Name, A->Memory.Id, Moved, By.Calls);
}

} // namespace

cu::Result giveHint(Runtime &R, const Hint &Asked, Forward Give) {
  const Origin By = Origin::here();
  if (!R.Store->Is.Emulated) {
    const cu::Result Status = Give();
    const std::lock_guard Guard(R.Lock);
    if (Status == cu::InvalidDevice)
      R.LastFailedHint = {Asked.Name, By};
    return Status;
  }

  for (const Hint::Target &T : Asked.Targets)
    if (const cu::Result Status = validate(R, Asked, T, By))
      return Status;
  if (Asked.Targets.empty() || (Asked.IsBatch && Asked.On->isLegacy()))
    return cu::InvalidValue;
  if (Asked.On) {
    if (isCapturing(R, *Asked.On)) {
      R.Reports.gap("a hint during stream capture is ignored", By.Calls);
      return cu::Success;
    }
    orderLikeWork(R, *Asked.On);
    enqueuePassive(R, *Asked.On, [] { return cu::Success; });
  }
  const std::lock_guard Guard(R.Lock);
  for (const Hint::Target &T : Asked.Targets)
    apply(R, Asked, T, By, &T == Asked.Targets.data());
  return cu::Success;
}

void blameFailedHint(Runtime &R) {
  std::unique_lock Guard(R.Lock);
  const FailedHint Last = std::exchange(R.LastFailedHint, {});
  Guard.unlock();
  if (!Last.From)
    return;
  const bool WentOn = Last.Progress == FailedHint::Since::WentOn;
  R.Reports.report(
      {Rule::UnguardedHint,
       std::string(Last.Name) + " fails on this platform, and the program " +
           (WentOn ? "failed later" : "then gave up"),
       {scene("called", Last.From),
        {"the call returned cudaErrorInvalidDevice, and so does the next "
         "cudaGetLastError"}},
       !WentOn});
}

} // namespace umguard
