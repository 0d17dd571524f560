// Splits PTX text into tokens.

#ifndef UMGUARD_TEST_STANDIN_PTX_TOKENS_H
#define UMGUARD_TEST_STANDIN_PTX_TOKENS_H

#include <cctype>
#include <stdexcept>
#include <string>
#include <string_view>

namespace standin::ptx {

/// A token is a word, dots included, or one other character. Comments and the
/// directives that end with their line are dropped.
class Tokens {
public:
  explicit Tokens(std::string_view Text) : Rest(Text) { advance(); }

  /// Empty at the end.
  std::string_view peek() const { return Current; }

  std::string_view take() {
    const std::string_view Taken = Current;
    if (Taken.empty())
      throw std::runtime_error("the PTX ends too early");
    advance();
    return Taken;
  }

  bool accept(std::string_view Token) {
    return Current == Token && !take().empty();
  }

  void expect(std::string_view Token) {
    if (!accept(Token))
      throw std::runtime_error("expected '" + std::string(Token) +
                               "' in the PTX, but found '" +
                               std::string(Current) + "'");
  }

  void skipPast(std::string_view Token) {
    while (!accept(Token))
      take();
  }

private:
  static bool isWordPart(char C) {
    return std::isalnum(static_cast<unsigned char>(C)) || C == '_' ||
           C == '$' || C == '%' || C == '.';
  }

  void dropUntil(std::size_t Position) {
    Rest.remove_prefix(std::min(Position, Rest.size()));
  }

  void advance() {
    for (;;) {
      dropUntil(Rest.find_first_not_of(" \t\r\n"));
      std::size_t Length = 0;
      while (Length < Rest.size() &&
             (isWordPart(Rest[Length]) || Rest.substr(Length, 2) == "::"))
        Length += Rest[Length] == ':' ? 2 : 1;
      Current = Rest.substr(0, Length ? Length : 1);
      if (!Rest.starts_with("//") && Current != ".loc" && Current != ".file" &&
          Current != ".version" && Current != ".target" &&
          Current != ".address_size")
        return dropUntil(Current.size());
      dropUntil(Rest.find('\n'));
    }
  }

  std::string_view Rest, Current;
};

} // namespace standin::ptx

#endif
