// What the files that include Clang's headers share.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_CLANGRUN_H
#define UMGUARD_PASSES_FRONTEND_PARSE_CLANGRUN_H

#include "passes/frontend/parse/Parser.h"

#include <memory>
#include <vector>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class Decl;
class DeclGroupRef;
class FunctionDecl;
class SourceLocation;
class SourceManager;
class VarDecl;
} // namespace clang

namespace umguard::frontend {

using Consumers = std::vector<std::unique_ptr<clang::ASTConsumer>>;
using AddConsumers =
    llvm::function_ref<void(clang::CompilerInstance &, Consumers &)>;
using AfterParse = llvm::function_ref<void(clang::CompilerInstance &)>;

/// Fills all of the result but its output. Calls `Done` at the end of a parse
/// that succeeded, while the AST is still there.
ParseResult runClang(const ParseJob &Job, AddConsumers Add, AfterParse Done,
                     bool IsPreamble = false);

TokenId tokenAt(clang::SourceLocation Loc, const clang::SourceManager &Sources);

TokenPath pathOf(clang::SourceLocation Loc,
                 const clang::SourceManager &Sources);

/// Visits the declarations of `Group`, and those in its namespaces.
void forEachDeclaration(clang::DeclGroupRef Group,
                        llvm::function_ref<void(clang::Decl &)> Visit);

FunctionId identify(const clang::FunctionDecl &Function);

/// Where a macro is used counts, not where it is defined.
Location locate(clang::SourceLocation Loc, const clang::SourceManager &Sources);

bool isManaged(const clang::VarDecl &Variable);

} // namespace umguard::frontend

#endif
