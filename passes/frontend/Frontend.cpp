#include "passes/frontend/Frontend.h"

#include "passes/frontend/IncludedSources.h"
#include "passes/frontend/link/Linking.h"
#include "passes/frontend/link/Reserve.h"
#include "passes/frontend/parse/UnitCompiler.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

#include <mutex>

using namespace llvm;
using namespace umguard::frontend;

namespace umguard {
namespace {

/// Tells of each failure at once, unless the file may turn out to be a part of
/// another and so be excused.
class FailureReporter {
public:
  FailureReporter(ArrayRef<CompileCommand> Commands,
                  const FailureHandler &OnFailure)
      : Commands(Commands), OnFailure(OnFailure) {}

  void reportIfCertain(const Unit &Ended) {
    if (isToReport(Ended) && !mayBeExcused(Ended.Command.File))
      OnFailure(Ended);
  }
  void reportIfPostponed(const Unit &Settled) {
    if (isToReport(Settled) && mayBeExcused(Settled.Command.File))
      OnFailure(Settled);
  }

private:
  bool isToReport(const Unit &U) const {
    return OnFailure && U.Status == UnitStatus::Failed &&
           !U.Diagnostics.empty();
  }
  bool mayBeExcused(StringRef File) {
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
      : Compiler(to_vector_of<CompileCommand, 0>(
                     concat<const CompileCommand>(Commands, Reserve)),
                 Options, Files),
        StartBy(Options.StartBy) {
    FailureReporter Failures(Commands, OnFailure);
    compileAll(Commands, Options.Jobs,
               [&](std::size_t Done, std::size_t Total, const Unit &Last) {
                 Failures.reportIfCertain(Last);
                 if (OnProgress)
                   OnProgress(Done, Total, Last);
               });
    setAsideIncludedFiles();
    for (const CompiledUnit &Each : Compiled)
      Failures.reportIfPostponed(Each.Outcome);
    Plans = planPrograms(Symbols);
    borrowFrom(Reserve, Options.Jobs, OnProgress);
    append_range(Notes, explainUnlinked(Symbols, Plans));
    Devices = std::vector<DeviceSide>(Compiled.size());
    append_range(Notes, Compiler.notes(Compiled));
    for (const CompiledUnit &Each : Compiled)
      Units.push_back(Each.Outcome);
    Symbols.clear();
  }

  const std::vector<Unit> &units() const override { return Units; }
  const std::vector<ProgramPlan> &plans() const override { return Plans; }
  const std::vector<std::string> &notes() const override { return Notes; }

  Expected<std::unique_ptr<Program>>
  link(const ProgramPlan &Plan) const override {
    std::vector<StringRef> Bitcode;
    for (std::size_t Index : Plan.Units)
      Bitcode.push_back(Compiled[Index].Bitcode->Data);
    return linkProgram(Plan.Name, Bitcode,
                       [this, Indices = Plan.Units](std::size_t Position) {
                         return deviceBitcode(Indices[Position]);
                       });
  }

private:
  struct DeviceSide {
    std::once_flag Once;
    std::optional<Artifact> Bitcode;
  };

  void compileOne(std::size_t Index, const CompileCommand &Command) {
    CompiledUnit &Result = Compiled[Index];
    if (std::chrono::steady_clock::now() < StartBy) {
      Result = Compiler.compileHost(Command);
    } else {
      Result.Outcome.Command = Command;
      Result.Outcome.Gaps = {
          {{Command.File},
           "this file was not read: the time ran out; raise --time-limit",
           GapKind::Budget}};
    }
    LinkInput &Input = Symbols[Index];
    Input.File = Command.File;
    Input.Targets = Command.Targets;
    if (Result.Bitcode)
      cantFail(readSymbols(Result.Bitcode->Data, Input));
    Input.IsOptional = !Result.Bitcode;
  }

  void compileAll(ArrayRef<CompileCommand> Commands, unsigned Jobs,
                  const Progress &OnProgress) {
    std::mutex ProgressLock;
    const std::size_t First = Compiled.size();
    const std::size_t Total = First + Commands.size();
    std::size_t Done = First;
    Compiled.resize(Total);
    Symbols.resize(Total);
    DefaultThreadPool Pool(hardware_concurrency(Jobs));
    for (std::size_t Index = First; Index < Total; ++Index)
      Pool.async([&, Index] {
        compileOne(Index, Commands[Index - First]);
        const std::lock_guard Guard(ProgressLock);
        if (OnProgress)
          OnProgress(++Done, Total, Compiled[Index].Outcome);
      });
    Pool.wait();
  }

  /// Compiles the files in reserve that may define what a program lacks, and
  /// then those that they need in turn.
  void borrowFrom(ArrayRef<CompileCommand> Reserve, unsigned Jobs,
                  const Progress &OnProgress) {
    const std::size_t Asked = Compiled.size();
    ReserveIndex Index(Reserve);
    while (Compiled.size() < Asked + Reserve.size()) {
      const std::vector<CompileCommand> Taken =
          Index.takePossibleDefiners(missingSymbols(Symbols, Plans));
      if (Taken.empty())
        break;
      compileAll(Taken, Jobs, OnProgress);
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

  StringRef deviceBitcode(std::size_t Index) const {
    DeviceSide &Device = Devices[Index];
    std::call_once(Device.Once, [&] {
      Device.Bitcode = Compiler.compileDevice(Compiled[Index]);
    });
    return Device.Bitcode ? Device.Bitcode->Data : "";
  }

  mutable UnitCompiler Compiler;
  std::chrono::steady_clock::time_point StartBy;
  std::vector<CompiledUnit> Compiled;
  std::vector<LinkInput> Symbols;
  mutable std::vector<DeviceSide> Devices;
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
