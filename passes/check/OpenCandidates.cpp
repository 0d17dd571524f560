#include "passes/check/OpenCandidates.h"

#include "passes/check/AccessCounts.h"
#include "passes/check/Ledger.h"

#include "llvm/IR/Function.h"

namespace umguard {

void settleCandidates(const PreparedProgram &Input,
                      const AnalysisOptions &Options, const EngineOptions &Mode,
                      llvm::ArrayRef<const llvm::Function *> Holders,
                      Report &Into) {
  // Together, the partial runs get as much as the first one had.
  Budget All(Options.Budget, Options.StopAt);
  llvm::SetVector<const llvm::Function *> Open(Holders.begin(), Holders.end());
  for (std::size_t Next = 0; Next < Open.size(); ++Next) {
    const llvm::Function &Holder = *Open[Next];
    bool Decided = false;
    if (!All.exhausted() && Holder.getName() != "main") {
      Budget Steps(All.share(Limit::PartialRunShare), Options.StopAt);
      RunResult Alone = runOnce(Input, Options, Mode, Steps, &Holder);
      All.charge(Steps.spent());
      Decided = !llvm::is_contained(Alone.OpenHolders, &Holder);
      Open.insert(Alone.OpenHolders.begin(), Alone.OpenHolders.end());
      // The other rules need the objects that the callers would have supplied.
      for (Finding &F : Alone.Analysis.Results.Findings)
        if (isAboutPendingWork(F.Id))
          Into.Findings.push_back(std::move(F));
      llvm::append_range(Into.Gaps, Alone.Analysis.Results.Gaps);
    }
    if (!Decided)
      for (const Candidate &Left : candidatesHeldBy(Input.Pending, Holder))
        Into.Gaps.push_back(undecidedCandidate(Left));
  }
}

} // namespace umguard
