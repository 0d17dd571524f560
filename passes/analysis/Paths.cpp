// Decides which paths stay apart.
#include "passes/analysis/Join.h"
#include "passes/analysis/Machine.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

bool mayMerge(const State &A, const State &B, bool CompareOrigins) {
  if (A.Now == B.Now)
    return true;
  const Activity &X = *A.Now;
  const Activity &Y = *B.Now;
  return X.Running == Y.Running && X.Locks == Y.Locks &&
         X.LastError == Y.LastError && X.Handling == Y.Handling &&
         (CompareOrigins ? X.Gpu == Y.Gpu : X.Gpu.behavesLike(Y.Gpu));
}

std::size_t pathLimit(const Machine &M) {
  return M.Steps < M.Options.Budget / 4 ? 32 : 6;
}

std::size_t choosePartner(const Machine &M, llvm::ArrayRef<const State *> Kept,
                          const State &New) {
  // Races depend on which kernel is pending, and not only on its stream.
  const bool CompareOrigins =
      M.platform().ConcurrentAccess && Kept.size() < pathLimit(M) / 4;
  for (auto [Index, Candidate] : llvm::enumerate(Kept))
    if (mayMerge(*Candidate, New, CompareOrigins))
      return Index;
  if (Kept.size() < pathLimit(M))
    return Kept.size();
  auto Distance = [&](const State *S) {
    std::size_t Apart = 0;
    for (auto [From, To] : {std::pair(S, &New), std::pair(&New, S)})
      Apart += llvm::count_if(From->gpu().pending(), [To](const Work &W) {
        return !llvm::is_contained(To->gpu().pending(), W);
      });
    return Apart;
  };
  llvm::SmallVector<std::size_t, 32> Distances(llvm::map_range(Kept, Distance));
  return llvm::min_element(Distances) - Distances.begin();
}

void addOutcome(Machine &M, Outcomes &Into, Outcome New) {
  llvm::SmallVector<const State *, 4> States;
  llvm::SmallVector<Outcome *, 4> Alike;
  for (Outcome &Kept : Into)
    if (Kept.Threw == New.Threw) {
      States.push_back(&Kept.After);
      Alike.push_back(&Kept);
    }
  const std::size_t Index = choosePartner(M, States, New.After);
  if (Index == Alike.size()) {
    Into.push_back(std::move(New));
    return;
  }
  Outcome &Kept = *Alike[Index];
  Kept.Result = Join(M, Kept.After, New.After, Join::Merge)
                    .value(Kept.Result, New.Result);
}

} // namespace umguard
