// The conditionals, macros and includes of a file.

#include "passes/rewrite/source/Outline.h"

#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace umguard::rewrite {

/// The first word behind the name of a directive.
static llvm::StringRef subjectOf(llvm::StringRef Line,
                                 llvm::StringRef Directive) {
  return Line.split(Directive)
      .second.drop_until(isWordCharacter)
      .take_while(isWordCharacter);
}

std::vector<Span> Outline::arms() const {
  std::vector<Span> Arms;
  std::vector<unsigned> Open;
  for (const Element &E : elements()) {
    if (!Open.empty() && (E.Name == "endif" || E.switchesArm())) {
      Arms.push_back({Open.back(), E.Range.Begin});
      Open.pop_back();
    }
    if (E.opensConditional() || E.switchesArm())
      Open.push_back(E.Range.End);
  }
  return Arms;
}

Span Outline::armAt(unsigned Offset) const {
  for (const Span &Arm : arms())
    if (Arm.contains(Offset))
      return Arm;
  return {0, static_cast<unsigned>(Text.size()) + 1};
}

/// `#ifndef X`, `#define X` and `#endif`, around all else.
bool Outline::isIncludeGuard(const Element &E) const {
  auto Counts = [](const Element &Other) {
    return Other.Is != Element::Comment && Other.Name != "pragma";
  };
  const auto First = llvm::find_if(elements(), Counts);
  if (First == elements().end() || &*First != &E || E.Name != "ifndef")
    return false;
  const auto Second = std::find_if(First + 1, elements().end(), Counts);
  return Second != elements().end() && Second->Name == "define" &&
         subjectOf(textOf(*Second), "define") == subjectOf(textOf(E), "ifndef");
}

std::vector<Span> Outline::conditionalArms() const {
  std::vector<Span> Arms = arms();
  for (const Element &E : elements())
    if (E.opensConditional() && isIncludeGuard(E))
      std::erase_if(Arms,
                    [&](const Span &Arm) { return Arm.Begin == E.Range.End; });
  return Arms;
}

void Outline::track(const Element &E, Conditions &Open) const {
  if (E.opensConditional() && !isIncludeGuard(E))
    Open.emplace_back();
  else if (Open.empty() || (E.Name != "endif" && !E.switchesArm()))
    return;
  if (E.Name == "endif") {
    Open.pop_back();
    return;
  }
  const llvm::StringRef Test = textOf(E).split(E.Name).second;
  Open.back().push_back(
      llvm::StringRef("#" + E.Name +
                      Test.split("//").first.split("/*").first.str())
          .rtrim()
          .str());
}

Outline::Conditions Outline::conditionsAt(unsigned Offset) const {
  Conditions Open;
  for (const Element &E : elements())
    if (E.Range.End <= Offset)
      track(E, Open);
  return Open;
}

std::vector<llvm::StringRef> Outline::macrosIn(Span Range) const {
  std::vector<llvm::StringRef> Names;
  for (const Element &E : elements())
    if (E.Name == "define" && Range.contains(E.Range.Begin))
      Names.push_back(subjectOf(textOf(E), "define"));
  return Names;
}

const std::vector<Outline::CudaUse> &Outline::cudaUses() const {
  if (CudaUses)
    return *CudaUses;
  // Types and qualifiers prove nothing: a build for the CPU may define them.
  static const llvm::Regex Header(
      "[<\"](cuda|cuda_runtime|cuda_runtime_api)\\.h[>\"]");
  static const llvm::Regex Invocation(
      "<<<|(^|[^A-Za-z0-9_])(cu|cuda)[A-Z][A-Za-z0-9_]*[[:space:]]*\\(");
  std::vector<CudaUse> &All = CudaUses.emplace();
  Conditions Open;
  for (const Element &E : elements()) {
    track(E, Open);
    if (E.Name == "include" && Header.match(textOf(E)))
      All.push_back({Open, nextLine(E.Range.End)});
    else if (E.Is == Element::Code &&
             (All.empty() || All.back().Under != Open) &&
             Invocation.match(textOf(E)))
      All.push_back({Open, std::nullopt});
  }
  return All;
}

const Outline::CudaUse *Outline::cudaUseFor(unsigned Offset) const {
  const Conditions Here =
      isCudaOptional() ? conditionsAt(Offset) : Conditions();
  const auto It = llvm::find_if(cudaUses(), [&](const CudaUse &Use) {
    return llvm::all_of(Use.Under, [&](const std::vector<std::string> &Test) {
      return llvm::is_contained(Here, Test);
    });
  });
  return It == cudaUses().end() ? nullptr : &*It;
}

bool Outline::isCudaOptional() const {
  return !cudaUses().empty() &&
         llvm::none_of(cudaUses(),
                       [](const CudaUse &Use) { return Use.Under.empty(); });
}

std::vector<llvm::StringRef> Outline::includedNames() const {
  std::vector<llvm::StringRef> Names;
  auto Delimits = [](char C) { return C == '"' || C == '<' || C == '>'; };
  for (const Element &E : elements())
    if (E.Name == "include")
      Names.push_back(
          textOf(E).drop_until(Delimits).substr(1).take_until(Delimits));
  return Names;
}

bool Outline::includes(llvm::StringRef Header) const {
  return llvm::any_of(elements(), [&](const Element &E) {
    return E.Name == "include" && textOf(E).contains(Header);
  });
}

unsigned Outline::placeForInclude(Span Users, bool AlwaysCuda) const {
  std::optional<unsigned> AfterInclude, AfterOther, AfterCuda;
  bool PendingInclude = false;
  for (const Element &E : elements()) {
    if (E.Is == Element::Code)
      break;
    const unsigned Next = nextLine(E.Range.End);
    const Span Arm = armAt(Next - 1);
    const bool Reaches = Arm.contains(Users.Begin) && Arm.contains(Users.End);
    const bool IsInclude = E.Name == "include";
    if (IsInclude && !AlwaysCuda && textOf(E).contains("cuda"))
      AfterCuda = Reaches ? std::nullopt : std::optional(Next);
    PendingInclude |= IsInclude;
    if (!Reaches)
      continue;
    if (std::exchange(PendingInclude, false))
      AfterInclude = Next;
    // A comment that runs up to the first declaration belongs to it.
    if (E.Is == Element::Directive ||
        text().slice(Next, lineEnd(Next)).trim().empty())
      AfterOther = Next;
  }
  return AfterCuda.value_or(AfterInclude.value_or(AfterOther.value_or(0)));
}

} // namespace umguard::rewrite
