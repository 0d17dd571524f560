// Steers Clang round the code that it need not or cannot compile.

#ifndef UMGUARD_PASSES_FRONTEND_BODYFILTER_H
#define UMGUARD_PASSES_FRONTEND_BODYFILTER_H

#include "passes/frontend/parse/ClangRun.h"

#include "clang/AST/ASTConsumer.h"

namespace umguard::frontend {

/// Decides which bodies are parsed, and mends the AST for code generation. It
/// must come before the other consumers.
class BodyFilter : public clang::ASTConsumer {
public:
  explicit BodyFilter(const ParseJob &Job) : Job(Job) {}

  bool shouldSkipFunctionBody(clang::Decl *D) override;
  bool HandleTopLevelDecl(clang::DeclGroupRef Group) override;
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *Variable) override;

  /// The first function around one of `Places` that the parse could do without.
  /// The host can do without a `__host__ __device__` one only if it
  /// `NeedsDevice`, since it could not run there anyway.
  const clang::FunctionDecl *
  culprit(llvm::ArrayRef<clang::SourceLocation> Places, bool NeedsDevice,
          const clang::SourceManager &Sources) const;

private:
  bool isHost() const { return Job.Compiled == Side::Host; }

  const ParseJob &Job;
  std::vector<const clang::FunctionDecl *> Skippable;
  std::vector<clang::FunctionDecl *> SkippedKernels;
};

} // namespace umguard::frontend

#endif
