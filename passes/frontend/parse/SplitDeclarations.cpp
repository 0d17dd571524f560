#include "passes/frontend/parse/SplitDeclarations.h"

#include "passes/frontend/parse/ClangRun.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace umguard::frontend {
namespace {

class SplitDeclarations : public ASTConsumer {
public:
  explicit SplitDeclarations(CompilerInstance &Compiler) : Compiler(Compiler) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    forEachDeclaration(Group, [this](Decl &D) { inspect(D); });
    return true;
  }

private:
  bool isUsers(const Decl &D) const {
    return !Compiler.getSourceManager().isInSystemHeader(D.getLocation());
  }

  void inspect(Decl &D) {
    if (!isUsers(D))
      return;
    FunctionDecl *Plain = D.getAsFunction();
    if (!Plain || !Plain->isThisDeclarationADefinition() ||
        Plain->isTemplateInstantiation() || Plain->hasAttr<CUDADeviceAttr>() ||
        Plain->hasAttr<CUDAHostAttr>() || Plain->hasAttr<CUDAGlobalAttr>())
      return;
    for (NamedDecl *Found : Plain->getDeclContext()->getRedeclContext()->lookup(
             Plain->getDeclName()))
      if (FunctionDecl *Declared = Found->getAsFunction();
          Declared && isUsers(*Declared) && !Declared->isDefined() &&
          Declared->hasAttr<CUDADeviceAttr>() &&
          !Compiler.getSema().IsOverload(Plain, Declared,
                                         /*UseMemberUsingDeclRules=*/false,
                                         /*ConsiderCudaAttrs=*/false))
        Compiler.getDiagnostics().Report(Plain->getLocation(),
                                         diag::err_cuda_ovl_target)
            << /*__host__*/ 2 << Plain << /*__device__*/ 0 << Declared;
  }

  CompilerInstance &Compiler;
};

} // namespace

std::unique_ptr<ASTConsumer>
refuseSplitDeclarations(CompilerInstance &Compiler) {
  return std::make_unique<SplitDeclarations>(Compiler);
}

} // namespace umguard::frontend
