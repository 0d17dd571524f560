// Keeps from Clang the function bodies that it need not or cannot compile.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_BODYFILTER_H
#define UMGUARD_PASSES_FRONTEND_PARSE_BODYFILTER_H

#include "passes/frontend/parse/ClangRun.h"

#include "clang/AST/ASTConsumer.h"

#include <functional>
#include <utility>
#include <vector>

namespace umguard::frontend {

/// Decides which bodies are parsed, and mends the AST for code generation. It
/// must come before the consumers that read the AST.
class BodyFilter : public clang::ASTConsumer {
public:
  /// Fills `ParseResult::Unused`. Once the parse `IsDoomed`, and goes on only
  /// to list the missing headers, no body is needed.
  BodyFilter(const ParseJob &Job, ParseResult &Result,
             std::function<bool()> IsDoomed)
      : Job(Job), Result(Result), IsDoomed(std::move(IsDoomed)) {}

  bool shouldSkipFunctionBody(clang::Decl *D) override;
  bool HandleTopLevelDecl(clang::DeclGroupRef Group) override;
  void HandleTranslationUnit(clang::ASTContext &) override;
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *Variable) override;

  /// The first function around one of `Places` that the parse could do without.
  /// The host can do without a `__host__ __device__` one only if it
  /// `NeedsDevice`, since it could not run there anyway.
  const clang::FunctionDecl *
  deviceCodeAround(llvm::ArrayRef<clang::SourceLocation> Places,
                   bool NeedsDevice, const clang::SourceManager &Sources) const;
  /// The first function of the user's around one of `Places`.
  const clang::FunctionDecl *
  functionAround(llvm::ArrayRef<clang::SourceLocation> Places,
                 const clang::SourceManager &Sources) const;
  /// The template, or member of one, whose body holds `Place`. nvcc and GCC
  /// look less closely than Clang at those that have no instance.
  const clang::FunctionDecl *
  templateAround(clang::SourceLocation Place,
                 const clang::SourceManager &Sources) const;

private:
  bool isSkipped(const clang::FunctionDecl &Function) const;
  bool isHost() const { return Job.Compiled == Side::Host; }

  const ParseJob &Job;
  ParseResult &Result;
  std::function<bool()> IsDoomed;
  /// The functions whose bodies were parsed, though Clang could skip them.
  std::vector<const clang::FunctionDecl *> Skippable;
  std::vector<clang::FunctionDecl *> SkippedKernels;
  std::vector<const clang::FunctionDecl *> BrokenInline;
};

} // namespace umguard::frontend

#endif
