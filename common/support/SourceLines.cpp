#include "common/support/SourceLines.h"

#include <array>
#include <bit>
#include <utility>

namespace umguard {

char32_t takeCodePoint(std::string_view &Text) {
  const auto Lead = static_cast<unsigned char>(Text.front());
  Text.remove_prefix(1);
  if (Lead < 0x80)
    return Lead;

  const auto Trailing = static_cast<std::size_t>(std::countl_one(Lead) - 1);
  if (Trailing == 0 || Trailing > 3 || Trailing > Text.size())
    return ReplacementCharacter;
  char32_t C = Lead & (0x3FU >> Trailing);
  for (const char Byte : Text.substr(0, Trailing)) {
    if ((Byte & 0xC0) != 0x80)
      return ReplacementCharacter;
    C = C << 6 | (Byte & 0x3F);
  }

  constexpr std::array<char32_t, 4> Smallest = {0, 0x80, 0x800, 0x10000};
  const bool IsSurrogate = C >= 0xD800 && C < 0xE000;
  if (C < Smallest[Trailing] || C > 0x10FFFF || IsSurrogate)
    return ReplacementCharacter;
  Text.remove_prefix(Trailing);
  return C;
}

SourceLines::SourceLines(std::string Contents) : Text(std::move(Contents)) {
  for (std::size_t Start = 0; Start < Text.size();) {
    Starts.push_back(Start);
    const std::size_t End = Text.find_first_of("\r\n", Start);
    if (End == std::string::npos)
      break;
    Start = End + (Text.compare(End, 2, "\r\n") == 0 ? 2 : 1);
  }
}

std::string_view SourceLines::line(unsigned Number) const {
  if (Number == 0 || Number > Starts.size())
    return {};
  const std::string_view Rest = text().substr(Starts[Number - 1]);
  return Rest.substr(0, Rest.find_first_of("\r\n"));
}

} // namespace umguard
