#include "passes/frontend/parse/ClosureTraits.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace umguard::frontend {
namespace {

/// Clang makes a lambda without attributes `__host__ __device__` by itself.
template <typename Attribute> bool isSpeltOn(const FunctionDecl &Function) {
  const auto *Found = Function.getAttr<Attribute>();
  return Found && !Found->isImplicit();
}

bool hasTrait(const CXXMethodDecl &Call, StringRef Trait) {
  if (!isSpeltOn<CUDADeviceAttr>(Call))
    return false;
  if (isSpeltOn<CUDAHostAttr>(Call))
    return Trait == "__host_device";
  return Trait == "__device" ||
         (Trait == "__typed_device" &&
          !Call.getDeclaredReturnType()->getContainedAutoType() &&
          Call.getType()->castAs<FunctionProtoType>()->hasTrailingReturn());
}

class ClosureTraits : public ASTConsumer {
public:
  void HandleTagDeclDefinition(TagDecl *Tag) override {
    const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Tag);
    if (!Instance || Instance->getName() != "__umguard_closure")
      return;
    const CXXRecordDecl *Closure =
        Instance->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
    if (!Closure || !Closure->isLambda())
      return;
    for (Decl *Member : Instance->decls())
      if (const auto *Traits = dyn_cast<EnumDecl>(Member))
        for (EnumConstantDecl *Trait : Traits->enumerators()) {
          llvm::APSInt Value = Trait->getInitVal();
          Value = hasTrait(*Closure->getLambdaCallOperator(), Trait->getName());
          Trait->setInitVal(Tag->getASTContext(), Value);
        }
  }
};

} // namespace

std::unique_ptr<ASTConsumer> makeClosureTraits() {
  return std::make_unique<ClosureTraits>();
}

} // namespace umguard::frontend
