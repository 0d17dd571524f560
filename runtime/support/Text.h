// Small conversions between text and values.

#ifndef UMGUARD_RUNTIME_SUPPORT_TEXT_H
#define UMGUARD_RUNTIME_SUPPORT_TEXT_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace umguard {

/// All of `Text` as a decimal number.
std::optional<std::uint64_t> parseNumber(std::string_view Text);

/// Such as "12 B" or "1.5 MiB".
std::string formatByteSize(std::uint64_t Bytes);
std::string formatHex(std::uint64_t Value);

/// In single quotes, cut short if long, and with control characters replaced.
std::string quote(std::string_view Text);

std::string_view trim(std::string_view Text);

/// Empty pieces are kept, so there is always at least one.
std::vector<std::string_view> split(std::string_view Text, char Separator);

inline bool contains(std::string_view Text, std::string_view Part) {
  return Text.find(Part) != std::string_view::npos;
}

} // namespace umguard

#endif
