// `umguard instrument`: `__managed__` variables that the runtime can watch.

#include "passes/instrument/Instrument.h"

#include "passes/frontend/parse/Isolation.h"
#include "tool/commands/Command.h"
#include "tool/commands/Session.h"
#include "tool/commands/Settings.h"
#include "tool/output/Console.h"
#include "tool/output/SourceCopies.h"
#include "tool/output/TextReport.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard::tool {
namespace {

void reportConversions(Session &S, const instrument::Result &Result,
                       StringRef Directory) {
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

Expected<ExitStatus> runInstrument(const Arguments &Args) {
  const std::string Directory = Args.value(OPT_output);
  if (Directory.empty())
    return failure("instrument needs a directory to write to: -o DIR");
  Session S;
  Expected<Config> Settings = loadSettings(Args);
  if (!Settings)
    return Settings.takeError();
  // The result is built and run here, whichever platforms `check` is given.
  Settings->Platforms = {*findPlatform("wsl")};
  if (Error E = S.load(Args, std::move(*Settings)))
    return E;
  const Build &Compiled = S.compile();
  if (hasFailedUnit(Compiled))
    return failure("nothing was written, because a file could not be read");
  for (const Unit &U : Compiled.units())
    if (U.IsMaca)
      return failure(
          "cannot instrument '" + displayPath(U.Command.File) +
          "': it is written for MXMACA, and 'umguard run' serves only CUDA");
  Expected<instrument::Result> Result = instrument::instrument(
      Compiled, S.frontend(), instrument::Scope::WholeProgram);
  if (!Result)
    return Result.takeError();
  if (Error Crashes = frontend::takeCrashes())
    return Crashes;
  Expected<std::vector<OutputFile>> Files =
      copySources(Compiled, Result->Files, instrument::SupportHeader,
                  absolutePath(Directory));
  if (Error E = Files ? writeFiles(*Files) : Files.takeError())
    return E;
  reportConversions(S, *Result, Directory);
  return Result->Refusals.empty() ? ExitStatus::Clean : ExitStatus::Findings;
}

} // namespace

const Command InstrumentCommand = {
    .Name = "instrument",
    .Summary = "Bring __managed__ variables under the runtime",
    .Usage = "[OPTIONS] [PATH...] [-p BUILD] -o DIR [-- FLAGS]",
    .Examples = R"(  umguard instrument main.cu -o out
  nvcc -g -I out out/main.cu -o main
  umguard run -- ./main
)",
    .Options = ForInstrument,
    .Run = runInstrument,
};

} // namespace umguard::tool
