#include "passes/frontend/Frontend.h"

#include "passes/frontend/CrossCompiling.h"
#include "passes/frontend/IncludedSources.h"
#include "passes/frontend/Variants.h"
#include "passes/frontend/link/Linking.h"
#include "passes/frontend/link/Reserve.h"
#include "passes/frontend/parse/UnitCompiler.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <mutex>

using namespace llvm;
using namespace umguard::frontend;

namespace umguard {
namespace {

/// Tells of each failure at once, unless the file may yet be excused: as a part
/// of another, or because it compiles with the headers of its system.
class FailureReporter {
public:
  FailureReporter(ArrayRef<CompileCommand> Commands,
                  const FailureHandler &OnFailure)
      : Commands(Commands), OnFailure(OnFailure) {}

  void reportIfCertain(const Unit &Ended) {
    if (isToReport(Ended) && !mayBeExcused(Ended.Command))
      OnFailure(Ended);
  }
  void reportIfPostponed(const Unit &Settled) {
    if (isToReport(Settled) && mayBeExcused(Settled.Command))
      OnFailure(Settled);
  }

private:
  bool isToReport(const Unit &U) const {
    return OnFailure && U.Status == UnitStatus::Failed &&
           !U.Diagnostics.empty();
  }
  bool mayBeExcused(const CompileCommand &Command) {
    const StringRef File = Command.File;
    if (isForeign(Command.System))
      return true;
    if (!IncludedNames)
      IncludedNames = findIncludedNames(Commands);
    return isHeader(File) || IncludedNames->contains(sys::path::filename(File));
  }

  ArrayRef<CompileCommand> Commands;
  const FailureHandler &OnFailure;
  std::optional<StringSet<>> IncludedNames;
};

class CompiledBuild : public Build {
public:
  CompiledBuild(ArrayRef<CompileCommand> Commands,
                const FrontendOptions &Options, const Overlay &Files,
                const Progress &OnProgress, ArrayRef<CompileCommand> Reserve,
                const FailureHandler &OnFailure)
      : Table(to_vector_of<CompileCommand, 0>(
                  concat<const CompileCommand>(Commands, Reserve)),
              Options, Files) {
    FailureReporter Failures(Commands, OnFailure);
    Table.add(Commands,
              [&](std::size_t Done, std::size_t Total, const Unit &Last) {
                Failures.reportIfCertain(Last);
                if (OnProgress)
                  OnProgress(Done, Total, Last);
              });
    Notes = tryCrossCompiling(Table, 0);
    setAsideIncludedFiles();
    for (const CompiledUnit &Each : Compiled)
      Failures.reportIfPostponed(Each.Outcome);
    Plans = planPrograms(Symbols);
    borrowFrom(Reserve, OnProgress);
    append_range(Notes, explainUnlinked(Symbols, Plans));
    explainUnlisted(Reserve);
    const std::size_t Count = Compiled.size();
    append_range(Notes, addVariants(Table, Options.Variants, OnProgress));
    if (Compiled.size() > Count)
      Plans = planPrograms(Symbols);
    Devices = std::vector<DeviceSide>(Compiled.size());
    append_range(Notes, Table.Compiler.notes(Compiled));
    for (const CompiledUnit &Each : Compiled)
      Units.push_back(Each.Outcome);
    Symbols.clear();
  }

  CompiledBuild(const CompiledBuild &Earlier, const FrontendOptions &Options,
                const Overlay &Files, const std::set<std::string> &Changed)
      : Table(map_to_vector<0>(Earlier.Units, std::mem_fn(&Unit::Command)),
              Options, Files),
        Original(Earlier.Original), Plans(Earlier.Plans) {
    Table.takeOver(Earlier.Table, Changed);
    setAsideIncludedFiles();
    for (const CompiledUnit &Each : Compiled)
      Units.push_back(Each.Outcome);
  }

  const std::vector<Unit> &units() const override { return Units; }
  ArrayRef<ProgramPlan> plans() const override {
    return ArrayRef(Plans).take_until(std::mem_fn(&ProgramPlan::IsUnlikely));
  }
  ArrayRef<ProgramPlan> possiblePlans() const override { return Plans; }
  const std::vector<std::string> &notes() const override { return Notes; }

  Expected<std::unique_ptr<Program>>
  link(const ProgramPlan &Plan) const override {
    std::vector<HostUnit> Parts;
    for (std::size_t Index : Plan.Units)
      Parts.push_back({Compiled[Index].Bitcode->Data, Units[Index].IsBorrowed});
    auto Linked = linkProgram(
        Plan.Name, Parts, [this, Indices = Plan.Units](std::size_t Position) {
          return Original->deviceBitcode(Indices[Position]);
        });
    for (std::size_t Index : Plan.Units)
      Compiled[Index].Bitcode->pageOut();
    return Linked;
  }

