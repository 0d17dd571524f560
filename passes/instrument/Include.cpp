#include "passes/instrument/Include.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <vector>

using namespace llvm;

namespace umguard::instrument {
namespace {

/// The name of the directive on this line, or empty.
StringRef directiveOf(StringRef Line) {
  return Line.consume_front("#") ? Line.ltrim().take_while(isAlpha) : "";
}

/// Whether the text goes on with `#ifndef X` and `#define X`.
bool startsWithGuard(StringRef Text) {
  auto [First, Rest] = Text.split('\n');
  const StringRef Name = First.split("ifndef").second.trim();
  return !Name.empty() &&
         Rest.split('\n').first.split("define").second.trim() == Name;
}

/// The trimmed lines before the first code that are always read, and where a
/// directive could begin.
std::vector<StringRef> leadingLines(StringRef Text) {
  std::vector<StringRef> Lines;
  bool InComment = false, IsContinued = false, SeenDirective = false;
  int Depth = 0;
  for (StringRef Rest = Text; !Rest.empty(); Rest = Rest.split('\n').second) {
    const StringRef Line = Rest.split('\n').first.rtrim().ltrim();
    const StringRef Directive = directiveOf(Line);
    const bool IsFree = !InComment && !IsContinued;
    if (IsFree && Directive.empty() && !Line.empty() &&
        !Line.starts_with("//") && !Line.starts_with("/*"))
      break;
    if (IsFree && Depth == 0)
      Lines.push_back(Line);
    if (IsFree && !Directive.empty()) {
      const bool IsGuard = !std::exchange(SeenDirective, true) &&
                           startsWithGuard(Rest) &&
                           Text.rtrim().rsplit('\n').second.contains("endif");
      Depth +=
          (Directive.starts_with("if") && !IsGuard) - (Directive == "endif");
    }
    const StringRef Code = InComment ? Line : Line.split("//").first;
    InComment = (InComment || Code.contains("/*")) &&
                !Line.substr(Code.rfind("/*") + 1).contains("*/");
    // Code may follow a comment on its line.
    if (Directive.empty() && Code.contains("*/") && !Line.ends_with("*/"))
      break;
    IsContinued = Line.ends_with("\\");
  }
  return Lines;
}

} // namespace

std::string addInclude(StringRef Text, StringRef Header) {
  const std::string Directive = ("#include <" + Header + ">").str();
  const std::vector<StringRef> Lines = leadingLines(Text);
  auto Replace = [&](StringRef Old, const Twine &New) {
    const std::size_t Offset = Old.data() - Text.data();
    return (Text.take_front(Offset) + New + Text.substr(Offset + Old.size()))
        .str();
  };
  // The later the better, since macros above it may configure CUDA's headers.
  for (StringRef Line : reverse(Lines))
    if (Line.empty() || Line == "#include <cuda_runtime.h>")
      return Replace(Line, Directive);
  for (StringRef Line : reverse(Lines))
    if (Line.starts_with("//"))
      return Replace(Line, Directive + " " + Line);
  const StringRef End = Text.detectEOL();
  return (Directive + End + "#line 1" + End + Text).str();
}

} // namespace umguard::instrument
