#include "passes/rewrite/source/ExprReader.h"

#include "passes/rewrite/source/AstQueries.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard::rewrite {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

/// A hint with a deeper expression would be hard to read.
constexpr unsigned MaxDepth = 12;

bool convertsToStream(const clang::CXXMethodDecl &Method) {
  return llvm::isa<clang::CXXConversionDecl>(Method) &&
         isStream(Method.getReturnType());
}

/// A method that only returns a member, or one that containers are known for.
bool isGetter(const clang::CXXMethodDecl &Method) {
  if (Method.getNumParams() != 0 || Method.isVirtual())
    return false;
  if (isSystem(Method))
    return isOneOf(nameOfDecl(&Method), {"data", "get", "size"});
  const auto *Body = dyn_cast_or_null<clang::CompoundStmt>(Method.getBody());
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<clang::ReturnStmt>(Body->body_front())
                           : nullptr;
  if (!Return || !Return->getRetValue() ||
      (nameOfDecl(&Method).empty() && !convertsToStream(Method)))
    return false;
  const clang::Expr *Value = Return->getRetValue()->IgnoreParenCasts();
  if (const auto *Inner = dyn_cast<clang::CXXMemberCallExpr>(Value)) {
    if (!Inner->getMethodDecl() || !isSystem(*Inner->getMethodDecl()) ||
        !isGetter(*Inner->getMethodDecl()))
      return false;
    Value = Inner->getImplicitObjectArgument()->IgnoreParenCasts();
  }
  const auto *Member = dyn_cast<clang::MemberExpr>(Value);
  return Member && isa<clang::CXXThisExpr>(Member->getBase()->IgnoreImplicit());
}

bool isNeverNull(const clang::Expr &Initial) {
  const clang::Expr *E = bare(&Initial);
  if (const auto *Owner = dyn_cast<clang::CXXConstructExpr>(E))
    return Owner->getNumArgs() == 1 && isNeverNull(*Owner->getArg(0));
  if (const auto *Factory = dyn_cast<clang::CallExpr>(E))
    return isOneOf(nameOfDecl(Factory->getDirectCallee()),
                   {"make_unique", "make_shared"});
  const auto *New = dyn_cast<clang::CXXNewExpr>(E);
  return New && !New->shouldNullCheckAllocation();
}

Expr field(llvm::StringRef Name, Expr Value) {
  Expr E;
  E.Op = Expr::Field;
  E.Text = Name.str();
  E.Operands = {std::move(Value)};
  return E;
}

} // namespace

ExprReader::ExprReader(clang::ASTContext &Context, std::string File,
                       Span Function)
    : Context(Context) {
  auto Scope = std::make_shared<Variable>();
  Scope->File = std::move(File);
  Scope->Scope = Function;
  Home = std::move(Scope);
}

unsigned ExprReader::beginOf(clang::SourceLocation Token) const {
  const clang::SourceManager &Sources = Context.getSourceManager();
  return Sources.getFileOffset(Sources.getExpansionLoc(Token));
}

unsigned ExprReader::endOf(clang::SourceLocation Token) const {
  const clang::SourceManager &Sources = Context.getSourceManager();
  const clang::SourceLocation Last = Sources.getExpansionRange(Token).getEnd();
  return Sources.getFileOffset(Last) +
         clang::Lexer::MeasureTokenLength(Last, Sources, Context.getLangOpts());
}

void ExprReader::locate(DebugPosition &Entry,
                        clang::SourceLocation Token) const {
  const clang::SourceManager &Sources = Context.getSourceManager();
  Entry.Offset = beginOf(Token);
  Entry.Spelt = Sources.getFileOffset(Sources.getFileLoc(Token));
}

std::optional<Span> ExprReader::spelling(clang::SourceRange Tokens) const {
  const clang::SourceManager &Sources = Context.getSourceManager();
  const clang::CharSourceRange Range = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(Tokens), Sources,
      Context.getLangOpts());
  if (Range.isInvalid())
    return std::nullopt;
  return Span{Sources.getFileOffset(Range.getBegin()),
              Sources.getFileOffset(Range.getEnd())};
}

