#include "passes/frontend/parse/BodyFilter.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Stmt.h"
#include "clang/Basic/SourceManager.h"

#include <utility>

using namespace clang;

namespace umguard::frontend {
namespace {

bool isDeviceOnly(const FunctionDecl &Function) {
  return Function.hasAttr<CUDAGlobalAttr>() ||
         (Function.hasAttr<CUDADeviceAttr>() &&
          !Function.hasAttr<CUDAHostAttr>());
}

/// The host has no use for the device code of libraries, which is most of the
/// cost of Thrust, and the device seldom has any for host code. Sema looks into
/// constructors to judge `__shared__` data.
bool isUnneeded(const FunctionDecl &Function, const ParseJob &Job) {
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(Function))
    return false;
  if (Job.Compiled == Side::Device)
    return Job.SkipsHostBodies && !Function.hasAttr<CUDAGlobalAttr>() &&
           !Function.hasAttr<CUDADeviceAttr>();
  return isDeviceOnly(Function) &&
         Function.getASTContext().getSourceManager().isInSystemHeader(
             Function.getLocation());
}

/// nvcc lets host code take the type or the address of a device function. For
/// Clang, it must be a host function too. False if it is not one of the user's.
bool showToHost(FunctionDecl &Function) {
  ASTContext &Context = Function.getASTContext();
  if (!isDeviceOnly(Function) || Function.hasAttr<CUDAGlobalAttr>() ||
      isa<CXXConstructorDecl, CXXDestructorDecl>(Function) ||
      Context.getSourceManager().isInSystemHeader(Function.getLocation()))
    return false;
  Function.addAttr(CUDAHostAttr::CreateImplicit(Context));
  return true;
}

bool holds(const FunctionDecl &Function, SourceLocation Place,
           const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(Place);
  const auto Begin = Sources.getDecomposedExpansionLoc(Function.getLocation());
  const auto End = Sources.getDecomposedLoc(
      Sources.getExpansionRange(Function.getEndLoc()).getEnd());
  return Begin.first == File && End.first == File && Begin.second <= Offset &&
         Offset <= End.second;
}

/// `__device__ __managed__` would become a shadow without its initialiser.
void keepManagedOnHost(Decl &D) {
  if (auto *Variable = dyn_cast<VarDecl>(&D); Variable && isManaged(*Variable))
    Variable->dropAttr<CUDADeviceAttr>();
}

} // namespace

bool BodyFilter::isSkipped(const FunctionDecl &Function) const {
  return !Job.Skipped.empty() && Job.Skipped.contains(identify(Function));
}

bool BodyFilter::shouldSkipFunctionBody(Decl *D) {
  FunctionDecl *Function = D->getAsFunction();
  if (!Function)
    return false;
  if (IsDoomed())
    return true;
  const bool IsShared = Job.HostNamesDeviceCode && showToHost(*Function);
  const bool IsBroken = isSkipped(*Function);
  if (IsBroken && Function->isTemplated())
    Result.Unused.insert(identify(*Function));
  else if (IsBroken && Function->isInlined() &&
           !Function->hasAttr<CUDAGlobalAttr>())
    BrokenInline.push_back(Function);
  const bool Skips =
      IsBroken || (isHost() && IsShared) || isUnneeded(*Function, Job);
  if (!Skips)
    Skippable.push_back(Function);
  else if (isHost() && Function->hasAttr<CUDAGlobalAttr>())
    SkippedKernels.push_back(Function);
  return Skips;
}

bool BodyFilter::HandleTopLevelDecl(DeclGroupRef Group) {
  // A kernel without a body would get no stub.
  for (FunctionDecl *Kernel : std::exchange(SkippedKernels, {})) {
    Kernel->setHasSkippedBody(false);
    Kernel->setBody(CompoundStmt::Create(Kernel->getASTContext(), {}, {},
                                         Kernel->getLocation(),
                                         Kernel->getLocation()));
  }
  if (isHost())
    forEachDeclaration(Group, keepManagedOnHost);
  for (Decl *D : Group) {
    // Each instance of a template arrives here, wherever it is declared.
    if (const auto *Function = dyn_cast<FunctionDecl>(D);
        Function && !Result.Unused.empty() &&
        Function->isTemplateInstantiation())
      Result.Unused.erase(identify(*Function));
  }
  return true;
}

void BodyFilter::HandleTranslationUnit(ASTContext &) {
  for (const FunctionDecl *Function : BrokenInline)
    if (!Function->isReferenced() && isDeviceOnly(*Function))
      Result.Unused.insert(identify(*Function));
}

void BodyFilter::HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) {
  if (isHost())
    keepManagedOnHost(*Variable);
}

const FunctionDecl *
BodyFilter::deviceCodeAround(ArrayRef<SourceLocation> Places, bool NeedsDevice,
                             const SourceManager &Sources) const {
  for (SourceLocation Place : Places)
    for (const FunctionDecl *Function : Skippable)
      if ((!isHost() || isDeviceOnly(*Function) ||
           (NeedsDevice && Function->hasAttr<CUDADeviceAttr>())) &&
          holds(*Function, Place, Sources))
        return Function;
  return nullptr;
}

const FunctionDecl *
BodyFilter::functionAround(ArrayRef<SourceLocation> Places,
                           const SourceManager &Sources) const {
  for (SourceLocation Place : Places)
    for (const FunctionDecl *Function : Skippable)
      if (holds(*Function, Place, Sources) && !Sources.isInSystemHeader(Place))
        return Function;
  return nullptr;
}

const FunctionDecl *
BodyFilter::templateAround(SourceLocation Place,
                           const SourceManager &Sources) const {
  for (const FunctionDecl *Function : Skippable)
    if (Function->isTemplated() && holds(*Function, Place, Sources))
      return Function;
  return nullptr;
}

} // namespace umguard::frontend
