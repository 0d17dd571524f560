#include "passes/analysis/engine/CallOrders.h"

#include "passes/analysis/engine/EntryRunner.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

namespace {

/// Whether `F` returns nothing, or no more than a status: not data that it
/// read.
bool returnsOnlyStatus(const llvm::Function &F) {
  const llvm::Type &Result = *F.getReturnType();
  return (Result.isVoidTy() || Result.isIntegerTy()) && !F.hasStructRetAttr() &&
         llvm::none_of(llvm::instructions(F), [](const llvm::Instruction &I) {
           return llvm::isa<llvm::ReturnInst>(I) &&
                  llvm::any_of(I.operands(), llvm::IsaPred<llvm::LoadInst>);
         });
}

std::vector<Note> describeOrder(const OpenCall &First, const OpenCall &Second) {
  const std::string Returns =
      First.Name + " returns without waiting for that work";
  if (First.Function == Second.Function && First.Loc == Second.Loc)
    return {{First.Loc, Returns + ", and may be called again"}};
  return {{First.Loc, Returns},
          {Second.Loc, Second.Name + " may be called next"}};
}

} // namespace

bool offersWait(const Functions &Summaries, llvm::ArrayRef<OpenCall> Exported) {
  return llvm::any_of(Exported, [&](const OpenCall &Call) {
    const FunctionInfo &Info = Summaries[*Call.Function];
    return has(Info.All, Traits::Synchronizes) &&
           !has(Info.All,
                Traits::Launches | Traits::Allocates | Traits::Frees) &&
           !Info.Name.Base.starts_with('~') &&
           returnsOnlyStatus(*Call.Function);
  });
}

void runCallOrders(Engine &E, llvm::ArrayRef<PendingReturn> Returns,
                   llvm::ArrayRef<OpenCall> Followers) {
  const EntryRunner Runner(E);
  const std::uint64_t End =
      E.budget().spent() + E.budget().share(Limit::CallOrderShare);
  // The objects of a second call must not be those of the first.
  const CallStack::Scope Later(E.stack(), 1);
  for (const auto &[First, After] : Returns)
    for (const OpenCall &Second : Followers) {
      if (E.budget().spent() > End || E.budget().exhausted()) {
        E.gaps().add({First.Loc,
                      First.Name + " may return with GPU work pending, and not "
                                   "all that may be called next was tried",
                      GapKind::Budget});
        break;
      }
      const llvm::SaveAndRestore Order(E.stack().enclosing().CallOrder,
                                       describeOrder(First, Second));
      State S = After;
      E.observers().announce(&Observer::onEntry, S, EntryKind::Callback);
      Runner.enter(std::move(S), Runner.addressOf(*Second.Function),
                   Second.Arguments);
    }
}

} // namespace umguard
