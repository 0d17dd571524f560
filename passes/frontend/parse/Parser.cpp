#include "passes/frontend/parse/ClangRun.h"

#include "passes/frontend/parse/BodyFilter.h"
#include "passes/frontend/parse/FileStore.h"
#include "passes/text/Paths.h"
#include "passes/frontend/parse/PreprocessorWatch.h"
#include "passes/frontend/parse/TokenWatch.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTWriter.h"
#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#endif

using namespace clang;

namespace umguard::frontend {
namespace {

/// Clang 21 began to pass diagnostic options by reference.
class PrintOptions {
public:
  PrintOptions() {
    Options->ShowPresumedLoc = true;
    Options->ShowColumn = Options->ShowLine = Options->ShowLocation = true;
    Options->ShowLevel = Options->ShowCarets = true;
  }
#if LLVM_VERSION_MAJOR >= 21
  DiagnosticOptions &get() { return *Options; }

private:
  std::unique_ptr<DiagnosticOptions> Options =
      std::make_unique<DiagnosticOptions>();
#else
  DiagnosticOptions *get() { return Options.get(); }

private:
  IntrusiveRefCntPtr<DiagnosticOptions> Options = new DiagnosticOptions;
#endif
};

/// Keeps each error with the places of its notes.
class ErrorRecorder : public DiagnosticConsumer {
public:
  struct Entry {
    ParseError Error;
    SmallVector<SourceLocation> Places;
    unsigned Id = 0;
  };
  std::vector<Entry> Entries;
  PrintOptions Options;

  void BeginSourceFile(const LangOptions &Lang,
                       const Preprocessor *PP) override {
    Printer.BeginSourceFile(Lang, PP);
  }
  void EndSourceFile() override { Printer.EndSourceFile(); }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    DiagnosticConsumer::HandleDiagnostic(Level, Info);
    if (Level >= DiagnosticsEngine::Error)
      begin(Info);
    else if (Level != DiagnosticsEngine::Note || Entries.empty())
      return;
    Entry &Last = Entries.back();
    if (Entries.size() <= MaxRendered && Last.Places.size() <= MaxNotes) {
      Printer.HandleDiagnostic(Level, Info);
      Last.Error.Rendered += std::exchange(Text, {});
    }
    const SourceLocation Loc = Info.getLocation();
    if (Loc.isInvalid() || !Info.hasSourceManager())
      return;
    const SourceManager &Sources = Info.getSourceManager();
    const bool InUserCode = !Sources.isInSystemHeader(Loc);
    if (Last.Places.empty() || (InUserCode && !HasUserPlace)) {
      Last.Error.Loc = locate(Loc, Sources);
      HasUserPlace = InUserCode;
    }
    // The function that could not be called is not the one at fault.
    if (Info.getID() != diag::note_ovl_candidate_bad_target &&
        Info.getID() != diag::note_previous_decl)
      Last.Places.push_back(Loc);
    if (InUserCode &&
        (Last.Id == diag::err_cuda_ovl_target ||
         Last.Id == diag::err_member_decl_does_not_match) &&
        Info.getID() != diag::note_defined_here)
      Last.Error.Mismatched.push_back(tokenAt(Loc, Sources));
  }

private:
  static constexpr std::size_t MaxRendered = 50, MaxNotes = 6;

  void begin(const Diagnostic &Info) {
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    ParseError &Error = Entries.emplace_back().Error;
    Entries.back().Id = Info.getID();
    Error.Message = Message.str();
    if (Info.getID() == diag::err_pp_file_not_found)
      Error.MissingHeader = Info.getArgStdStr(0);
  }

  std::string Text;
  llvm::raw_string_ostream Stream{Text};
  TextDiagnosticPrinter Printer{Stream, Options.get()};
  bool HasUserPlace = false;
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
    watchPreprocessor(Compiler.getPreprocessor(), Result);
    if (Compiler.getLangOpts().CUDA)
      watchTokens(Compiler, Job.ForBothSides);
    auto OwnedFilter = std::make_unique<BodyFilter>(Job);
    Filter = OwnedFilter.get();
    Consumers All;
    All.push_back(std::move(OwnedFilter));
    Add(Compiler, All);
    return std::make_unique<MultiplexConsumer>(std::move(All));
  }

