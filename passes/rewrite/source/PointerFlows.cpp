#include "passes/rewrite/source/PointerFlows.h"

#include "passes/rewrite/source/AstQueries.h"

namespace umguard::rewrite {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// The nodes that receive a value. With none, the value is used up.
struct Sink {
  llvm::SmallVector<FlowNode, 2> Nodes;
  /// They receive what is loaded through the value, not the value itself.
  bool Loads = false;

  Sink() = default;
  Sink(FlowNode Only) : Nodes{std::move(Only)} {}

  Sink operator+(const Sink &Other) const {
    Sink Both = *this;
    Both.Nodes.append(Other.Nodes);
    Both.Loads =
        Other.Nodes.empty() ? Loads : Other.Loads && (Loads || Nodes.empty());
    return Both;
  }
  /// For a value that is stored inside what the nodes stand for.
  Sink elements() const {
    Sink Inside = *this;
    Inside.Loads = false;
    for (FlowNode &Node : Inside.Nodes)
      Node.IsElement = Node.Escapes = true;
    return Inside;
  }
};

Sink unknownSink() { return FlowNode{.Escapes = true}; }

bool mayHoldPointer(clang::QualType Type) {
  return Type->isRecordType() || Type->isArrayType() ||
         (Type->isPointerType() && !isStream(Type));
}

FlowNode namedNode(const clang::NamedDecl &D) {
  return {.Is = FlowNode::Named,
          .Name = nameOfDecl(&D).str(),
          .Escapes = true,
          .IsExported = isa<clang::VarDecl>(D) && D.isExternallyVisible()};
}

class PointerFlowReader {
public:
  PointerFlowReader(const clang::FunctionDecl &F, const ExprReader &Reader)
      : F(F), Reader(Reader) {}

  /// Adds the edges inside `S`, and those by which its value reaches `To`.
  void flow(const clang::Stmt *S, const Sink &To);

  std::vector<PointerFlow> Found;

private:
  FlowNode callNode(const clang::Expr &E, const clang::FunctionDecl *Callee,
                    FlowNode::Kind Is) const;
  FlowNode variableNode(const clang::ValueDecl &D) const;
  Sink storage(const clang::Expr &E) const;
  Sink parameter(const clang::Expr &E, const clang::FunctionDecl *Callee,
                 unsigned Index) const;

  void addEdges(const FlowNode &From, const Sink &To);
  void load(const clang::Expr &Lvalue, Sink To);
  void flowCall(const clang::CallExpr &E, const Sink &To);
  void flowUserCall(const clang::CallExpr &E, const Sink &To);
  void flowLibraryCall(const clang::CallExpr &E, const Sink &To);
  void flowConstruction(const clang::CXXConstructExpr &E, const Sink &To);
  void flowList(const clang::InitListExpr &E, const Sink &To);
  void flowLambda(const clang::LambdaExpr &E, const Sink &To);
  bool flowOperator(const clang::Stmt &S, const Sink &To);

