// Command-line options, declared once for parsing and for help.

#ifndef UMGUARD_TOOL_OPTIONS_H
#define UMGUARD_TOOL_OPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace umguard {

/// What is left of a command line once the options are taken out.
struct Arguments {
  std::vector<std::string> Operands;
  /// All that follows `--`.
  std::vector<std::string> Flags;
};

/// Names include their dashes. A value follows `=` or is the next argument, and
/// that of a short option may also be joined to it, as in `-j4`.
///
/// `llvm::cl` does not serve here, because its options are process-wide and
/// shared with the Clang that runs in this process.
class OptionParser {
public:
  using Setter = std::function<llvm::Error(llvm::StringRef Value)>;

  /// Help lists the options that follow under this heading.
  void section(llvm::StringRef Heading);

  void flag(llvm::StringRef Name, llvm::StringRef Help, bool &Target);
  void value(llvm::StringRef Name, llvm::StringRef Placeholder,
             llvm::StringRef Help, std::string &Target);
  /// `Set` is called for each occurrence. The option's name is put before its
  /// error.
  void value(llvm::StringRef Name, llvm::StringRef Placeholder,
             llvm::StringRef Help, Setter Set);

  llvm::Expected<Arguments> parse(llvm::ArrayRef<llvm::StringRef> Words) const;

  std::string help() const;

private:
  struct Option {
    std::string Section;
    std::string Name;
    /// Empty for a flag.
    std::string Placeholder;
    std::string Help;
    Setter Set;
  };

  /// Consumes the option at the front of `Words`, and its value.
  llvm::Error parseOption(llvm::ArrayRef<llvm::StringRef> &Words) const;
  const Option *find(llvm::StringRef Name) const;

  std::string Section = "Options";
  std::vector<Option> Options;
};

/// The trimmed, non-empty items between commas.
std::vector<llvm::StringRef> splitList(llvm::StringRef Text);

/// The index of `Name` among the `Choices`.
llvm::Expected<std::size_t>
parseChoice(llvm::StringRef Kind, llvm::StringRef Name,
            llvm::ArrayRef<llvm::StringRef> Choices);

/// A setter for an enumeration whose values are named by `Choices`, in order.
template <typename Enum>
OptionParser::Setter choiceOf(Enum &Target,
                              std::vector<llvm::StringRef> Choices) {
  return [&Target, Choices](llvm::StringRef Name) -> llvm::Error {
    llvm::Expected<std::size_t> Index = parseChoice("value", Name, Choices);
    if (!Index)
      return Index.takeError();
    Target = static_cast<Enum>(*Index);
    return llvm::Error::success();
  };
}

/// A decimal number from `Least` to `Most`.
llvm::Expected<std::uint64_t>
parseNumber(llvm::StringRef Text, std::uint64_t Least, std::uint64_t Most);

} // namespace umguard

#endif
