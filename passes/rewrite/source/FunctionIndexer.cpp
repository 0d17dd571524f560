#include "passes/rewrite/source/FunctionIndexer.h"

#include "passes/rewrite/source/AstQueries.h"
#include "passes/rewrite/source/DeadBranches.h"
#include "passes/rewrite/source/SpinLoops.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard::rewrite {
namespace {

using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;
using llvm::SaveAndRestore;

bool isDeviceCode(const clang::FunctionDecl &F) {
  const auto *Device = F.getAttr<clang::CUDADeviceAttr>();
  return F.hasAttr<clang::CUDAGlobalAttr>() ||
         (Device && !Device->isImplicit());
}

std::string whyNoCudaCalls(const clang::FunctionDecl &F, bool IsLambda) {
  if (isDeviceCode(F))
    return "is also compiled for the device";
  return F.isConstexpr() && !IsLambda ? "is constexpr" : "";
}

} // namespace

void FunctionIndexer::index(const clang::FunctionDecl &F, Span Range,
                            bool IsLambda) {
  Function &Entry = Functions[Range];
  Entry.Name = F.getNameAsString();
  if (const auto *Method = dyn_cast<clang::CXXMethodDecl>(&F)) {
    Entry.Class = Method->getParent()->getNameAsString();
    Entry.IsVirtual = Method->isVirtual();
  }
  Entry.IsTemplate =
      F.isTemplateInstantiation() || (Current && Current->IsTemplate);
  Entry.IsDeviceCode = isDeviceCode(F) || (Current && Current->IsDeviceCode);
  Entry.Spins |= hasSpinLoop(F.getBody());
  Entry.Range = Range;
  Entry.IsLambda = IsLambda;
  Entry.IsExported = !IsLambda && F.isExternallyVisible();
  Entry.WhyNoCudaCalls = whyNoCudaCalls(F, IsLambda);
  if (Current && !Current->WhyNoCudaCalls.empty())
    Entry.WhyNoCudaCalls = Current->WhyNoCudaCalls;
  Entry.MayThrow = !isa<clang::CXXDestructorDecl>(F) &&
                   F.getExceptionSpecType() == clang::EST_None;
  if (!Entry.WhyNoCudaCalls.empty() && !F.hasAttr<clang::CUDAHostAttr>())
    return;

  const SaveAndRestore InFunction(Current, &Entry);
  const SaveAndRestore InScope(ScopeEnd, Range.End);
  const SaveAndRestore Open(Uneditable, false);
  const SaveAndRestore Certain(MayBeSkipped, false);
  for (unsigned I = 0; I < F.getNumParams(); ++I)
    Entry.Locals.push_back(Reader.declare(*F.getParamDecl(I), Range, I));
  if (const auto *Constructor = dyn_cast<clang::CXXConstructorDecl>(&F))
    for (const clang::CXXCtorInitializer *Initial : Constructor->inits())
      visitInitializer(*Initial);
  visit(F.getBody());
  llvm::append_range(Entry.DeadBranches, findDeadBranches(F, Reader));
}

void FunctionIndexer::visitInitializer(
    const clang::CXXCtorInitializer &Initial) {
  const clang::Expr &Value = *Initial.getInit();
  if (const clang::FieldDecl *Field = Initial.getMember()) {
    Expr This;
    This.Op = Expr::This;
    This.Direct = true;
    const Expr Member =
        Expr::member(This, Field->getNameAsString(), /*Arrow=*/true,
                     visibilityOf(*Field, Expr::Access::Granted));
    noteResult(Value, Member);
    if (Initial.isWritten() && Field->getType()->isPointerType() &&
        !Reader.read(&Value).isNumber(0)) {
      const unsigned At = Reader.beginOf(Initial.getSourceLocation());
      Current->Writes.push_back({{At, Member}, At});
    }
  }
  if (Initial.isWritten())
    visit(&Value);
}

void FunctionIndexer::visitSkippable(const Stmt *S) {
  const SaveAndRestore Unsure(MayBeSkipped, true);
  visit(S);
}

void FunctionIndexer::visitDeclarations(const clang::DeclStmt &S) {
  for (const clang::Decl *D : S.decls()) {
    const auto *Var = dyn_cast<clang::VarDecl>(D);
    if (!Var) {
      VisitDecl(D);
      continue;
    }
    Current->Locals.push_back(Reader.declare(
        *Var, {Reader.endOf(S.getEndLoc()), ScopeEnd}, std::nullopt));
    if (!Var->hasInit())
      continue;
    noteResult(*Var->getInit(), Reader.nameOf(*Var));
    noteReferent(*Var, Current->Locals.back()->Initial);
    // The addresses in a launch's array of arguments are only read.
    if (!Var->getType()->isArrayType() ||
        !Context.getBaseElementType(Var->getType())->isVoidPointerType())
      visit(Var->getInit());
  }
}

