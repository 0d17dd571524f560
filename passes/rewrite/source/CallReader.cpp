#include "passes/rewrite/source/CallReader.h"

#include "passes/rewrite/source/AstQueries.h"

#include "clang/AST/RecordLayout.h"

namespace umguard::rewrite {
namespace {

using clang::QualType;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

/// A hint that follows more pointers than this would be hard to read.
constexpr std::size_t MaxSteps = 3;
constexpr std::size_t MaxParts = 64;

/// This template has no description, since the analysis interprets its body. It
/// takes a configuration, the kernel, and then the kernel's own arguments.
constexpr llvm::StringLiteral VariadicLaunch = "cudaLaunchKernelEx";

/// The variables whose addresses make up a launch's `void *args[]`.
std::vector<const clang::Expr *> argumentArray(const clang::Expr &Array) {
  const auto *Name = dyn_cast<clang::DeclRefExpr>(Array.IgnoreParenCasts());
  const auto *Var = Name ? dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
  const auto *List =
      Var ? dyn_cast_or_null<clang::InitListExpr>(Var->getInit()) : nullptr;
  std::vector<const clang::Expr *> Values;
  if (!List)
    return Values;
  for (const clang::Expr *Item : List->inits())
    Values.push_back(addressedBy(*Item));
  return Values;
}

libraries::ThreadEffect threadEffectOfCall(const clang::CallExpr &E) {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  if (!Callee || !isSystem(*Callee))
    return libraries::ThreadEffect::None;
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(Callee);
  return threadEffectOf(Method ? nameOfDecl(Method->getParent()) : "",
                        nameOfDecl(Callee));
}

} // namespace

std::uint64_t CallReader::sizeOf(QualType Type) const {
  if (Type->isIncompleteType() || Type->isFunctionType() ||
      Type->isDependentType() || !Type->isConstantSizeType() ||
      (Type->isRecordType() && Type->getAsRecordDecl()->isInvalidDecl()))
    return 0;
  return Context.getTypeSizeInChars(Type).getQuantity();
}

void CallReader::addParts(const Expr &Value, QualType Type,
                          std::vector<std::int64_t> Steps,
                          std::vector<ArgumentPart> &Parts) {
  if (Parts.size() >= MaxParts || Type->isDependentType())
    return;
  if (Type->isIntegralOrEnumerationType()) {
    Parts.push_back({std::move(Steps), Value, false, 0});
  } else if (Type->isPointerType()) {
    const QualType Pointee = Type->getPointeeType();
    Parts.push_back({Steps, Value, true, sizeOf(Pointee)});
    Steps.push_back(0);
    if (Steps.size() <= MaxSteps && Pointee->isRecordType())
      addFields(Expr::unary("*", Value), Pointee, Steps, Parts);
  } else if (Type->isRecordType()) {
    addFields(Value, Type, Steps, Parts);
  }
}

void CallReader::addFields(const Expr &Object, QualType Type,
                           const std::vector<std::int64_t> &Steps,
                           std::vector<ArgumentPart> &Parts) {
  const clang::CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  if (!Record || sizeOf(Type) == 0 || Record->isUnion())
    return;
  const clang::ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
  auto At = [&](clang::CharUnits Offset) {
    std::vector<std::int64_t> Moved = Steps;
    Moved.back() += Offset.getQuantity();
    return Moved;
  };
  for (const clang::CXXBaseSpecifier &Base : Record->bases())
    if (!Base.isVirtual() && Base.getAccessSpecifier() == clang::AS_public)
      addFields(
          Object, Base.getType(),
          At(Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())),
          Parts);
  for (const clang::FieldDecl *Field : Record->fields()) {
    const Expr::Access Visibility =
        Field->getIdentifier() ? visibilityOf(*Field, Expr::Access::Denied)
                               : Expr::Access::Denied;
    const auto Bits = static_cast<std::int64_t>(
        Layout.getFieldOffset(Field->getFieldIndex()));
    if (!Field->isBitField())
      addParts(Expr::member(Object, fieldName(*Field), false, Visibility),
               Field->getType(), At(Context.toCharUnitsFromBits(Bits)), Parts);
  }
}

Argument CallReader::readArgument(const clang::Expr &E, bool WithParts) {
  Argument Result;
  Result.Value = Reader.read(&E);
  if (!WithParts)
    return Result;
  QualType Type = E.getType();
  // The element type is that of the text, not of the parameter.
  if (const QualType Own = bare(&E)->getType(); Own->isArrayType())
    Type = Context.getArrayDecayedType(Own);
  else if (Own->isPointerType())
    Type = Own;
  addParts(Result.Value, Type, {0}, Result.Parts);
  return Result;
}

std::vector<Expr> CallReader::readDimensions(const clang::Expr &E) {
  const auto *Made = dyn_cast<clang::CXXConstructExpr>(bare(&E));
  std::vector<Expr> Sizes(3);
  for (unsigned Axis = 0; Axis < Sizes.size(); ++Axis) {
    if (!Made || Made->getNumArgs() != Sizes.size())
      Sizes[Axis] =
          Expr::member(Reader.read(&E), std::string(1, "xyz"[Axis]), false);
    else if (Made->getArg(Axis)->isDefaultArgument())
      Sizes[Axis] = Expr::number(1);
    else
      Sizes[Axis] = Reader.read(Made->getArg(Axis));
  }
  return Sizes;
}

