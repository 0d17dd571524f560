// The headers that are compiled into this library.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_BUILTINHEADERS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_BUILTINHEADERS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace umguard::frontend {

/// Where the parser finds them. Nothing is on the disk there.
inline constexpr llvm::StringLiteral BuiltinRoot = "/<umguard>";

struct BuiltinHeader {
  /// Below `BuiltinRoot`, as in "common/umguard/hints.h".
  llvm::StringRef Path;
  llvm::StringRef Text;
};

llvm::ArrayRef<BuiltinHeader> builtinHeaders();

/// A hash of these headers and of the code that turns sources into bitcode.
llvm::StringRef frontendDigest();

/// The text of a header that we ship, by the name that programs include.
inline llvm::StringRef publicHeader(llvm::StringRef Name) {
  for (const BuiltinHeader &Header : builtinHeaders())
    if (Header.Path.split('/').second == Name)
      return Header.Text;
  return {};
}

} // namespace umguard::frontend

#endif
