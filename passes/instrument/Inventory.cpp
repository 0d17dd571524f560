#include "passes/instrument/Inventory.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/frontend/parse/ClangRun.h"
#include "passes/text/Paths.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace umguard::instrument {
namespace {

using frontend::isManaged;

const char *obstacleInKind(const VarDecl &D) {
  if (D.getDescribedVarTemplate() || isa<VarTemplateSpecializationDecl>(D))
    return "it is a variable template";
  if (D.isStaticDataMember())
    return "it is a member of a class";
  if (D.isLocalVarDecl())
    return "it is declared inside a function";
  if (D.isInline())
    return "it is an inline variable";
  if (D.getQualifier())
    return "it is defined outside its namespace";
  if (!D.getASTContext().getLangOpts().CPlusPlus)
    return "it is declared in a C file";
  return nullptr;
}

bool callsUserCode(const Stmt *Node, const SourceManager &Sources) {
  if (!Node)
    return false;
  const Decl *Callee = nullptr;
  if (const auto *Call = dyn_cast<CallExpr>(Node))
    Callee = Call->getCalleeDecl();
  else if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node);
           Construct && !Construct->getConstructor()->isTrivial())
    Callee = Construct->getConstructor();
  if (const auto *Function = dyn_cast_or_null<FunctionDecl>(Callee))
    // A library's template, such as `make_unique`, calls the user's code too.
    if (!Sources.isInSystemHeader(Function->getLocation()) ||
        Function->isFunctionTemplateSpecialization())
      return true;
  return llvm::any_of(Node->children(), [&](const Stmt *Child) {
    return callsUserCode(Child, Sources);
  });
}

class Collector : public RecursiveASTVisitor<Collector> {
public:
  Collector(ASTContext &Context, Inventory &Found)
      : Context(Context), Sources(Context.getSourceManager()), Found(Found) {}

  bool VisitNamedDecl(NamedDecl *D) {
    auto *Var = dyn_cast<VarDecl>(D);
    insert(Found.Resolved, D->getLocation());
    if (Variable *Own = Var ? variableOf(*Var) : nullptr) {
      addDeclaration(*Var, *Own);
    } else if (!isa<BaseUsingDecl, UsingShadowDecl>(D)) {
      addOtherName(D->getLocation());
      Found.OtherDeclarations.insert(D->getNameAsString());
    }
    return true;
  }

  bool VisitVarDecl(VarDecl *D) {
    Found.RunsCodeBeforeMain |= D->isFileVarDecl() && !D->isConstexpr() &&
                                callsUserCode(D->getInit(), Sources);
    return true;
  }

  bool VisitCUDAKernelCallExpr(CUDAKernelCallExpr *Launch) {
    if (const CallExpr *Configuration = Launch->getConfig())
      if (const SourceLocation Loc = Configuration->getBeginLoc();
          textAt(Loc) == "<<<")
        insert(Found.Launches, Loc);
    return true;
  }

  bool VisitStringLiteral(clang::StringLiteral *String) {
    for (unsigned I = 0; I < String->getNumConcatenated(); ++I) {
      const SourceLocation Loc = String->getStrTokenLoc(I);
      if (!Sources.isWrittenInScratchSpace(Sources.getSpellingLoc(Loc)))
        continue;
      SourceLocation Made = Loc;
      while (Sources.isMacroArgExpansion(Made))
        Made = Sources.getImmediateSpellingLoc(Made);
      const Location Call = frontend::locate(Loc, Sources);
      if (textAt(Sources.getImmediateExpansionRange(Made).getBegin()) ==
          "__FILE__")
        Found.Diagnostics.insert(Call);
      else
        Found.Quotes.insert({Call, textAt(Loc).str()});
    }
    return true;
  }