  std::unique_ptr<Build>
  revise(const FrontendOptions &Options, const Overlay &Files,
         const std::set<std::string> &Changed) const override {
    return std::make_unique<CompiledBuild>(*this, Options, Files, Changed);
  }

  void remember(const ProgramPlan &Plan, StringRef Question,
                StringRef Answer) const override {
    Artifact Entry;
    Entry.Facts = Answer;
    for (std::size_t Index : Plan.Units) {
      DeviceSide &Side = Original->Devices[deviceUnitOf(Index)];
      const std::lock_guard Guard(Side.Lock);
      const std::optional<Artifact> &Device = Side.Bitcode;
      if (!Device)
        continue;
      // If it failed, that may have been a crash, which is reported each time.
      if (Device->Data.empty() && !Device->Inputs.empty())
        return;
      Entry.Inputs.insert(Device->Inputs.begin(), Device->Inputs.end());
    }
    Table.Compiler.store(keyOf(Plan, Question), Entry);
  }

  std::optional<std::string> recall(const ProgramPlan &Plan,
                                    StringRef Question) const override {
    std::optional<Artifact> Entry = Table.Compiler.load(keyOf(Plan, Question));
    return Entry ? std::optional(std::move(Entry->Facts)) : std::nullopt;
  }

private:
  struct DeviceSide {
    std::mutex Lock;
    /// Absent until it is asked for.
    std::optional<Artifact> Bitcode;
  };

  std::string keyOf(const ProgramPlan &Plan, StringRef Question) const {
    std::vector<std::string> Parts{Question.str()};
    for (std::size_t Index : Plan.Units)
      Parts.insert(Parts.end(),
                   {utostr(xxh3_64bits(
                        arrayRefFromStringRef(Compiled[Index].Bitcode->Data))),
                    Table.Compiler.keyOf(Units[Index].Command, Side::Device),
                    utostr(Units[Index].IsBorrowed)});
    return Cache::key(Parts);
  }

  StringSet<> filesRead() const {
    StringSet<> Read;
    for (const CompiledUnit &Each : Compiled)
      Read.insert(Each.Outcome.UserFiles.begin(), Each.Outcome.UserFiles.end());
    return Read;
  }

  /// Names the CUDA sources that the database lacks, unless others include
  /// them.
  void explainUnlisted(ArrayRef<CompileCommand> Reserve) {
    const StringSet<> Read = filesRead();
    StringSet<> Borrowed;
    for (const CompiledUnit &Each : Compiled)
      Borrowed.insert(Each.Outcome.Command.File);
    std::vector<StringRef> Used, Unused;
    for (const CompileCommand &Command : Reserve)
      if (Command.IsUnlisted && Borrowed.contains(Command.File))
        Used.push_back(Command.File);
      else if (Command.IsUnlisted && !Read.contains(Command.File))
        Unused.push_back(Command.File);
    if (!Used.empty())
      Notes.push_back("the build does not list these sources, but needs them, "
                      "so they take the flags of their neighbours: '" +
                      join(Used, "', '") + "'");
    constexpr std::size_t MostNamed = 20;
    const std::string More =
        Unused.size() > MostNamed
            ? " and " + utostr(Unused.size() - MostNamed) + " more"
            : "";
    if (!Unused.empty())
      Notes.push_back("the build does not list these CUDA sources, so they are "
                      "not checked unless you name them: '" +
                      join(ArrayRef(Unused).take_front(MostNamed), "', '") +
                      "'" + More);
  }

  /// Compiles the files in reserve that may define what a program lacks, and
  /// then those that they need in turn.
  void borrowFrom(ArrayRef<CompileCommand> Reserve,
                  const Progress &OnProgress) {
    const std::size_t Asked = Compiled.size();
    ReserveIndex Index(Reserve);
    while (Compiled.size() < Asked + Reserve.size()) {
      std::vector<CompileCommand> Taken = Index.takePossibleDefiners(
          missingSymbols(Symbols, Plans), filesRead());
      if (Taken.empty())
        break;
      for (CompileCommand &Command : Taken)
        Command.IsCrossCompiled = Compiled[0].Outcome.Command.IsCrossCompiled;
      Table.add(Taken, OnProgress);
      for (LinkInput &Input : drop_begin(Symbols, Asked))
        Input.IsOptional = Input.IsReserve = true;
      Plans = planPrograms(Symbols);
    }
    if (Compiled.size() > Asked)
      dropUnneeded(Asked);
  }

