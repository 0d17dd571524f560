// Walks the user's functions and fills a source index.

#include "passes/rewrite/ExprReader.h"
#include "passes/rewrite/SourceIndex.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

#include <algorithm>
#include <set>

namespace umguard::rewrite {
namespace {

using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;
using llvm::SaveAndRestore;

using DeclVisitor = llvm::function_ref<void(const clang::Decl *)>;

std::string whyClosed(const clang::FunctionDecl &F, bool IsLambda) {
  const auto *Device = F.getAttr<clang::CUDADeviceAttr>();
  if (F.hasAttr<clang::CUDAGlobalAttr>() || (Device && !Device->isImplicit()))
    return "is also compiled for the device";
  return F.isConstexpr() && !IsLambda ? "is constexpr" : "";
}

/// The statement under labels, attributes and OpenMP directives.
const Stmt *unwrap(const Stmt *S, clang::SourceLocation &LastLabel) {
  while (true) {
    if (const auto *Case = dyn_cast<clang::SwitchCase>(S)) {
      LastLabel = Case->getColonLoc();
      S = Case->getSubStmt();
    } else if (const auto *Label = dyn_cast<clang::LabelStmt>(S)) {
      LastLabel = Label->getIdentLoc();
      S = Label->getSubStmt();
    } else if (const auto *Marked = dyn_cast<clang::AttributedStmt>(S)) {
      S = Marked->getSubStmt();
    } else if (const auto *Omp = dyn_cast<clang::OMPExecutableDirective>(S);
               Omp && Omp->hasAssociatedStmt() &&
               !Omp->isStandaloneDirective()) {
      S = Omp->getRawStmt();
    } else {
      return S;
    }
  }
}

/// `do ... while (0)`, which is how a macro makes one statement.
bool runsOnce(const Stmt &S) {
  const auto *Loop = dyn_cast<clang::DoStmt>(&S);
  const clang::Expr *Test =
      Loop ? Loop->getCond()->IgnoreParenCasts() : nullptr;
  if (const auto *Number = dyn_cast_or_null<clang::IntegerLiteral>(Test))
    return Number->getValue().isZero();
  const auto *Truth = dyn_cast_or_null<clang::CXXBoolLiteralExpr>(Test);
  return Truth && !Truth->getValue();
}

bool isJump(const Stmt &S) {
  return isa<clang::ReturnStmt, clang::GotoStmt, clang::BreakStmt,
             clang::ContinueStmt>(S);
}

Statement::Kind kindOf(const Stmt &S) {
  if (isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt,
          clang::DoStmt>(S))
    return runsOnce(S) ? Statement::Simple : Statement::Loop;
  if (isa<clang::IfStmt, clang::SwitchStmt, clang::CXXTryStmt>(S))
    return Statement::Branch;
  if (isa<clang::CompoundStmt>(S))
    return Statement::Block;
  if (isa<clang::DeclStmt>(S))
    return Statement::Declaration;
  return isJump(S) ? Statement::Jump : Statement::Simple;
}

/// Whether `S` has a part that passes `Test`, which sees nothing of `Skipped`.
bool holds(const Stmt *S, const Stmt *Skipped,
           llvm::function_ref<bool(const Stmt &)> Test) {
  return S && S != Skipped &&
         (Test(*S) || llvm::any_of(S->children(), [&](const Stmt *Child) {
            return holds(Child, Skipped, Test);
          }));
}

bool returnsGpuStatus(const clang::CallExpr &E) {
  const auto *Status = dyn_cast_or_null<clang::EnumDecl>(
      E.getType().getCanonicalType()->getAsTagDecl());
  const std::string Name = Status ? E.getType().getAsString() : "";
  return Name == "cudaError_t" || Name == "mcError_t" || Name == "CUresult";
}

class FunctionIndexer {
public:
  FunctionIndexer(clang::ASTContext &Context, clang::FileID Id,
                  ExprReader &Reader, FileIndex &File, DeclVisitor VisitDecl)
      : Context(Context), Sources(Context.getSourceManager()), Id(Id),
        Text(Sources.getBufferData(Id)), Reader(Reader), File(File),
        VisitDecl(VisitDecl) {}

