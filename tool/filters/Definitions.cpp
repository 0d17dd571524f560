#include "tool/filters/Definitions.h"

#include "passes/ir/FunctionKinds.h"
#include "passes/ir/FunctionNames.h"
#include "passes/ir/Locations.h"
#include "passes/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard::tool {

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
  // off, so look for `Base(` in the text.
  const SourceLines *Source = Sources.file(File);
  if (!Source)
    return false;
  SmallVector<StringRef> Parts;
  Function.split(Parts, "::");
  const StringRef Base = Parts.pop_back_val();
  const std::vector<text::Token> Tokens = text::scan(Source->text());
  const bool IsNamed =
      std::ranges::adjacent_find(Tokens, [&](const auto &A, const auto &B) {
        return A.Text == Base && B.Text == "(";
      }) != Tokens.end();
  // If that may be a namesake, as `New::run` is of `Old::run`, the class or
  // namespace has to be there too.
  if (IsNamed && is_contained(make_second_range(Defined), Base))
    return !Parts.empty() && any_of(Tokens, [&](const text::Token &Word) {
      return Word.Text == Parts.back();
    });
  return IsNamed;
}

} // namespace umguard::tool
