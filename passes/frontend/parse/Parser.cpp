#include "passes/frontend/parse/ClangRun.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/frontend/parse/BodyFilter.h"
#include "passes/frontend/parse/ClosureTraits.h"
#include "passes/frontend/parse/DelayedTemplates.h"
#include "passes/frontend/parse/ErrorRecorder.h"
#include "passes/frontend/parse/FileStore.h"
#include "passes/frontend/parse/Isolation.h"
#include "passes/frontend/parse/Leniency.h"
#include "passes/frontend/parse/MacroSwap.h"
#include "passes/frontend/parse/PreprocessorWatch.h"
#include "passes/frontend/parse/SplitDeclarations.h"
#include "passes/frontend/parse/TokenWatch.h"
#include "passes/frontend/parse/WrongSideCalls.h"
#include "passes/text/Paths.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#endif

#include <algorithm>

using namespace clang;

namespace umguard::frontend {
namespace {

/// Ends the parse at the next declaration after a hopeless error.
class EarlyStop : public ASTConsumer {
public:
  explicit EarlyStop(const ErrorRecorder &Errors) : Errors(Errors) {}

  bool HandleTopLevelDecl(DeclGroupRef) override {
    return !Errors.isHopeless();
  }

private:
  const ErrorRecorder &Errors;
};

/// Clang would load every function of a precompiled header again in each file,
/// to look for calls of the wrong side. The toolkit's headers have none.
class NoLateChecks : public ASTConsumer {
public:
  explicit NoLateChecks(CompilerInstance &Compiler) : Compiler(Compiler) {}

  void HandleTranslationUnit(ASTContext &) override {
    Compiler.getSema().DeclsToCheckForDeferredDiags.clear();
  }

private:
  CompilerInstance &Compiler;
};

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const ParseJob &Job, AddConsumers Add, bool IsPreamble,
              ErrorRecorder &Errors, ParseResult &Result)
      : Job(Job), Add(Add), IsPreamble(IsPreamble), Errors(Errors),
        Result(Result) {}

  TranslationUnitKind getTranslationUnitKind() override {
    return IsPreamble ? TU_Prefix : TU_Complete;
  }

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    // The parse goes on, so that all missing headers are listed at once.
    if (!IsPreamble)
      Compiler.getDiagnostics().setSeverity(diag::err_pp_file_not_found,
                                            diag::Severity::Error, {});
    watchPreprocessor(Compiler.getPreprocessor(), Job, Result);
    delayLibraryTemplates(Compiler);
    swapMacrosInUserFiles(Compiler.getPreprocessor(), Job.SwappedMacros);
    if (Compiler.getLangOpts().CUDA || !Job.Insertions.empty())
      watchTokens(Compiler, Job);
    Consumers All;
    // It must hear of each body, and so precedes the filter.
    if (Compiler.getLangOpts().CUDA)
      All.push_back(allowWrongSideCalls(Compiler));
    auto OwnedFilter = std::make_unique<BodyFilter>(
        Job, Result, [this] { return Errors.lacksHeader(); });
    Filter = OwnedFilter.get();
    All.push_back(std::move(OwnedFilter));
    if (Compiler.getLangOpts().CUDA) {
      All.push_back(makeClosureTraits());
      All.push_back(relaxDeclarations());
    }
    if (Compiler.getLangOpts().CUDA && Job.IsReadByNvcc)
      All.push_back(refuseSplitDeclarations(Compiler));
    All.push_back(std::make_unique<EarlyStop>(Errors));
    Add(Compiler, All);
    return std::make_unique<MultiplexConsumer>(std::move(All));
  }

  void EndSourceFileAction() override { Errors.blame(*Filter); }

  const ParseJob &Job;
  AddConsumers Add;
  bool IsPreamble;
  ErrorRecorder &Errors;
  ParseResult &Result;
  const BodyFilter *Filter = nullptr;
};

std::shared_ptr<CompilerInvocation> makeInvocation(const ParseJob &Job,
                                                   ErrorRecorder &Errors) {
  std::vector<const char *> Argv;
  for (const std::string &Argument : Job.Arguments)
    Argv.push_back(Argument.c_str());
  CreateInvocationOptions Options;
  Options.VFS = Job.Files;
  Options.Diags =
      new DiagnosticsEngine(new DiagnosticIDs, Errors.options().get(), &Errors,
                            /*ShouldOwnClient=*/false);
  std::shared_ptr<CompilerInvocation> Invocation =
      createInvocation(Argv, std::move(Options));
  if (!Invocation || !Errors.empty())
    return nullptr;

  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getCodeGenOpts().DisableFree = false;
  // Only those that the BodyFilter chooses.
  Invocation->getFrontendOpts().SkipFunctionBodies = true;
  PreprocessorOptions &Preprocessor = Invocation->getPreprocessorOpts();
  llvm::append_range(Preprocessor.Includes, Job.ForcedIncludes);
  if (Job.HasPreamble) {
    // The cache has checked its inputs, and it lacks some macros on purpose.
    Preprocessor.ImplicitPCHInclude = PreamblePath;
    Preprocessor.DisablePCHOrModuleValidation =
        DisableValidationForModuleKind::PCH;
  }
  return Invocation;
}

