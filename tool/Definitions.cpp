#include "tool/Definitions.h"

#include "passes/ir/FunctionKinds.h"
#include "passes/ir/FunctionNames.h"
#include "passes/ir/Locations.h"
#include "tool/Comments.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

void Definitions::index() {
  for (const ProgramPlan &Plan : Compiled.plans())
    // A failure to link is reported with the findings.
    if (const auto Linked = expectedToOptional(Compiled.link(Plan)))
      for (const Function &F : (*Linked)->host())
        if (isUserCode(F)) {
          const FunctionName Name = nameOf(F);
          Names[locationOf(F).File][Name.Qualified] = Name.Base;
        }
  IsIndexed = true;
}

bool Definitions::mayHold(const std::string &File, StringRef Function) {
  if (!IsIndexed)
    index();
  // A lambda, `main::$_0::operator()`, is there if the function around it is.
  Function = Function.split("::$_").first.split("::'lambda").first;
  const auto &Defined = Names[File];
  if (Defined.contains(Function.str()))
    return true;
  // Nothing is compiled for a function that is unused or under an `#if` that is
  // off. Its name in the text counts, unless a namesake accounts for that.
  const StringRef Base = Function.substr(Function.rfind(':') + 1);
  const SourceLines *Source = Sources.file(File);
  return Source && !is_contained(make_second_range(Defined), Base) &&
         namesFunction(Source->text(), Base);
}

} // namespace umguard
