// The conditionals, macros and includes of a file.

#include "passes/rewrite/source/Outline.h"

#include "passes/rewrite/source/LibraryCalls.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace umguard::rewrite {

/// Whether the tokens launch a kernel, or call a function of a GPU library.
/// Types and qualifiers prove nothing: a build for the CPU may define them.
static bool needsCuda(llvm::ArrayRef<text::Token> Code) {
  for (const auto &[T, Next] : llvm::zip(Code, Code.drop_front()))
    if (Next.Text == "<<<" ||
        (T.isWord() && Next.Text == "(" && describeFunction(T.Text).usesGpu()))
      return true;
  return false;
}

llvm::StringRef Outline::subjectOf(const Element &E) const {
  const llvm::ArrayRef<text::Token> Words = tokensIn(E.Range);
  return Words.size() > 2 ? Words[2].Text : "";
}

llvm::StringRef Outline::headerOf(const Element &E) const {
  const llvm::ArrayRef<text::Token> Words = tokensIn(E.Range);
  if (E.Name != "include" || Words.size() < 3)
    return "";
  return text().slice(Words[2].Offset, Words.back().endOffset()).trim("\"<>");
}

const std::vector<Span> &Outline::arms() const {
  if (Arms)
    return *Arms;
  Arms.emplace();
  std::vector<unsigned> Open;
  for (const Element &E : elements()) {
    if (!Open.empty() && (E.Name == "endif" || E.switchesArm())) {
      Arms->push_back({Open.back(), E.Range.Begin});
      Open.pop_back();
    }
    if (E.opensConditional() || E.switchesArm())
      Open.push_back(E.Range.End);
  }
  return *Arms;
}

Span Outline::armAt(unsigned Offset) const {
  for (const Span &Arm : arms())
    if (Arm.contains(Offset))
      return Arm;
  return {0, static_cast<unsigned>(Text->size()) + 1};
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
         subjectOf(*Second) == subjectOf(E);
}

std::vector<Span> Outline::conditionalArms() const {
  std::vector<Span> All = arms();
  for (const Element &E : elements())
    if (E.opensConditional() && isIncludeGuard(E))
      std::erase_if(All,
                    [&](const Span &Arm) { return Arm.Begin == E.Range.End; });
  return All;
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
  const std::string Test = text::withoutComments(
      text().slice(tokensIn(E.Range)[1].endOffset(), E.Range.End));
  Open.back().push_back(
      ("#" + E.Name + (Test.empty() ? "" : " ") + Test).str());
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
      Names.push_back(subjectOf(E));
  return Names;
}

const std::vector<Outline::CudaUse> &Outline::cudaUses() const {
  if (CudaUses)
    return *CudaUses;
  std::vector<CudaUse> &All = CudaUses.emplace();
  Conditions Open;
  for (const Element &E : elements()) {
    track(E, Open);
    if (llvm::is_contained({"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h"},
                           headerOf(E)))
      All.push_back({Open, nextLine(E.Range.End)});
    else if (E.Is == Element::Code &&
             (All.empty() || All.back().Under != Open) &&
             needsCuda(tokensIn(E.Range)))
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

std::vector<llvm::StringRef> Outline::headersIn(Span Range) const {
  std::vector<llvm::StringRef> Headers;
  for (const Element &E : elements())
    if (Range.contains(E.Range.Begin) && !headerOf(E).empty())
      Headers.push_back(headerOf(E));
  return Headers;
}

bool Outline::includes(llvm::StringRef Header) const {
  return llvm::any_of(headersIn(WholeFile), [&](llvm::StringRef Included) {
    return Included.ends_with(Header);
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
    if (IsInclude && !AlwaysCuda && headerOf(E).contains("cuda"))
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
