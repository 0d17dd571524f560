#include "passes/frontend/parse/Recovery.h"

#include "passes/frontend/parse/Dialect.h"
#include "passes/text/Paths.h"
#include "passes/frontend/build/SourceSearch.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

constexpr unsigned MaxAttempts = 10;
constexpr std::size_t MaxErrorsShown = 5;

bool anyUserFile(const ParseResult &Result, FileStore &Files,
                 function_ref<bool(StringRef)> Test) {
  return any_of(Result.UserFiles, [&](const std::string &Path) {
    const std::optional<std::string> &Text = Files.get(Path).Text;
    return Text && Test(*Text);
  });
}

/// A gap for each launch and each call of CUDA in code that was left out.
void reportGpuUses(const LineSpan &Lost, FileStore &Files, const Twine &Cause,
                   std::vector<Gap> &Gaps) {
  if (const std::optional<std::string> &Text = Files.get(Lost.File).Text)
    for (const unsigned Line : linesThatUseGpu(*Text, Lost.First, Lost.Last))
      Gaps.push_back({{Lost.File, Line, 1},
                      ("this use of the GPU was left out, as " + Cause).str()});
}

bool lacksHeader(const ParseError &Error) {
  return !Error.MissingHeader.empty();
}

/// A generated file may be one enormous line, and a cycle of includes repeats
/// a few lines hundreds of times.
std::string clipLines(StringRef Text) {
  constexpr std::size_t MaxLine = 400;
  std::string Clipped;
  std::set<StringRef> Includers;
  for (StringRef Line : split(Text.rtrim('\n'), '\n')) {
    if (Line.starts_with("In file included from") &&
        !Includers.insert(Line).second)
      continue;
    std::size_t End = std::min(Line.size(), MaxLine);
    while (End < Line.size() && (Line[End] & 0xC0) == 0x80)
      ++End;
    Clipped += Line.take_front(End).rtrim();
    Clipped += End < Line.size() ? " ...\n" : "\n";
  }
  return Clipped;
}

std::string adviceFor(const ParseError &Error, bool HasToolkit,
                      StringRef File) {
  if (is_contained({"climits", "cmath", "cstdlib"}, Error.MissingHeader))
    return "the C++ standard library's headers are missing: install g++";
  if (StringRef(Error.Message).starts_with("#include nested too deeply"))
    return "these includes form a cycle: break it, or add '#pragma once'";
  if (lacksHeader(Error))
    return adviseOnMissingHeader(
        Error.MissingHeader, Error.Loc.File.empty() ? File : Error.Loc.File);
  if (!HasToolkit && StringRef(Error.Message).contains_insensitive(" 'cu"))
    return "umguard's own CUDA declarations cover only the common calls: name "
           "a toolkit with --cuda-path=DIR";
  return "";
}

} // namespace

bool Recovery::learnFrom(const ParseResult &Failure, FileStore &Files) {
  // Errors without nvcc's branches would be about code that nobody compiles.
  if (Written.Claimed == Identity::AsBuilt || Errors.empty() ||
      Failure.HasCrashed) {
    Errors = Failure.Errors;
    SkippedByBuild = Failure.Preprocessed.Skipped;
  }
  if (Failure.HasCrashed || ++Failures == MaxAttempts)
    return false;
  if (any_of(Failure.Errors, lacksHeader))
    return false;
  if (raiseStandard(Failure))
    return true;
  // These lose nothing, so they come first, and all at once.
  bool IsMended = declareOldCalls(Failure);
  IsMended |= mendText(Failure, Files);
  if (!hasDeviceSide(Written.Lang))
    return IsMended || switchToCuda(Failure, Files);
  IsMended |= declareTextures(Failure);
  IsMended |= mergeSpaces(Failure);
  if (IsMended || skipCulprits(Failure, Files))
    return true;
  return Compiled == Side::Host &&
         (emptyDeviceLambdas(Failure, Files) || showDeviceCode(Failure) ||
          admitToClang(Failure, Files));
}

std::string *Recovery::textToAmend(const ParseError &Error,
                                   const ParseResult &Failure,
                                   FileStore &Files) {
  const std::string &Path = Error.Loc.File;
  if (!Failure.UserFiles.contains(Path) || !Files.get(Path).Text)
    return nullptr;
  return &Amended.try_emplace(Path, *Files.get(Path).Text).first->second;
}

bool Recovery::raiseStandard(const ParseResult &Failure) {
  return any_of(Failure.Errors,
                [](const ParseError &Error) {
                  return StringRef(Error.Message)
                      .contains("CCCL_IGNORE_DEPRECATED_CPP_DIALECT");
                }) &&
         !std::exchange(Written.NeedsCxx17, true);
}

bool Recovery::declareOldCalls(const ParseResult &Failure) {
  if (Written.OldCalls)
    return false;
  Written.OldCalls = any_of(Failure.Errors, [](const ParseError &Error) {
    return StringRef(Error.Message).contains("call to 'cu") ||
           StringRef(Error.Message).contains("arguments to function call");
  });
  return Written.OldCalls;
}