std::unique_ptr<CompilerInstance>
makeCompiler(std::shared_ptr<CompilerInvocation> Invocation,
             llvm::vfs::FileSystem *Files, ErrorRecorder &Errors) {
#if LLVM_VERSION_MAJOR >= 21
  auto Compiler = std::make_unique<CompilerInstance>(std::move(Invocation));
#else
  auto Compiler = std::make_unique<CompilerInstance>();
  Compiler->setInvocation(std::move(Invocation));
#endif
#if LLVM_VERSION_MAJOR >= 22
  Compiler->setVirtualFileSystem(Files);
  Compiler->createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  Compiler->createFileManager();
#elif LLVM_VERSION_MAJOR >= 20
  Compiler->createDiagnostics(*Files, &Errors, /*ShouldOwnClient=*/false);
  Compiler->createFileManager(Files);
#else
  Compiler->createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  Compiler->createFileManager(Files);
#endif
  return Compiler;
}

} // namespace

ParseResult runClang(const ParseJob &Job, AddConsumers Add, AfterParse Done,
                     bool IsPreamble) {
  ParseResult Result;
  ErrorRecorder Errors(Job);
  bool HasRun = false;
  if (std::shared_ptr<CompilerInvocation> Invocation =
          makeInvocation(Job, Errors)) {
    const std::unique_ptr<CompilerInstance> Compiler =
        makeCompiler(std::move(Invocation), Job.Files, Errors);
    Errors.watch(*Compiler);
    // ExecuteAction would move deep recursion to small stacks of its own.
    ParseAction Parse(Job, Add, IsPreamble, Errors, Result);
    if (Compiler->createTarget() &&
        Parse.BeginSourceFile(*Compiler,
                              Compiler->getFrontendOpts().Inputs.front())) {
      HasRun = !errorToBool(Parse.Execute());
      if (HasRun && Errors.empty() &&
          std::ranges::includes(Result.Unused, Job.MustBeUnused))
        Done(*Compiler);
      Parse.EndSourceFile();
    }
  }
  Result.GaveUp = Errors.isHopeless();
  Result.Errors = Errors.takeErrors();
  if (!HasRun && Result.Errors.empty())
    Result.Errors.emplace_back().Message = "Clang could not be started";
  return Result;
}

TokenId tokenAt(SourceLocation Loc, const SourceManager &Sources) {
  Loc = Sources.getExpansionLoc(Loc);
  return {Sources.getFilename(Loc).str(), Sources.getFileOffset(Loc)};
}

TokenPath pathOf(SourceLocation Loc, const SourceManager &Sources) {
  TokenPath Path{tokenAt(Sources.getSpellingLoc(Loc), Sources)};
  while (Loc.isMacroID()) {
    Loc = Sources.getImmediateExpansionRange(Loc).getBegin();
    Path.push_back(tokenAt(Sources.getSpellingLoc(Loc), Sources));
  }
  return Path;
}

void forEachDeclaration(DeclGroupRef Group,
                        llvm::function_ref<void(Decl &)> Visit) {
  for (Decl *D : Group) {
    Visit(*D);
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      for (Decl *Member : cast<DeclContext>(D)->noload_decls())
        forEachDeclaration(DeclGroupRef(Member), Visit);
  }
}

FunctionId identify(const FunctionDecl &Function) {
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  // An instance of a constructor template has its arguments in its name.
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  return {tokenAt(Function.getLocation(), Sources),
          (Pattern ? Pattern : &Function)->getNameAsString()};
}

Location locate(SourceLocation Loc, const SourceManager &Sources) {
  const PresumedLoc Place = Sources.getPresumedLoc(Loc);
  if (Place.isInvalid() || StringRef(Place.getFilename()).starts_with("<"))
    return {};
  return {text::resolvePath(Place.getFilename()), Place.getLine(),
          Place.getColumn()};
}

bool isManaged(const VarDecl &Variable) {
  return llvm::any_of(
      Variable.getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
      [](const AnnotateAttr *Mark) {
        return Mark->getAnnotation() == StringRef(ManagedAnnotation);
      });
}

ParseResult precompile(const ParseJob &Job) {
  auto Buffer = std::make_shared<PCHBuffer>();
  auto Add = [&](CompilerInstance &Compiler, Consumers &All) {
    Compiler.getLangOpts().CompilingPCH = true;
    All.push_back(std::make_unique<NoLateChecks>(Compiler));
    All.push_back(std::make_unique<PCHGenerator>(
        Compiler.getPreprocessor(), Compiler.getModuleCache(), PreamblePath,
        /*isysroot=*/"", Buffer,
#if LLVM_VERSION_MAJOR >= 22
        Compiler.getCodeGenOpts(),
#endif
        ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false));
  };
  ParseResult Result =
      runClang(Job, Add, [](CompilerInstance &) {}, /*IsPreamble=*/true);
  Result.Output.assign(Buffer->Data.begin(), Buffer->Data.end());
  return Result;
}

ParseResult parseAndVisit(const ParseJob &Job, AstVisitor Visit) {
  return runClang(
      Job, [](CompilerInstance &, Consumers &) {},
      [&](CompilerInstance &Compiler) {
        Visit(Compiler.getASTContext(), Compiler.getPreprocessor());
      });
}

ParseResult runStage(ParseStage Stage, ParseJob Job,
                     llvm::vfs::FileSystem &View) {
  Job.Files = &View;
  const StringRef Part =
      Job.Compiled == Side::Host ? "" : "the device code of ";
  ParseResult Result;
  if (llvm::Error Crash =
          runIsolated("reading " + Part + "'" + Job.Arguments.back() + "'",
                      [&] { Result = Stage(Job); }))
    return ParseResult::failure(toString(std::move(Crash)), Symptom::Crash);
  return Result;
}

} // namespace umguard::frontend
