#include "tool/Libraries.h"

#include "passes/libraries/Fit.h"
#include "tool/Console.h"
#include "tool/Errors.h"
#include "tool/Files.h"

using namespace llvm;

namespace umguard {

Error checkLibraries(const Build &Compiled, const Config &Settings) {
  if (Settings.Libraries.empty())
    return Error::success();
  libraries::FitCheck Check(Settings.Libraries);
  // A failure to link is reported with the findings.
  for (const ProgramPlan &Plan : Compiled.plans())
    if (const auto Linked = expectedToOptional(Compiled.link(Plan)))
      Check.add((*Linked)->host());
  for (const libraries::Misfit &Problem : Check.misfits()) {
    const StringRef Before(Settings.Text->data(),
                           Problem.Loc.getPointer() - Settings.Text->data());
    const std::string Message = displayPath(Settings.Path) + ":" +
                                std::to_string(Before.count('\n') + 1) + ": " +
                                Problem.Message;
    if (Problem.Is == libraries::Misfit::Always)
      return failure(Message);
    if (Problem.Is == libraries::Misfit::Sometimes)
      printNote(Message);
  }
  return Error::success();
}

} // namespace umguard
