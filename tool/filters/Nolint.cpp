#include "tool/filters/Nolint.h"

#include "passes/text/Scanner.h"
#include "tool/support/Errors.h"
#include "tool/support/Values.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using namespace llvm;

namespace umguard::tool {
namespace {
constexpr StringLiteral Marker = "NOLINT";
} // namespace

NolintComments::NolintComments(const std::string &Path,
                               const SourceLines &Source) {
  if (!StringRef(Source.text()).contains(Marker))
    return;
  unsigned Line = 1;
  for (StringRef Comment : text::findComments(Source.text())) {
    for (std::size_t At = Comment.find(Marker); At != StringRef::npos;
         At = Comment.find(Marker, At + 1)) {
      const char *Word = Comment.data() + At;
      while (Line < Source.lineCount() && Source.line(Line + 1).data() <= Word)
        ++Line;
      const auto Column =
          static_cast<unsigned>(Word - Source.line(Line).data());
      read({Path, Line, Column + 1}, Comment.substr(At));
    }
  }
  for (const Suppression &S : Open)
    if (S.Rules != RuleSet::everything())
      Problems.push_back({S.Comment, "NOLINTBEGIN has no matching NOLINTEND, "
                                     "so it suppresses nothing"});
}

void NolintComments::read(const Location &At, StringRef Text) {
  const StringRef Word = Text.take_while(isAlpha);
  Text = Text.drop_front(Word.size());

  RuleSet Rules = RuleSet::everything();
  if (Text.consume_front("(")) {
    const std::size_t End = Text.find(')');
    if (End == StringRef::npos) {
      Problems.push_back({At, Word.str() + " has no closing parenthesis"});
      return;
    }
    Rules = readRules(At, Text.take_front(End));
  }
  if (Rules.empty())
    return;

  if (Word == "NOLINT")
    Suppressions.push_back({At, Rules, At.Line, At.Line});
  else if (Word == "NOLINTNEXTLINE")
    Suppressions.push_back({At, Rules, At.Line + 1, At.Line + 1});
  else if (Word == "NOLINTBEGIN")
    Open.push_back({At, Rules, At.Line});
  else if (Word == "NOLINTEND")
    close(At, Rules);
}

RuleSet NolintComments::readRules(const Location &At, StringRef List) {
  RuleSet Rules;
  for (StringRef Glob : splitList(List)) {
    if (Rules.apply(Glob))
      continue;
    // Any other name may be one of clang-tidy's.
    if (Glob.consume_front("umguard-") || nearestName(Glob, ruleNames()))
      Problems.push_back(
          {At, toString(unknownName("rule", Glob, ruleNames()))});
  }
  return Rules;
}

void NolintComments::close(const Location &At, RuleSet Rules) {
  auto Begin = find_if(reverse(Open),
                       [&](const Suppression &S) { return S.Rules == Rules; });
  if (Begin == Open.rend()) {
    if (Rules != RuleSet::everything())
      Problems.push_back({At, "NOLINTEND has no matching NOLINTBEGIN"});
    return;
  }
  Begin->LastLine = At.Line;
  Suppressions.push_back(*Begin);
  Open.erase(std::next(Begin).base());
}

bool NolintComments::suppress(Rule Id, unsigned Line) {
  bool Covered = false;
  for (Suppression &S : Suppressions)
    if (S.Rules.contains(Id) && S.FirstLine <= Line && Line <= S.LastLine)
      Covered = S.Used = true;
  return Covered;
}

std::vector<Note> NolintComments::stale(
    RuleSet Checked,
    function_ref<bool(unsigned First, unsigned Last)> WereChecked) const {
  std::vector<Note> Stale = Problems;
  for (const Suppression &S : Suppressions)
    if (!S.Used && S.Rules != RuleSet::everything() &&
        Checked.containsAll(S.Rules) && WereChecked(S.FirstLine, S.LastLine))
      Stale.push_back({S.Comment, "this NOLINT suppresses no finding"});
  std::ranges::sort(Stale);
  return Stale;
}

} // namespace umguard::tool
