#include "passes/frontend/parse/Recovery.h"

#include "passes/frontend/build/SourceSearch.h"
#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/frontend/parse/CudaSyntax.h"
#include "passes/frontend/parse/SourceRepairs.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

constexpr unsigned MaxAttempts = 16;

bool shows(const ParseResult &Failure, Symptom Kind) {
  return is_contained(
      map_range(Failure.Errors,
                [](const ParseError &Error) { return Error.Kind; }),
      Kind);
}

bool isMissingHeader(const ParseError &Error) {
  return Error.Kind == Symptom::MissingHeader;
}

/// Sets `Flag` if it is `Needed`, and returns whether that changed it.
bool turnOn(bool &Flag, bool Needed) {
  return Needed && !std::exchange(Flag, true);
}

SourceRepair repairFor(Symptom Kind) {
  switch (Kind) {
  case Symptom::BadUnroll:
    return dropUnrollPragmas;
  case Symptom::WideCharacter:
    return narrowCharacter;
  case Symptom::BareRegister:
    return dropRegisterSigns;
  case Symptom::InitialisedVla:
    return dropZeroInitialiser;
  case Symptom::ConstructedShared:
    return makeSharedExtern;
  case Symptom::RepeatedDefault:
    return dropDefaultArgument;
  default:
    return nullptr;
  }
}

Gap gapAt(const ParseError &Error, const std::string &Loss) {
  return {Error.Loc, Loss + ": " + Error.Message, GapKind::CompileError};
}

} // namespace

bool Recovery::learnFrom(const ParseResult &Failure) {
  const bool IsFinal = Failure.GaveUp || Failure.hasCrashed();
  // Errors in Clang's branches would be about code that nobody compiles.
  if (Written.Claimed == Identity::AsBuilt || Errors.empty() || IsFinal) {
    Errors = Failure.Errors;
    SkippedByBuild = Failure.Preprocessed.Skipped;
  }
  if (IsFinal || ++Failures >= MaxAttempts)
    return false;
  if (shows(Failure, Symptom::MissingHeader)) {
    // The other errors follow from these.
    std::erase_if(Errors, std::not_fn(isMissingHeader));
    if (Errors.empty())
      Errors = {*find_if(Failure.Errors, isMissingHeader)};
    return findHeaders(Failure) ||
           (!Written.AbsentHeaders.empty() && doWithoutHeaders(Failure));
  }
  if (tryCures(Failure))
    return true;
  IsIncurable = Errors.front().Loc == Failure.Errors.front().Loc;
  return false;
}

bool Recovery::findHeaders(const ParseResult &Failure) {
  // A missing header of the system's own is the fault of the installation.
  auto Missing = make_filter_range(Failure.Errors, [&](const auto &Error) {
    return isMissingHeader(Error) && !Failure.UserFiles.empty();
  });
  if (Missing.empty())
    return false;
  // The first retry may do with other letter case, so it gets only the folders
  // that have a header as it is spelt.
  const bool IsFirst = turnOn(Written.WindowsPaths, true);
  const std::size_t Before = Written.IncludeDirectories.size();
  for (const ParseError &Error : Missing) {
    if (!IsFirst && StringRef(Error.Missing).equals_insensitive("windows.h") &&
        !isForeign(Command->System) && !isForeign(Written.System)) {
      Written.System = TargetSystem::Windows;
      return true;
    }
    const std::vector<std::string> Found =
        findIncludeDirectories(Error.Missing, Command->File);
    if (Found.size() == 1 &&
        (!IsFirst || sys::fs::exists(Found.front() + "/" + Error.Missing)) &&
        !is_contained(Written.IncludeDirectories, Found.front()))
      Written.IncludeDirectories.push_back(Found.front());
  }
  return IsFirst || Written.IncludeDirectories.size() > Before;
}

bool Recovery::doWithoutHeaders(const ParseResult &Failure) {
  const std::size_t Before = Absent.size();
  for (const ParseError &Error : Failure.Errors)
    if (isMissingHeader(Error) && !Failure.UserFiles.empty() &&
        Written.AbsentHeaders.insert(Error.Missing).second)
      Absent.push_back(Error);
  return Absent.size() > Before;
}

/// This saves a function that only wraps its calls in a macro such as `CHECK`.
bool Recovery::declareUnknownCalls(const ParseResult &Failure) {
  const std::size_t Before = Written.Undeclared.size();
  for (const ParseError &Error : Failure.Errors)
    if (const std::string *Text = Files->text(Error.Loc.File);
        Text && Error.Kind == Symptom::UndeclaredName && Error.Blamed &&
        isCalledAt(*Text, Error.Loc))
      Written.Undeclared.insert(Error.Missing);
  return Written.Undeclared.size() > Before;
}

