// The rules that can be read off a launch's arguments. Whether the kernel uses
// an argument cannot be seen, so a finding is proven only by the parameter's
// type, by a write, or by the launch then faulting.

#include "runtime/core/Operations.h"

#include "runtime/support/Text.h"

#include <cstring>

namespace umguard {
namespace {

/// Managed memory is searched for pointers a window at a time, for as long as
/// each window holds one.
constexpr std::uint64_t SearchWindow = 16 * KiB;
/// Host pointers are looked for only this far behind a managed one.
constexpr std::uint64_t ObjectBytes = 256;
constexpr std::size_t MaxSuspects = 512;

Allocation *pointee(Runtime &R, Address Pointer) {
  return mayBeManaged(Pointer) ? R.Memory.findPointee(Pointer) : nullptr;
}

/// Visits the words that the CPU last saw in `Part` of `A`.
void forEachWord(Allocation &A, Range Part, FunctionRef<void(Address)> Visit) {
  Part = Part.within(A.Bytes);
  Part.Begin = roundUp(Part.Begin, sizeof(Address));
  const char *View = Part.empty() ? nullptr : A.In->view(Part.Begin);
  for (std::uint64_t At = 0; View && At + sizeof(Address) <= Part.size();
       At += sizeof(Address)) {
    Address Word;
    std::memcpy(&Word, View + At, sizeof Word);
    if (looksLikePointer(Word))
      Visit(Word);
  }
}

Scene launchScene(const Site &S) {
  return scene(S.What + " queued on " + Handles::describe(S.On.Id), S.From);
}

Incident freedArgument(const Site &S, const Passed &Word, const Allocation &A) {
  return useAfterFree(Word.describe() + " points to freed managed memory",
                      launchScene(S), A);
}

Incident wrongStream(Runtime &R, const Site &S, const Passed &Word,
                     const Allocation &A, bool Proven) {
  Incident Seen{Rule::WrongStreamAccess,
                Word.describe() + " points to memory attached to " +
                    describeAttachment(R, A) + ", but the kernel runs on " +
                    Handles::describe(S.On.Id),
                {launchScene(S)},
                Proven};
  addAttachmentScenes(Seen, A);
  if (!Proven)
    Seen.Scenes.push_back({"this is harmless if the kernel does not use it"});
  return Seen;
}

/// A site's words, and those in the managed objects that they point to.
std::vector<Passed> withIndirectWords(Runtime &R, const Site &S) {
  std::vector<Passed> Words = S.Words;
  std::set<Address> Seen;
  for (std::size_t I = 0; I < Words.size() && Words.size() < MaxSuspects; ++I) {
    const Passed Outer = Words[I];
    Allocation *A = pointee(R, Outer.Value);
    if (A && !A->Freed && Seen.insert(Outer.Value).second)
      forEachWord(
          *A, Range::sized(Outer.Value, ObjectBytes), [&](Address Word) {
            Words.push_back({Word, Outer.To, Outer.Parameter, false, true});
          });
  }
  return Words;
}

/// Reports the first of the words that points to ordinary host memory.
void reportPageable(Runtime &R, const Site &S, bool Faulted) {
  for (const Passed &Word : S.Words) {
    const char *Kind = Word.To ? pageableKind(Word.Value) : nullptr;
    if (!Kind)
      continue;
    R.report({Rule::GpuAccessToPageable,
              Word.describe() + " points to " + Kind +
                  " memory, which the GPU cannot reach" +
                  (Faulted ? "" : " on this platform"),
              {launchScene(S),
               {Faulted ? "the GPU then faulted on an illegal address"
                        : "this is harmless if the kernel does not use it"}},
              Faulted});
    return;
  }
}

} // namespace

std::vector<Passed> checkManagedArguments(Runtime &R, const Site &Next) {
  std::vector<Passed> Doubtful;
  for (const Passed &Word : Next.Words) {
    Allocation *A = pointee(R, Word.Value);
    if (!A)
      continue;
    if (A->Freed) {
      // Padding and unused members hold stale pointers too often to say more.
      if (Word.Declared)
        R.report(freedArgument(Next, Word, *A));
    } else if (!R.On.ConcurrentAccess &&
               !R.Model.deviceMayAccess(A->Memory, Next.On)) {
      if (Word.Declared)
        R.report(wrongStream(R, Next, Word, *A, true));
      // If the run goes on, the work should at least see the data.
      R.close(*A);
      if (!Word.Declared && Word.To) {
        Doubtful.push_back(Word);
        R.Snapshots.erase(A->Memory.Id);
        if (R.SnapshotPatience.count() > 0 && R.Launching == 0 &&
            !R.Model.blocker(A->Memory))
          takeSnapshot(R, *A);
      }
    }
  }
  return Doubtful;
}

void reportDoubtfulArguments(Runtime &R, const Site &Started,
                             std::span<const Passed> Words) {
  for (const Passed &Word : Words) {
    Allocation *A = pointee(R, Word.Value);
    if (!A || A->Freed || R.Model.deviceMayAccess(A->Memory, Started.On))
      continue;
    // No work that may write the memory is under way, so a change is this
    // one's.
    const bool Wrote = R.Launching == 0 && !R.Model.blocker(A->Memory) &&
                       changedSinceSnapshot(R, *A, A->Bytes);
    R.report(wrongStream(R, Started, Word, *A, Wrote));
  }
}

std::vector<Allocation *> reachableFrom(Runtime &R,
                                        std::span<const Passed> Words) {
  std::vector<Allocation *> Found;
  std::set<Allocation *> Seen;
  bool AnyManaged = false;
  auto Follow = [&](Address Pointer) {
    Allocation *A = pointee(R, Pointer);
    AnyManaged |= A != nullptr;
    if (A && !A->Freed && Seen.insert(A).second)
      Found.push_back(A);
  };
  for (const Passed &Word : Words)
    Follow(Word.Value);
  for (std::size_t I = 0; I < Found.size(); ++I) {
    Allocation &A = *Found[I];
    AnyManaged = true;
    for (Address At = A.Bytes.Begin; AnyManaged && At < A.Bytes.End;
         At += SearchWindow) {
      AnyManaged = false;
      forEachWord(A, Range::sized(At, SearchWindow), Follow);
    }
  }
  return Found;
}

void warnOfPageableArguments(Runtime &R, WorkTag Tag) {
  if (R.On.PageableAccess || !R.checks(Rule::GpuAccessToPageable))
    return;
  std::unique_lock Guard(R.Lock);
  Site S = R.site(Tag);
  // Where the launch cannot fault, a warning is all that there will be.
  const bool CannotFault = R.Devices[S.On.Device].PageableAccess;
  if (CannotFault)
    S.Words = withIndirectWords(R, S);
  else
    std::erase_if(S.Words, [](const Passed &Word) { return !Word.Declared; });
  Guard.unlock();
  // Libraries pass host pointers for a mode that the kernel does not take.
  if (!S.Words.empty() && !passesThroughCudaLibrary(S.From.Calls))
    reportPageable(R, S, false);
}

void explainGpuFault(Runtime &R) {
  std::vector<Site> Suspects;
  {
    const std::lock_guard Guard(R.Lock);
    for (const Work &W : R.Model.pending()) {
      if (W.Kind != WorkKind::Active)
        continue;
      Site &S = Suspects.emplace_back(R.site(W.Tag));
      S.Words = withIndirectWords(R, S);
      for (const Passed &Word : S.Words)
        if (const Allocation *A = pointee(R, Word.Value);
            A && A->Freed && !A->Shared && Word.To)
          R.report(freedArgument(S, Word, *A));
    }
  }
  if (!R.On.PageableAccess)
    for (const Site &S : Suspects)
      reportPageable(R, S, true);
}

} // namespace umguard
