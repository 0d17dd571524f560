// Sources that other sources include, as in `#include "kernels.cu"`. Such a
// file is checked where it is included, and need not compile by itself.

#ifndef UMGUARD_PASSES_FRONTEND_INCLUDEDSOURCES_H
#define UMGUARD_PASSES_FRONTEND_INCLUDEDSOURCES_H

#include "passes/frontend/parse/Unit.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"

#include <vector>

namespace umguard::frontend {

/// The names, without folders, that the sources and their own headers spell in
/// an `#include`. It reads only text, so it can be asked before they compile.
llvm::StringSet<> findIncludedNames(llvm::ArrayRef<CompileCommand> Commands);

/// For each unit, whether another one that compiled includes it. Of two files
/// that include each other, only one counts as included.
std::vector<bool> findIncludedUnits(llvm::ArrayRef<const Unit *> Units);

} // namespace umguard::frontend

#endif