  bool VisitSourceLocExpr(SourceLocExpr *Place) {
    Found.Diagnostics.insert(frontend::locate(Place->getLocation(), Sources));
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl *D) {
    Found.RunsCodeBeforeMain |= D->hasAttr<ConstructorAttr>();
    if (!D->isMain() || !D->doesThisDeclarationHaveABody())
      return true;
    const Stmt *Body = D->getBody();
    if (const auto *Try = dyn_cast<CXXTryStmt>(Body))
      Body = Try->getTryBlock();
    if (Body->getBeginLoc().isFileID() && Context.getLangOpts().CPlusPlus)
      insert(Found.MainBodies, Body->getBeginLoc());
    else
      Found.HasUneditableMain = true;
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) {
    const auto *Var = dyn_cast<VarDecl>(Use->getDecl());
    Variable *Own = Var ? variableOf(*Var) : nullptr;
    insert(Found.Resolved, Use->getLocation());
    if (!Own)
      addOtherName(Use->getLocation());
    else if (!insert(Own->Uses, Use->getLocation()))
      refuse(*Own, Use->getLocation(),
             "this use is pasted together by a macro, or spelt in a system "
             "header");
    if (isa<FunctionDecl>(Use->getDecl()) &&
        Sources.isInSystemHeader(Use->getDecl()->getLocation()))
      addCall(Use->getLocation());
    return true;
  }

  bool VisitUnresolvedLookupExpr(UnresolvedLookupExpr *Use) {
    insert(Found.Resolved, Use->getNameLoc());
    addCall(Use->getNameLoc());
    return true;
  }

  bool VisitMemberExpr(MemberExpr *Use) {
    insert(Found.Resolved, Use->getMemberLoc());
    addOtherName(Use->getMemberLoc());
    return true;
  }

  bool VisitOMPExecutableDirective(OMPExecutableDirective *Directive) {
    for (const OMPClause *Clause : Directive->clauses()) {
      if (!llvm::is_contained(DataSharingClauses, Clause->getClauseKind()) ||
          Clause->isImplicit())
        continue;
      for (const Stmt *Item : Clause->children())
        if (const auto *Use = dyn_cast_or_null<DeclRefExpr>(Item))
          if (const auto *Var = dyn_cast<VarDecl>(Use->getDecl()))
            if (Variable *Own = variableOf(*Var))
              refuse(*Own, Use->getLocation(), "an OpenMP clause names it");
    }
    return true;
  }

private:
  static constexpr llvm::omp::Clause DataSharingClauses[] = {
      llvm::omp::OMPC_shared, llvm::omp::OMPC_private,
      llvm::omp::OMPC_firstprivate, llvm::omp::OMPC_lastprivate,
      llvm::omp::OMPC_reduction};

  std::optional<TokenSpan> spanOf(SourceLocation Loc) const {
    const SourceLocation Spelt = Sources.getSpellingLoc(Loc);
    const StringRef File = Sources.getFilename(Spelt);
    if (File.empty() || Sources.isInSystemHeader(Spelt))
      return std::nullopt;
    return TokenSpan{
        text::resolvePath(File), Sources.getFileOffset(Spelt),
        Lexer::MeasureTokenLength(Spelt, Sources, Context.getLangOpts())};
  }

  bool insert(std::set<TokenSpan> &Into, SourceLocation Loc) const {
    const std::optional<TokenSpan> Place = spanOf(Loc);
    if (Place)
      Into.insert(*Place);
    return Place.has_value();
  }

  /// The name of the system macro that `Loc` comes from, if it does.
  SourceLocation outOfSystemMacros(SourceLocation Loc) const {
    while (Loc.isMacroID() && !spanOf(Loc))
      Loc = Sources.isMacroArgExpansion(Loc)
                ? Sources.getImmediateSpellingLoc(Loc)
                : Sources.getImmediateExpansionRange(Loc).getBegin();
    return Loc;
  }

  StringRef textAt(SourceLocation Loc) const {
    const SourceLocation Spelt = Sources.getSpellingLoc(Loc);
    return {Sources.getCharacterData(Spelt),
            Lexer::MeasureTokenLength(Spelt, Sources, Context.getLangOpts())};
  }

  void addOtherName(SourceLocation Loc) {
    if (Loc.isMacroID())
      insert(Found.OtherNames, Loc);
  }

  /// With a per-thread default stream, these names are macros.
  void addCall(SourceLocation Loc) {
    if (Loc.isInvalid() || !Context.getLangOpts().CPlusPlus)
      return;
    Loc = outOfSystemMacros(Loc);
    if (standInFor(textAt(Loc)))
      insert(Found.RuntimeCalls, Loc);
  }

  void refuse(Variable &Own, SourceLocation Loc, const char *Reason) const {
    if (!Own.Obstacle)
      Own.Obstacle = {frontend::locate(Loc, Sources), Reason};
  }

