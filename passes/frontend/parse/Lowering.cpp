// From the AST to IR that carries what the analysis needs to know of the AST.

#include "passes/frontend/parse/Attributes.h"
#include "passes/frontend/parse/ClangRun.h"

#include "passes/frontend/parse/Boundary.h"
#include "passes/frontend/parse/Callees.h"
#include "passes/frontend/parse/Simplify.h"
#include "passes/frontend/parse/SourceNames.h"

#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/RecordLayout.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

#include <utility>

using namespace clang;

namespace umguard::frontend {
namespace {

/// The preprocessor has been set up by now, so headers see a build without
/// optimisation. Level 1 gives TBAA, and bodies to extern templates' members.
void configure(CodeGenOptions &Options) {
  Options.OptimizationLevel = 1;
  Options.setInlining(CodeGenOptions::NormalInlining);
  Options.RelaxedAliasing = false;
  Options.DisableLifetimeMarkers = true;
  Options.DiscardValueNames = false;
  Options.CXXCtorDtorAliases = false;
  Options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  Options.DebugColumnInfo = true;
  // Later versions add checksums of files and descriptions of callees.
  Options.DwarfVersion = 3;
  Options.DebugCompilationDir = "/";
}

bool isOurHeader(StringRef Path) {
  return Path.ends_with("/umguard/hints.h") ||
         Path.ends_with("/umguard/managed.h");
}

/// A static variable's name changes when Clang meets a use of it on the host,
/// which leaves earlier device code with a declaration under the old name.
void claimName(llvm::GlobalVariable &V, StringRef Name) {
  llvm::GlobalVariable *Twin = V.getParent()->getNamedGlobal(Name);
  if (!Twin || Twin == &V) {
    V.setName(Name);
  } else if (V.isDeclaration()) {
    V.replaceAllUsesWith(Twin);
  } else {
    Twin->replaceAllUsesWith(&V);
    V.takeName(Twin);
  }
}

class Annotator {
public:
  Annotator(const ParseJob &Job, CompilerInstance &Compiler,
            CodeGenerator &Generator)
      : Job(Job), Context(Compiler.getASTContext()),
        Sources(Compiler.getSourceManager()), Generator(Generator),
        DeviceMangler(Context.createMangleContext(
            isHost() ? Context.getAuxTargetInfo() : nullptr)) {
    Preprocessor &PP = Compiler.getPreprocessor();
    IsPerThread = PP.isMacroDefined("__CUDART_API_PER_THREAD_DEFAULT_STREAM") ||
                  PP.isMacroDefined("__CUDA_API_PER_THREAD_DEFAULT_STREAM");
  }

  void annotate(llvm::Module &M) {
    std::vector<llvm::Function *> WithoutSource;
    for (llvm::Function &F : M) {
      if (F.isIntrinsic())
        continue;
      if (IsPerThread && isHost() && !F.isDeclaration())
        F.addFnAttr(attr::PerThreadStream);
      if (const auto *Source = sourceOf<FunctionDecl>(F))
        annotate(F, *Source);
      else
        WithoutSource.push_back(&F);
    }
    for (llvm::Function *F : WithoutSource)
      if (!isInUserFile(*F))
        F->addFnAttr(attr::System);
    std::vector<std::pair<llvm::GlobalVariable *, const VarDecl *>> Variables;
    for (llvm::GlobalVariable &V : M.globals())
      if (const auto *Source = sourceOf<VarDecl>(V))
        Variables.emplace_back(&V, Source);
    for (auto [V, Source] : Variables)
      annotate(*V, *Source);
    if (!isHost())
      return;
    describeDeviceProperties(M);
    // An OpenMP region is named after the function that holds it.
    for (llvm::Function &F : M)
      if (!F.isDeclaration() && !F.hasFnAttribute(attr::System))
        keepSourceNames(
            F, dyn_cast_or_null<FunctionDecl>(Generator.GetDeclForMangledName(
                   F.getName().split('.').first)));
  }

