// The statements of a function: where another can go, and which are sure to
// run.

#include "passes/rewrite/source/FunctionIndexer.h"

#include "passes/rewrite/source/AstQueries.h"
#include "passes/text/Scanner.h"

#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

#include <algorithm>

namespace umguard::rewrite {
namespace {

using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;
using llvm::SaveAndRestore;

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

/// As `anyNode`, but it does not enter the `Skipped` calls.
bool anyNodeOutside(const Stmt *S,
                    llvm::ArrayRef<const clang::CallExpr *> Skipped,
                    llvm::function_ref<bool(const Stmt &)> Test) {
  return S && !llvm::is_contained(Skipped, S) &&
         (Test(*S) || llvm::any_of(S->children(), [&](const Stmt *Child) {
            return anyNodeOutside(Child, Skipped, Test);
          }));
}

bool returnsGpuStatus(const clang::CallExpr &E) {
  const auto *Status = dyn_cast_or_null<clang::EnumDecl>(
      E.getType().getCanonicalType()->getAsTagDecl());
  const std::string Name = Status ? E.getType().getAsString() : "";
  return Name == "cudaError_t" || Name == "mcError_t" || Name == "CUresult";
}

} // namespace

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
  unsigned PrecedingEnd = Reader.endOf(S.getLBracLoc());
  for (const Stmt *Wrapped : S.body()) {
    clang::SourceLocation Label;
    const Stmt *Own = unwrap(Wrapped, Label);
    if (Label.isValid())
      PrecedingEnd = std::max<std::size_t>(
          PrecedingEnd,
          std::min<std::size_t>(Text.find(':', Reader.beginOf(Label)), Close) +
              1);
    const std::optional<Span> Range = Uneditable ? std::nullopt : rangeOf(*Own);
    if (Range && Range->Begin >= PrecedingEnd && Range->End <= Close) {
      Statement Entry;
      Entry.Range = *Range;
      Entry.PrecedingEnd = PrecedingEnd;
      Entry.MayBeSkipped = HasCases;
      Children.push_back({{Own}, Entry, Label.isValid()});
    } else if (Range && !Children.empty() && Children.back().Entry &&
               Range->End <= Close) {
      // One macro may hold several statements.
      Children.back().Parts.push_back(Own);
      Children.back().Entry->Range.End = std::max(PrecedingEnd, Range->End);
    } else {
      Children.push_back({{Own}, std::nullopt, Label.isValid()});
    }
    if (Range)
      PrecedingEnd = std::max(PrecedingEnd, Range->End);
  }
  unsigned SequenceEnd = Close;
  for (Child &C : llvm::reverse(Children)) {
    if (C.Entry)
      C.Entry->SequenceEnd = SequenceEnd;
    if (C.Entry && C.Labelled)
      SequenceEnd = C.Entry->PrecedingEnd - 1;
  }
  for (Child &C : Children) {
    if (C.Entry)
      add(*C.Parts.front(), *C.Entry);
    const SaveAndRestore InMacro(Uneditable, true);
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
  const std::optional<Span> Range = rangeOf(*Own);
  const clang::SourceLocation Last = Own->getEndLoc();
  const bool EndsInMacro =
      Last.isMacroID() && !clang::Lexer::isAtEndOfMacroExpansion(
                              Last, Sources, Context.getLangOpts());
  if (Uneditable || !Range || Range->Begin < Reader.endOf(HeaderEnd) ||
      Label.isValid()) {
    const SaveAndRestore InMacro(Uneditable, true);
    const SaveAndRestore Unsure(MayBeSkipped, MayBeSkipped || MaySkip);
    visit(Own);
    return;
  }
  Statement Entry;
  Entry.Range = *Range;
  Entry.PrecedingEnd = Reader.endOf(HeaderEnd);
  // `[[likely]]` speaks of the branch, so it stays in front of new braces.
  if (const clang::Attr *Odds = Stmt::getLikelihoodAttr(S)) {
    const unsigned Name = Reader.endOf(Odds->getLocation());
    const std::size_t Close = Text.find("]]", Name);
    Entry.PrecedingEnd = Close < Entry.Range.Begin ? Close + 2 : Name;
  }
  Entry.SequenceEnd = Range->End;
  Entry.UnbracedIn = Reader.beginOf(Owner);
  Entry.MayBeSkipped = MaySkip;
  Entry.Placeable = !EndsInMacro && Text[Range->Begin] != '{';
  add(*Own, Entry);
}

void FunctionIndexer::add(const Stmt &S, Statement Entry) {
  Entry.Is = kindOf(S);
  if (isa<clang::OMPExecutableDirective>(S))
    Entry.Placeable = false;
  const SaveAndRestore Certain(MayBeSkipped, false);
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
  std::vector<const clang::CallExpr *> Checked;
  anyNode(&S, [&](const Stmt &Part) {
    const auto *E = dyn_cast<clang::CallExpr>(&Part);
    const clang::FunctionDecl *Callee = E ? E->getDirectCallee() : nullptr;
    if (Callee && Sources.isInSystemHeader(Callee->getLocation()) &&
        returnsGpuStatus(*E))
      Checked.push_back(E);
    return false;
  });
  if (Checked.empty())
    return;
  auto UsesSurroundings = [&](const Stmt &Part) {
    const auto *Name = dyn_cast<clang::DeclRefExpr>(&Part);
    const auto *Var =
        Name ? dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
    return isa<clang::CXXThisExpr>(Part) ||
           (Var && Var->isLocalVarDeclOrParm() &&
            Reader.beginOf(Var->getLocation()) < Entry.Range.Begin);
  };
  Entry.OnlyHints =
      !isJump(S) && !anyNodeOutside(&S, Checked, UsesSurroundings) &&
      llvm::all_of(Checked,
                   [](const clang::CallExpr *E) {
                     return givesHint(describeCallee(*E));
                   }) &&
      llvm::none_of(Current->Writes, [&](const LocatedExpr &Write) {
        return Entry.Range.contains(Write.Offset);
      });
  const bool Entangled =
      anyNodeOutside(&S, Checked.front(), [&](const Stmt &Part) {
        return isJump(Part) || UsesSurroundings(Part);
      });
  const std::optional<Span> Inner =
      Reader.spelling(Checked.front()->getSourceRange());
  if (Entangled || !Inner || Inner->Begin <= Entry.Range.Begin)
    return;
  llvm::StringRef Name = Text.slice(Entry.Range.Begin, Inner->Begin).rtrim();
  if (!Name.consume_back("(") ||
      Text.slice(Inner->End, Entry.Range.End).trim(" \t\r\n;") != ")" ||
      !llvm::all_of(text::scanWithComments(Name), [](const text::Token &T) {
        return T.isWord() || T.Text == "::";
      }))
    return;
  if (Name = Name.rtrim(); !Name.empty() && !Name.contains(' '))
    Current->Checkers.push_back(
        {Entry.Range.Begin, Name.str(),
         Checked.front()->getType().getAsString() == "CUresult"});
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
    visitSkippable(For->getInc());
  } else if (const auto *Each = dyn_cast<clang::CXXForRangeStmt>(&S)) {
    visit(Each->getInit());
    visit(Each->getRangeInit());
    Current->Locals.push_back(
        Reader.declare(*Each->getLoopVariable(),
                       {Reader.beginOf(Begin) + 1, ScopeEnd}, std::nullopt));
    noteReferent(*Each->getLoopVariable(), elementOf(*Each->getRangeInit()));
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
    const SaveAndRestore Unsure(MayBeSkipped, true);
    if (const auto *Cases = dyn_cast<clang::CompoundStmt>(Switch->getBody()))
      block(*Cases, /*HasCases=*/true);
  } else if (const auto *Catch = dyn_cast<clang::CXXCatchStmt>(&S)) {
    body(Catch->getHandlerBlock(), Begin, Begin);
  } else {
    return false;
  }
  return true;
}

} // namespace umguard::rewrite
