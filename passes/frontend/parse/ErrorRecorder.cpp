#include "passes/frontend/parse/ErrorRecorder.h"

#include "passes/frontend/parse/Leniency.h"
#include "passes/text/Paths.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"

#include <utility>

using namespace clang;

namespace umguard::frontend {
namespace {

constexpr std::size_t MaxRendered = 50;
constexpr std::size_t MaxNotes = 6;

Symptom diagnose(unsigned Id, StringRef Message) {
  auto Mentions = [&](std::initializer_list<StringRef> Parts) {
    return llvm::any_of(Parts,
                        [&](StringRef Part) { return Message.contains(Part); });
  };
  if (Id == diag::err_pp_file_not_found ||
      Id == diag::err_pp_file_not_found_angled_include_not_fatal)
    return Symptom::MissingHeader;
  if (Id == diag::err_character_too_large)
    return Symptom::WideCharacter;
  if (Id == diag::err_asm_invalid_escape)
    return Symptom::BareRegister;
  if (Id == diag::err_variable_object_no_init)
    return Symptom::InitialisedVla;
  if (Id == diag::err_shared_var_init)
    return Symptom::ConstructedShared;
  if (Id == diag::err_param_default_argument_redefinition)
    return Symptom::RepeatedDefault;
  if (Mentions({"CCCL_IGNORE_DEPRECATED_CPP_DIALECT"}))
    return Symptom::OldStandard;
  if (Mentions({"template named 'texture'", "template named 'surface'",
                "textureReference'", "surfaceReference'", "'cudaBindTexture",
                "'cudaBindSurface", "'cudaUnbindTexture"}))
    return Symptom::TextureReference;
  if (Mentions({"call to 'cu", "arguments to function call"}))
    return Symptom::OldCall;
  if (Mentions({"unroll", "must be positive"}))
    return Symptom::BadUnroll;
  return Id == diag::err_undeclared_var_use ? Symptom::UndeclaredName
                                            : Symptom::Other;
}

/// The parser stumbles over a `#pragma unroll` outside any function.
bool isAtDirective(const Diagnostic &Info) {
  return Info.hasSourceManager() && Info.getLocation().isValid() &&
         *Info.getSourceManager().getCharacterData(Info.getLocation()) == '#';
}

/// A failed substitution does not say which function it could not call.
bool mayNeedDeviceCode(StringRef Message) {
  return Message.starts_with("no matching ") ||
         Message.starts_with("no type named ") ||
         Message.starts_with("reference to __device__ function");
}

LineSpan linesOf(const FunctionDecl &Function, const SourceManager &Sources) {
  return {text::resolvePath(tokenAt(Function.getLocation(), Sources).first),
          Sources.getExpansionLineNumber(Function.getLocation()),
          Sources.getExpansionLineNumber(Function.getEndLoc())};
}

} // namespace

void ErrorRecorder::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                     const Diagnostic &Info) {
  if (Level >= DiagnosticsEngine::Error) {
    IsIgnoring = Compiler && isHarmless(Info.getID());
    // Clang generates no code while it remembers an error.
    if (IsIgnoring && Entries.empty())
      Compiler->getDiagnostics().Reset(/*soft=*/true);
  }
  if (IsIgnoring)
    return;
  DiagnosticConsumer::HandleDiagnostic(Level, Info);
  if (Level >= DiagnosticsEngine::Error)
    begin(Info);
  else if (Level != DiagnosticsEngine::Note || Entries.empty())
    return;
  Entry &Last = Entries.back();
  if ((Entries.size() <= MaxRendered ||
       Last.Error.Kind == Symptom::MissingHeader) &&
      Last.Places.size() <= MaxNotes) {
    Printer.HandleDiagnostic(Level, Info);
    Last.Error.Rendered += std::exchange(Text, {});
  }
  if (Info.getLocation().isValid() && Info.hasSourceManager())
    addPlace(Last, Info);
  if (!Hopeless && Job.IsHopeless && Job.IsHopeless(Last.Error))
    Hopeless = Entries.size() - 1;
}

void ErrorRecorder::begin(const Diagnostic &Info) {
  SmallString<128> Message;
  Info.FormatDiagnostic(Message);
  Entry &New = Entries.emplace_back();
  New.Id = Info.getID();
  New.InInstantiation = Compiler && Compiler->hasSema() &&
                        Compiler->getSema().inTemplateInstantiation();
  New.Error.Message = Message.str();
  New.Error.Kind = diagnose(New.Id, Message);
  if (New.Error.Kind == Symptom::Other && isAtDirective(Info))
    New.Error.Kind = Symptom::BadUnroll;
  New.Error.MayNeedDeviceCode = mayNeedDeviceCode(Message);
  New.Error.Cure = insertionsFor(Info);
  if (New.Error.Kind == Symptom::MissingHeader) {
    New.Error.Missing = Info.getArgStdStr(0);
    LacksHeader = true;
  }
  if (New.Error.Kind == Symptom::UndeclaredName)
    New.Error.Missing = Message.str().split('\'').second.split('\'').first;
}

void ErrorRecorder::addPlace(Entry &Last, const Diagnostic &Info) {
  const SourceLocation Loc = Info.getLocation();
  const SourceManager &Sources = Info.getSourceManager();
  const bool InUserCode = !Sources.isInSystemHeader(Loc);
  if (Last.Places.empty() || (InUserCode && !Last.HasUserPlace)) {
    Last.Error.Loc = locate(Loc, Sources);
    Last.HasUserPlace = InUserCode;
  }
  // The function that could not be called is not the one at fault.
  if (Info.getID() != diag::note_ovl_candidate_bad_target &&
      Info.getID() != diag::note_previous_decl)
    Last.Places.push_back(Loc);
  const bool MayBeMismatch = llvm::is_contained<unsigned>(
      {diag::err_cuda_ovl_target, diag::err_member_decl_does_not_match,
       diag::err_function_template_spec_no_match,
       diag::err_explicit_instantiation_not_known},
      Last.Id);
  if (InUserCode && MayBeMismatch && Info.getID() != diag::note_defined_here)
    Last.Error.Mismatched.push_back(tokenAt(Loc, Sources));
}

void ErrorRecorder::blame(const BodyFilter &Bodies) {
  const SourceManager &Sources = Compiler->getSourceManager();
  for (Entry &Each : Entries) {
    std::optional<Culprit> &Blamed = Each.Error.Blamed;
    if (const FunctionDecl *Function = Bodies.deviceCodeAround(
            Each.Places, Each.Id == diag::err_ref_bad_target, Sources)) {
      Blamed = {identify(*Function)};
      if (Job.Compiled == Side::Host && Function->hasAttr<CUDAHostAttr>())
        Blamed->HostLines = linesOf(*Function, Sources);
    } else if (!Job.AbsentHeaders.empty()) {
      if (const FunctionDecl *Host =
              Bodies.functionAround(Each.Places, Sources))
        Blamed = {.Id = identify(*Host),
                  .HostLines = linesOf(*Host, Sources),
                  .LacksHeader = true};
    } else if (!Each.InInstantiation && !Each.Places.empty()) {
      if (const FunctionDecl *Template =
              Bodies.templateAround(Each.Places.front(), Sources))
        Blamed = {identify(*Template), std::nullopt, /*MustBeUnused=*/true};
    }
  }
}

std::vector<ParseError> ErrorRecorder::takeErrors() {
  if (Hopeless)
    return {std::move(Entries[*Hopeless].Error)};
  std::vector<ParseError> Errors;
  for (Entry &Each : Entries)
    Errors.push_back(std::move(Each.Error));
  return Errors;
}

} // namespace umguard::frontend