  const clang::FunctionDecl &F;
  const ExprReader &Reader;
};

FlowNode PointerFlowReader::callNode(const clang::Expr &E,
                                     const clang::FunctionDecl *Callee,
                                     FlowNode::Kind Is) const {
  FlowNode Node{Is, Callee ? Callee->getNameAsString() : ""};
  Reader.locate(Node.At, E.getExprLoc());
  return Node;
}

FlowNode PointerFlowReader::variableNode(const clang::ValueDecl &D) const {
  const auto *Var = dyn_cast<clang::VarDecl>(&D);
  if (!Var || !Var->hasLocalStorage() || Var->getDeclContext() != &F)
    return namedNode(D);
  FlowNode Local{FlowNode::Local, nameOfDecl(Var).str()};
  Reader.locate(Local.At, Var->getLocation());
  if (const auto *Given = dyn_cast<clang::ParmVarDecl>(Var))
    Local.Parameter = Given->getFunctionScopeIndex();
  return Local;
}

/// What an assignment to `E` changes. For `job.rows[i]` those are an element of
/// the member `rows`, and of `job`.
Sink PointerFlowReader::storage(const clang::Expr &E) const {
  const clang::Expr *Lvalue = E.IgnoreParenCasts();
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(Lvalue)) {
    FlowNode Node = variableNode(*Name->getDecl());
    Node.Escapes |= Name->getDecl()->getType()->isReferenceType();
    return Node;
  }
  if (const auto *Member = dyn_cast<clang::MemberExpr>(Lvalue))
    return Sink(namedNode(*Member->getMemberDecl())) +
           storage(*Member->getBase()).elements();
  if (const auto *Element = dyn_cast<clang::ArraySubscriptExpr>(Lvalue))
    return storage(*Element->getBase()).elements();
  if (const auto *Unary = dyn_cast<clang::UnaryOperator>(Lvalue))
    return storage(*Unary->getSubExpr()).elements();
  if (const auto *Binary = dyn_cast<clang::BinaryOperator>(Lvalue))
    return storage(*Binary->getLHS()).elements();
  const auto *Accessor = dyn_cast<clang::CallExpr>(Lvalue);
  const clang::Expr *Object = Accessor ? objectOf(*Accessor) : nullptr;
  return Object ? storage(*Object).elements() : unknownSink();
}

/// The parameter of a function of the user's.
Sink PointerFlowReader::parameter(const clang::Expr &E,
                                  const clang::FunctionDecl *Callee,
                                  unsigned Index) const {
  if (!Callee || Index >= Callee->getNumParams())
    return unknownSink();
  FlowNode Node = callNode(E, Callee, FlowNode::Argument);
  Node.Parameter = Index;
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(Callee);
  Node.Escapes = Method && Method->isVirtual();
  return Node;
}

void PointerFlowReader::addEdges(const FlowNode &From, const Sink &To) {
  for (const FlowNode &Node : To.Nodes)
    Found.push_back({From, Node, To.Loads});
}

/// Reading `p[i]` passes on what `p` holds, but not `p`.
void PointerFlowReader::load(const clang::Expr &Lvalue, Sink To) {
  const clang::Expr *E = Lvalue.IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<clang::MemberExpr>(E)) {
    addEdges(namedNode(*Member->getMemberDecl()), To);
    // No edge leads to a library's members, such as those of a `std::pair`.
    To.Loads = true;
    return flow(Member->getBase(), isSystem(*Member->getMemberDecl()) &&
                                           mayHoldPointer(E->getType())
                                       ? To
                                       : Sink());
  }
  const auto *Unary = dyn_cast<clang::UnaryOperator>(E);
  const bool Dereferences = isa<clang::ArraySubscriptExpr>(E) ||
                            (Unary && Unary->getOpcode() == clang::UO_Deref);
  To.Loads |= Dereferences;
  const bool IsData = (Dereferences || isa<clang::CallExpr>(E)) &&
                      !mayHoldPointer(E->getType());
  flow(E, IsData ? Sink() : To);
}

void PointerFlowReader::flowUserCall(const clang::CallExpr &E, const Sink &To) {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  Sink Outputs = To;
  for (const auto &[Index, Value] : llvm::enumerate(explicitArguments(E))) {
    flow(Value, parameter(E, Callee, Index));
    // The callee may store a pointer through `&p`, or through a reference.
    const clang::Expr *Output = Value->isLValue() ? Value : addressedBy(*Value);
    if (Output && Output->getType()->isPointerType() &&
        !Output->getType().isConstQualified())
      Outputs = Outputs + storage(*Output);
  }
  addEdges(callNode(E, Callee, FlowNode::Result),
           Outputs.Nodes.empty() ? FlowNode{FlowNode::Nowhere} : Outputs);
  flow(objectOf(E) ? objectOf(E) : E.getCallee(), unknownSink());
}

