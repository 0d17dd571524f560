#include "passes/analysis/engine/LibraryThreads.h"

#include "passes/analysis/engine/EntryRunner.h"
#include "passes/analysis/engine/RunThreads.h"
#include "passes/analysis/engine/UnknownCalls.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {
namespace {

struct StartedLibrary : PathFact {
  llvm::StringRef Name;
  int ThreadsEach = 0;

  void join(const StartedLibrary &Other) {
    if (Other.ThreadsEach > ThreadsEach)
      *this = Other;
  }
  bool operator==(const StartedLibrary &) const = default;
};

llvm::SmallVector<ThreadId, 2> threadsOf(Engine &E, const State &S,
                                         const OpenCall &Call) {
  return llvm::filter_to_vector<2>(S.Now->Running, [&](ThreadId Id) {
    const ThreadInfo &Info = E.threads()[Id];
    return Info.IsLibrarys &&
           E.memory().declarationOf(Info.Function) == Call.Function &&
           llvm::equal(Info.Arguments, Call.Arguments);
  });
}

/// `S` as it is, or with what the callback has written. Its work is not kept.
State runBeside(Engine &E, State S, ThreadId Thread, const OpenCall &Call) {
  const HandedObjects::OpenScope Open(E.handed(), S);
  S.Now.edit().join(Thread);
  Outcomes Ends = runThread(
      E, S, Thread, EntryRunner(E).addressOf(*Call.Function), Call.Arguments);
  insertSorted(S.Now.edit().Running, Thread);
  for (Outcome &End : Ends) {
    End.After.Now = S.Now;
    E.paths().join(S, End.After, Join::Merge, {});
  }
  return S;
}

} // namespace

void addLibraryThreads(Engine &E, State &S) {
  const StartedLibrary Started = S.Facts.get<StartedLibrary>();
  if (!Started.ThreadsEach || E.handed().inOpenCall())
    return;
  std::vector<Registration> Due;
  for (const Registration &One : E.callbacks().registered())
    if (const auto *By =
            One.Receiver ? E.functions()[*One.Receiver].Model : nullptr;
        By && By->CallbackRuns == libraries::CallbackTime::AnyThread &&
        By->Library == Started.Name && One.Handed.IsMeant &&
        !tearsDown(E.functions()[*One.Handed.Function]))
      Due.push_back(One);

  State Beside = S;
  const std::vector<OpenCall> Calls = bindCallbacks(E, Beside, Due);
  std::vector<std::pair<ThreadId, const OpenCall *>> New;
  for (const OpenCall &Call : Calls)
    for (auto Count = std::ssize(threadsOf(E, S, Call));
         Count < Started.ThreadsEach; ++Count) {
      const CallStack::Scope Own(E.stack(),
                                 static_cast<std::int32_t>(New.size()));
      New.emplace_back(E.threads().create(), &Call);
      E.threads()[New.back().first].IsLibrarys = true;
      insertSorted(S.Now.edit().Running, New.back().first);
    }

  Enclosing &Around = E.stack().enclosing();
  const llvm::SaveAndRestore Unsure(Around.Path,
                                    Around.Path & Confidence::forgotten());
  const llvm::SaveAndRestore Doubted(Around.DoubtedWork);
  doubtPendingWork(Around, S);
  // In the second round, each sees the flags that the others have set.
  for (const std::int32_t Round : {0, 1}) {
    const CallStack::Scope Later(E.stack(), Round);
    for (const auto &[Thread, Call] : New)
      Beside = runBeside(E, std::move(Beside), Thread, *Call);
  }
}

void startLibraryThreads(Engine &E, State &S, llvm::StringRef Library,
                         bool Reentrant) {
  S.Facts.set(StartedLibrary{{}, Library, Reentrant ? 2 : 1});
  addLibraryThreads(E, S);
}

void stopLibraryThreads(Engine &E, State &S) {
  S.Facts.set(StartedLibrary());
  llvm::erase_if(S.Now.edit().Running,
                 [&](ThreadId Id) { return E.threads()[Id].IsLibrarys; });
}

Outcomes runOnOneThread(Engine &E, State S, const OpenCall &Call) {
  const llvm::SmallVector<ThreadId, 2> Own = threadsOf(E, S, Call);
  for (const ThreadId Id : Own)
    S.Now.edit().join(Id);
  Outcomes Ends = runOpenCall(E, std::move(S), Call);
  for (Outcome &End : Ends)
    for (const ThreadId Id : Own)
      insertSorted(End.After.Now.edit().Running, Id);
  return Ends;
}

} // namespace umguard
