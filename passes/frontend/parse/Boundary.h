// Records on host IR what the analysis needs to know where the user's code
// meets code that is out of view.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_BOUNDARY_H
#define UMGUARD_PASSES_FRONTEND_PARSE_BOUNDARY_H

namespace clang {
class ASTContext;
class CodeGenerator;
} // namespace clang

namespace umguard::frontend {

/// Adds `attr::Interface`, `attr::OverridesSystem`, `attr::Header`,
/// `attr::HeaderNamesCuda` and `ClassMetadata` to a file's IR, which must have
/// `attr::System` already.
void describeBoundary(clang::ASTContext &Context,
                      clang::CodeGenerator &Generator);

} // namespace umguard::frontend

#endif