void FunctionIndexer::visitLambda(const clang::LambdaExpr &E) {
  for (const clang::Expr *Captured : E.capture_inits())
    visit(Captured);
  const std::optional<Span> Range = rangeOf(E);
  // The line table cannot tell a lambda in a macro from the code around it.
  if (!Range || E.getBeginLoc().isMacroID())
    return;
  const Span Body{Reader.endOf(E.getIntroducerRange().getEnd()),
                  Reader.endOf(E.getEndLoc())};
  if (const auto *Generic = E.getDependentCallOperator()) {
    for (const clang::FunctionDecl *Instance : Generic->specializations())
      if (Instance->doesThisDeclarationHaveABody())
        index(*Instance, Body, /*IsLambda=*/true);
  } else {
    index(*E.getCallOperator(), Body, /*IsLambda=*/true);
  }
}

void FunctionIndexer::visit(const Stmt *S) {
  if (!S)
    return;
  const auto *E = dyn_cast<clang::Expr>(S);
  if (const auto *Block = dyn_cast<clang::CompoundStmt>(S))
    return block(*Block, /*HasCases=*/false);
  if (const auto *Declarations = dyn_cast<clang::DeclStmt>(S))
    return visitDeclarations(*Declarations);
  if (const auto *Lambda = dyn_cast<clang::LambdaExpr>(S))
    return visitLambda(*Lambda);
  if (isa<clang::UnaryExprOrTypeTraitExpr>(S) || (!E && visitControl(*S)))
    return;
  const SaveAndRestore InExpression(Uneditable, Uneditable || E);
  if (E)
    noteExpr(*E);
  const auto *Binary = dyn_cast<clang::BinaryOperator>(S);
  const bool Chooses = isa<clang::AbstractConditionalOperator>(S) ||
                       (Binary && Binary->isLogicalOp());
  bool First = true;
  for (const Stmt *Child : S->children()) {
    if (!std::exchange(First, false) && Chooses)
      visitSkippable(Child);
    else
      visit(Child);
  }
}

void FunctionIndexer::noteExpr(const clang::Expr &E) {
  noteAccess(E, E.getExprLoc());
  if (const auto *Binary = dyn_cast<clang::BinaryOperator>(&E);
      Binary && Binary->isAssignmentOp()) {
    noteWrite(*Binary->getLHS());
    noteAccess(*Binary->getLHS(), E.getExprLoc());
    noteResult(*Binary->getRHS(), Reader.read(Binary->getLHS()));
  } else if (Binary && Binary->getOpcode() == clang::BO_LAnd) {
    Current->Preconditions.push_back(
        {{Reader.endOf(Binary->getOperatorLoc()), Reader.endOf(E.getEndLoc())},
         Reader.read(Binary->getLHS())});
  } else if (const auto *Unary = dyn_cast<clang::UnaryOperator>(&E);
             Unary && (Unary->isIncrementDecrementOp() ||
                       Unary->getOpcode() == clang::UO_AddrOf)) {
    noteWrite(*Unary->getSubExpr());
  } else if (const auto *Member = dyn_cast<clang::MemberExpr>(&E);
             Member && Member->isArrow() && !MayBeSkipped) {
    if (Expr Base = Reader.read(Member->getBase()); Base.Op == Expr::Name)
      Current->Dereferences.push_back(
          {Reader.beginOf(E.getExprLoc()), std::move(Base)});
  } else if (const auto *List = dyn_cast<clang::InitListExpr>(&E)) {
    noteList(*List);
  } else if (const auto *Delete = dyn_cast<clang::CXXDeleteExpr>(&E)) {
    noteWrite(*Delete->getArgument());
  } else if (const auto *Invocation = dyn_cast<clang::CallExpr>(&E)) {
    noteCall(*Invocation);
  } else if (const auto *Made = dyn_cast<clang::CXXConstructExpr>(&E);
             Made && !Made->getConstructor()->isTrivial()) {
    Current->Calls.push_back(Calls.readConstruction(*Made));
    Current->Calls.back().MayBeSkipped = MayBeSkipped;
    Current->Calls.back().Object = Expr::unary("&", Targets[&E]);
  }
}

