// Moves `__managed__` variables into storage from cudaMallocManaged, where the
// runtime can watch them. runtime/include/umguard/managed.h shows the scheme.

#ifndef UMGUARD_PASSES_INSTRUMENT_INSTRUMENT_H
#define UMGUARD_PASSES_INSTRUMENT_INSTRUMENT_H

#include "passes/frontend/Frontend.h"

#include <cstdint>
#include <string>
#include <vector>

namespace umguard::instrument {

inline constexpr llvm::StringLiteral SupportHeader = "umguard/managed.h";

struct Result {
  /// The new text of each file that changed, and of each header that only other
  /// flags include, in UTF-8. Lines keep their
  /// numbers.
  Overlay Files;
  /// The qualified names of the variables that were moved.
  std::vector<std::string> Converted;
  /// For each variable that is still `__managed__`: its name and the obstacle.
  std::vector<Note> Refusals;
};

enum class Scope : std::uint8_t {
  WholeProgram,
  /// The files are some of a program's, and the others are converted one by one
  /// in the same way. Only these files are compiled from the result.
  OwnFiles,
};

/// Fails if the sources, or the result, do not parse.
llvm::Expected<Result> instrument(const Build &Compiled,
                                  const FrontendOptions &Options, Scope Given);

} // namespace umguard::instrument

#endif
