// Finds the user's functions in a unit, and the instantiations of its
// templates.

#include "passes/rewrite/source/UnitIndexer.h"

#include "passes/rewrite/source/FunctionIndexer.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <set>

namespace umguard::rewrite {
namespace {

using llvm::dyn_cast;

std::optional<InstanceKey> keyOf(const clang::FunctionDecl &F, Span Range) {
  InstanceKey Key{Range, ""};
  if (!F.isTemplateInstantiation())
    return Key;
  if (!F.isExternallyVisible() || F.getParentFunctionOrMethod())
    return std::nullopt;
  llvm::raw_string_ostream Out(Key.second);
  F.getNameForDiagnostic(Out, F.getASTContext().getPrintingPolicy(),
                         /*Qualified=*/true);
  return Key;
}

class UnitIndexer {
public:
  UnitIndexer(
      clang::ASTContext &Context,
      llvm::function_ref<bool(const std::string &)> Wanted,
      llvm::function_ref<bool(const std::string &, const InstanceKey &)> Known)
      : Context(Context), Sources(Context.getSourceManager()), Wanted(Wanted),
        Known(Known) {}

  void visit(const clang::Decl *D);

  std::map<std::string, FilePart> Index;

private:
  Api visibleApi() const;
  std::string pathAt(clang::SourceLocation Loc) const;
  void indexFunction(const clang::FunctionDecl &F);
  void indexNames(const clang::Decl &D);

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  llvm::function_ref<bool(const std::string &)> Wanted;
  llvm::function_ref<bool(const std::string &, const InstanceKey &)> Known;
  std::set<const clang::Decl *> Seen;
};

Api UnitIndexer::visibleApi() const {
  auto Declares = [&](llvm::StringRef Name) {
    return !Context.getTranslationUnitDecl()
                ->lookup(&Context.Idents.get(Name))
                .empty();
  };
  if (Declares("mcDeviceSynchronize"))
    return Api::Maca;
  if (Declares("cudaDeviceSynchronize"))
    return Context.getLangOpts().CPlusPlus11 ? Api::Runtime : Api::RuntimeInC;
  return Declares("cuCtxSynchronize") ? Api::Driver : Api::None;
}

std::string UnitIndexer::pathAt(clang::SourceLocation Loc) const {
  llvm::SmallString<256> Name(Sources.getFilename(Loc));
  llvm::sys::path::remove_dots(Name, /*remove_dot_dot=*/true);
  return std::string(Name);
}

/// Adds a variable or a member, or the variables of a function.
void UnitIndexer::indexNames(const clang::Decl &D) {
  if (llvm::isa<clang::FunctionDecl, clang::CapturedDecl>(D))
    for (const clang::Decl *Local : llvm::cast<clang::DeclContext>(D).decls())
      indexNames(*Local);
  else if (const auto *Closure = dyn_cast<clang::CXXRecordDecl>(&D);
           Closure && Closure->isLambda())
    indexNames(*Closure->getLambdaCallOperator());
  if (!llvm::isa<clang::VarDecl, clang::FieldDecl, clang::BindingDecl>(D))
    return;
  const auto &Named = llvm::cast<clang::ValueDecl>(D);
  if (!Named.getIdentifier() || Named.getType().isNull())
    return;
  const clang::QualType Type = Named.getType().getNonReferenceType();
  auto IsNumber = [&](const clang::Type &T) {
    // The driver API keeps addresses in this type.
    return (T.isArithmeticType() || T.isEnumeralType()) &&
           !T.isSpecificBuiltinType(clang::BuiltinType::ULongLong) &&
           !llvm::StringRef(Type.getAsString()).contains("intptr_t");
  };
  const std::string Path = pathAt(Sources.getExpansionLoc(D.getLocation()));
  if (IsNumber(*Type) || !Wanted(Path))
    return;
  const bool HoldsNumbers = (Type->isPointerType() || Type->isArrayType()) &&
                            IsNumber(*Type->getPointeeOrArrayElementType());
  FileIndex &File = Index[Path].Declared;
  (HoldsNumbers ? File.NamesOfNumberArrays : File.NamesOfObjects)
      .insert(Named.getName());
}

void UnitIndexer::indexFunction(const clang::FunctionDecl &F) {
  if (!F.doesThisDeclarationHaveABody() || F.isDependentContext() ||
      F.isImplicit() || F.isDefaulted() || !F.getBody())
    return;
  const clang::SourceLocation Last =
      Sources.getExpansionRange(F.getBody()->getEndLoc()).getEnd();
  const clang::FileID Id = Sources.getFileID(Last);
  const std::string Path = pathAt(Last);
  // A member's instantiation stands where the class declares it.
  const clang::FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  const clang::SourceLocation First =
      Sources.getExpansionLoc((Pattern ? Pattern : &F)->getLocation());
  if (Sources.getFileID(First) != Id || !Wanted(Path))
    return;
  const Span Range{Sources.getFileOffset(First),
                   Sources.getFileOffset(Last) + 1};
  Api &Sees = Index[Path].Declared.Sees;
  Sees = std::min(Sees, visibleApi());
  Instance Body{keyOf(F, Range), {}};
  if (Body.Key && Known(Path, *Body.Key))
    return;
  ExprReader Reader(Context, Path, Range);
  FunctionIndexer(Context, Id, Reader, Body.Functions,
                  [&](const clang::Decl *Local) { visit(Local); })
      .index(F, Range, /*IsLambda=*/false);
  Index[Path].Instances.push_back(std::move(Body));
}

void UnitIndexer::visit(const clang::Decl *D) {
  if (!D || Sources.isInSystemHeader(D->getLocation()) ||
      !Seen.insert(D).second)
    return;
  indexNames(*D);
  if (const auto *F = dyn_cast<clang::FunctionDecl>(D)) {
    indexFunction(*F);
  } else if (const auto *Friend = dyn_cast<clang::FriendDecl>(D)) {
    visit(Friend->getFriendDecl());
  } else if (const auto *Generic = dyn_cast<clang::FunctionTemplateDecl>(D)) {
    for (const clang::FunctionDecl *Each : Generic->specializations())
      visit(Each);
  } else if (const auto *Class = dyn_cast<clang::ClassTemplateDecl>(D)) {
    for (const clang::Decl *Each : Class->specializations())
      visit(Each);
  } else if (const auto *Scope = dyn_cast<clang::DeclContext>(D)) {
    for (const clang::Decl *Member : Scope->decls())
      visit(Member);
  }
}

} // namespace

std::map<std::string, FilePart> indexUnit(
    clang::ASTContext &Context,
    llvm::function_ref<bool(const std::string &)> Wanted,
    llvm::function_ref<bool(const std::string &, const InstanceKey &)> Known) {
  UnitIndexer Indexer(Context, Wanted, Known);
  for (const clang::Decl *D : Context.getTranslationUnitDecl()->noload_decls())
    Indexer.visit(D);
  return std::move(Indexer.Index);
}

} // namespace umguard::rewrite
