// Lines and characters of text that may hold any bytes.

#ifndef UMGUARD_COMMON_SUPPORT_SOURCELINES_H
#define UMGUARD_COMMON_SUPPORT_SOURCELINES_H

#include <string>
#include <string_view>
#include <vector>

namespace umguard {

inline constexpr char32_t ReplacementCharacter = 0xFFFD;

/// Removes the first UTF-8 character from `Text`, which must not be empty. A
/// byte that starts no valid character is removed alone, and gives
/// `ReplacementCharacter`.
char32_t takeCodePoint(std::string_view &Text);

/// C0, DEL or C1.
inline bool isControl(char32_t C) {
  return C < 0x20 || (C >= 0x7F && C < 0xA0);
}

/// A file's text, divided into lines at LF, CRLF and CR.
class SourceLines {
public:
  explicit SourceLines(std::string Contents);

  unsigned lineCount() const { return static_cast<unsigned>(Starts.size()); }

  /// Without its line end. Empty if there is no such line.
  std::string_view line(unsigned Number) const;

  std::string_view text() const { return Text; }

private:
  std::string Text;
  std::vector<std::size_t> Starts;
};

} // namespace umguard

#endif