bool Recovery::mergeSpaces(const ParseResult &Failure) {
  const std::size_t Before = ForBothSides.size();
  for (const ParseError &Error : Failure.Errors)
    if (Error.Mismatched.size() == 2 &&
        !StringRef(Error.Message).contains("__global__"))
      ForBothSides.insert(Error.Mismatched.begin(), Error.Mismatched.end());
  return ForBothSides.size() > Before;
}

bool Recovery::mendText(const ParseResult &Failure, FileStore &Files) {
  bool IsMended = false;
  for (const ParseError &Error : Failure.Errors) {
    const StringRef Message = Error.Message;
    const bool IsUnroll =
        Message.contains("unroll") || Message.ends_with("must be positive");
    if (!IsUnroll && !Message.starts_with("character too large"))
      continue;
    if (std::string *Text = textToAmend(Error, Failure, Files))
      IsMended |= IsUnroll ? dropUnrollPragmas(*Text)
                           : narrowCharacter(*Text, Error.Loc);
  }
  return IsMended;
}

bool Recovery::switchToCuda(const ParseResult &Failure, FileStore &Files) {
  if (!anyUserFile(Failure, Files, usesDeviceSyntax))
    return false;
  const bool IsMaca = anyUserFile(Failure, Files, [](StringRef Text) {
    return Text.contains("mc_runtime");
  });
  Written.Lang = IsMaca ? Language::Maca : Language::Cuda;
  return true;
}

bool Recovery::declareTextures(const ParseResult &Failure) {
  if (Written.TextureReferences)
    return false;
  Written.TextureReferences = any_of(Failure.Errors, [](const ParseError &E) {
    StringRef Message = E.Message;
    return Message.ends_with("no template named 'texture'") ||
           Message.ends_with("no template named 'surface'");
  });
  return Written.TextureReferences;
}

bool Recovery::skipCulprits(const ParseResult &Failure, FileStore &Files) {
  const std::size_t Before = Skipped.size();
  for (const ParseError &Error : Failure.Errors) {
    if (!Error.Culprit || !Skipped.insert(*Error.Culprit).second)
      continue;
    const std::string Cause = "'" + Error.Culprit->Name + "' does not compile";
    Gaps.push_back(
        {Error.Loc, "the device code of " + Cause + ": " + Error.Message});
    if (Error.HostLines)
      reportGpuUses(*Error.HostLines, Files, Cause, Gaps);
  }
  return Skipped.size() > Before;
}

bool Recovery::showDeviceCode(const ParseResult &Failure) {
  if (Written.HostNamesDeviceCode)
    return false;
  // A failed substitution does not say which function it could not call.
  Written.HostNamesDeviceCode = any_of(Failure.Errors, [](const ParseError &E) {
    const StringRef Message = E.Message;
    return Message.starts_with("no matching ") ||
           Message.starts_with("no type named ") ||
           Message.starts_with("reference to __device__ function");
  });
  return Written.HostNamesDeviceCode;
}

/// Clang can skip the body of a function, but not that of a lambda.
bool Recovery::emptyDeviceLambdas(const ParseResult &Failure,
                                  FileStore &Files) {
  const std::size_t Before = Gaps.size();
  for (const ParseError &Error : Failure.Errors) {
    std::string *Text = textToAmend(Error, Failure, Files);
    if (Text && emptyDeviceLambda(*Text, Error.Loc))
      Gaps.push_back(
          {Error.Loc,
           "the device code of a lambda does not compile: " + Error.Message});
  }
  return Gaps.size() > Before;
}

bool Recovery::admitToClang(const ParseResult &Failure, FileStore &Files) {
  auto AnyFileTests = [&](StringRef Macro) {
    return anyUserFile(Failure, Files, [&](StringRef Text) {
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

std::vector<Gap> Recovery::gaps(const ParseResult &Success,
                                FileStore &Files) const {
  std::vector<Gap> All = Gaps;
  if (Written.Claimed == Identity::AsBuilt)
    return All;
  All.push_back({Errors.front().Loc,
                 "the branches of '#if' for nvcc do not compile, so those for "
                 "Clang were read: " +
                     Errors.front().Message});
  for (const LineSpan &Branch : Success.Preprocessed.Skipped)
    if (!SkippedByBuild.contains(Branch))
      reportGpuUses(Branch, Files, "the branches for nvcc do not compile", All);
  return All;
}

void explainFailure(ArrayRef<ParseError> Errors, bool HasToolkit,
                    Unit &Failed) {
  const std::string &File = Failed.Command.File;
  Failed.Status = UnitStatus::Failed;
  std::string LastAdvice;
  for (const ParseError &Error : Errors.take_front(MaxErrorsShown)) {
    Gap Cause{Error.Loc.File.empty() ? Location{File, 0, 0} : Error.Loc,
              Error.Message};
    Failed.Diagnostics +=
        clipLines(Error.Loc.File.empty() ? File + ": error: " + Error.Message
                                         : Error.Rendered);
    const std::string Advice = adviceFor(Error, HasToolkit, File);
    if (!Advice.empty() && std::exchange(LastAdvice, Advice) != Advice) {
      Cause.Reason += "; " + Advice;
      Failed.Diagnostics += "note: " + Advice + "\n";
    }
    Failed.Gaps.push_back(std::move(Cause));
  }
  if (Errors.size() > MaxErrorsShown)
    Failed.Diagnostics += "note: later errors are not shown\n";
}

} // namespace umguard::frontend
