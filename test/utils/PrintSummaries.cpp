// print-summaries FILE [FLAGS...] prints what the first tier knows of each of
// the user's functions, in the order of the source.

#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/summary/Candidates.h"
#include "test/utils/CompiledFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <map>
#include <set>

using namespace llvm;
using namespace umguard;

/// As in " managed=4,5".
static void printLines(StringRef Label, const std::set<unsigned> &Lines) {
  if (!Lines.empty())
    outs() << ' ' << Label << '='
           << join(map_range(Lines, [](unsigned N) { return utostr(N); }), ",");
}

/// Lines count from the function's first, so that tests can move.
static void print(const Function &F, const Functions &Graph,
                  const PendingWork &Pending) {
  const unsigned First = locationOf(F).Line;
  std::set<unsigned> May, Must, Candidates;
  for (const Instruction *Access : accessesIn(Pending, F)) {
    const llvm::Value *Pointer = getLoadStorePointerOperand(Access);
    (Pointer && Graph.pointers().mustBeManaged(*Pointer) ? Must : May)
        .insert(locationOf(*Access).Line - First);
  }
  for (const Candidate &Open : candidatesHeldBy(Pending, F))
    Candidates.insert(
        locationOf(Open.Calls.empty() ? *Open.Access : *Open.Calls.front())
            .Line -
        First);

  const PendingSummary &Summary = Pending[F];
  outs() << Graph[F].Name.Qualified << ':';
  printLines("must", Must);
  printLines("may", May);
  printLines("candidates", Candidates);
  if (!overlap(Summary.Return.inherited(), Queues::Default))
    outs() << " waits";
  if (!Summary.Return.queued().empty())
    outs() << " leaves-work";
  if (!Summary.Unwind.queued().empty())
    outs() << " throws-with-work";
  outs() << '\n';
}

int main(int Count, char **Arguments) {
  const CompiledFile P(Count, Arguments);
  const Module &Code = (*P).host();
  const Functions Graph(Code, libraries::Catalog());
  const PendingWork Pending(Code, Graph, {});
  std::multimap<unsigned, const Function *> ByLine;
  for (const Function &F : Code)
    if (isUserCode(F))
      ByLine.emplace(locationOf(F).Line, &F);
  for (const auto &[Line, F] : ByLine)
    print(*F, Graph, Pending);
}
