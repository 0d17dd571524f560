// The command line. Options.td declares the options and their help.

#ifndef UMGUARD_TOOL_COMMANDS_OPTIONS_H
#define UMGUARD_TOOL_COMMANDS_OPTIONS_H

#include "tool/support/Values.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Option/Option.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace umguard::tool {

enum OptionId : std::uint8_t {
  // The generated table names this one.
  OPT_INVALID, // NOLINT(readability-identifier-naming)
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

/// The set of options that a command takes. All of them take `--help`.
enum OptionSet : std::uint8_t {
  OnlyHelp = llvm::opt::DefaultVis,
  ForCheck = 1 << 1,
  ForRewrite = 1 << 2,
  ForInstrument = 1 << 3,
  ForInit = 1 << 4,
  ForWaits = 1 << 5,
};

/// What follows the name of a command.
struct Arguments {
  /// Each option that was given, in order, with its value. Only that of a
  /// switch is empty.
  std::vector<std::pair<OptionId, std::string>> Given;
  std::vector<std::string> Operands;
  /// All that follows `--`.
  std::vector<std::string> Flags;

  bool has(OptionId Id) const { return !values(Id).empty(); }
  std::vector<std::string> values(OptionId Id) const;
  /// The last value, or else an empty one.
  std::string value(OptionId Id) const;

  /// Calls `Read` with each value, and puts the option's name before an error.
  llvm::Error read(OptionId Id,
                   llvm::function_ref<llvm::Error(llvm::StringRef)> Read) const;

  /// Reads an enumeration whose values have the `Names`, in order.
  template <typename Enum>
  llvm::Error readChoice(OptionId Id, Enum &Target,
                         llvm::ArrayRef<llvm::StringRef> Names) const {
    return read(Id, [&](llvm::StringRef Name) {
      llvm::Expected<std::size_t> Index = parseChoice("value", Name, Names);
      if (Index)
        Target = static_cast<Enum>(*Index);
      return Index.takeError();
    });
  }
};

llvm::Expected<Arguments> parseArguments(OptionSet Set,
                                         llvm::ArrayRef<const char *> Words);

/// The options of `Set` for `--help`, by section.
std::string describeOptions(OptionSet Set);

} // namespace umguard::tool

#endif
