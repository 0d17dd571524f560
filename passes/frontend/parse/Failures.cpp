#include "passes/frontend/parse/Failures.h"

#include "passes/frontend/build/SourceSearch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

constexpr std::size_t MaxErrorsShown = 5;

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
  if (Error.Kind == Symptom::MissingHeader)
    return adviseOnMissingHeader(
        Error.MissingHeader, Error.Loc.File.empty() ? File : Error.Loc.File);
  if (!HasToolkit && StringRef(Error.Message).contains_insensitive(" 'cu"))
    return "umguard's own CUDA declarations cover only the common calls: name "
           "a toolkit with --cuda-path=DIR";
  return "";
}

} // namespace

void explainFailure(ArrayRef<ParseError> Errors, bool HasToolkit,
                    Unit &Failed) {
  const std::string &File = Failed.Command.File;
  Failed.Status = UnitStatus::Failed;
  std::string LastAdvice;
  for (const ParseError &Error : Errors.take_front(MaxErrorsShown)) {
    Gap Cause{Error.Loc.File.empty() ? Location{File, 0, 0} : Error.Loc,
              Error.Message,
              Error.Kind == Symptom::Crash ? GapKind::InternalError
                                           : GapKind::CompileError};
    Failed.Diagnostics +=
        clipLines(Error.Loc.File.empty() ? File + ": error: " + Error.Message
                                         : Error.Rendered);
    const std::string Advice = adviceFor(Error, HasToolkit, File);
    if (!Advice.empty() && std::exchange(LastAdvice, Advice) != Advice) {
      Cause.Reason += "; " + Advice;
      Failed.Diagnostics += "note: " + Advice + "\n";
    }
    if (Error.Kind == Symptom::MissingHeader && Failed.NeededDirectory.empty())
      Failed.NeededDirectory =
          findIncludeDirectory(Error.MissingHeader, Cause.Loc.File)
              .value_or("");
    Failed.Gaps.push_back(std::move(Cause));
  }
  if (Errors.size() > MaxErrorsShown)
    Failed.Diagnostics += "note: later errors are not shown\n";
}

void HopelessErrors::add(const CompileCommand &Command,
                         const ParseError &Error) {
  const std::lock_guard Guard(Lock);
  Known.emplace(Error.Loc, Error.Message, Command.Lang, Command.Flags);
}

bool HopelessErrors::contains(const CompileCommand &Command,
                              const ParseError &Error) const {
  const std::lock_guard Guard(Lock);
  return Known.contains(
      {Error.Loc, Error.Message, Command.Lang, Command.Flags});
}

} // namespace umguard::frontend
