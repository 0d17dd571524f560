#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cinttypes>
#include <cstdio>

namespace umguard {

std::optional<std::uint64_t> parseNumber(std::string_view Text) {
  std::uint64_t Value = 0;
  const auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Value);
  if (Error != std::errc() || End != Text.end())
    return std::nullopt;
  return Value;
}

std::string formatByteSize(std::uint64_t Bytes) {
  constexpr std::string_view Units = "KMGT";
  if (Bytes < 1024)
    return std::to_string(Bytes) + " B";
  std::size_t Index = 0;
  for (; Bytes >= 1024 * 1024 && Index + 1 < Units.size(); ++Index)
    Bytes /= 1024;
  const std::uint64_t Tenths = (Bytes * 10 + 512) / 1024;
  return std::to_string(Tenths / 10) + "." + std::to_string(Tenths % 10) + " " +
         Units[Index] + "iB";
}

std::string formatHex(std::uint64_t Value) {
  std::array<char, 24> Text;
  std::snprintf(Text.data(), Text.size(), "0x%" PRIx64, Value);
  return Text.data();
}

std::string quote(std::string_view Text) {
  constexpr std::size_t Longest = 200;
  std::string Shown(Text.substr(0, Longest));
  std::ranges::replace_if(
      Shown, [](unsigned char C) { return C < ' ' || C == 0x7F; }, '?');
  return "'" + Shown + (Text.size() > Longest ? "...'" : "'");
}

std::string_view trim(std::string_view Text) {
  constexpr std::string_view Space = " \t\r\n";
  Text.remove_prefix(std::min(Text.find_first_not_of(Space), Text.size()));
  return Text.substr(0, Text.find_last_not_of(Space) + 1);
}

std::vector<std::string_view> split(std::string_view Text, char Separator) {
  std::vector<std::string_view> Pieces;
  for (std::size_t At; (At = Text.find(Separator)) != Text.npos;
       Text.remove_prefix(At + 1))
    Pieces.push_back(Text.substr(0, At));
  Pieces.push_back(Text);
  return Pieces;
}

} // namespace umguard
