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
  /// The first line of any kind that such a test decides over.
  std::optional<Location> firstDifference(const Unit &U, TargetSystem Other);
  /// The bytes of its own file and of the user's headers.
  std::size_t sizeOf(const Unit &U);
  /// Those of its command that a test of `__CUDA_ARCH__` tells from older ones.
  std::set<unsigned> newerArchitectures(const Unit &U);

private:
  StringRef textOf(const std::string &Path);
  ArrayRef<SystemCode> codeIn(const std::string &Path, TargetSystem Other);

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

ArrayRef<SystemCode> VariantFinder::codeIn(const std::string &Path,
                                           TargetSystem Other) {
  const auto [Known, IsNew] = Code.try_emplace({Path, Other});
  if (IsNew)
    Known->second = codeBySystem(textOf(Path), Other);
  return Known->second;
}

enum class Skipped : std::uint8_t { No, OnThisSystem, Everywhere };

Skipped howSkipped(const Unit &U, const std::string &Path,
                   const SystemCode &Use) {
  Skipped How = Skipped::No;
  for (const LineSpan &Branch : U.Preprocessed.Skipped) {
    if (!Branch.overlaps({Path, Use.Line, Use.Line}))
      continue;
    if (any_of(Use.Tests, [&](const auto &Test) {
          return Test.first <= Branch.First && Branch.First <= Test.second;
        }))
      return Skipped::OnThisSystem;
    How = Skipped::Everywhere;
  }
  return How;
}

bool VariantFinder::usesGpuOtherwise(const Unit &U, TargetSystem Other) {
  return any_of(U.UserFiles, [&](const std::string &Path) {
    return any_of(codeIn(Path, Other), [&](const SystemCode &Use) {
      return Use.Is == SystemCode::Needed ||
             (Use.Is == SystemCode::BesideGpuUse &&
              howSkipped(U, Path, Use) == Skipped::OnThisSystem);
    });
  });
}

std::optional<Location> VariantFinder::firstDifference(const Unit &U,
                                                       TargetSystem Other) {
  for (const std::string &Path : U.UserFiles)
    for (const SystemCode &Use : codeIn(Path, Other))
      if (howSkipped(U, Path, Use) != Skipped::Everywhere)
        return Location{Path, Use.Line};
  return std::nullopt;
}

std::size_t VariantFinder::sizeOf(const Unit &U) {
  std::size_t Size = 0;
  for (const std::string &Path : U.UserFiles)
    Size += textOf(Path).size();
  return Size;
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

/// Whether to read the units for a system that the user has not asked for. Any
/// branch may set a flag that decides a wait, but few do, and a framework has
/// hundreds. So there, one gap stands for those that do not use the GPU.
bool isWorthReading(MutableArrayRef<CompiledUnit> Units, TargetSystem System,
                    VariantFinder &Finder) {
  constexpr std::size_t MostBytes = 512 * 1024;
  std::size_t Bytes = 0;
  Unit *First = nullptr;
  std::optional<Location> Differs;
  for (CompiledUnit &Each : Units) {
    if (Finder.usesGpuOtherwise(Each.Outcome, System))
      return true;
    if (!Differs) {
      First = &Each.Outcome;
      Differs = Finder.firstDifference(Each.Outcome, System);
    }
    if (Finder.mayDiffer(Each.Outcome, System))
      Bytes += Finder.sizeOf(Each.Outcome);
  }
  if (!Differs || Bytes <= MostBytes)
    return Differs.has_value();
  First->Gaps.push_back(
      {*Differs,
       "this and other code differs on " + systemName(System).str() +
           ", outside the functions that use the GPU; add --platform=" +
           (System == TargetSystem::Windows ? "windows" : "jetson") +
           " to read it for that system",
       GapKind::Unmodelled});
  return false;
}

} // namespace

std::vector<std::string> addVariants(UnitTable &Table,
                                     const VariantChoice &Options,
                                     const Progress &OnProgress) {
  const std::size_t Count = Table.Compiled.size();
  VariantFinder Finder;
  std::vector<std::string> Notes;
  auto Originals = [&] {
    return MutableArrayRef(Table.Compiled).take_front(Count);
  };
  for (const TargetSystem System : Options.OtherSystems)
    if (any_of(Originals(), [&](const CompiledUnit &Each) {
          return Finder.mayDiffer(Each.Outcome, System);
        }))
      append_range(Notes, addSystem(Table, Count, System, Finder, OnProgress));
  for (const TargetSystem System : Options.PossibleSystems)
    if (isWorthReading(Originals(), System, Finder))
      append_range(Notes, addSystem(Table, Count, System, Finder, OnProgress));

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