void FunctionIndexer::noteCall(const clang::CallExpr &E) {
  Call Entry = Calls.readCall(E);
  Entry.MayBeSkipped = MayBeSkipped;
  if (E.getType()->isPointerType())
    Entry.Result = Targets[&E];
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  const bool Pure = Reader.read(&E).Op != Expr::Opaque;

  Entry.Obsolete =
      Entry.IsSystem &&
      Sources.getFilename(Sources.getExpansionLoc(Callee->getLocation()))
          .contains("umguard/compat/");
  const auto *Method = dyn_cast_or_null<clang::CXXMethodDecl>(Callee);
  if (const auto *OnObject = dyn_cast<clang::CXXMemberCallExpr>(&E);
      OnObject && Method && Entry.IsSystem && !Method->isConst() && !Pure)
    noteWrite(*OnObject->getImplicitObjectArgument());
  if (E.getNumArgs() == 1 && Entry.freesMemory())
    noteWrite(*E.getArg(0)->IgnoreParenCasts());
  for (const clang::Expr *Value : E.arguments())
    if (!Pure && Value->isLValue() && !Value->getType().isConstQualified() &&
        (Entry.IsSystem || Value->getType()->isScalarType()))
      noteWrite(*Value);
  if (Entry.Does->HandledBy == libraries::Handler::ElapsedTime)
    Current->Timers.push_back(Entry.Offset);
  Current->Calls.push_back(std::move(Entry));
}

void FunctionIndexer::noteAccess(const clang::Expr &E,
                                 clang::SourceLocation At) {
  const clang::Expr *Element = E.IgnoreParens();
  while (const auto *Member = dyn_cast<clang::MemberExpr>(Element)) {
    if (Member->isArrow())
      return;
    Element = Member->getBase()->IgnoreParenImpCasts();
  }
  if (!isa<clang::ArraySubscriptExpr, clang::CXXOperatorCallExpr,
           clang::UnaryOperator>(Element))
    return;
  Expr Value = Reader.read(Element);
  if (const auto *Unary = dyn_cast<clang::UnaryOperator>(Element);
      Unary && Value.Op == Expr::Unary &&
      Unary->getOpcode() == clang::UO_Deref) {
    Value.Text.clear();
    Value.Operands.push_back(Expr::number(0));
  } else if (Unary || Value.Op != Expr::Subscript) {
    return;
  }
  Access Entry;
  Reader.locate(Entry, At);
  Entry.Pointer = std::move(Value.Operands[0]);
  if (!Value.Text.empty()) {
    const clang::CXXRecordDecl &Class =
        *llvm::cast<clang::CXXOperatorCallExpr>(Element)
             ->getArg(0)
             ->getType()
             ->getAsCXXRecordDecl();
    const bool Owner = Class.getName().ends_with("_ptr");
    Entry.Pointer =
        Expr::member(Entry.Pointer, Owner ? "get()" : "data()", false);
  }
  Entry.Index = std::move(Value.Operands[1]);
  Entry.MayBeSkipped = MayBeSkipped;
  Current->Accesses.push_back(std::move(Entry));
}

void FunctionIndexer::noteList(const clang::InitListExpr &E) {
  const clang::CXXRecordDecl *Class = E.getType()->getAsCXXRecordDecl();
  if (!Class || E.isTransparent() || E.getNumInits() < Class->getNumBases())
    return;
  for (const auto &[Field, Value] :
       llvm::zip(Class->fields(), E.inits().drop_front(Class->getNumBases())))
    if (Value && Field->getType()->isPointerType() &&
        !isa<clang::ImplicitValueInitExpr, clang::CXXDefaultInitExpr>(Value) &&
        !Reader.read(Value).isNumber(0))
      Current->ListedMembers.push_back(
          {Reader.beginOf(E.getBeginLoc()),
           Expr::member({}, Field->getNameAsString(), /*Arrow=*/false)});
}

void FunctionIndexer::noteWrite(const clang::Expr &Target) {
  const unsigned Spelt = Reader.beginOf(Target.getBeginLoc());
  Current->Writes.push_back(
      {{WritesAt.value_or(Spelt), Reader.read(&Target)}, Spelt});
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(Target.IgnoreParens()))
    if (const auto It = Referents.find(Name->getDecl()); It != Referents.end())
      Current->Writes.push_back(
          {{WritesAt.value_or(Spelt), It->second}, Spelt});
}

void FunctionIndexer::noteReferent(const clang::VarDecl &Var, Expr Referent) {
  if (Var.getType()->isReferenceType())
    Referents[&Var] = std::move(Referent);
}

/// `Range[?]`, with an index that is not known.
Expr FunctionIndexer::elementOf(const clang::Expr &Range) {
  Expr Element;
  Element.Op = Expr::Subscript;
  Element.Text = Range.getType()->isArrayType() ? "" : "[]";
  Element.Operands = {Reader.read(&Range), Expr()};
  return Element;
}

void FunctionIndexer::noteResult(const clang::Expr &Value, const Expr &Target) {
  Targets[Value.IgnoreImplicit()->IgnoreParenCasts()] = Target;
}

} // namespace umguard::rewrite
