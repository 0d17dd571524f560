// The CPU's accesses to closed pages: judged first, then let in.

#include "runtime/core/Operations.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Text.h"

#include <utility>

namespace umguard {
namespace {

/// A faulty instruction is let through alone this often, so that later lines on
/// the same page are seen too. After that its pages stay open.
constexpr unsigned MaxSteps = 4096;
constexpr unsigned PingPongRoundTrips = 8;
constexpr unsigned RewritesTrusted = 16;

StackRef stackOf(const HostAccess &Use) {
  return Use.By ? captureStack() : captureInterruptedStack();
}

/// "host reads" or "fwrite reads".
std::string subjectAndVerb(const HostAccess &Use) {
  return std::string(Use.By ? Use.By : "host") +
         (Use.Write ? " writes" : " reads");
}

Scene accessScene(const Allocation &A, const HostAccess &Use) {
  return scene((Use.Write ? "write at offset " : "read at offset ") +
                   std::to_string(Use.Bytes.Begin - A.Bytes.Begin) +
                   (InHostFunction ? " in a host function," : ""),
               {stackOf(Use), threadId()});
}

Incident conflict(Runtime &R, const Allocation &A, const HostAccess &Use,
                  const Site &Pending, Stream On) {
  Incident Seen{Rule::HostGpuRace,
                subjectAndVerb(Use) + " managed memory ",
                {accessScene(A, Use), pendingScene(Pending, On)}};
  addAttachmentScenes(Seen, A);
  if (R.On.ConcurrentAccess) {
    Seen.Message += "that " + Pending.What + " is still using";
    return Seen;
  }
  Seen.Id = Rule::HostAccessWhileGpuActive;
  Seen.Message += "while " + Pending.What + " may be running";
  auto Names = [&](const Passed &Word) { return A.Bytes.contains(Word.Value); };
  auto Uses = [&](const Touch &T) { return T.Bytes.overlaps(A.Bytes); };
  if (std::ranges::none_of(Pending.Words, Names) &&
      std::ranges::none_of(Pending.Touches, Uses))
    Seen.Scenes.push_back(
        {"the work was not given this allocation, but without concurrent "
         "access it owns all memory attached globally or to its stream"});
  return Seen;
}

/// Reports it, and returns true, if a host node runs into its own graph's work.
bool meetsOwnGraph(Runtime &R, const Allocation &A, const HostAccess &Use) {
  if (!RivalOfHostNode || R.On.ConcurrentAccess ||
      R.Model.attachment(A.Memory).Kind != AttachKind::Global)
    return false;
  const Site &Graph = R.site(RivalOfHostNode);
  Incident Seen = conflict(R, A, Use, Graph, Graph.On);
  Seen.Scenes.push_back({"the graph has work that is neither ahead of this "
                         "host node nor behind it"});
  R.report(Seen);
  return true;
}

void checkPingPong(Runtime &R, Allocation &A, const HostAccess &Use) {
  const WorkTag Launch = std::exchange(A.ReachedBy, 0);
  if (!Launch || !R.checks(Rule::MigrationPingPong))
    return;
  const Address Page = roundDown(Use.Bytes.Begin, pageSize());
  const Hints Given = R.Where.hints(Range::sized(Page, 1));
  if ((Given.ReadMostly && !Use.Write) ||
      Given.reachesRemotely(cu::CpuDevice) ||
      Given.reachesRemotely(A.Where.Device))
    return;
  A.RoundTrips =
      std::exchange(A.ContestedPage, Page) == Page ? A.RoundTrips + 1 : 1;
  if (A.RoundTrips != PingPongRoundTrips)
    return;
  const Site &S = R.site(Launch);
  Incident Seen{Rule::MigrationPingPong,
                "the same managed data has gone to " + S.What + " and back " +
                    std::to_string(A.RoundTrips) + " times in a row",
                {accessScene(A, Use), scene(S.What + " queued", S.From),
                 allocationScene(A)}};
  if (R.On.migratesInBulk())
    Seen.Scenes.push_back({"before Pascal, each launch moves all managed "
                           "memory that the host has touched"});
  R.report(Seen);
}

struct Judgement {
  /// Null if the memory is not managed.
  Allocation *A = nullptr;
  bool Broke = false;
};

/// Returns once the host's copy can be brought up to date.
Judgement judge(Runtime &R, std::unique_lock<RuntimeLock> &Guard,
                const HostAccess &Use) {
  for (bool Drained = false;;) {
    Allocation *A = R.Memory.find(Use.Bytes.Begin);
    if (!A)
      return {};
    // Work that a host function would wait for may be waiting for it.
    if (R.busy(*A) && R.Running.empty()) {
      R.Changed.wait(Guard);
      continue;
    }
    const bool Broke = breaksRule(R, *A, Use);
    if (!Broke || Drained || !R.Store->Is.TwoCopies || !R.Running.empty() ||
        R.Model.capturing() || A->Freed)
      return {A, Broke};
    // The finding was suppressed. Give the program what the GPU computes.
    const cu::PrivateCalls Scope(A->Where.Owner);
    Guard.unlock();
    cu::CtxSynchronize();
    Guard.lock();
    Drained = true;
  }
}

/// A result that the CPU reads and then resets would fault twice. Once that is
/// seen, the next reads open it for writing too.
bool expectsWrite(Runtime &R, Allocation &A, const HostAccess &Use,
                  Range Part) {
  if (R.On.ConcurrentAccess || Use.By || Part.size() > FaultGranule)
    return false;
  if (R.Pages.accessAt(Use.Bytes.Begin) == Access::Read)
    A.RewritesExpected = RewritesTrusted;
  if (Use.Write || A.RewritesExpected == 0)
    return false;
  --A.RewritesExpected;
  return true;
}

void letIn(Runtime &R, Allocation &A, const HostAccess &Use, Range Part) {
  // Not every kernel says that a fault was a write. It may also be a read that
  // lost a race to open the page, which makes the page dirty for nothing.
  const bool Write =
      Use.Write ||
      (!Use.By && R.Pages.accessAt(Use.Bytes.Begin) == Access::Read);
  R.open(A, Part,
         expectsWrite(R, A, Use, Part) || Write ? Access::Write : Access::Read);
  if (A.Freed)
    return;
  const Range Pages =
      Part.widened(pageSize()).within(A.Bytes.widened(pageSize()));
  if (Write && R.Discarded.boundaries())
    R.Discarded.assign(Pages, nullptr);
  if (R.Counts)
    R.Counts->hostAccess(A.Memory.Id, R.Where.hostAccess(Pages, Write));
  checkPingPong(R, A, Use);
}

Range blockFor(Runtime &R, Allocation &A, Address At) {
  if (!R.Counts)
    return Pager::blockFor(A, At);
  // A profile must see every fault that the driver would.
  return Range::sized(A.Pages.Begin +
                          roundDown(At - A.Pages.Begin, FaultGranule),
                      FaultGranule);
}

} // namespace

bool readsDiscarded(Runtime &R, const Allocation &A, const HostAccess &Use) {
  const Origin *Discard = nullptr;
  if (!Use.Write)
    R.Discarded.forEach(Use.Bytes, [&](Range, const Origin *By) {
      Discard = Discard ? Discard : By;
    });
  if (Discard)
    R.report({Rule::UseAfterDiscard,
              subjectAndVerb(Use) +
                  " managed memory that was discarded and not written since",
              {accessScene(A, Use), scene("discarded", *Discard),
               allocationScene(A)}});
  return Discard;
}

bool breaksRule(Runtime &R, Allocation &A, const HostAccess &Use) {
  if (A.Freed) {
    R.report(useAfterFree(subjectAndVerb(Use) + " freed managed memory",
                          accessScene(A, Use), A));
    return true;
  }
  bool Conflicts = false;
  R.withPresentModel([&](const Ownership &Present) {
    const Work *With = R.On.ConcurrentAccess ? findRace(R, Present, A, Use)
                                             : Present.blocker(A.Memory);
    if ((Conflicts = With))
      R.report(conflict(R, A, Use, R.site(With->Tag), With->On));
  });
  return Conflicts || meetsOwnGraph(R, A, Use) || readsDiscarded(R, A, Use);
}

FaultVerdict handleFault(Runtime &R, const HostAccess &Fault) {
  std::unique_lock Guard(R.Lock);
  const auto [A, Broke] = judge(R, Guard, Fault);
  if (!A)
    return FaultVerdict::Foreign;
  if (!R.Store->Is.Emulated) {
    // The driver's fault is proof, even if another thread's launch has yet to
    // return, or its sync has returned meanwhile.
    if (!Broke && R.LatestSite) {
      const Site &Latest = R.site(R.LatestSite);
      R.report(conflict(R, *A, Fault, Latest, Latest.On));
    }
    return FaultVerdict::Foreign;
  }
  const Address At = Fault.Bytes.Begin;
  const bool Once = Broke && ++R.Steps[stackOf(Fault)] <= MaxSteps;
  letIn(R, *A, Fault, Once ? Range::sized(At, 1) : blockFor(R, *A, At));
  return Once ? FaultVerdict::OpenedOnce : FaultVerdict::Opened;
}

void shutAgain(Runtime &R, Address At) {
  const std::lock_guard Guard(R.Lock);
  R.Pages.shut(Range::sized(At, 1).widened(pageSize()));
}

Range holdOpen(Runtime &R, const HostAccess &Use) {
  std::unique_lock Guard(R.Lock);
  Allocation *A = judge(R, Guard, Use).A;
  if (!A)
    return {};
  const Range Part = Use.Bytes.within(A->Pages);
  R.Pages.hold(Part);
  letIn(R, *A, Use, Part);
  return Part;
}

void letGo(Runtime &R, Range Held) {
  const std::lock_guard Guard(R.Lock);
  R.Pages.letGo(Held);
}

} // namespace umguard