bool Recovery::dropDeclarations(const ParseResult &Failure) {
  bool IsChanged = false;
  for (const ParseError &Error : Failure.Errors) {
    std::string *Text = Error.Blamed ? nullptr : textToAmend(Error, Failure);
    if (const auto Lines =
            Text ? dropDeclaration(*Text, Error.Loc) : std::nullopt) {
      Dropped.emplace(*Lines, Error);
      IsChanged = true;
    }
  }
  return IsChanged;
}

bool Recovery::tryCures(const ParseResult &Failure) {
  if (turnOn(Written.NeedsCxx17, shows(Failure, Symptom::OldStandard)))
    return true;
  // These lose nothing, so they come first, and all at once.
  bool IsMended = turnOn(Written.OldCalls, shows(Failure, Symptom::OldCall));
  IsMended |= mendText(Failure);
  IsMended |= insertTokens(Failure);
  if (hasDeviceSide(Written.Lang)) {
    IsMended |= turnOn(Written.TextureReferences,
                       shows(Failure, Symptom::TextureReference));
    IsMended |= mergeSpaces(Failure);
  }
  if (IsMended || (!hasDeviceSide(Written.Lang) && switchToCuda(Failure)))
    return true;
  // An error in a declaration brings on others where that is used.
  if (!Written.AbsentHeaders.empty() &&
      (dropDeclarations(Failure) || declareUnknownCalls(Failure)))
    return true;
  // Later errors cannot be the cause of the first. If that is in no body which
  // could be left out, to leave out others would only cost more attempts.
  const bool IsWorthSkipping =
      Failure.Errors.front().Blamed || !Written.AbsentHeaders.empty();
  if (IsWorthSkipping && skipCulprits(Failure))
    return true;
  if (Compiled == Side::Device || !hasDeviceSide(Written.Lang))
    return false;
  const bool MayNeedDeviceCode =
      any_of(Failure.Errors,
             [](const ParseError &Error) { return Error.MayNeedDeviceCode; });
  return emptyDeviceLambdas(Failure) ||
         turnOn(Written.HostNamesDeviceCode, MayNeedDeviceCode) ||
         admitToClang(Failure);
}

bool Recovery::restoreUsedTemplates(const ParseResult &Success) {
  const std::size_t Before = Instantiated.size();
  for (const auto &[Id, Body] : Skipped)
    if (Body.Function.MustBeUnused && !Success.Unused.contains(Id))
      Instantiated.insert(Id);
  for (const FunctionId &Id : Instantiated)
    Skipped.erase(Id);
  return Instantiated.size() > Before;
}

void Recovery::applyTo(ParseJob &Job) const {
  for (const auto &[Id, Body] : Skipped) {
    Job.Skipped.insert(Id);
    if (Body.Function.MustBeUnused)
      Job.MustBeUnused.insert(Id);
  }
  Job.AbsentHeaders = Written.AbsentHeaders;
  Job.Spaces = Spaces;
  Job.Insertions = Insertions;
  if (!Insertions.empty())
    Job.ForcedIncludes.emplace_back("umguard/compat/void_pointers.h");
  Job.HostNamesDeviceCode = Written.HostNamesDeviceCode;
  Job.SkipsHostBodies =
      Compiled == Side::Device && Written.DeviceCodeStandsAlone;
}

bool Recovery::anyUserFile(const ParseResult &Result,
                           function_ref<bool(StringRef)> Test) const {
  return any_of(Result.UserFiles, [&](const std::string &Path) {
    const std::string *Text = Files->text(Path);
    return Text && Test(*Text);
  });
}

std::string *Recovery::textToAmend(const ParseError &Error,
                                   const ParseResult &Failure) {
  const std::string &Path = Error.Loc.File;
  const std::string *Text =
      Failure.UserFiles.contains(Path) ? Files->text(Path) : nullptr;
  return Text ? &Amended.try_emplace(Path, *Text).first->second : nullptr;
}

bool Recovery::mendText(const ParseResult &Failure) {
  bool IsMended = false;
  for (const ParseError &Error : Failure.Errors)
    if (const SourceRepair Repair = repairFor(Error.Kind))
      if (std::string *Text = textToAmend(Error, Failure))
        IsMended |= Repair(*Text, Error.Loc);
  return IsMended;
}

bool Recovery::insertTokens(const ParseResult &Failure) {
  const std::size_t Before = Insertions.size();
  for (const ParseError &Error : Failure.Errors)
    for (const Insertion &Each : Error.Cure)
      if (Written.Lang != Language::C && !is_contained(Insertions, Each))
        Insertions.push_back(Each);
  return Insertions.size() > Before;
}

bool Recovery::switchToCuda(const ParseResult &Failure) {
  if (!anyUserFile(Failure, usesDeviceSyntax))
    return false;
  const bool IsMaca = anyUserFile(
      Failure, [](StringRef Text) { return Text.contains("mc_runtime"); });
  Written.Lang = IsMaca ? Language::Maca : Language::Cuda;
  return true;
}