  /// Whether it has met a kernel's instance, or a variable that is emitted on
  /// demand. The device may get those only because host code names them.
  bool hostMakesDeviceCode() const { return HostMakesDeviceCode; }

private:
  bool isHost() const { return Job.Compiled == Side::Host; }

  template <typename DeclType>
  const DeclType *sourceOf(const llvm::GlobalValue &Value) {
    return dyn_cast_or_null<DeclType>(
        Generator.GetDeclForMangledName(Value.getName()));
  }

  bool isSystem(SourceLocation Loc) const {
    return Loc.isInvalid() || Sources.isInSystemHeader(Loc) ||
           isOurHeader(Sources.getFilename(Sources.getExpansionLoc(Loc)));
  }

  /// A definition decides, so that a user's `operator new` is the user's.
  bool isSystem(const FunctionDecl &Function) const {
    const FunctionDecl *Definition = nullptr;
    if (Function.isDefined(Definition))
      return isSystem(Definition->getLocation());
    return llvm::any_of(Function.redecls(), [&](const FunctionDecl *D) {
      return isSystem(D->getLocation());
    });
  }

  /// For initialisers, thunks and OpenMP regions, which have no declaration.
  bool isInUserFile(const llvm::Function &F) const {
    const llvm::DISubprogram *Scope = F.getSubprogram();
    if (!Scope)
      return false;
    OptionalFileEntryRef File =
        Sources.getFileManager().getOptionalFileRef(Scope->getFilename());
    const FileID Id = File ? Sources.translateFile(*File) : FileID();
    return Id.isValid() && !isSystem(Sources.getLocForStartOfFile(Id));
  }

  std::string deviceName(GlobalDecl Global) {
    const auto *Named = cast<NamedDecl>(Global.getDecl());
    if (!DeviceMangler->shouldMangleDeclName(Named))
      return Named->getName().str();
    std::string Name;
    llvm::raw_string_ostream Out(Name);
    DeviceMangler->mangleName(Global, Out);
    return Name;
  }

  void annotate(llvm::Function &F, const FunctionDecl &Source) {
    if (isSystem(Source))
      F.addFnAttr(attr::System);
    if (Source.isImplicit() || Source.isDefaulted())
      F.addFnAttr(attr::Implicit);
    // The stub of a kernel launches it, whatever became of the kernel's body.
    const bool IsKernel = Source.hasAttr<CUDAGlobalAttr>();
    if (!(IsKernel && isHost()) && !Job.Skipped.empty() &&
        Job.Skipped.contains(identify(Source)))
      F.addFnAttr(attr::Skipped);
    if (!IsKernel)
      return;
    const std::string Name =
        deviceName(GlobalDecl(&Source, KernelReferenceKind::Kernel));
    F.addFnAttr(attr::Kernel, Name);
    HostMakesDeviceCode |= Source.isTemplateInstantiation();
    // Clang gives the static kernels of each file a suffix of its own.
    if (!isHost())
      F.setName(Name);
  }

