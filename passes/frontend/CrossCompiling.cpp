#include "passes/frontend/CrossCompiling.h"

#include "passes/frontend/parse/Systems.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

/// How many files failed, and how many were read for this machine instead.
using Losses = std::pair<unsigned, unsigned>;

Losses countLosses(ArrayRef<CompiledUnit> Units) {
  Losses Count;
  for (const CompiledUnit &Each : Units) {
    Count.first += Each.Outcome.Status == UnitStatus::Failed;
    Count.second += Each.Outcome.HasFallenBack;
  }
  return Count;
}

/// Leaves the table as it was unless that is so.
bool improvesByCrossCompiling(UnitTable &Table, std::size_t First) {
  const auto Before = std::pair(Table.Compiled, Table.Symbols);
  // The files that compile are worth the time only if the others gain.
  std::vector<std::size_t> Lost, Others;
  for (std::size_t Index = First; Index < Table.Compiled.size(); ++Index) {
    CompiledUnit &Each = Table.Compiled[Index];
    Each.Outcome.Command.IsCrossCompiled = true;
    Table.Symbols[Index].IsOptional &= Each.Bitcode.has_value();
    (countLosses(Each) == Losses() ? Others : Lost).push_back(Index);
  }
  for (const std::vector<std::size_t> &Part : {Lost, Others}) {
    Table.compile(Part);
    if (countLosses(ArrayRef(Table.Compiled).drop_front(First)) >=
        countLosses(ArrayRef(Before.first).drop_front(First))) {
      std::tie(Table.Compiled, Table.Symbols) = Before;
      return false;
    }
  }
  return true;
}

} // namespace

std::vector<std::string> tryCrossCompiling(UnitTable &Table,
                                           std::size_t First) {
  auto Units = [&] { return ArrayRef(Table.Compiled).drop_front(First); };
  if (countLosses(Units()) == Losses())
    return {};
  const CompileCommand Lead = Units().front().Outcome.Command;
  if (!isForeign(Lead.System) && any_of(Units(), [](const CompiledUnit &Each) {
        return isForeign(Each.Written.System) && countLosses(Each) != Losses();
      }))
    return {"for more of <windows.h>, give --platform=windows"};
  if (!isForeign(Lead.System) || Lead.IsCrossCompiled)
    return {};
  const bool HasHeaders = Table.Compiler.canCrossCompile(Lead);
  if (HasHeaders && improvesByCrossCompiling(Table, First))
    return {};

  std::set<StringRef> FallenBack;
  for (const CompiledUnit &Each : Units())
    if (Each.Outcome.HasFallenBack)
      FallenBack.insert(Each.Outcome.Command.File);
  const std::string System = systemName(Lead.System).str();
  std::vector<std::string> Notes;
  if (!FallenBack.empty())
    Notes.push_back("these files do not compile for " + System +
                    ", so they are read for this machine: '" +
                    join(FallenBack, "', '") + "'");
  if (!HasHeaders)
    Notes.push_back("the headers of " + System +
                    " are not installed; the package " +
                    crossHeadersPackage(Lead.System).str() + " has them");
  return Notes;
}

} // namespace umguard::frontend
