#include "passes/analysis/engine/PartialRun.h"

#include "llvm/IR/Module.h"

namespace umguard {

void runAlone(Engine &E, const llvm::Function &F) {
  Memory &Mem = E.memory();
  E.stack().enclosing().CallersLeftOut = true;
  State S = E.initialState();
  for (const llvm::GlobalVariable *Variable :
       E.functions().variables().namedBy(F))
    Mem.editBytes(S, Mem.valueOf(*Variable, S.Path).Base) = {
        .Cells = {}, .WeakCells = {}, .Fill = forgottenBytes(E.values())};
  llvm::SmallVector<Value, 8> Arguments;
  for (const llvm::Argument &Parameter : F.args())
    Arguments.push_back(E.values().forgotten(Digest(&Parameter)));
  E.observers().announce(&Observer::onEntry, S, EntryKind::Callback);
  E.calls().call(S, Mem.valueOf(F, S.Path), Arguments);
  E.interleavings().finish();
  E.observers().announceGlobally(&Observer::onEnd);
}

} // namespace umguard