std::shared_ptr<const Variable>
ExprReader::declare(const clang::VarDecl &Local, Span Scope,
                    std::optional<unsigned> Parameter) {
  auto Var = std::make_shared<Variable>();
  Var->Name = nameOfDecl(&Local).str();
  Var->File = Home->File;
  Var->Scope = Scope;
  Var->Parameter = Parameter;
  Var->HasGenericType =
      Local.getType()
          .getNonReferenceType()
          ->getAs<clang::SubstTemplateTypeParmType>() != nullptr;
  if (!Parameter && Local.hasInit() && !Local.isStaticLocal() &&
      !Local.isCXXForRangeDecl()) {
    Var->Initial = read(Local.getInit());
    Var->NonNull = isNeverNull(*Local.getInit());
  }
  return Locals[&Local] = std::move(Var);
}

Expr ExprReader::nameOf(const clang::VarDecl &Local) const {
  Expr E;
  const auto It = Locals.find(&Local);
  if (It == Locals.end() || Local.isImplicit() || It->second->Name.empty() ||
      Local.getType().isVolatileQualified())
    return E;
  E.Op = Expr::Name;
  E.Var = It->second;
  E.Text = E.Var->Name;
  return E;
}

Expr ExprReader::read(const clang::Expr *E) {
  if (!E || Depth > MaxDepth || E->containsErrors() || E->isValueDependent())
    return {};
  // A template's parameter has been replaced by its value.
  if (isa<clang::SubstNonTypeTemplateParmExpr>(E->IgnoreImpCasts()))
    return readAsSpelt(*E);
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (E->getType()->isAnyPointerType() || E->getType()->isNullPtrType())
    if (E->IgnoreParenImpCasts()->isNullPointerConstant(
            Context, clang::Expr::NPC_NeverValueDependent))
      return Expr::number(0);
  std::optional<Expr> Macro = readMacroConstant(*E);
  Expr Result = Macro ? std::move(*Macro) : readNode(*bare(E));
  if (Result.Op != Expr::Opaque && !Result.Value &&
      E->getType()->isIntegralOrEnumerationType())
    if (const auto Value = E->getIntegerConstantExpr(Context))
      Result.Value = Value->tryExtValue();
  return Result;
}

/// `N` and `cudaStreamPerThread` keep their names, not their values.
std::optional<Expr> ExprReader::readMacroConstant(const clang::Expr &E) {
  if (!E.getBeginLoc().isMacroID() || !E.isEvaluatable(Context) ||
      isa<clang::DeclRefExpr, clang::MemberExpr>(bare(&E)))
    return std::nullopt;
  Expr Name = readAsSpelt(E);
  if (Name.Op == Expr::Opaque || !clang::isValidAsciiIdentifier(Name.Text))
    return std::nullopt;
  auto Macro = std::make_shared<Variable>();
  Macro->Name = Name.Text;
  Macro->Global = true;
  Name.Var = std::move(Macro);
  if (isa<clang::BinaryOperator>(E.IgnoreImplicit()))
    Name.Text = "(" + Name.Text + ")";
  return Name;
}

std::string ExprReader::textOf(clang::SourceRange Tokens) const {
  const llvm::StringRef Text = clang::Lexer::getSourceText(
      clang::CharSourceRange::getTokenRange(Tokens), Context.getSourceManager(),
      Context.getLangOpts());
  return Text.find_first_of("\r\n") == llvm::StringRef::npos ? Text.str() : "";
}

Expr ExprReader::readAsSpelt(const clang::Expr &E) {
  Expr Result = Expr::verbatim(textOf(E.getSourceRange()));
  if (Result.Text.empty())
    return {};
  Result.Op = Expr::Name;
  Result.Var = Home;
  return Result;
}

Expr ExprReader::compose(Expr::Kind Op, std::string Text,
                         const std::vector<const clang::Expr *> &Operands) {
  Expr Result;
  Result.Op = Op;
  Result.Text = std::move(Text);
  for (const clang::Expr *Operand : Operands)
    Result.Operands.push_back(read(Operand));
  return Result;
}

