#include "passes/rewrite/source/PointerFlows.h"

#include "passes/rewrite/source/AstQueries.h"

namespace umguard::rewrite {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// What becomes of a value. Absent if it is used up.
using Sink = std::optional<FlowNode>;

class PointerFlowReader {
public:
  PointerFlowReader(const clang::FunctionDecl &F, const ExprReader &Reader)
      : F(F), Reader(Reader) {}

  void flow(const clang::Stmt *S, const Sink &To);

  std::vector<PointerFlow> Found;

private:
  FlowNode callOf(const clang::CallExpr &E, FlowNode::Kind Is) const;
  FlowNode variable(const clang::Decl *D) const;
  FlowNode target(const clang::Expr &E) const;
  void note(FlowNode From, const Sink &To);
  void touch(const clang::Expr &Place, const Sink &Loaded);
  void call(const clang::CallExpr &E, const Sink &To);
  Sink parameter(const clang::CallExpr &E, unsigned Index) const;
  bool flowOperator(const clang::Stmt &S, const Sink &To);

  const clang::FunctionDecl &F;
  const ExprReader &Reader;
};

FlowNode PointerFlowReader::callOf(const clang::CallExpr &E,
                                   FlowNode::Kind Is) const {
  FlowNode Made{Is, nameOfDecl(E.getDirectCallee()).str()};
  Reader.locate(Made.At, E.getExprLoc());
  return Made;
}

FlowNode PointerFlowReader::variable(const clang::Decl *D) const {
  const auto *Var = llvm::dyn_cast_or_null<clang::VarDecl>(D);
  if (!Var || !Var->hasLocalStorage() || Var->getDeclContext() != &F)
    return {};
  FlowNode Local{FlowNode::Local, nameOfDecl(Var).str()};
  Reader.locate(Local.At, Var->getLocation());
  if (const auto *Given = dyn_cast<clang::ParmVarDecl>(Var))
    Local.Parameter = Given->getFunctionScopeIndex();
  return Local;
}

/// What an assignment to `E` changes. A reference may stand for anything.
FlowNode PointerFlowReader::target(const clang::Expr &E) const {
  const auto *Name = dyn_cast<clang::DeclRefExpr>(E.IgnoreParenCasts());
  return Name && !Name->getDecl()->getType()->isReferenceType()
             ? variable(Name->getDecl())
             : FlowNode();
}

void PointerFlowReader::note(FlowNode From, const Sink &To) {
  if (To && From.Is != FlowNode::Elsewhere)
    Found.push_back({std::move(From), *To});
}

/// A load or a store, which does not pass on the pointer that it follows.
void PointerFlowReader::touch(const clang::Expr &Place, const Sink &Loaded) {
  const clang::Expr *E = Place.IgnoreParens();
  const auto *Unary = dyn_cast<clang::UnaryOperator>(E);
  const bool Follows = isa<clang::ArraySubscriptExpr, clang::MemberExpr>(E) ||
                       (Unary && Unary->getOpcode() == clang::UO_Deref);
  flow(E, Follows ? Sink() : Loaded);
}

Sink PointerFlowReader::parameter(const clang::CallExpr &E,
                                  unsigned Index) const {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  const llvm::StringRef Name = nameOfDecl(Callee);
  if (isa<clang::CUDAKernelCallExpr>(E))
    return callOf(E, FlowNode::GpuWork);
  if (Name.empty() || llvm::any_of(E.arguments(), [](const clang::Expr *Value) {
        return Value->getType()->isFunctionPointerType();
      }))
    return FlowNode();
  if (isSystem(*Callee)) {
    if (queuesGpuWork(Name))
      return callOf(E, FlowNode::GpuWork);
    return Name.starts_with("cuda") || Callee->getBuiltinID() ? Sink()
                                                              : FlowNode();
  }
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(Callee);
  if ((Method && Method->isVirtual()) || Index >= Callee->getNumParams())
    return FlowNode();
  FlowNode Given = callOf(E, FlowNode::Argument);
  Given.Parameter = Index;
  return Given;
}

void PointerFlowReader::call(const clang::CallExpr &E, const Sink &To) {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  // Hints, attaches and waits keep nothing.
  if (Callee && Callee->getQualifiedNameAsString().starts_with("umguard::"))
    return;
  const bool System = Callee && isSystem(*Callee);
  llvm::ArrayRef<const clang::Expr *> Arguments(E.getArgs(), E.getNumArgs());
  if (System && nameOfDecl(Callee).contains("Managed") && !Arguments.empty()) {
    const auto *Slot =
        dyn_cast<clang::UnaryOperator>(Arguments[0]->IgnoreParenCasts());
    note(callOf(E, FlowNode::Result),
         Slot && Slot->getOpcode() == clang::UO_AddrOf
             ? target(*Slot->getSubExpr())
             : FlowNode());
    return;
  }
  if (!System)
    note(callOf(E, FlowNode::Result), To.value_or(FlowNode{FlowNode::Nowhere}));
  flow(E.getCallee(), FlowNode());
  // `memcpy` and `std::move` return what they are given.
  const bool Echoes = System && (E.getType()->isPointerType() || E.isGLValue());
  for (const auto &[Index, Value] : llvm::enumerate(Arguments)) {
    const Sink Given = parameter(E, Index);
    flow(Value, !Given && Echoes ? To : Given);
  }
}

bool PointerFlowReader::flowOperator(const clang::Stmt &S, const Sink &To) {
  const auto *Binary = dyn_cast<clang::BinaryOperator>(&S);
  const auto *Unary = dyn_cast<clang::UnaryOperator>(&S);
  if (Binary && Binary->isAssignmentOp()) {
    touch(*Binary->getLHS(), To);
    const FlowNode Target = target(*Binary->getLHS());
    flow(Binary->getRHS(), Target);
    if (To && Target.Is == FlowNode::Elsewhere)
      flow(Binary->getRHS(), To);
  } else if (Binary && (Binary->isComparisonOp() || Binary->isLogicalOp())) {
    flow(Binary->getLHS(), Sink());
    flow(Binary->getRHS(), Sink());
  } else if (Unary && Unary->isIncrementDecrementOp()) {
    touch(*Unary->getSubExpr(), To);
  } else if (Unary && Unary->getOpcode() == clang::UO_AddrOf &&
             isa<clang::DeclRefExpr>(Unary->getSubExpr()->IgnoreParens())) {
    // Whoever has the variable's address can load the pointer.
    flow(Unary->getSubExpr(), FlowNode());
  } else {
    return false;
  }
  return true;
}

void PointerFlowReader::flow(const clang::Stmt *S, const Sink &To) {
  if (!S || isa<clang::UnaryExprOrTypeTraitExpr>(S) || flowOperator(*S, To))
    return;
  const auto *Cast = dyn_cast<clang::CastExpr>(S);
  if (Cast && Cast->getCastKind() == clang::CK_LValueToRValue)
    return touch(*Cast->getSubExpr(), To);
  if (Cast && Cast->getCastKind() == clang::CK_PointerToBoolean)
    return flow(Cast->getSubExpr(), Sink());
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(S))
    return note(variable(Name->getDecl()), To);
  if (const auto *Invocation = dyn_cast<clang::CallExpr>(S))
    return call(*Invocation, To);
  if (const auto *Return = dyn_cast<clang::ReturnStmt>(S))
    return flow(Return->getRetValue(), FlowNode{FlowNode::Returned});
  if (const auto *Lambda = dyn_cast<clang::LambdaExpr>(S)) {
    for (const clang::Expr *Captured : Lambda->capture_inits())
      flow(Captured, FlowNode());
    return;
  }
  if (const auto *Declarations = dyn_cast<clang::DeclStmt>(S)) {
    for (const clang::Decl *D : Declarations->decls())
      if (const auto *Var = dyn_cast<clang::VarDecl>(D))
        flow(Var->getInit(), variable(Var));
    return;
  }
  const bool Keeps =
      isa<clang::CXXConstructExpr, clang::CXXNewExpr, clang::CXXThrowExpr,
          clang::InitListExpr, clang::AsmStmt>(S);
  const Sink Inner = Keeps ? FlowNode() : To;
  for (const clang::Stmt *Child : S->children())
    flow(Child, Inner);
}

} // namespace

std::vector<PointerFlow> readPointerFlows(const clang::FunctionDecl &F,
                                          const ExprReader &Reader) {
  PointerFlowReader Pointers(F, Reader);
  if (const auto *Constructor = dyn_cast<clang::CXXConstructorDecl>(&F))
    for (const clang::CXXCtorInitializer *Initial : Constructor->inits())
      Pointers.flow(Initial->getInit(), FlowNode());
  Pointers.flow(F.getBody(), Sink());
  return std::move(Pointers.Found);
}

} // namespace umguard::rewrite