  void index(const clang::FunctionDecl &F, Span Range, bool IsLambda);

private:
  std::optional<Span> rangeOf(const Stmt &S) const;
  void block(const clang::CompoundStmt &S, bool HasCases);
  void body(const Stmt *S, clang::SourceLocation Owner,
            clang::SourceLocation HeaderEnd, bool MaySkip = true);
  void add(const Stmt &S, Statement Entry);
  void noteChecker(const Stmt &S, Statement &Entry);
  std::optional<CountedLoop> counted(const clang::ForStmt &S);

  void visit(const Stmt *S);
  void visitOptional(const Stmt *S);
  bool visitControl(const Stmt &S);
  void visitDeclarations(const clang::DeclStmt &S);
  void visitLambda(const clang::LambdaExpr &E);
  void noteExpr(const clang::Expr &E);
  void noteCall(const clang::CallExpr &E);
  void noteAccess(const clang::Expr &E, clang::SourceLocation At);
  void noteWrite(const clang::Expr &Target);
  void noteResult(const clang::Expr &Value, const Expr &Target);

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  clang::FileID Id;
  llvm::StringRef Text;
  ExprReader &Reader;
  FileIndex &File;
  DeclVisitor VisitDecl;

  Function *Current = nullptr;
  unsigned ScopeEnd = 0;
  /// The statement in hand may run without the part that is being visited.
  bool Optional = false;
  /// Inside an expression or a macro, where nothing can be inserted.
  bool Sealed = false;
  std::optional<unsigned> WritesAt;
  std::map<const clang::Expr *, Expr> Targets;
};

void FunctionIndexer::index(const clang::FunctionDecl &F, Span Range,
                            bool IsLambda) {
  Function &Entry = File.Functions[Range];
  const bool Repeated = Entry.Range == Range;
  if (Repeated && !F.isTemplateInstantiation() && !IsLambda)
    return;
  Entry.Name = F.getNameAsString();
  if (const auto *Method = dyn_cast<clang::CXXMethodDecl>(&F))
    Entry.Class = Method->getParent()->getNameAsString();
  Entry.Range = Range;
  Entry.IsLambda = IsLambda;
  Entry.Closed = whyClosed(F, IsLambda);
  if (Current && !Current->Closed.empty())
    Entry.Closed = Current->Closed;
  Entry.MayThrow = !isa<clang::CXXDestructorDecl>(F) &&
                   F.getExceptionSpecType() == clang::EST_None;
  if (!Entry.Closed.empty() && !F.hasAttr<clang::CUDAHostAttr>())
    return;

  const SaveAndRestore InFunction(Current, &Entry);
  const SaveAndRestore InScope(ScopeEnd, Range.End);
  const SaveAndRestore Open(Sealed, false);
  const SaveAndRestore Certain(Optional, false);
  for (unsigned I = 0; I < F.getNumParams(); ++I)
    Entry.Locals.push_back(Reader.declare(*F.getParamDecl(I), Range, I));
  if (const auto *Constructor = dyn_cast<clang::CXXConstructorDecl>(&F))
    for (const clang::CXXCtorInitializer *Initial : Constructor->inits()) {
      if (const clang::FieldDecl *Field = Initial->getMember()) {
        Expr This;
        This.Op = Expr::This;
        This.Direct = true;
        const bool Public = Field->getAccess() == clang::AS_public;
        noteResult(*Initial->getInit(),
                   Expr::member(This, Field->getNameAsString(), true,
                                Public ? Expr::Access::Public
                                       : Expr::Access::Granted));
      }
      if (Initial->isWritten())
        visit(Initial->getInit());
    }
  visit(F.getBody());

  auto Key = [](const Statement &S) {
    return std::pair(S.Range.Begin, ~S.Range.End);
  };
  std::ranges::stable_sort(Entry.Statements, {}, Key);
  const auto Repeats = std::ranges::unique(Entry.Statements, {}, Key);
  Entry.Statements.erase(Repeats.begin(), Repeats.end());
}

std::optional<Span> FunctionIndexer::rangeOf(const Stmt &S) const {
  const clang::SourceLocation Last =
      Sources.getExpansionRange(S.getEndLoc()).getEnd();
  if (Sources.getFileID(Sources.getExpansionLoc(S.getBeginLoc())) != Id ||
      Sources.getFileID(Last) != Id)
    return std::nullopt;
  Span Range{Reader.beginOf(S.getBeginLoc()), Reader.endOf(Last)};
  if (Range.End <= Range.Begin)
    return std::nullopt;
  if (Text[Range.End - 1] != ';')
    if (const auto Next =
            clang::Lexer::findNextToken(Last, Sources, Context.getLangOpts());
        Next && Next->is(clang::tok::semi))
      Range.End = Reader.endOf(Next->getLocation());
  return Range;
}

void FunctionIndexer::block(const clang::CompoundStmt &S, bool HasCases) {
  const SaveAndRestore InScope(ScopeEnd, Reader.endOf(S.getRBracLoc()));
  const unsigned Close = Reader.beginOf(S.getRBracLoc());
  struct Child {
    std::vector<const Stmt *> Parts;
    std::optional<Statement> Entry;
    bool Labelled = false;
  };
  std::vector<Child> Children;
  unsigned Floor = Reader.endOf(S.getLBracLoc());
  for (const Stmt *Wrapped : S.body()) {
    clang::SourceLocation Label;
    const Stmt *Own = unwrap(Wrapped, Label);
    if (Label.isValid())
      Floor = std::max<std::size_t>(
          Floor,
          std::min<std::size_t>(Text.find(':', Reader.beginOf(Label)), Close) +
              1);
    const std::optional<Span> Range = Sealed ? std::nullopt : rangeOf(*Own);
    if (Range && Range->Begin >= Floor && Range->End <= Close) {
      Statement Entry;
      Entry.Range = *Range;
      Entry.Floor = Floor;
      Entry.Optional = HasCases;
      Children.push_back({{Own}, Entry, Label.isValid()});
    } else if (Range && !Children.empty() && Children.back().Entry &&
               Range->End <= Close) {
      // One macro may hold several statements.
      Children.back().Parts.push_back(Own);
      Children.back().Entry->Range.End = std::max(Floor, Range->End);
    } else {
      Children.push_back({{Own}, std::nullopt, Label.isValid()});
    }
    if (Range)
      Floor = std::max(Floor, Range->End);
  }
  unsigned SequenceEnd = Close;
  for (Child &C : llvm::reverse(Children)) {
    if (C.Entry)
      C.Entry->SequenceEnd = SequenceEnd;
    if (C.Entry && C.Labelled)
      SequenceEnd = C.Entry->Floor - 1;
  }
  for (Child &C : Children) {
    if (C.Entry)
      add(*C.Parts.front(), *C.Entry);
    const SaveAndRestore InMacro(Sealed, true);
    for (const Stmt *Part : llvm::drop_begin(C.Parts, C.Entry ? 1 : 0))
      visit(Part);
  }
}

void FunctionIndexer::body(const Stmt *S, clang::SourceLocation Owner,
                           clang::SourceLocation HeaderEnd, bool MaySkip) {
  if (!S)
    return;
  clang::SourceLocation Label;
  const Stmt *Own = unwrap(S, Label);
  const std::optional<Span> Range = Sealed ? std::nullopt : rangeOf(*Own);
  const clang::SourceLocation Last = Own->getEndLoc();
  const bool EndsInMacro =
      Last.isMacroID() && !clang::Lexer::isAtEndOfMacroExpansion(
                              Last, Sources, Context.getLangOpts());
  if (!Range || Range->Begin < Reader.endOf(HeaderEnd) || Label.isValid()) {
    const SaveAndRestore InMacro(Sealed, true);
    const SaveAndRestore Unsure(Optional, Optional || MaySkip);
    visit(Own);
    return;
  }
  Statement Entry;
  Entry.Range = *Range;
  Entry.Floor = Reader.endOf(HeaderEnd);
  Entry.SequenceEnd = Range->End;
  Entry.UnbracedIn = Reader.beginOf(Owner);
  Entry.Optional = MaySkip;
  Entry.Placeable = !EndsInMacro && Text[Range->Begin] != '{';
  add(*Own, Entry);
}

void FunctionIndexer::add(const Stmt &S, Statement Entry) {
  Entry.Is = kindOf(S);
  if (isa<clang::OMPExecutableDirective>(S))
    Entry.Placeable = false;
  const SaveAndRestore Certain(Optional, false);
  visit(&S);
  if (const auto *Loop = dyn_cast<clang::ForStmt>(&S))
    Entry.Counts = counted(*Loop);
  if (Entry.Is != Statement::Declaration &&
      (isa<clang::Expr>(S) || S.getBeginLoc().isMacroID()))
    noteChecker(S, Entry);
  Current->Statements.push_back(std::move(Entry));
}

/// Recognises `CHECK(cudaCall(...));` with a `CHECK` that can be used anywhere.
void FunctionIndexer::noteChecker(const Stmt &S, Statement &Entry) {
  const clang::CallExpr *Checked = nullptr;
  std::set<std::string> Callees;
  holds(&S, nullptr, [&](const Stmt &Part) {
    const auto *E = dyn_cast<clang::CallExpr>(&Part);
    const clang::FunctionDecl *Callee = E ? E->getDirectCallee() : nullptr;
    if (Callee && Sources.isInSystemHeader(Callee->getLocation()) &&
        returnsGpuStatus(*E)) {
      Checked = Checked ? Checked : E;
      Callees.insert(Callee->getNameAsString());
    }
    return false;
  });
  if (!Checked)
    return;
  const bool Entangled = holds(&S, Checked, [&](const Stmt &Part) {
    const auto *Name = dyn_cast<clang::DeclRefExpr>(&Part);
    const auto *Var =
        Name ? dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
    return isJump(Part) || isa<clang::CXXThisExpr>(Part) ||
           (Var && Var->isLocalVarDeclOrParm() &&
            Reader.beginOf(Var->getLocation()) < Entry.Range.Begin);
  });
  Entry.Detached = !Entangled && Callees.size() == 1 &&
                   llvm::none_of(Current->Writes, [&](const Mention &Write) {
                     return Entry.Range.contains(Write.Offset);
                   });
  const std::optional<Span> Inner = Reader.spelling(Checked->getSourceRange());
  if (Entangled || !Inner || Inner->Begin <= Entry.Range.Begin)
    return;
  static const llvm::Regex Opening("^([A-Za-z_:][A-Za-z0-9_:]*)[[:space:]]*"
                                   "\\([[:space:]]*$");
  llvm::SmallVector<llvm::StringRef> Groups;
  if (Opening.match(Text.slice(Entry.Range.Begin, Inner->Begin), &Groups) &&
      Text.slice(Inner->End, Entry.Range.End).trim(" \t\r\n;") == ")")
    Current->Checkers.push_back({Entry.Range.Begin, Groups[1].str()});
}

std::optional<CountedLoop> FunctionIndexer::counted(const clang::ForStmt &S) {
  const auto *Test = dyn_cast_or_null<clang::BinaryOperator>(S.getCond());
  const auto *Step = dyn_cast_or_null<clang::UnaryOperator>(S.getInc());
  if (!Test || !Step || !Step->isIncrementOp())
    return std::nullopt;
  CountedLoop Loop;
  Loop.Counter = Reader.read(Step->getSubExpr());
  Loop.Limit = Reader.read(Test->getRHS());
  const Expr Tested = Reader.read(Test->getLHS());
  if (Loop.Counter.Op != Expr::Name || print(Tested) != Loop.Counter.Text)
    return std::nullopt;
  if (const auto *Start = dyn_cast_or_null<clang::BinaryOperator>(S.getInit()))
    Loop.First = Reader.read(Start->getRHS());
  else if (llvm::isa_and_nonnull<clang::DeclStmt>(S.getInit()))
    Loop.First = Loop.Counter.Var->Initial;
  if (Test->getOpcode() == clang::BO_LE)
    Loop.Limit = Expr::binary("+", Loop.Limit, Expr::number(1));
  else if (Test->getOpcode() != clang::BO_LT &&
           Test->getOpcode() != clang::BO_NE)
    return std::nullopt;
  return Loop;
}

void FunctionIndexer::visitOptional(const Stmt *S) {
  const SaveAndRestore Unsure(Optional, true);
  visit(S);
}

bool FunctionIndexer::visitControl(const Stmt &S) {
  const SaveAndRestore InScope(ScopeEnd, Reader.endOf(S.getEndLoc()));
  const clang::SourceLocation Begin = S.getBeginLoc();
  if (const auto *If = dyn_cast<clang::IfStmt>(&S)) {
    visit(If->getInit());
    visit(If->getConditionVariableDeclStmt());
    visit(If->getCond());
    body(If->getThen(), Begin, If->getRParenLoc());
    body(If->getElse(), If->getElseLoc(), If->getElseLoc());
  } else if (const auto *For = dyn_cast<clang::ForStmt>(&S)) {
    visit(For->getInit());
    visit(For->getCond());
    const std::optional<CountedLoop> Counts = counted(*For);
    const bool Runs =
        Counts && constantValue(Counts->First).value_or(INT64_MAX) <
                      constantValue(Counts->Limit).value_or(0);
    body(For->getBody(), Begin, For->getRParenLoc(), !Runs);
    const SaveAndRestore AtEnd(WritesAt, std::optional(ScopeEnd - 1));
    visitOptional(For->getInc());
  } else if (const auto *Each = dyn_cast<clang::CXXForRangeStmt>(&S)) {
    visit(Each->getInit());
    visit(Each->getRangeInit());
    Current->Locals.push_back(
        Reader.declare(*Each->getLoopVariable(),
                       {Reader.beginOf(Begin) + 1, ScopeEnd}, std::nullopt));
    body(Each->getBody(), Begin, Each->getRParenLoc(),
         !Each->getRangeInit()->getType()->isConstantArrayType());
  } else if (const auto *While = dyn_cast<clang::WhileStmt>(&S)) {
    visit(While->getConditionVariableDeclStmt());
    visit(While->getCond());
    body(While->getBody(), Begin, While->getRParenLoc());
  } else if (const auto *Do = dyn_cast<clang::DoStmt>(&S)) {
    body(Do->getBody(), Begin, Do->getDoLoc(), /*MaySkip=*/false);
    visit(Do->getCond());
  } else if (const auto *Switch = dyn_cast<clang::SwitchStmt>(&S)) {
    visit(Switch->getInit());
    visit(Switch->getConditionVariableDeclStmt());
    visit(Switch->getCond());
    const SaveAndRestore Unsure(Optional, true);
    if (const auto *Cases = dyn_cast<clang::CompoundStmt>(Switch->getBody()))
      block(*Cases, /*HasCases=*/true);
  } else if (const auto *Catch = dyn_cast<clang::CXXCatchStmt>(&S)) {
    body(Catch->getHandlerBlock(), Begin, Begin);
  } else {
    return false;
  }
  return true;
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
  const SaveAndRestore InExpression(Sealed, Sealed || E);
  if (E)
    noteExpr(*E);
  const auto *Binary = dyn_cast<clang::BinaryOperator>(S);
  const bool Chooses = isa<clang::AbstractConditionalOperator>(S) ||
                       (Binary && Binary->isLogicalOp());
  bool First = true;
  for (const Stmt *Child : S->children()) {
    if (!std::exchange(First, false) && Chooses)
      visitOptional(Child);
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
  } else if (const auto *Unary = dyn_cast<clang::UnaryOperator>(&E);
             Unary && (Unary->isIncrementDecrementOp() ||
                       Unary->getOpcode() == clang::UO_AddrOf)) {
    noteWrite(*Unary->getSubExpr());
  } else if (const auto *Member = dyn_cast<clang::MemberExpr>(&E);
             Member && Member->isArrow() && !Optional) {
    if (Expr Base = Reader.read(Member->getBase()); Base.Op == Expr::Name)
      Current->Dereferences.push_back(
          {Reader.beginOf(E.getExprLoc()), std::move(Base)});
  } else if (const auto *Delete = dyn_cast<clang::CXXDeleteExpr>(&E)) {
    noteWrite(*Delete->getArgument());
  } else if (const auto *Invocation = dyn_cast<clang::CallExpr>(&E)) {
    noteCall(*Invocation);
  } else if (const auto *Made = dyn_cast<clang::CXXConstructExpr>(&E);
             Made && !Made->getConstructor()->isTrivial()) {
    Current->Calls.push_back(Reader.readConstruction(*Made));
    Current->Calls.back().Optional = Optional;
    Current->Calls.back().Object = Expr::unary("&", Targets[&E]);
  }
}

void FunctionIndexer::noteCall(const clang::CallExpr &E) {
  Call Entry = Reader.readCall(E);
  Entry.Optional = Optional;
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
  if (E.getNumArgs() == 1 &&
      (Entry.Callee == "free" || Entry.Callee == "cudaFree"))
    noteWrite(*E.getArg(0)->IgnoreParenCasts());
  for (const clang::Expr *Value : E.arguments())
    if (!Pure && Value->isLValue() && !Value->getType().isConstQualified() &&
        (Entry.IsSystem || Value->getType()->isScalarType()))
      noteWrite(*Value);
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
  if (!isa<clang::ArraySubscriptExpr, clang::CXXOperatorCallExpr>(Element))
    return;
  Expr Value = Reader.read(Element);
  if (Value.Op != Expr::Subscript)
    return;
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

  Current->Accesses.push_back(std::move(Entry));
}

void FunctionIndexer::noteWrite(const clang::Expr &Target) {
  Current->Writes.push_back(
      {WritesAt.value_or(Reader.beginOf(Target.getBeginLoc())),
       Reader.read(&Target)});
}

void FunctionIndexer::noteResult(const clang::Expr &Value, const Expr &Target) {
  Targets[Value.IgnoreImplicit()->IgnoreParenCasts()] = Target;
}

class UnitIndexer {
public:
  UnitIndexer(clang::ASTContext &Context,
              llvm::function_ref<bool(const std::string &)> Wanted,
              SourceIndex &Index)
      : Context(Context), Sources(Context.getSourceManager()), Wanted(Wanted),
        Index(Index) {}