Expr ExprReader::readNode(const clang::Expr &E) {
  if (const auto *Number = dyn_cast<clang::IntegerLiteral>(&E)) {
    Expr Result = Expr::number(static_cast<std::int64_t>(
        Number->getValue().getLimitedValue(INT64_MAX)));
    // The suffix of `1ULL << 32` matters.
    if (const std::string Spelt = textOf(E.getSourceRange()); !Spelt.empty())
      Result.Text = Spelt;
    return Result;
  }
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(&E))
    return readName(*Name);
  if (isa<clang::UnaryExprOrTypeTraitExpr>(E))
    return readAsSpelt(E);
  if (const auto *This = dyn_cast<clang::CXXThisExpr>(&E)) {
    Expr Result = compose(Expr::This, "", {});
    Result.Direct = This->isImplicit();
    return Result;
  }
  if (const auto *Member = dyn_cast<clang::MemberExpr>(&E)) {
    const llvm::StringRef Name = nameOfDecl(Member->getMemberDecl());
    if (Name.empty() || E.getType().isVolatileQualified())
      return {};
    return Expr::member(
        read(Member->getBase()), Name.str(), Member->isArrow(),
        visibilityOf(*Member->getMemberDecl(), Expr::Access::Granted));
  }
  if (const auto *Element = dyn_cast<clang::ArraySubscriptExpr>(&E)) {
    Expr Result =
        compose(Expr::Subscript, "", {Element->getBase(), Element->getIdx()});
    Result.Direct = bare(Element->getBase())->getType()->isArrayType();
    return Result;
  }
  if (const auto *Unary = dyn_cast<clang::UnaryOperator>(&E)) {
    if (!Unary->isArithmeticOp() && Unary->getOpcode() != clang::UO_AddrOf &&
        Unary->getOpcode() != clang::UO_Deref)
      return {};
    return Expr::unary(
        clang::UnaryOperator::getOpcodeStr(Unary->getOpcode()).str(),
        read(Unary->getSubExpr()));
  }
  if (const auto *Binary = dyn_cast<clang::BinaryOperator>(&E)) {
    if (Binary->isAssignmentOp() || Binary->isCommaOp() || Binary->isPtrMemOp())
      return {};
    const clang::Expr *Left = Binary->getLHS();
    const clang::Expr *Right = Binary->getRHS();
    if (Binary->getOpcode() == clang::BO_Add &&
        Right->getType()->isPointerType())
      std::swap(Left, Right);
    return compose(Expr::Binary, Binary->getOpcodeStr().str(), {Left, Right});
  }
  if (const auto *Choice = dyn_cast<clang::ConditionalOperator>(&E))
    return compose(
        Expr::Conditional, "",
        {Choice->getCond(), Choice->getTrueExpr(), Choice->getFalseExpr()});
  if (const auto *Cast = dyn_cast<clang::ExplicitCastExpr>(&E))
    return readCast(*Cast);
  if (const auto *Invocation = dyn_cast<clang::CallExpr>(&E))
    return readPureCall(*Invocation);
  if (const auto *List = dyn_cast<clang::InitListExpr>(&E))
    return readAggregate(*List);
  if (const auto *Lambda = dyn_cast<clang::LambdaExpr>(&E))
    return readClosure(*Lambda);
  return {};
}

Expr ExprReader::readCast(const clang::ExplicitCastExpr &E) {
  if (isa<clang::CXXDynamicCastExpr>(E))
    return {};
  const std::string Printed =
      E.getTypeAsWritten().getAsString(Context.getPrintingPolicy());
  Expr Result = compose(Expr::Cast, Printed, {E.getSubExpr()});
  if (Printed == "void **")
    return Result;
  // Only the spelling holds for every instantiation of a template.
  Result.Text = textOf(E.getTypeInfoAsWritten()->getTypeLoc().getSourceRange());
  if (Result.Text.empty())
    return {};
  if (llvm::StringRef(Printed).starts_with("const ") &&
      !llvm::StringRef(Result.Text).contains("const"))
    Result.Text.insert(0, "const ");
  return Result;
}

