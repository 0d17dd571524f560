// The descriptions that come with umguard: the files in builtin/.

#ifndef UMGUARD_PASSES_LIBRARIES_BUILTIN_H
#define UMGUARD_PASSES_LIBRARIES_BUILTIN_H

#include "passes/libraries/Catalog.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace umguard::libraries {

struct BuiltinFile {
  /// Without the extension, as in "cublas".
  llvm::StringLiteral Name;
  /// Every function in it starts with one of these words, or, if there is none,
  /// with anything. The file is parsed only when such a name is looked up.
  llvm::StringLiteral Prefixes;
  llvm::StringLiteral Text;

  bool mayDescribe(llvm::StringRef Function) const;
};

/// In the order in which they are searched.
llvm::ArrayRef<BuiltinFile> builtinFiles();

/// The entry for a canonical name, from the first file that has one.
const Description *findBuiltin(llvm::StringRef Name,
                               EntryIndex::Filter Applies);

} // namespace umguard::libraries

#endif
