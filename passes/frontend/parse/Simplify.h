// The few changes that IR goes through between Clang and the analysis.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_SIMPLIFY_H
#define UMGUARD_PASSES_FRONTEND_PARSE_SIMPLIFY_H

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace umguard::frontend {

/// Promotes local variables, normalises paths, drops what nothing can reach,
/// and gives the module as bitcode.
std::string simplifyAndWrite(llvm::Module &M);

/// After linking: drops the system functions that the user's cannot reach.
void dropUnusedSystemCode(llvm::Module &M);

} // namespace umguard::frontend

#endif
