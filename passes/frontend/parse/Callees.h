// Records on host IR what descriptions of libraries need to know of a call, and
// what only the AST knows: parameters, and which function the source names.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_CALLEES_H
#define UMGUARD_PASSES_FRONTEND_PARSE_CALLEES_H

namespace clang {
class ASTContext;
class CodeGenerator;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace umguard::frontend {

/// Adds `attr::Parameters` and `attr::Callee` to a file's IR. If the file looks
/// functions up by name, as with `dlsym`, this also declares each function of a
/// system header whose name it holds as a string.
void describeCallees(clang::ASTContext &Context,
                     clang::CodeGenerator &Generator);

/// Declares the function that each `attr::Callee` names. Nothing uses those
/// declarations, so this has to come after linking, which would drop them.
void declareCallees(llvm::Module &Host);

} // namespace umguard::frontend

#endif
