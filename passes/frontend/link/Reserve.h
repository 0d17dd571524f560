// When only part of a build is checked, the rest is held in reserve. This finds
// the files there that are worth compiling for a symbol that the part lacks.

#ifndef UMGUARD_PASSES_FRONTEND_LINK_RESERVE_H
#define UMGUARD_PASSES_FRONTEND_LINK_RESERVE_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

class ReserveIndex {
public:
  explicit ReserveIndex(llvm::ArrayRef<CompileCommand> Reserve)
      : Reserve(Reserve), IsTaken(Reserve.size()) {}

  /// The sources that spell the name of one of the mangled `Symbols`, and so
  /// may define it. None is returned twice.
  std::vector<CompileCommand>
  takePossibleDefiners(const std::set<std::string> &Symbols);

private:
  void readSources();

  llvm::ArrayRef<CompileCommand> Reserve;
  std::vector<bool> IsTaken;
  bool HasRead = false;
  /// For each identifier, the indices of the sources that have it.
  llvm::StringMap<llvm::SmallVector<unsigned, 2>> Spellers;
};

} // namespace umguard::frontend

#endif