  /// Null unless it is managed, or is an `extern` that may prove to be.
  Variable *variableOf(const VarDecl &D) {
    const bool MayBeManaged = !Context.getLangOpts().CUDA &&
                              D.hasExternalStorage() && !D.getDefinition() &&
                              !Sources.isInSystemHeader(D.getLocation());
    if (!MayBeManaged && !isManaged(D))
      return nullptr;
    std::string Key = D.getQualifiedNameAsString();
    if (!D.isExternallyVisible() || D.isStaticLocal()) {
      const Location First =
          frontend::locate(D.getFirstDecl()->getLocation(), Sources);
      Key += " " + First.File + ":" + std::to_string(First.Line);
    }
    Variable &Own = Found.Variables[Key];
    Own.Name = D.getName();
    Own.QualifiedName = D.getQualifiedNameAsString();
    Own.IsManaged |= isManaged(D);
    if (Sources.isInSystemHeader(D.getLocation()))
      refuse(Own, D.getLocation(), "it is declared in a system header");
    return &Own;
  }

  void addKeyword(const VarDecl &D, Variable &Own) const {
    for (const AnnotateAttr *Mark : D.specific_attrs<AnnotateAttr>())
      if (!Mark->isInherited() &&
          Mark->getAnnotation() == llvm::StringRef(ManagedAnnotation))
        if (SourceLocation Loc = outOfSystemMacros(Mark->getLocation());
            textAt(Loc) != "__managed__" || !insert(Own.Keywords, Loc))
          refuse(Own, Loc, "a system header's macro makes it managed");
  }

  /// Other declarators may follow, with brackets in their initialisers.
  std::optional<TokenSpan> semicolonAfter(const VarDecl &D) const {
    SourceLocation Loc = Sources.getExpansionRange(D.getEndLoc()).getEnd();
    int Depth = 0;
    while (auto Next =
               Lexer::findNextToken(Loc, Sources, Context.getLangOpts())) {
      Loc = Next->getLocation();
      if (Next->isOneOf(tok::eof, tok::hash))
        break;
      if (Next->is(tok::semi) && Depth <= 0)
        return spanOf(Loc);
      Depth += Next->is(tok::l_brace) - Next->is(tok::r_brace);
    }
    return std::nullopt;
  }

  void addDeclaration(const VarDecl &D, Variable &Own) {
    const bool IsDefinition = D.isThisDeclarationADefinition();
    if (IsDefinition || Own.Loc.File.empty())
      Own.Loc = frontend::locate(D.getLocation(), Sources);
    addKeyword(D, Own);
    if (const char *Reason = obstacleInKind(D))
      return refuse(Own, D.getLocation(), Reason);
    const std::optional<TokenSpan> Name = spanOf(D.getLocation());
    const std::optional<TokenSpan> Semicolon = semicolonAfter(D);
    if (D.getLocation().isMacroID() || !Name || !Semicolon)
      return refuse(Own, D.getLocation(),
                    "a macro or a directive makes up its declaration");

    Declaration Written{*Name, *Semicolon, {}, IsDefinition};
    if (!IsDefinition)
      if (auto Array = D.getTypeSourceInfo()
                           ->getTypeLoc()
                           .getAsAdjusted<IncompleteArrayTypeLoc>())
        Written.MissingBound = spanOf(Array.getRBracketLoc());
    if (const auto *Array = Context.getAsConstantArrayType(D.getType()))
      Own.ArraySize = Array->getSize().getZExtValue();
    Own.IsStatic = !D.isExternallyVisible();
    Own.Declarations.insert(std::move(Written));
  }

  ASTContext &Context;
  const SourceManager &Sources;
  Inventory &Found;
};

} // namespace

void Inventory::add(ASTContext &Context) {
  Collector Visitor(Context, *this);
  for (Decl *D : Context.getTranslationUnitDecl()->noload_decls())
    if (!Context.getSourceManager().isInSystemHeader(D->getLocation()))
      Visitor.TraverseDecl(D);
}

std::optional<std::string> standInFor(std::string_view Call) {
  if (!llvm::is_contained(
          {"cudaSetDevice", "cudaDeviceReset", "cudaGetSymbolAddress",
           "cudaGetSymbolSize", "cudaMemcpyToSymbol", "cudaMemcpyFromSymbol",
           "cudaMemcpyToSymbolAsync", "cudaMemcpyFromSymbolAsync"},
          Call))
    return std::nullopt;
  std::string Name(Call.substr(std::string_view("cuda").size()));
  Name.front() = llvm::toLower(Name.front());
  return "umguard::managed::" + Name;
}

} // namespace umguard::instrument
