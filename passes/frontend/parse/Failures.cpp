#include "passes/frontend/parse/Failures.h"

#include "passes/frontend/build/SourceSearch.h"
#include "passes/frontend/parse/CudaSyntax.h"
#include "passes/frontend/parse/Systems.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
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
  if (is_contained({"climits", "cmath", "cstdlib"}, Error.Missing))
    return "the C++ standard library's headers are missing: install g++";
  if (StringRef(Error.Message).starts_with("#include nested too deeply"))
    return "these includes form a cycle: break it, or add '#pragma once'";
  if (Error.Kind == Symptom::MissingHeader)
    return adviseOnMissingHeader(Error.Missing, File);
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
  const std::size_t Shown = Errors.front().Kind == Symptom::MissingHeader
                                ? Errors.size()
                                : MaxErrorsShown;
  for (const ParseError &Error : Errors.take_front(Shown)) {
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
    Failed.Gaps.push_back(std::move(Cause));
  }
  if (Errors.size() > Shown)
    Failed.Diagnostics += "note: later errors are not shown\n";
}

std::vector<Gap> explainFallback(const ParseResult &ForSystem,
                                 const ParseResult &ForThisMachine,
                                 TargetSystem System, FileStore &Files) {
  std::vector<LineSpan> Differing;
  std::ranges::set_symmetric_difference(ForSystem.Preprocessed.Skipped,
                                        ForThisMachine.Preprocessed.Skipped,
                                        std::back_inserter(Differing));
  const std::string Cause =
      ("the file does not compile for " + systemName(System) + ": " +
       ForSystem.Errors.front().Message)
          .str();
  std::vector<Gap> Gaps;
  for (const LineSpan &Branch : Differing) {
    const std::string *Text = Files.text(Branch.File);
    if (!Text)
      continue;
    // In a file that uses the GPU, any code may touch managed memory.
    std::vector<unsigned> Lines = linesThatUseGpu(*Text, Branch);
    if (Lines.empty() && holdsCode(*Text, Branch) && usesGpu(text::scan(*Text)))
      Lines = {Branch.First};
    const bool WasRead = ForSystem.Preprocessed.Skipped.contains(Branch);
    for (const unsigned Line : Lines)
      Gaps.push_back({{Branch.File, Line, 1},
                      (WasRead ? "this branch for another system was read, as "
                               : "this branch was not read, as ") +
                          Cause,
                      GapKind::CompileError});
  }
  return Gaps;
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