  void visit(const clang::Decl *D);

private:
  Api visibleApi() const;
  void indexFunction(const clang::FunctionDecl &F);

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  llvm::function_ref<bool(const std::string &)> Wanted;
  SourceIndex &Index;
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

void UnitIndexer::indexFunction(const clang::FunctionDecl &F) {
  if (!F.doesThisDeclarationHaveABody() || F.isDependentContext() ||
      F.isImplicit() || F.isDefaulted() || !F.getBody())
    return;
  const clang::SourceLocation Last =
      Sources.getExpansionRange(F.getBody()->getEndLoc()).getEnd();
  const clang::FileID Id = Sources.getFileID(Last);
  llvm::SmallString<256> Name(Sources.getFilename(Last));
  llvm::sys::path::remove_dots(Name, /*remove_dot_dot=*/true);
  const std::string Path(Name);
  // A member's instantiation stands where the class declares it.
  const clang::FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  const clang::SourceLocation First =
      Sources.getExpansionLoc((Pattern ? Pattern : &F)->getLocation());
  if (Sources.getFileID(First) != Id || !Wanted(Path))
    return;
  const Span Range{Sources.getFileOffset(First),
                   Sources.getFileOffset(Last) + 1};
  FileIndex &File = Index[Path];
  File.Sees = std::min(File.Sees, visibleApi());
  ExprReader Reader(Context, Path, Range);
  FunctionIndexer(Context, Id, Reader, File, [&](const clang::Decl *Local) {
    visit(Local);
  }).index(F, Range, /*IsLambda=*/false);
}

void UnitIndexer::visit(const clang::Decl *D) {
  if (!D || Sources.isInSystemHeader(D->getLocation()) ||
      !Seen.insert(D).second)
    return;
  if (const auto *F = dyn_cast<clang::FunctionDecl>(D)) {
    indexFunction(*F);
  } else if (const auto *Friend = dyn_cast<clang::FriendDecl>(D)) {
    visit(Friend->getFriendDecl());
  } else if (const auto *Generic = dyn_cast<clang::FunctionTemplateDecl>(D)) {
    for (const clang::FunctionDecl *Instance : Generic->specializations())
      visit(Instance);
  } else if (const auto *Class = dyn_cast<clang::ClassTemplateDecl>(D)) {
    for (const clang::Decl *Instance : Class->specializations())
      visit(Instance);
  } else if (const auto *Scope = dyn_cast<clang::DeclContext>(D)) {
    for (const clang::Decl *Member : Scope->decls())
      visit(Member);
  }
}

} // namespace

void indexUnit(clang::ASTContext &Context,
               llvm::function_ref<bool(const std::string &)> Wanted,
               SourceIndex &Index) {
  UnitIndexer Indexer(Context, Wanted, Index);
  for (const clang::Decl *D : Context.getTranslationUnitDecl()->noload_decls())
    Indexer.visit(D);
}

} // namespace umguard::rewrite
