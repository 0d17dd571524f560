#include "tool/output/Console.h"

#include "common/support/SourceLines.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace umguard::tool {
namespace {

void printMessage(StringRef Kind, raw_ostream::Colors Color,
                  const Twine &Message) {
  errs() << "umguard: ";
  errs().changeColor(Color, /*Bold=*/true) << Kind << ": ";
  errs().resetColor();
  const std::string Text = Message.str();
  for (StringRef Line : split(StringRef(Text).rtrim(), '\n'))
    errs() << printableAtStart(Line) << '\n';
}

} // namespace

void setColorMode(ColorMode Mode) {
  const bool Declined = !sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  for (raw_ostream *OS : {&outs(), &errs()})
    OS->enable_colors(Mode == ColorMode::Auto ? OS->has_colors() && !Declined
                                              : Mode == ColorMode::Always);
}

void printError(const Twine &Message) {
  printMessage("error", raw_ostream::RED, Message);
}

void printWarning(const Twine &Message) {
  printMessage("warning", raw_ostream::MAGENTA, Message);
}

void printNote(const Twine &Message) {
  printMessage("note", raw_ostream::CYAN, Message);
}

std::string printable(StringRef Text) {
  std::string Shown;
  for (std::string_view Rest = Text; !Rest.empty();) {
    const StringRef Before = Rest;
    const char32_t C = takeCodePoint(Rest);
    const StringRef Bytes = Before.drop_back(Rest.size());
    const bool Reorders =
        (C >= 0x202A && C <= 0x202E) || (C >= 0x2066 && C <= 0x2069);
    if (C == ReplacementCharacter && Bytes.size() == 1)
      Shown += "<" + toHex(Bytes) + ">";
    else if (isControl(C) || Reorders || Before.starts_with("##["))
      Shown += "<U+" + utohexstr(C, /*LowerCase=*/false, /*Width=*/4) + ">";
    else
      Shown += Bytes;
  }
  return Shown;
}

std::string printableAtStart(StringRef Text) {
  const std::string Shown = printable(Text);
  // The runner skips white space, which need not be ASCII.
  const bool OpensWithColon =
      StringRef(Shown)
          .drop_while([](char C) { return C == ' ' || !isASCII(C); })
          .starts_with("::");
  return OpensWithColon ? "./" + Shown : Shown;
}

std::string counted(std::size_t Count, StringRef One, StringRef Many) {
  const std::string Plural = Many.empty() ? One.str() + "s" : Many.str();
  return std::to_string(Count) + " " + (Count == 1 ? One.str() : Plural);
}

} // namespace umguard::tool