void PointerFlowReader::flowLibraryCall(const clang::CallExpr &E,
                                        const Sink &To) {
  const clang::FunctionDecl &Callee = *E.getDirectCallee();
  const libraries::Description &Does = describeCallee(E);
  if (Does.mayAllocateManaged() && E.getNumArgs() > 0) {
    const clang::Expr *Output = addressedBy(*E.getArg(0));
    return addEdges(callNode(E, &Callee, FlowNode::Allocation),
                    Output ? storage(*Output)
                           : storage(*E.getArg(0)).elements());
  }
  // `memcpy`, `std::move` and `v.data()` return what they are given.
  Sink Given = mayHoldPointer(E.getType()) ? To : Sink();
  // A pointer that is printed may be parsed again.
  const bool KeepsNothing = Does.Keeps && Does.Keeps->empty() &&
                            !Does.has(libraries::Role::Callback) &&
                            !Callee.isVariadic();
  if (queuesGpuWork(Does))
    Given = Given + callNode(E, &Callee, FlowNode::GpuWork);
  else if (!KeepsNothing && (Callee.isVariadic() || !Callee.getBuiltinID()))
    Given = Given + unknownSink();
  if (Does.usesGpu() && !queuesGpuWork(Does))
    Given = Given + callNode(E, &Callee, FlowNode::GpuCall);
  if (const clang::Expr *Object = objectOf(E)) {
    flow(Object, Given);
    Given = Given + storage(*Object).elements();
  }
  for (const clang::Expr *Value : explicitArguments(E))
    flow(Value, Given);
}

void PointerFlowReader::flowCall(const clang::CallExpr &E, const Sink &To) {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  // The hints, attaches and waits of umguard/hints.h keep nothing.
  if (Callee && Callee->getQualifiedNameAsString().starts_with("umguard::"))
    return;
  if (isa<clang::CUDAKernelCallExpr>(E)) {
    for (const clang::Expr *Value : E.arguments())
      flow(Value, callNode(E, Callee, FlowNode::GpuWork));
  } else if (Callee && isSystem(*Callee)) {
    flowLibraryCall(E, To);
  } else {
    flowUserCall(E, To);
  }
}

void PointerFlowReader::flowConstruction(const clang::CXXConstructExpr &E,
                                         const Sink &To) {
  const clang::CXXConstructorDecl *Constructor = E.getConstructor();
  if (Constructor->isCopyOrMoveConstructor())
    return load(*E.getArg(0), To);
  for (unsigned I = 0; I < E.getNumArgs(); ++I)
    flow(E.getArg(I), To.elements() + (isSystem(*Constructor)
                                           ? unknownSink()
                                           : parameter(E, Constructor, I)));
}

void PointerFlowReader::flowList(const clang::InitListExpr &E, const Sink &To) {
  const Sink Inside = To.elements() + unknownSink();
  llvm::SmallVector<const clang::FieldDecl *> Fields;
  if (const clang::CXXRecordDecl *Record = E.getType()->getAsCXXRecordDecl()) {
    Fields.resize(Record->getNumBases());
    llvm::append_range(Fields, Record->fields());
  }
  for (const auto &[Index, Value] : llvm::enumerate(E.inits()))
    flow(Value, Index < Fields.size() && Fields[Index]
                    ? Inside + namedNode(*Fields[Index])
                    : Inside);
}

/// The lambda's own edges start from its captures, by name.
void PointerFlowReader::flowLambda(const clang::LambdaExpr &E, const Sink &To) {
  for (const auto &[Capture, Value] :
       llvm::zip(E.captures(), E.capture_inits()))
    flow(Value, To.elements() + (Capture.capturesVariable()
                                     ? namedNode(*Capture.getCapturedVar())
                                     : unknownSink()));
}