  /// Keeps, of the units from `First` on, only those that a program holds.
  void dropUnneeded(std::size_t First) {
    for (std::size_t Index = Compiled.size(); Index-- > First;) {
      Unit &Outcome = Compiled[Index].Outcome;
      Outcome.IsBorrowed = any_of(Plans, [&](const ProgramPlan &Plan) {
        return is_contained(Plan.Units, Index);
      });
      if (Outcome.IsBorrowed)
        continue;
      if (Outcome.Status == UnitStatus::Failed)
        Notes.push_back(
            "'" + Outcome.Command.File +
            "' may define what these files call, but it does not compile");
      Compiled.erase(std::next(Compiled.begin(), static_cast<long>(Index)));
      Symbols.erase(std::next(Symbols.begin(), static_cast<long>(Index)));
    }
    Plans = planPrograms(Symbols);
  }

  /// A file that another includes is checked there, and need not stand alone.
  void setAsideIncludedFiles() {
    std::vector<const Unit *> Outcomes;
    for (const CompiledUnit &Each : Compiled)
      Outcomes.push_back(&Each.Outcome);
    const std::vector<bool> Included = findIncludedUnits(Outcomes);
    for (auto [Each, Input, IsIncluded] : zip(Compiled, Symbols, Included)) {
      Unit &Outcome = Each.Outcome;
      Input.IsOptional |= IsIncluded;
      if (Outcome.Status != UnitStatus::Failed)
        continue;
      if (IsIncluded) {
        Outcome.Status = UnitStatus::Compiled;
        Outcome.IsSalvaged = false;
        Outcome.Gaps.clear();
        Outcome.Diagnostics.clear();
      } else if (isHeader(Input.File) && Compiled.size() > 1) {
        Outcome.Status = UnitStatus::Partial;
        Outcome.Gaps.resize(1);
        Outcome.Gaps.front().Reason.insert(
            0, "no source includes this header, and it does not parse alone: ");
        Outcome.Diagnostics.clear();
      }
    }
  }

  /// A variant shares its device code too, unless it is for another GPU.
  std::size_t deviceUnitOf(std::size_t Index) const {
    const std::size_t Same = Units[Index].SameAs.value_or(Index);
    return Units[Same].Command.ReadArchitecture ==
                   Units[Index].Command.ReadArchitecture
               ? Same
               : Index;
  }

  StringRef deviceBitcode(std::size_t Variant) const {
    const std::size_t Index = deviceUnitOf(Variant);
    DeviceSide &Device = Devices[Index];
    const std::lock_guard Guard(Device.Lock);
    if (!Device.Bitcode)
      Device.Bitcode = Table.Compiler.compileDevice(Compiled[Index]);
    return Device.Bitcode->Data;
  }

  mutable UnitTable Table;
  std::vector<CompiledUnit> &Compiled = Table.Compiled;
  std::vector<LinkInput> &Symbols = Table.Symbols;
  mutable std::vector<DeviceSide> Devices;
  /// The build that this one revises, if any. Only that has `Devices`.
  const CompiledBuild *Original = this;
  std::vector<Unit> Units;
  std::vector<ProgramPlan> Plans;
  std::vector<std::string> Notes;
};

} // namespace

std::unique_ptr<Build> compile(ArrayRef<CompileCommand> Commands,
                               const FrontendOptions &Options,
                               const Overlay &Files, const Progress &OnProgress,
                               ArrayRef<CompileCommand> Reserve,
                               const FailureHandler &OnFailure) {
  return std::make_unique<CompiledBuild>(Commands, Options, Files, OnProgress,
                                         Reserve, OnFailure);
}

bool canCrossCompile(TargetSystem System) {
  CompileCommand Command;
  Command.System = System;
  return UnitCompiler(Command, {}, {}).canCrossCompile(Command);
}

Error visitAst(const CompileCommand &Command, const FrontendOptions &Options,
               const Overlay &Files, AstVisitor Visit) {
  const Unit Outcome =
      UnitCompiler(Command, Options, Files).visit(Command, Visit).Outcome;
  if (Outcome.Status == UnitStatus::Failed)
    return createStringError(StringRef(Outcome.Diagnostics).rtrim());
  return Error::success();
}

Error visitEachSide(const CompileCommand &Command,
                    const FrontendOptions &Options, const Overlay &Files,
                    AstVisitor Visit) {
  UnitCompiler Compiler(Command, Options, Files);
  const CompiledUnit Host = Compiler.visit(Command, Visit);
  if (!Host.Outcome.Gaps.empty()) {
    const Gap &First = Host.Outcome.Gaps.front();
    return createStringError(First.Loc.File + ":" + Twine(First.Loc.Line) +
                             ": " + First.Reason);
  }
  // Clang is stricter there than nvcc, so its errors are no fault of the file.
  Compiler.visitDevice(Host, Visit);
  return Error::success();
}

} // namespace umguard
