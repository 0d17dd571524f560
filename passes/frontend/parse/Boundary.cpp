#include "passes/frontend/parse/Boundary.h"

#include "passes/frontend/parse/Attributes.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard::frontend {
namespace {

/// A test of `__CUDACC__` or the like says only that nvcc can compile the text.
bool namesCuda(llvm::StringRef Text) {
  for (const llvm::StringRef Word : {"cuda", "Cuda", "CUDA"})
    for (std::size_t At = Text.find(Word); At != llvm::StringRef::npos;
         At = Text.find(Word, At + 1))
      if (!Text.take_front(At).ends_with("__"))
        return true;
  return false;
}

llvm::StringSet<> namesOfOwnClasses(const clang::ASTContext &Context) {
  llvm::StringSet<> Names;
  for (const clang::Type *Type : Context.getTypes()) {
    const clang::RecordDecl *Class =
        llvm::isa<clang::RecordType>(Type) ? Type->getAsRecordDecl() : nullptr;
    if (!Class || Class->getLocation().isInvalid() ||
        Context.getSourceManager().isInSystemHeader(Class->getLocation()))
      continue;
    if (const clang::NamedDecl *Alias = Class->getTypedefNameForAnonDecl())
      Names.insert(Alias->getQualifiedNameAsString());
    else
      Names.insert(Class->getQualifiedNameAsString());
  }
  return Names;
}

class BoundaryDescriber {
public:
  BoundaryDescriber(clang::ASTContext &Context, llvm::Module &Host)
      : Sources(Context.getSourceManager()), Host(Host),
        OwnClasses(namesOfOwnClasses(Context)) {}

  void describeSystem(llvm::Function &F, const clang::FunctionDecl &Source) {
    if (!F.isDeclaration() || Source.getBuiltinID() ||
        F.getName().starts_with("_ZNSt") || F.getName().starts_with("_ZNKSt"))
      return;
    const clang::SourceLocation Declared =
        Sources.getExpansionLoc(Source.getLocation());
    const clang::FileID File = Sources.getFileID(Declared);
    if (File.isInvalid())
      return;
    const auto [Known, IsNew] = NamesCuda.try_emplace(File);
    if (IsNew)
      Known->second = namesCuda(Sources.getBufferDataOrNone(File).value_or(""));
    F.addFnAttr(attr::Header, Sources.getFilename(Declared));
    if (Known->second)
      F.addFnAttr(attr::HeaderNamesCuda);
  }

  void describeOwn(llvm::Function &F, const clang::FunctionDecl &Source) {
    const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(&Source);
    if (Method
            ? Method->getAccess() == clang::AS_public
            : Source.isExternC() ||
                  !Sources.isInMainFile(Source.getFirstDecl()->getLocation()))
      F.addFnAttr(attr::Interface);
    if (Method && overridesSystem(*Method))
      F.addFnAttr(attr::OverridesSystem);
    for (llvm::Instruction &I : llvm::instructions(F))
      if (const auto *Member = llvm::dyn_cast<llvm::GetElementPtrInst>(&I);
          Member && Member->getNumIndices() == 2)
        if (auto *Type = llvm::dyn_cast<llvm::StructType>(
                Member->getSourceElementType()))
          I.setMetadata(ClassMetadata, nodeFor(*Type));
  }

private:
  bool overridesSystem(const clang::CXXMethodDecl &Method) const {
    return llvm::any_of(Method.overridden_methods(), [&](const auto *Base) {
      return Sources.isInSystemHeader(Base->getLocation()) ||
             overridesSystem(*Base);
    });
  }

  /// Clang calls a type "class.ns::Name", and tells the instances of a template
  /// and the lambdas of a file apart by a further ".1". Null for a library's.
  llvm::MDNode *nodeFor(llvm::StructType &Type) {
    const auto [Known, IsNew] = Nodes.try_emplace(&Type);
    if (!IsNew || !Type.hasName())
      return Known->second;
    const llvm::StringRef Name =
        Type.getName().split('.').second.split('.').first;
    std::string Identity;
    if (Type.getName().starts_with("class.") && Name == "anon")
      Identity =
          llvm::join_items(" ", Type.getName(), Host.getSourceFileName());
    else if (OwnClasses.contains(Name))
      Identity = llvm::join_items(
          " ", Name,
          std::to_string(Host.getDataLayout().getTypeAllocSize(&Type)));
    else
      return nullptr;
    return Known->second = llvm::MDNode::get(
               Host.getContext(),
               llvm::MDString::get(Host.getContext(), Identity));
  }

  const clang::SourceManager &Sources;
  llvm::Module &Host;
  const llvm::StringSet<> OwnClasses;
  llvm::DenseMap<clang::FileID, bool> NamesCuda;
  llvm::DenseMap<const llvm::StructType *, llvm::MDNode *> Nodes;
};

} // namespace

void describeBoundary(clang::ASTContext &Context,
                      clang::CodeGenerator &Generator) {
  llvm::Module &Host = *Generator.GetModule();
  BoundaryDescriber Describer(Context, Host);
  for (llvm::Function &F : Host) {
    const auto *Source = llvm::dyn_cast_or_null<clang::FunctionDecl>(
        Generator.GetDeclForMangledName(F.getName()));
    if (Source && F.hasFnAttribute(attr::System))
      Describer.describeSystem(F, *Source);
    else if (Source && !F.isDeclaration())
      Describer.describeOwn(F, *Source);
  }
}

} // namespace umguard::frontend
