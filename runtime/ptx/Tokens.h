// Splits PTX into tokens.

#ifndef UMGUARD_RUNTIME_PTX_TOKENS_H
#define UMGUARD_RUNTIME_PTX_TOKENS_H

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

namespace umguard::ptx {

/// A token is a word with its dots, or one other character. Comments and the
/// directives that give lines are dropped.
class Tokens {
public:
  explicit Tokens(std::string_view Text) : Rest(Text) { take(); }

  /// Both are empty at the end.
  std::string_view peek() const { return Current; }
  std::string_view take() { return std::exchange(Current, scan()); }

  bool accept(std::string_view Token) {
    return Current == Token && !take().empty();
  }
  void skipPast(std::string_view Token) {
    while (!Current.empty() && take() != Token)
      continue;
  }

private:
  void dropUpTo(std::size_t At) {
    Rest.remove_prefix(std::min(At, Rest.size()));
  }

  /// How many characters at `At` continue a word.
  std::size_t wordPartAt(std::size_t At) const {
    if (At >= Rest.size())
      return 0;
    const char C = Rest[At];
    if (C == ':')
      return Rest.substr(At, 2) == "::" ? 2 : 0;
    return std::isalnum(static_cast<unsigned char>(C)) || C == '_' ||
           C == '$' || C == '%' || C == '.';
  }

  std::string_view scan() {
    while (true) {
      dropUpTo(Rest.find_first_not_of(" \t\r\n"));
      std::size_t Length = 0;
      while (const std::size_t More = wordPartAt(Length))
        Length += More;
      const std::string_view Token = Rest.substr(0, Length ? Length : 1);
      if (Rest.starts_with("//") || Token == ".loc" || Token == ".file") {
        dropUpTo(Rest.find('\n'));
      } else if (Rest.starts_with("/*")) {
        dropUpTo(Rest.find("*/"));
        dropUpTo(2);
      } else {
        dropUpTo(Token.size());
        return Token;
      }
    }
  }

  std::string_view Rest, Current;
};

} // namespace umguard::ptx

#endif