  void annotate(llvm::GlobalVariable &V, const VarDecl &Source) {
    const bool Managed = isManaged(Source);
    if (!Managed && !Source.hasAttr<CUDADeviceAttr>() &&
        !Source.hasAttr<CUDAConstantAttr>())
      return;
    if (Source.hasAttr<CUDASharedAttr>() ||
        (!Managed && Source.getType().isConstQualified() &&
         Source.hasAttr<CUDAConstantAttr>() &&
         Source.getAttr<CUDAConstantAttr>()->isImplicit()))
      return;
    HostMakesDeviceCode |=
        Context.GetGVALinkageForVariable(&Source) != GVA_StrongExternal;
    std::string Name = deviceName(GlobalDecl(&Source));
    // Without relocatable device code, files that define one variable still
    // link, and each has a copy. A user may have left out the flag, though, so
    // other files can reach a variable that is not defined in a header.
    const VarDecl *Definition = Source.getDefinition();
    const bool MayRepeat = !Job.IsRelocatable && Definition &&
                           V.hasExternalLinkage() && !V.isDeclaration();
    const bool IsCopy =
        MayRepeat && !Sources.isInMainFile(Definition->getLocation());
    if (MayRepeat && isHost())
      V.setLinkage(IsCopy ? llvm::GlobalValue::InternalLinkage
                          : llvm::GlobalValue::WeakAnyLinkage);
    if (IsCopy || !Source.isExternallyVisible())
      Name += "." + Job.UniqueSuffix;
    V.addAttribute(Managed ? attr::ManagedVariable : attr::DeviceVariable,
                   Name);
    if (!isHost())
      claimName(V, Name);
    if (!Managed)
      return;
    const Location Loc =
        locate((Definition ? Definition : &Source)->getLocation(), Sources);
    V.addAttribute(attr::DefinedAt, std::to_string(Loc.Line) + ":" +
                                        std::to_string(Loc.Column) + ":" +
                                        Loc.File);
  }

  void describeDeviceProperties(llvm::Module &M) {
    const RecordDecl *Struct = nullptr;
    for (const NamedDecl *Found : Context.getTranslationUnitDecl()->lookup(
             &Context.Idents.get("cudaDeviceProp")))
      if (const auto *Record = dyn_cast<RecordDecl>(Found))
        Struct = Record->getDefinition();
    if (!Struct)
      return;
    llvm::LLVMContext &C = M.getContext();
    llvm::NamedMDNode *Table = M.getOrInsertNamedMetadata(DevicePropMetadata);
    for (const FieldDecl *Field : Struct->fields())
      Table->addOperand(llvm::MDNode::get(
          C, {llvm::MDString::get(C, Field->getName()),
              llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
                  llvm::Type::getInt64Ty(C),
                  Context.getFieldOffset(Field) / Context.getCharWidth()))}));
  }

  const ParseJob &Job;
  ASTContext &Context;
  const SourceManager &Sources;
  CodeGenerator &Generator;
  std::unique_ptr<MangleContext> DeviceMangler;
  bool IsPerThread = false;
  bool HostMakesDeviceCode = false;
};

} // namespace

ParseResult emitBitcode(const ParseJob &Job) {
  llvm::LLVMContext Context;
  std::string Bitcode;
  bool HostMakesDeviceCode = true;
  CodeGenerator *Generator = nullptr;
  auto Add = [&](CompilerInstance &Compiler, Consumers &All) {
    configure(Compiler.getCodeGenOpts());
    std::unique_ptr<CodeGenerator> Owned(CreateLLVMCodeGen(
        Compiler.getDiagnostics(), Job.Arguments.back(), Job.Files,
        Compiler.getHeaderSearchOpts(), Compiler.getPreprocessorOpts(),
        Compiler.getCodeGenOpts(), Context));
    Generator = Owned.get();
    All.push_back(std::move(Owned));
  };
  ParseResult Result = runClang(Job, Add, [&](CompilerInstance &Compiler) {
    llvm::Module &M = *Generator->GetModule();
    if (Job.Compiled == Side::Host)
      describeCallees(Compiler.getASTContext(), *Generator);
    Annotator Marks(Job, Compiler, *Generator);
    Marks.annotate(M);
    HostMakesDeviceCode = Marks.hostMakesDeviceCode();
    if (Job.Compiled == Side::Host)
      describeBoundary(Compiler.getASTContext(), *Generator);
    Bitcode = simplifyAndWrite(M);
    if (Job.OnAst)
      Job.OnAst(Compiler.getASTContext());
  });
  Result.Output = std::move(Bitcode);
  Result.HostMakesDeviceCode = HostMakesDeviceCode;
  return Result;
}

} // namespace umguard::frontend
