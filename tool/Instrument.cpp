// `umguard instrument`: `__managed__` variables that the runtime can watch.

#include "passes/instrument/Instrument.h"
#include "passes/frontend/Isolation.h"

#include "tool/Command.h"
#include "tool/Console.h"
#include "tool/Errors.h"
#include "tool/Session.h"
#include "tool/SourceCopies.h"
#include "tool/TextReport.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard {
namespace {

class InstrumentCommand final : public Command {
public:
  StringRef usage() const override {
    return "[OPTIONS] [PATH...] [-p BUILD] -o DIR [-- FLAGS]";
  }

  StringRef examples() const override {
    return R"(  umguard instrument main.cu -o out
  nvcc -g -I out out/main.cu -o main
  umguard run -- ./main
)";
  }

  void declareOptions(OptionParser &Parser) override {
    S.declareInputOptions(Parser);
    Parser.section("Output (exit status 1 if a variable is left as it was)");
    Parser.value("-o", "DIR", "Write the sources and umguard/managed.h there",
                 Directory);
  }

  Expected<ExitStatus> run(const Arguments &Args) override {
    if (Directory.empty())
      return failure("instrument needs a directory to write to: -o DIR");
    if (Error E = S.load(Args))
      return E;
    const std::unique_ptr<Build> Compiled = S.compile();
    if (hasFailedUnit(*Compiled))
      return failure("nothing was written, because a file could not be read");
    for (const Unit &U : Compiled->units())
      if (U.IsMaca)
        return failure(
            "cannot instrument '" + displayPath(U.Command.File) +
            "': it is written for MXMACA, and 'umguard run' serves only CUDA");
    Expected<instrument::Result> Result =
        instrument::instrument(*Compiled, S.frontend());
    if (!Result)
      return Result.takeError();
    if (Error Crashes = frontend::takeCrashes())
      return Crashes;
    Expected<std::vector<OutputFile>> Files =
        copySources(*Compiled, Result->Files, instrument::SupportHeader,
                    absolutePath(Directory));
    if (Error E = Files ? writeFiles(*Files) : Files.takeError())
      return E;
    report(*Result);
    return Result->Refusals.empty() ? ExitStatus::Clean : ExitStatus::Findings;
  }

private:
  void report(const instrument::Result &Result) {
    TextReport Text(errs(), S.text());
    for (const Note &Refusal : Result.Refusals)
      Text.warning(Refusal);
    if (S.quiet())
      return;
    errs() << "umguard: converted "
           << counted(Result.Converted.size(), "__managed__ variable");
    if (!Result.Converted.empty())
      errs() << " (" << printable(join(Result.Converted, ", ")) << ")";
    if (!Result.Refusals.empty())
      errs() << ", refused " << Result.Refusals.size();
    errs() << "; compile the copies with -I " << printable(Directory) << ".\n";
  }

  Session S;
  std::string Directory;
};

} // namespace

std::unique_ptr<Command> makeInstrumentCommand() {
  return std::make_unique<InstrumentCommand>();
}

} // namespace umguard
