#include "common/report/JsonWriter.h"

#include "common/support/SourceLines.h"

namespace umguard {
namespace {

void appendEscaped(std::string &Out, std::string_view Text) {
  constexpr std::string_view Hex = "0123456789abcdef";
  while (!Text.empty()) {
    const std::string_view Rest = Text;
    const char32_t C = takeCodePoint(Text);
    if (C == '"' || C == '\\') {
      Out += {'\\', static_cast<char>(C)};
    } else if (C == '\n') {
      Out += "\\n";
    } else if (isControl(C)) {
      Out += {'\\', 'u', '0', '0', Hex[C >> 4], Hex[C & 15]};
    } else if (C == ReplacementCharacter) {
      Out += "\\ufffd";
    } else {
      Out += Rest.substr(0, Rest.size() - Text.size());
    }
  }
}

} // namespace

JsonWriter &JsonWriter::key(std::string_view Name) {
  string(Name);
  Out += ": ";
  AfterKey = true;
  return *this;
}

void JsonWriter::string(std::string_view Text) {
  beginValue();
  Out += '"';
  appendEscaped(Out, Text);
  Out += '"';
}

void JsonWriter::number(std::uint64_t Value) {
  beginValue();
  Out += std::to_string(Value);
}

void JsonWriter::boolean(bool Value) {
  beginValue();
  Out += Value ? "true" : "false";
}

void JsonWriter::beginValue() {
  if (!AfterKey && Depth > 0) {
    if (AfterValue)
      Out += ',';
    newLine();
  }
  AfterKey = false;
  AfterValue = true;
}

void JsonWriter::newLine() {
  Out += '\n';
  Out.append(2 * Depth, ' ');
}

void JsonWriter::open(char Bracket) {
  beginValue();
  Out += Bracket;
  ++Depth;
  AfterValue = false;
}

void JsonWriter::close(char Bracket) {
  --Depth;
  if (AfterValue)
    newLine();
  Out += Bracket;
  AfterValue = true;
  if (Depth == 0)
    Out += '\n';
}

} // namespace umguard
