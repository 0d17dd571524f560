#include "tool/Libraries.h"

#include "passes/analysis/Functions.h"
#include "tool/Console.h"
#include "tool/Errors.h"
#include "tool/Files.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {
namespace {

/// What is wrong with one key of an entry.
struct Misfit {
  std::string Key;
  std::string Message;
};

std::optional<Misfit> findMisfit(const LibraryFunction &Described,
                                 const Function &F) {
  const std::string Name = "'" + nameOf(F).Qualified + "'";
  const std::size_t Hidden = F.hasStructRetAttr() ? 1 : 0;
  const std::size_t Count = F.arg_size() - Hidden;
  for (const ArgumentKey &Key : ArgumentKeys) {
    const std::optional<unsigned> &Index = Described.*Key.Member;
    if (!Index || (*Index >= Count && F.isVarArg()))
      continue;
    const std::string Given =
        "'" + Key.Name.str() + "' is " + std::to_string(*Index) + ", but ";
    if (*Index >= Count)
      return Misfit{Key.Name.str(),
                    Given + Name + " takes " + counted(Count, "argument")};
    // An integer as wide as a pointer may hold one, as `CUdeviceptr` does.
    const Type &Passed = *F.getArg(*Index + Hidden)->getType();
    if (Key.IsPointer ? !Passed.isPointerTy() &&
                            (!Passed.isIntegerTy(64) ||
                             Key.Member == &LibraryFunction::PointerArgument)
                      : !Passed.isIntegerTy())
      return Misfit{Key.Name.str(),
                    Given + "that argument of " + Name + " is not " +
                        (Key.IsPointer ? "a pointer" : "an integer")};
  }
  const Type &Result = *F.getReturnType();
  if (Described.Allocates && !Described.PointerArgument && !Hidden &&
      !Result.isPointerTy() && !Result.isIntegerTy(64) &&
      !Result.isAggregateType())
    return Misfit{
        "allocates",
        Name + " returns no pointer, so 'allocates' needs 'pointer-argument'"};
  return std::nullopt;
}

} // namespace

Error checkLibraries(const Build &Compiled, const Config &Settings) {
  if (Settings.Libraries.empty())
    return Error::success();
  const Table Effects(Settings.Libraries);
  std::map<std::size_t, Misfit> Misfits;
  std::set<std::size_t> Fitting;
  for (const ProgramPlan &Plan : Compiled.plans()) {
    // A failure to link is reported with the findings.
    const std::optional<std::unique_ptr<Program>> P =
        expectedToOptional(Compiled.link(Plan));
    if (!P)
      continue;
    for (const Function &F : (*P)->host()) {
      const Row *Model = F.isIntrinsic() ? nullptr : Effects.find(F, nameOf(F));
      if (!Model || !Model->Library)
        continue;
      const std::size_t Index = Model->Library - Settings.Libraries.data();
      if (std::optional<Misfit> Problem = findMisfit(*Model->Library, F))
        Misfits.try_emplace(Index, std::move(*Problem));
      else
        Fitting.insert(Index);
    }
  }
  for (const auto &[Index, Problem] : Misfits) {
    const std::string Message =
        displayPath(Settings.Path) + ":" +
        std::to_string(Settings.LibraryLines.at({Index, Problem.Key})) + ": " +
        Problem.Message;
    // Overloads have one name, so no entry could suit them all.
    if (!Fitting.contains(Index))
      return failure(Message);
    printNote(Message + ", in one of the forms that the entry matches");
  }
  return Error::success();
}

std::optional<Gap> findHiddenGpuUse(const Program &P, const Config &Settings) {
  const Table Effects(Settings.Libraries);
  Functions Code(P.host(), Effects);
  if (has(Code.anywhere(), Traits::Gpu))
    return std::nullopt;
  for (const Function &Caller : P.host())
    for (const Instruction &I : instructions(Caller)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee && Callee->isDeclaration() && isUserCode(Caller) &&
          has(Code[*Callee].Own, Traits::Unknown))
        return Gap{locationOf(I),
                   "no CUDA call is in view, and '" +
                       Code[*Callee].Name.Qualified +
                       "' has no body to analyse; add its source, or describe "
                       "it under 'libraries' in .umguard.yaml"};
    }
  return std::nullopt;
}

} // namespace umguard