Expr ExprReader::readName(const clang::DeclRefExpr &E) {
  const auto *Var = dyn_cast<clang::VarDecl>(E.getDecl());
  if (Var && Var->isLocalVarDeclOrParm())
    return nameOf(*Var);
  if ((!Var && !isa<clang::EnumConstantDecl>(E.getDecl())) ||
      E.getType().isVolatileQualified())
    return {};
  Expr Name = readAsSpelt(E);
  if (E.hasQualifier() || E.hasExplicitTemplateArgs())
    return Name;
  const clang::SourceManager &Sources = Context.getSourceManager();
  const clang::SourceLocation At =
      Sources.getExpansionLoc(E.getDecl()->getCanonicalDecl()->getLocation());
  auto Global = std::make_shared<Variable>();
  Global->Name = nameOfDecl(E.getDecl()).str();
  Global->File = Sources.getFilename(At).str();
  Global->Scope = {Sources.getFileOffset(At), ~0U};
  Global->Global = true;
  Name.Op = Expr::Name;
  Name.Text = Global->Name;
  Name.Var = std::move(Global);
  return Name;
}

Expr ExprReader::readPureCall(const clang::CallExpr &E) {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  if (!Callee)
    return {};
  if (const auto *Operator = dyn_cast<clang::CXXOperatorCallExpr>(&E))
    return isSystem(*Callee) ? readOperator(*Operator) : Expr();
  if (const auto *Method = dyn_cast<clang::CXXMemberCallExpr>(&E)) {
    if (!isGetter(*Method->getMethodDecl()))
      return {};
    const clang::Expr *Object = Method->getImplicitObjectArgument();
    // A stream's owner converts in a new call as it did in the user's.
    if (convertsToStream(*Method->getMethodDecl()))
      return Object->getType()->isPointerType() ? Expr::unary("*", read(Object))
                                                : read(Object);
    return Expr::member(read(Object), Callee->getName().str() + "()",
                        Object->getType()->isPointerType(),
                        visibilityOf(*Callee, Expr::Access::Granted));
  }
  const llvm::StringRef Name = nameOfDecl(Callee);
  if (!isSystem(*Callee))
    return {};
  if (isOneOf(Name, {"move", "forward"}) && E.getNumArgs() == 1)
    return read(E.getArg(0));
  const Expr Spelt = readAsSpelt(*E.getCallee());
  if (!isOneOf(Name,
               {"min", "max", "raw_pointer_cast", "omp_get_thread_num"}) ||
      Spelt.Op == Expr::Opaque)
    return {};
  return compose(Expr::Call, Spelt.Text, {E.arg_begin(), E.arg_end()});
}

/// The operators of standard containers and smart pointers.
Expr ExprReader::readOperator(const clang::CXXOperatorCallExpr &E) {
  const llvm::StringRef Class =
      nameOfDecl(E.getArg(0)->getType()->getAsRecordDecl());
  const bool Owner = isOneOf(Class, {"unique_ptr", "shared_ptr"});
  if (E.getOperator() == clang::OO_Subscript &&
      (Owner || isOneOf(Class, {"vector", "array", "span"}))) {
    // `Text` marks a subscript of something that is no pointer.
    Expr Result = compose(Expr::Subscript, "[]", {E.getArg(0), E.getArg(1)});
    Result.Direct = Class == "array";
    return Result;
  }
  if (Owner && E.getOperator() == clang::OO_Arrow)
    return read(E.getArg(0));
  if (Owner && E.getOperator() == clang::OO_Star)
    return Expr::unary("*", read(E.getArg(0)));
  return {};
}

Expr ExprReader::readAggregate(const clang::InitListExpr &E) {
  const clang::CXXRecordDecl *Record = E.getType()->getAsCXXRecordDecl();
  if (!Record)
    return E.getType()->isScalarType() && E.getNumInits() == 1
               ? read(E.getInit(0))
               : Expr();
  Expr Result = compose(Expr::Aggregate, "", {});
  unsigned Index = Record->getNumBases();
  for (const clang::FieldDecl *Field : Record->fields())
    if (Index < E.getNumInits() && !Record->isUnion())
      Result.Operands.push_back(
          field(fieldName(*Field), read(E.getInit(Index++))));
  return Result;
}

Expr ExprReader::readClosure(const clang::LambdaExpr &E) {
  Expr Result = compose(Expr::Aggregate, "", {});
  auto Initial = E.capture_init_begin();
  for (const clang::FieldDecl *Field : E.getLambdaClass()->fields())
    Result.Operands.push_back(field(fieldName(*Field), read(*Initial++)));
  return Result;
}

} // namespace umguard::rewrite
