// Makes the names in IR fit for messages.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_SOURCENAMES_H
#define UMGUARD_PASSES_FRONTEND_PARSE_SOURCENAMES_H

namespace clang {
class FunctionDecl;
} // namespace clang

namespace llvm {
class Function;
} // namespace llvm

namespace umguard::frontend {

/// Renames the local variables and the addresses of members in `F`, so that
/// what stands before the first dot is spelt so in `Source`, or is empty. LLVM
/// calls the second use of the member `level` "level3", which becomes
/// "level.3". Clang's own "agg.tmp" becomes ".agg.tmp". `Source` is null for
/// code that has no declaration, such as the initialiser of a global.
void keepSourceNames(llvm::Function &F, const clang::FunctionDecl *Source);

} // namespace umguard::frontend

#endif