  void EndSourceFileAction() override {
    const SourceManager &Sources = getCompilerInstance().getSourceManager();
    for (ErrorRecorder::Entry &Entry : Errors.Entries) {
      const FunctionDecl *Culprit = Filter->culprit(
          Entry.Places, Entry.Id == diag::err_ref_bad_target, Sources);
      if (!Culprit)
        continue;
      Entry.Error.Culprit = identify(*Culprit);
      if (!Culprit->hasAttr<CUDAHostAttr>())
        continue;
      const auto [File, Offset] = Entry.Error.Culprit->Place;
      Entry.Error.HostLines = {
          resolvePath(File),
          Sources.getExpansionLineNumber(Culprit->getLocation()),
          Sources.getExpansionLineNumber(Culprit->getEndLoc())};
    }
  }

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
  Options.Diags = new DiagnosticsEngine(new DiagnosticIDs, Errors.Options.get(),
                                        &Errors, /*ShouldOwnClient=*/false);
  std::shared_ptr<CompilerInvocation> Invocation =
      createInvocation(Argv, std::move(Options));
  if (!Invocation || !Errors.Entries.empty())
    return nullptr;

  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getCodeGenOpts().DisableFree = false;
  Invocation->getFrontendOpts().SkipFunctionBodies =
      Invocation->getLangOpts().CUDA;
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

class AfterParse : public ASTConsumer {
public:
  explicit AfterParse(std::function<void()> Done) : Done(std::move(Done)) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Context.getDiagnostics().hasErrorOccurred())
      Done();
  }

private:
  std::function<void()> Done;
};

} // namespace

ParseResult runClang(const ParseJob &Job, AddConsumers Add, bool IsPreamble) {
  ParseResult Result;
  ErrorRecorder Errors;
  bool HasRun = false;
  if (std::shared_ptr<CompilerInvocation> Invocation =
          makeInvocation(Job, Errors)) {
    const std::unique_ptr<CompilerInstance> Compiler =
        makeCompiler(std::move(Invocation), Job.Files, Errors);
    // ExecuteAction would move deep recursion to small stacks of its own.
    ParseAction Parse(Job, Add, IsPreamble, Errors, Result);
    if (Compiler->createTarget() &&
        Parse.BeginSourceFile(*Compiler,
                              Compiler->getFrontendOpts().Inputs.front())) {
      HasRun = !errorToBool(Parse.Execute());
      Parse.EndSourceFile();
    }
  }
  for (ErrorRecorder::Entry &Entry : Errors.Entries)
    Result.Errors.push_back(std::move(Entry.Error));
  if (!HasRun && Result.Errors.empty())
    Result.Errors.emplace_back().Message = "Clang could not be started";
  return Result;
}

std::unique_ptr<ASTConsumer> afterParse(std::function<void()> Done) {
  return std::make_unique<AfterParse>(std::move(Done));
}

TokenId tokenAt(SourceLocation Loc, const SourceManager &Sources) {
  Loc = Sources.getExpansionLoc(Loc);
  return {Sources.getFilename(Loc).str(), Sources.getFileOffset(Loc)};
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
  return {resolvePath(Place.getFilename()), Place.getLine(), Place.getColumn()};
}

bool isManaged(const VarDecl &Variable) {
  return llvm::any_of(
      Variable.getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
      [](const AnnotateAttr *Mark) {
        return Mark->getAnnotation() == ManagedAnnotation;
      });
}

ParseResult precompile(const ParseJob &Job) {
  auto Buffer = std::make_shared<PCHBuffer>();
  auto Add = [&](CompilerInstance &Compiler, Consumers &All) {
    Compiler.getLangOpts().CompilingPCH = true;
    All.push_back(std::make_unique<PCHGenerator>(
        Compiler.getPreprocessor(), Compiler.getModuleCache(), PreamblePath,
        /*isysroot=*/"", Buffer,
#if LLVM_VERSION_MAJOR >= 22
        Compiler.getCodeGenOpts(),
#endif
        ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false));
  };
  ParseResult Result = runClang(Job, Add, /*IsPreamble=*/true);
  Result.Output.assign(Buffer->Data.begin(), Buffer->Data.end());
  return Result;
}

ParseResult parseAndVisit(const ParseJob &Job, AstVisitor Visit) {
  return runClang(Job, [&](CompilerInstance &Compiler, Consumers &All) {
    All.push_back(afterParse(
        [&] { Visit(Compiler.getASTContext(), Compiler.getPreprocessor()); }));
  });
}

} // namespace umguard::frontend
