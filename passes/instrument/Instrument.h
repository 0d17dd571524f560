// Moves `__managed__` variables into storage from cudaMallocManaged, where the
// runtime can watch them. runtime/include/umguard/managed.h shows the scheme.

#ifndef UMGUARD_PASSES_INSTRUMENT_INSTRUMENT_H
#define UMGUARD_PASSES_INSTRUMENT_INSTRUMENT_H

#include "passes/frontend/Frontend.h"

#include <string>
#include <vector>

namespace umguard::instrument {

inline constexpr llvm::StringLiteral SupportHeader = "umguard/managed.h";

struct Result {
  /// The new text of each file that changed, in UTF-8. Lines keep their
  /// numbers.
  Overlay Files;
  /// The qualified names of the variables that were moved.
  std::vector<std::string> Converted;
  /// For each variable that is still `__managed__`: its name and the obstacle.
  std::vector<Note> Refusals;
};

/// Fails if the sources, or the result, do not parse.
llvm::Expected<Result> instrument(const Build &Compiled,
                                  const FrontendOptions &Options);

} // namespace umguard::instrument

#endif