/// Inheriting comes first. Only declarations that both spell a space, or of
/// which the later one alone does, need to be read as `__host__ __device__`.
bool Recovery::mergeSpaces(const ParseResult &Failure) {
  bool IsChanged = false;
  for (const ParseError &Error : Failure.Errors)
    if (!Error.Mismatched.empty())
      IsChanged |= Spaces.Inherited.insert(Error.Mismatched.front()).second;
  if (IsChanged)
    return true;
  for (const ParseError &Error : Failure.Errors)
    if (Error.Mismatched.size() == 2 &&
        !StringRef(Error.Message).contains("__global__"))
      for (const TokenId &Name : Error.Mismatched)
        IsChanged |= Spaces.ForBothSides.insert(Name).second;
  return IsChanged;
}

bool Recovery::skipCulprits(const ParseResult &Failure) {
  const std::size_t Before = Skipped.size();
  for (const ParseError &Error : Failure.Errors)
    if (Error.Blamed && !Instantiated.contains(Error.Blamed->Id))
      Skipped.try_emplace(Error.Blamed->Id, SkippedBody{*Error.Blamed, Error});
  return Skipped.size() > Before;
}

/// Clang can skip the body of a function, but not that of a lambda.
bool Recovery::emptyDeviceLambdas(const ParseResult &Failure) {
  const std::size_t Before = InEmptiedLambdas.size();
  for (const ParseError &Error : Failure.Errors) {
    std::string *Text = textToAmend(Error, Failure);
    if (Text && emptyDeviceLambda(*Text, Error.Loc))
      InEmptiedLambdas.push_back(Error);
  }
  return InEmptiedLambdas.size() > Before;
}

bool Recovery::admitToClang(const ParseResult &Failure) {
  auto AnyFileTests = [&](StringRef Macro) {
    return anyUserFile(Failure, [&](StringRef Text) {
      return Text.contains(aliasOfMacro(Macro));
    });
  };
  if (Written.Claimed == Identity::AsBuilt && AnyFileTests("__clang__"))
    Written.Claimed = Identity::NvccAndClang;
  else if (Written.Claimed != Identity::OnlyClang &&
           (AnyFileTests("__NVCC__") || AnyFileTests("__CUDA__")))
    Written.Claimed = Identity::OnlyClang;
  else
    return false;
  return true;
}

bool Recovery::lacksDeviceCode(const ParseResult &Success) const {
  return any_of(Skipped, [&](const auto &Entry) {
    return !Entry.second.Function.HostLines &&
           !Success.Unused.contains(Entry.first);
  });
}

void Recovery::forgive(const Recovery &DeviceSide) {
  std::erase_if(Skipped, [&](const auto &Entry) {
    return !Entry.second.Function.HostLines &&
           !DeviceSide.Skipped.contains(Entry.first);
  });
}

/// A gap for each launch and each call of CUDA in code that was left out.
void Recovery::reportGpuUses(const LineSpan &Lost, const std::string &Cause,
                             std::vector<Gap> &Gaps) const {
  if (const std::string *Text = Files->text(Lost.File))
    for (const unsigned Line : linesThatUseGpu(*Text, Lost))
      Gaps.push_back({{Lost.File, Line, 1},
                      "this use of the GPU was left out, as " + Cause,
                      GapKind::CompileError});
}

std::vector<Gap> Recovery::gaps(const ParseResult &Success) const {
  std::vector<Gap> Gaps;
  for (const auto &[Id, Body] : Skipped) {
    if (Success.Unused.contains(Id))
      continue;
    const std::string Cause = "'" + Id.Name + "' does not compile";
    Gaps.push_back(gapAt(
        Body.Cause,
        (Body.Function.LacksHeader ? "" : "the device code of ") + Cause));
    if (Body.Function.HostLines)
      reportGpuUses(*Body.Function.HostLines, Cause, Gaps);
  }
  for (const auto &[Lines, Error] : Dropped) {
    Gaps.push_back(gapAt(Error, "this declaration does not compile"));
    reportGpuUses(Lines, "its declaration does not compile", Gaps);
  }
  for (const ParseError &Error : InEmptiedLambdas)
    Gaps.push_back(
        gapAt(Error, "the device code of a lambda does not compile"));
  if (Written.Claimed == Identity::AsBuilt)
    return Gaps;
  Gaps.push_back(gapAt(Errors.front(),
                       "the branches of '#if' for nvcc do not compile, so "
                       "those for Clang were read"));
  for (const LineSpan &Branch : Success.Preprocessed.Skipped)
    if (!SkippedByBuild.contains(Branch))
      reportGpuUses(Branch, "the branches for nvcc do not compile", Gaps);
  return Gaps;
}

} // namespace umguard::frontend