bool PointerFlowReader::flowOperator(const clang::Stmt &S, const Sink &To) {
  const auto *Binary = dyn_cast<clang::BinaryOperator>(&S);
  const auto *Unary = dyn_cast<clang::UnaryOperator>(&S);
  if (Binary && Binary->isAssignmentOp()) {
    load(*Binary->getLHS(), To);
    flow(Binary->getRHS(), storage(*Binary->getLHS()) + To);
  } else if (Binary && (Binary->isComparisonOp() || Binary->isLogicalOp())) {
    flow(Binary->getLHS(), Sink());
    flow(Binary->getRHS(), Sink());
  } else if (Unary && Unary->isIncrementDecrementOp()) {
    load(*Unary->getSubExpr(), To);
  } else if (Unary && Unary->getOpcode() == clang::UO_AddrOf &&
             isa<clang::DeclRefExpr>(Unary->getSubExpr()->IgnoreParens())) {
    // Whoever has the variable's address can load the pointer.
    flow(Unary->getSubExpr(), To.elements() + unknownSink());
  } else if (const auto *Member =
                 Unary && Unary->getOpcode() == clang::UO_AddrOf
                     ? dyn_cast<clang::MemberExpr>(
                           Unary->getSubExpr()->IgnoreParens())
                     : nullptr) {
    addEdges(namedNode(*Member->getMemberDecl()), To.elements());
    flow(Member->getBase(), To);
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
    return load(*Cast->getSubExpr(), To);
  if (Cast && Cast->getCastKind() == clang::CK_PointerToBoolean)
    return flow(Cast->getSubExpr(), Sink());
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(S))
    return addEdges(variableNode(*Name->getDecl()), To);
  if (const auto *Invocation = dyn_cast<clang::CallExpr>(S))
    return flowCall(*Invocation, To);
  if (const auto *Construction = dyn_cast<clang::CXXConstructExpr>(S))
    return flowConstruction(*Construction, To);
  if (const auto *List = dyn_cast<clang::InitListExpr>(S))
    return flowList(*List, To);
  if (const auto *Lambda = dyn_cast<clang::LambdaExpr>(S))
    return flowLambda(*Lambda, To);
  if (const auto *Return = dyn_cast<clang::ReturnStmt>(S))
    return flow(Return->getRetValue(), FlowNode{FlowNode::Returned});
  if (const auto *OpenMpRegion = dyn_cast<clang::CapturedStmt>(S))
    return flow(OpenMpRegion->getCapturedStmt(), Sink());
  if (const auto *Declarations = dyn_cast<clang::DeclStmt>(S)) {
    for (const clang::Decl *D : Declarations->decls())
      if (const auto *Var = dyn_cast<clang::VarDecl>(D))
        flow(Var->getInit(), variableNode(*Var));
    return;
  }
  if (const auto *Member = dyn_cast<clang::MemberExpr>(S)) {
    addEdges(namedNode(*Member->getMemberDecl()), To);
    // A reference to a pointer member is there to pass that pointer on, and not
    // the object around it.
    if (Member->getType()->isPointerType() &&
        !isSystem(*Member->getMemberDecl()))
      return flow(Member->getBase(), unknownSink());
  }
  const bool Escapes =
      isa<clang::CXXNewExpr, clang::CXXThrowExpr, clang::AsmStmt>(S);
  for (const clang::Stmt *Child : S->children())
    flow(Child, Escapes ? To.elements() + unknownSink() : To);
}

} // namespace

std::vector<PointerFlow> readPointerFlows(const clang::FunctionDecl &F,
                                          const ExprReader &Reader) {
  PointerFlowReader Pointers(F, Reader);
  if (const auto *Constructor = dyn_cast<clang::CXXConstructorDecl>(&F))
    for (const clang::CXXCtorInitializer *Initial : Constructor->inits())
      Pointers.flow(Initial->getInit(), Initial->getMember()
                                            ? namedNode(*Initial->getMember())
                                            : unknownSink());
  Pointers.flow(F.getBody(), Sink());
  return std::move(Pointers.Found);
}

} // namespace umguard::rewrite
