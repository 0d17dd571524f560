#include "passes/frontend/parse/WrongSideCalls.h"

#include "passes/frontend/parse/ClangRun.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace umguard::frontend {
namespace {

/// Clang holds these errors back until it knows that the function is used.
/// This drops them in the meantime.
class WrongSideCalls : public ASTConsumer {
public:
  explicit WrongSideCalls(CompilerInstance &Compiler) : Compiler(Compiler) {}

  /// A function that is not inline counts as used from the start, so it passes
  /// for inline while its body is parsed. Whether to skip is left to others.
  bool shouldSkipFunctionBody(Decl *D) override {
    if (auto *Function = dyn_cast<FunctionDecl>(D);
        Function && Function->hasAttr<CUDAHostAttr>() &&
        Function->hasAttr<CUDADeviceAttr>() && !Function->isInlined() &&
        !Function->isTemplated()) {
      Function->setImplicitlyInline(true);
      NotInline.insert(Function);
    }
    return true;
  }
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    forEachDeclaration(Group, [this](Decl &D) {
      forgive(D);
      if (NotInline.erase(&D))
        for (FunctionDecl *Declared : cast<FunctionDecl>(D).redecls())
          Declared->setImplicitlyInline(false);
    });
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *Function) override {
    forgive(*Function);
  }

private:
  void forgive(const Decl &D) {
    auto &Deferred = Compiler.getSema().DeviceDeferredDiags;
    if (const auto *Function = dyn_cast<FunctionDecl>(&D))
      if (const auto Found = Deferred.find(Function); Found != Deferred.end())
        llvm::erase_if(Found->second, isAboutSide);
  }

  static bool isAboutSide(const PartialDiagnosticAt &Held) {
    return Held.second.getDiagID() == diag::err_ref_bad_target ||
           Held.second.getDiagID() == diag::note_previous_decl;
  }

  CompilerInstance &Compiler;
  llvm::SmallPtrSet<const Decl *, 8> NotInline;
};

} // namespace

std::unique_ptr<ASTConsumer> allowWrongSideCalls(CompilerInstance &Compiler) {
  return std::make_unique<WrongSideCalls>(Compiler);
}

} // namespace umguard::frontend