void CallReader::readApiLaunch(const clang::CallExpr &E, Call &Launch) {
  Launch.IsKernel = true;
  if (Launch.Callee == VariadicLaunch) {
    Launch.Stream = Expr::member(Launch.Arguments[0].Value, "stream", true);
    Launch.Arguments.erase(Launch.Arguments.begin(),
                           Launch.Arguments.begin() + 2);
    return;
  }
  Launch.Grid = readDimensions(*E.getArg(1));
  Launch.Block = readDimensions(*E.getArg(2));
  Launch.Arguments.clear();
  for (const clang::Expr *Value : argumentArray(*E.getArg(3)))
    Launch.Arguments.push_back(Value ? readArgument(*Value, true) : Argument());
}

FunctionName CallReader::findFunction(const clang::Expr &Pointer) const {
  const clang::Expr *E = Pointer.IgnoreParenCasts();
  if (const auto *Conversion = dyn_cast<clang::CXXMemberCallExpr>(E))
    E = bare(Conversion->getImplicitObjectArgument());
  if (const auto *Lambda = dyn_cast<clang::LambdaExpr>(E))
    return {"", Reader.beginOf(Lambda->getEndLoc())};
  const auto *Name =
      dyn_cast<clang::DeclRefExpr>(addressedBy(*E) ? addressedBy(*E) : E);
  const auto *Callee =
      Name ? dyn_cast<clang::FunctionDecl>(Name->getDecl()) : nullptr;
  return {nameOfDecl(Callee).str(), std::nullopt};
}

Call CallReader::readCall(const clang::CallExpr &E) {
  const clang::FunctionDecl *Callee = E.getDirectCallee();
  const auto *Launch = dyn_cast<clang::CUDAKernelCallExpr>(&E);
  Call Result;
  Reader.locate(Result, E.getExprLoc());
  Result.Callee = Callee ? Callee->getNameAsString() : "";
  Result.IsKernel = Launch != nullptr;
  Result.IsSystem = Callee && isSystem(*Callee);
  Result.IsUndefined = Callee && !Result.IsSystem && !Callee->isDefined() &&
                       !Callee->isImplicit() && !Callee->getBuiltinID();
  Result.IsMethod = objectOf(E) != nullptr;
  Result.Does = &describeCallee(E);
  Result.IsScopedLock =
      isScopedLock(nameOfDecl(E.getType()->getAsRecordDecl()));
  Result.Threads = Result.IsScopedLock ? libraries::ThreadEffect::Locks
                                       : threadEffectOfCall(E);
  Result.Range = Reader.spelling(E.getSourceRange());
  Result.NameRange = Reader.spelling(E.getCallee()->getSourceRange());

  const llvm::ArrayRef<const clang::Expr *> Arguments = explicitArguments(E);
  if (const clang::Expr *Object = objectOf(E))
    Result.Object = Object->getType()->isPointerType()
                        ? Reader.read(Object)
                        : Expr::unary("&", Reader.read(Object));

  for (const clang::Expr *Value : Arguments) {
    const bool Spelt = !Value->isDefaultArgument();
    if (!Spelt)
      Value = llvm::cast<clang::CXXDefaultArgExpr>(Value->IgnoreImplicit())
                  ->getExpr();
    Result.Arguments.push_back(
        readArgument(*Value, Result.IsKernel || Result.IsSystem));
    if (Spelt && Result.IsSystem)
      Result.ArgumentRanges.push_back(Reader.spelling(Value->getSourceRange()));
    if (Value->getType()->isFunctionPointerType())
      Result.Callback = findFunction(*Value);
    if (isStream(Value->getType()))
      Result.Stream = Result.Arguments.back().Value;
  }
  if (!Arguments.empty()) {
    const QualType Slot = Arguments[0]->IgnoreParenCasts()->getType();
    Result.YieldsBytes = Slot->isPointerType() &&
                         Slot->getPointeeType()->isPointerType() &&
                         sizeOf(Slot->getPointeeType()->getPointeeType()) == 1;
  }

  if (Launch && Launch->getConfig() && Launch->getConfig()->getNumArgs() == 4) {
    const clang::CallExpr &Config = *Launch->getConfig();
    Result.Grid = readDimensions(*Config.getArg(0));
    Result.Block = readDimensions(*Config.getArg(1));
    Result.Stream = Config.getArg(3)->isDefaultArgument()
                        ? Expr::number(0)
                        : Reader.read(Config.getArg(3));
  } else if ((E.getNumArgs() == 6 &&
              Result.Does->HandledBy == libraries::Handler::Launch) ||
             (Result.IsSystem && E.getNumArgs() >= 2 &&
              Result.Callee == VariadicLaunch)) {
    readApiLaunch(E, Result);
  }
  return Result;
}

Call CallReader::readConstruction(const clang::CXXConstructExpr &E) {
  Call Result;
  Reader.locate(Result, E.getExprLoc());
  Result.Callee = E.getConstructor()->getNameAsString();
  Result.IsSystem = isSystem(*E.getConstructor());
  Result.IsScopedLock = Result.IsSystem && isScopedLock(Result.Callee);
  if (Result.IsScopedLock)
    Result.Threads = libraries::ThreadEffect::Locks;
  for (const clang::Expr *Value : E.arguments())
    Result.Arguments.push_back(readArgument(*Value, false));
  return Result;
}

} // namespace umguard::rewrite
