// When only part of a build is checked, the rest is held in reserve. This finds
// the files there that are worth compiling for a symbol that the part lacks.

#ifndef UMGUARD_PASSES_FRONTEND_LINK_RESERVE_H
#define UMGUARD_PASSES_FRONTEND_LINK_RESERVE_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

class ReserveIndex {
public:
  explicit ReserveIndex(llvm::ArrayRef<CompileCommand> Reserve)
      : Reserve(Reserve), IsTaken(Reserve.size()) {}

  /// The sources that seem to define one of the mangled `Symbols`. When none is
  /// left, those that spell its name at all, then those whose includes do, and
  /// then those that use a macro which defines it. None is returned twice.
  /// `Read` are the files that have been compiled or included.
  std::vector<CompileCommand>
  takePossibleDefiners(const std::set<std::string> &Symbols,
                       const llvm::StringSet<> &Read);

private:
  /// For each identifier, the indices of the sources that have it.
  using Spellers = llvm::StringMap<llvm::SmallVector<unsigned, 2>>;

  void indexSources();
  Spellers indexIncludes(const llvm::StringSet<> &Read) const;
  std::vector<CompileCommand> take(const Spellers &Index,
                                   const llvm::StringSet<> &Clues);

  llvm::ArrayRef<CompileCommand> Reserve;
  std::vector<bool> IsTaken;
  Spellers AsDeclarators;
  std::optional<Spellers> InSources, InIncludes;
};

} // namespace umguard::frontend

#endif
