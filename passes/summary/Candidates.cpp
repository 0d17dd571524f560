#include "passes/summary/Candidates.h"

#include "passes/ir/FunctionKinds.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

#include <deque>

namespace umguard {

namespace {

/// Follows pending work down the call graph, breadth first, so that each access
/// gets a shortest witness.
class CandidateSearch {
public:
  explicit CandidateSearch(const PendingWork &Pending) : Pending(Pending) {}

  void add(const Exposure &At, Queues Busy, Candidate Witness) {
    if (isUserCode(*At.At->getFunction())) {
      if (Witness.Access)
        Witness.Calls.push_back(Witness.Access);
      Witness.Access = At.At;
    }
    if (!At.Callee) {
      if (Witness.Access && Listed.insert(Witness.Access).second)
        Found.push_back(std::move(Witness));
      return;
    }
    // A library's function is followed for each call of it that the user wrote,
    // since that call is where its accesses are reported.
    Queues &Done =
        Visited[{At.Callee, isUserCode(*At.Callee) ? nullptr : Witness.Access}];
    if (const Queues New = Busy & ~Done; New != Queues::None) {
      Done |= New;
      Agenda.push_back({At.Callee, New, std::move(Witness)});
    }
  }

  void enter(const llvm::Function &F, Queues Busy, const Candidate &Witness) {
    for (const Exposure &At : Pending[F].Exposures)
      if (overlap(At.Inherited, Busy))
        add(At, At.Inherited & Busy, Witness);
  }

  std::vector<Candidate> finish() {
    for (; !Agenda.empty(); Agenda.pop_front())
      enter(*Agenda.front().Callee, Agenda.front().Busy,
            Agenda.front().Witness);
    return std::move(Found);
  }

private:
  struct Visit {
    const llvm::Function *Callee;
    Queues Busy;
    Candidate Witness;
  };

  const PendingWork &Pending;
  std::deque<Visit> Agenda;
  llvm::DenseMap<std::pair<const llvm::Function *, const llvm::Instruction *>,
                 Queues>
      Visited;
  llvm::DenseSet<const llvm::Instruction *> Listed;
  std::vector<Candidate> Found;
};

} // namespace

bool isHolder(const PendingWork &Pending, const llvm::Function &F) {
  return llvm::any_of(Pending[F].Exposures,
                      [](const Exposure &At) { return At.Launch; });
}

std::vector<const llvm::Function *> holdersWithin(const Functions &Graph,
                                                  const PendingWork &Pending,
                                                  const llvm::Function &F) {
  std::vector<const llvm::Function *> Holders;
  llvm::SetVector<const llvm::Function *> Reached;
  Reached.insert(&F);
  for (std::size_t Next = 0; Next < Reached.size(); ++Next) {
    const llvm::Function &One = *Reached[Next];
    if (isHolder(Pending, One))
      Holders.push_back(&One);
    for (const llvm::Function *Callee : Graph[One].Callees)
      if (Pending[*Callee].HoldsCandidates)
        Reached.insert(Callee);
  }
  return Holders;
}

std::vector<Candidate> candidatesHeldBy(const PendingWork &Pending,
                                        const llvm::Function &Holder) {
  CandidateSearch Search(Pending);
  for (const Exposure &At : Pending[Holder].Exposures)
    if (At.Launch)
      Search.add(At, At.Own, {.Launch = At.Launch});
  return Search.finish();
}

std::vector<Candidate> candidatesOnEntry(const PendingWork &Pending,
                                         const llvm::Function &F, Queues Busy,
                                         const llvm::Instruction &Call) {
  CandidateSearch Search(Pending);
  Search.enter(F, Busy, {.Access = &Call});
  return Search.finish();
}

std::vector<const llvm::Instruction *> accessesIn(const PendingWork &Pending,
                                                  const llvm::Function &F) {
  std::vector<const llvm::Instruction *> Found;
  if (isUserCode(F))
    for (const Exposure &At : Pending[F].Exposures)
      if (!At.Callee || !isUserCode(*At.Callee))
        Found.push_back(At.At);
  return Found;
}

} // namespace umguard
