#include "passes/frontend/parse/WrongSideCalls.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace umguard::frontend {
namespace {

/// Clang holds these errors back until it knows that the function is used.
/// This drops them in the meantime.
class WrongSideCalls : public ASTConsumer {
public:
  explicit WrongSideCalls(CompilerInstance &Compiler) : Compiler(Compiler) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (const Decl *D : Group)
      forgiveAll(*D);
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *Function) override {
    forgiveAll(*Function);
  }

private:
  void forgiveAll(const Decl &D) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(D)) {
      for (const Decl *Member : cast<DeclContext>(&D)->noload_decls())
        forgiveAll(*Member);
    } else if (const auto *Function = dyn_cast<FunctionDecl>(&D)) {
      auto &Deferred = Compiler.getSema().DeviceDeferredDiags;
      if (const auto Found = Deferred.find(Function); Found != Deferred.end())
        llvm::erase_if(Found->second, isAboutSide);
    }
  }

  static bool isAboutSide(const PartialDiagnosticAt &Held) {
    return Held.second.getDiagID() == diag::err_ref_bad_target ||
           Held.second.getDiagID() == diag::note_previous_decl;
  }

  CompilerInstance &Compiler;
};

} // namespace

std::unique_ptr<ASTConsumer> allowWrongSideCalls(CompilerInstance &Compiler) {
  return std::make_unique<WrongSideCalls>(Compiler);
}

} // namespace umguard::frontend
