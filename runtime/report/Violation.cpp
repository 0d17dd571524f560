#include "runtime/report/Violation.h"

#include "runtime/stacks/Signatures.h"

#include <cctype>

namespace umguard {
namespace {

constexpr std::string_view Ruler = "==================\n";

enum class Ink : std::uint8_t { Red = 31, Magenta = 35, Cyan = 36 };

std::string paint(const std::string &Text, Ink With, bool Color) {
  if (!Color)
    return Text;
  return "\033[1;" + std::to_string(static_cast<int>(With)) + "m" + Text +
         "\033[0m";
}

std::string capitalised(std::string Text) {
  Text[0] =
      static_cast<char>(std::toupper(static_cast<unsigned char>(Text[0])));
  return Text;
}

std::string formatStack(std::span<const Frame> Frames) {
  constexpr std::size_t LongestName = 160;
  std::string Text;
  unsigned Number = 0;
  for (const Frame &F : withoutCudaInternals(Frames)) {
    Text += "    #" + std::to_string(Number++) + " ";
    if (!F.Function.empty())
      Text += F.Function.substr(0, LongestName) +
              (F.Function.size() > LongestName ? "... " : " ");
    Text += describePlace(F) + "\n";
  }
  return Text;
}

} // namespace

StackNote note(const std::string &What, CallSite By, StoryStep Step) {
  if (By.Thread != getpid())
    Step.Thread = "thread " + std::to_string(By.Thread);
  std::string Text =
      What + " by " + (Step.Thread.empty() ? "the main thread" : Step.Thread);
  return {std::move(Text), By.Calls, std::move(Step)};
}

std::string formatViolation(const Violation &Seen, const Finding &Found,
                            std::span<const std::vector<Frame>> Stacks,
                            bool Color) {
  const RuleInfo &Info = ruleInfo(Seen.Id);
  const bool IsError = Found.Level == Severity::Error;
  std::string Text(Ruler);
  Text += paint((IsError ? "ERROR" : "WARNING") + std::string(": umguard: ") +
                    std::string(Info.Name) + ": " + Found.Message,
                IsError ? Ink::Red : Ink::Magenta, Color);
  for (std::size_t I = 0; I < Stacks.size(); ++I) {
    const StackNote &Step = Seen.Notes[I];
    Text += "\n  " +
            paint(capitalised(Step.Text) + (Step.Calls ? ":" : "."), Ink::Cyan,
                  Color) +
            "\n" + formatStack(Stacks[I]);
  }
  Text += "\n  Fix: " + std::string(Info.Remedy) + "\n";
  if (!Found.Loc.Line)
    Text += "  For files and lines, compile with -g.\n";

  Text += "\nSUMMARY: umguard: " + std::string(Info.Name);
  if (const Frame *Own = userFrame(Stacks[0])) {
    Text += " " + describePlace(*Own);
    if (!Own->Function.empty())
      Text += " in " + std::string(functionName(Own->Function));
  }
  return Text.append("\n").append(Ruler);
}

} // namespace umguard
