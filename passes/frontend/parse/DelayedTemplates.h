// Spares Clang the bodies of the standard library's templates that a file never
// instantiates, which are most of them.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_DELAYEDTEMPLATES_H
#define UMGUARD_PASSES_FRONTEND_PARSE_DELAYEDTEMPLATES_H

namespace clang {
class CompilerInstance;
} // namespace clang

namespace umguard::frontend {

/// Such a body is parsed when it is first needed, and so sees later
/// declarations too. The standard library qualifies its calls, which makes that
/// harmless. Other code need not, and is parsed as usual.
void delayLibraryTemplates(clang::CompilerInstance &Compiler);

} // namespace umguard::frontend

#endif
