#include "common/support/ByteSize.h"

#include <charconv>
#include <cmath>
#include <string>

namespace umguard {

std::optional<std::uint64_t> parseByteSize(std::string_view Text) {
  double Number = 0;
  const auto [End, Problem] = std::from_chars(
      Text.data(), Text.data() + Text.size(), Number, std::chars_format::fixed);
  if (Problem != std::errc() || !(Number >= 0))
    return std::nullopt;

  std::string Unit;
  for (const char C : Text.substr(End - Text.data()))
    if (C != ' ')
      Unit += C >= 'A' && C <= 'Z' ? static_cast<char>(C - 'A' + 'a') : C;
  const std::size_t Power =
      Unit.empty() ? std::string::npos : std::string_view("kmgt").find(Unit[0]);
  if (Power != std::string::npos) {
    Number = std::ldexp(Number, 10 * static_cast<int>(Power + 1));
    Unit.erase(0, Unit.ends_with("ib") ? 2 : 1);
  }
  if ((!Unit.empty() && Unit != "b") || Number >= 0x1p63)
    return std::nullopt;
  return static_cast<std::uint64_t>(Number);
}

} // namespace umguard
