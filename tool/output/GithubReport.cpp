#include "tool/output/GithubReport.h"

#include "tool/output/Console.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard::tool {
namespace {

/// Without line ends and `%`, no text can start a command of its own.
std::string escape(StringRef Text, StringRef Reserved = "%") {
  std::string Escaped;
  for (const char C : printable(Text))
    Escaped += Reserved.contains(C) ? "%" + toHex(StringRef(&C, 1))
                                    : std::string(1, C);
  return Escaped;
}

std::string command(StringRef Level, const Location &Loc, StringRef Title,
                    StringRef Message) {
  std::string Line = "::" + Level.str() + " ";
  if (!Loc.File.empty())
    Line += "file=" + escape(Loc.File, "%:,") + ",";
  if (Loc.Line != 0)
    Line += "line=" + std::to_string(Loc.Line) + ",";
  if (Loc.Column != 0)
    Line += "col=" + std::to_string(Loc.Column) + ",";
  return Line + "title=umguard (" + Title.str() + ")::" + escape(Message);
}

} // namespace

std::string formatGithub(const Report &R, ArrayRef<Note> Stale) {
  std::string Out;
  for (const Finding &F : R.Findings) {
    Out +=
        command(severityName(F.Level), F.Loc, ruleInfo(F.Id).Name, F.Message);
    for (const Note &N : F.Notes) {
      Out += "%0A";
      if (!N.Loc.File.empty())
        Out += escape(N.Loc.File) + ":" + std::to_string(N.Loc.Line) + ": ";
      Out += "note: " + escape(N.Message);
    }
    if (!F.Platforms.empty())
      Out += "%0APlatforms: " + join(F.Platforms, ", ");
    Out += '\n';
  }
  for (const Gap &G : R.Gaps)
    Out += command("notice", G.Loc, "incomplete", G.Reason) + '\n';
  for (const Note &N : Stale)
    Out += command("warning", N.Loc, "stale", N.Message) + '\n';
  return Out;
}

} // namespace umguard::tool
