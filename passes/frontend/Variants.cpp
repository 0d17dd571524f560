#include "passes/frontend/Variants.h"

#include "passes/frontend/CrossCompiling.h"
#include "passes/frontend/parse/Systems.h"
#include "passes/text/Scanner.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

/// Adds those of `Built` for which the directive may go another way than for
/// the architecture before.
void addArchitecturesToldApart(ArrayRef<text::Token> Directive,
                               const std::set<unsigned> &Built,
                               std::set<unsigned> &Found) {
  for (; Directive.size() > 2; Directive = Directive.drop_front()) {
    const StringRef Operator = Directive[1].Text;
    if (Directive[0].Text != "__CUDA_ARCH__" ||
        !is_contained({"<", "<=", "==", "!=", ">=", ">"}, Operator))
      continue;
    unsigned Bound = 0;
    if (Directive[2].Text.getAsInteger(10, Bound)) {
      Found.insert(*Built.rbegin());
      continue;
    }
    auto Outcome = [&](unsigned Architecture) {
      const unsigned Value = Architecture * 10;
      if (Operator == "==" || Operator == "!=")
        return Value == Bound;
      return Operator == "<" || Operator == ">=" ? Value < Bound
                                                 : Value <= Bound;
    };
    for (const auto &[Older, Newer] : zip(Built, drop_begin(Built)))
      if (Outcome(Older) != Outcome(Newer))
        Found.insert(Newer);
  }
}

class VariantFinder {
public:
  /// Whether the unit tests a macro that has another value on `Other`.
  bool mayDiffer(const Unit &U, TargetSystem Other);
  /// Whether such a test decides over a launch, a CUDA call or a wait, or adds
  /// code beside one. A hint that only this machine gives does not count.
  bool usesGpuOtherwise(const Unit &U, TargetSystem Other);
  /// Those of its command that a test of `__CUDA_ARCH__` tells from older ones.
  std::set<unsigned> newerArchitectures(const Unit &U);

private:
  StringRef textOf(const std::string &Path);

  std::map<std::string, std::string> Texts;
  std::map<std::pair<std::string, TargetSystem>, std::vector<SystemCode>> Code;
};

StringRef VariantFinder::textOf(const std::string &Path) {
  const auto [Known, IsNew] = Texts.try_emplace(Path);
  if (IsNew)
    Known->second =
        expectedToOptional(readText(Path)).value_or(SourceText()).Text;
  return Known->second;
}

bool VariantFinder::mayDiffer(const Unit &U, TargetSystem Other) {
  return any_of(U.UserFiles, [&](const std::string &Path) {
    return mentionsSystem(textOf(Path), Other) ||
           mentionsSystem(textOf(Path), U.Command.System);
  });
}

bool VariantFinder::usesGpuOtherwise(const Unit &U, TargetSystem Other) {
  return any_of(U.UserFiles, [&](const std::string &Path) {
    const auto [Known, IsNew] = Code.try_emplace({Path, Other});
    if (IsNew)
      Known->second = codeBySystem(textOf(Path), Other);
    return any_of(Known->second, [&](const SystemCode &Use) {
      return Use.IsNeeded ||
             any_of(U.Preprocessed.Skipped, [&](const LineSpan &Branch) {
               return Branch.overlaps({Path, Use.Line, Use.Line}) &&
                      any_of(Use.Tests, [&](const auto &Test) {
                        return Test.first <= Branch.First &&
                               Branch.First <= Test.second;
                      });
             });
    });
  });
}

std::set<unsigned> VariantFinder::newerArchitectures(const Unit &U) {
  std::set<unsigned> Found;
  if (U.Command.Architectures.size() < 2)
    return Found;
  for (const std::string &Path : U.UserFiles) {
    if (!textOf(Path).contains("__CUDA_ARCH__"))
      continue;
    const std::vector<text::Token> Tokens = text::scan(textOf(Path));
    for (const ArrayRef<text::Token> Line : text::splitLines(Tokens))
      addArchitecturesToldApart(Line, U.Command.Architectures, Found);
  }
  return Found;
}

std::vector<std::string> addSystem(UnitTable &Table, std::size_t Count,
                                   TargetSystem System, VariantFinder &Finder,
                                   const Progress &OnProgress) {
  const std::size_t First = Table.Compiled.size();
  Table.copy(
      Count,
      [&](Unit &Copy) {
        const bool Differs =
            std::exchange(Copy.Command.IsCrossCompiled, false) ||
            (Finder.mayDiffer(Copy, System) &&
             Copy.Status != UnitStatus::Failed);
        Copy.Command.System = System;
        return Differs;
      },
      OnProgress);
  std::vector<std::string> Notes = tryCrossCompiling(Table, First);
  // A file for Windows alone is a gap elsewhere, and no failure.
  for (auto [Original, Copy] :
       zip(Table.Compiled, drop_begin(Table.Compiled, First)))
    if (Copy.Outcome.Status == UnitStatus::Failed &&
        Original.Outcome.Status != UnitStatus::Failed)
      Copy.Outcome.Status = UnitStatus::Partial;
  return Notes;
}

} // namespace

std::vector<std::string> addVariants(UnitTable &Table,
                                     const VariantChoice &Options,
                                     const Progress &OnProgress) {
  const std::size_t Count = Table.Compiled.size();
  VariantFinder Finder;
  std::vector<std::string> Notes;
  auto AddIf = [&](auto Differs, TargetSystem System) {
    if (any_of(ArrayRef(Table.Compiled).take_front(Count),
               [&](const CompiledUnit &Each) {
                 return (Finder.*Differs)(Each.Outcome, System);
               }))
      append_range(Notes, addSystem(Table, Count, System, Finder, OnProgress));
  };
  for (const TargetSystem System : Options.OtherSystems)
    AddIf(&VariantFinder::mayDiffer, System);
  for (const TargetSystem System : Options.PossibleSystems)
    AddIf(&VariantFinder::usesGpuOtherwise, System);

  std::set<unsigned> Architectures;
  for (const CompiledUnit &Each : Table.Compiled)
    Architectures.merge(Finder.newerArchitectures(Each.Outcome));
  const std::size_t ForOldest = Table.Compiled.size();
  for (const unsigned Architecture : Architectures)
    Table.copy(ForOldest, [&](Unit &Copy) {
      // The host side stays as it is.
      Copy.Command.ReadArchitecture = Architecture;
      return false;
    });
  return Notes;
}

} // namespace umguard::frontend
