#include "tool/commands/CheckFilters.h"

#include "common/support/Outputs.h"
#include "tool/commands/Survey.h"
#include "tool/filters/Definitions.h"
#include "tool/output/OutputFiles.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace umguard::tool {

Error CheckFilters::readOptions(const Arguments &Args) {
  ReadPath = Args.value(OPT_baseline);
  WritePath = Args.value(OPT_write_baseline);
  if (Error E = Args.read(OPT_line_filter,
                          [&](StringRef Json) { return Lines.add(Json); }))
    return E;
  return Args.read(OPT_header_filter, [&](StringRef Pattern) {
    std::string Problem;
    return HeaderFilter.emplace(Pattern).isValid(Problem) ? Error::success()
                                                          : failure(Problem);
  });
}

std::string CheckFilters::baselineToRead() const {
  if (ReadPath.empty())
    return S.config().Baseline;
  return ReadPath == "none" ? "" : absolutePath(ReadPath);
}

std::vector<std::string> CheckFilters::baselinePaths() const {
  return {baselineToRead(), S.config().Baseline};
}

Error CheckFilters::openBaseline() {
  if (WritePath.empty()) {
    const std::string Path = baselineToRead();
    return Path.empty() ? Error::success()
                        : Baseline::read(Path).moveInto(Known);
  }
  // Any text passes here, since reading it says better why it is no baseline.
  if (Error E = S.checkOutput("--write-baseline", WritePath,
                              [](std::string_view) { return true; }))
    return E;
  const std::string Path = absolutePath(WritePath);
  Known.emplace(Path);
  sys::fs::file_status Old;
  if (sys::fs::status(Path, Old) || !sys::fs::is_regular_file(Old) ||
      Old.getSize() == 0 || standardStreamAt(Path))
    return Error::success();
  if (Error E = Baseline::read(Path).moveInto(Known))
    return joinErrors(
        std::move(E),
        failure(
            "--write-baseline updates a baseline, and replaces no other file"));
  return Error::success();
}

Error CheckFilters::apply(CheckOutcome &Outcome) {
  std::vector<Finding> &Findings = Outcome.Results.Findings;
  std::erase_if(Findings,
                [&](const Finding &F) { return !S.config().selects(F); });
  Outcome.Suppressed = std::erase_if(
      Findings, [&](const Finding &F) { return S.comments().suppresses(F); });

  Coverage Seen(S.config(), S.project(), S.build(), S.text(),
                rulesInForce(S.config()), Outcome.Results.Gaps);
  Outcome.Stale = S.comments().findStale(Seen);
  if (!WritePath.empty()) {
    if (Error E = updateBaseline(Outcome, Seen))
      return E;
  } else if (Known) {
    append_range(Outcome.Stale, applyBaseline(Outcome, Seen));
  }
  // A finding may be absent only because its file was not read.
  if (Outcome.Failed)
    Outcome.Stale.clear();

  std::erase_if(Findings, [&](const Finding &F) { return !isInView(F); });
  return Error::success();
}

std::vector<Note> CheckFilters::applyBaseline(CheckOutcome &Outcome,
                                              Coverage &Seen) {
  Definitions Functions(S.build(), S.text());
  Outcome.Baselined =
      Known->removeKnown(Outcome.Results.Findings, S.text(),
                         [&](const std::string &File, StringRef Name) {
                           return Functions.mayHold(File, Name);
                         });
  append_range(Outcome.AcceptedGaps,
               Known->removeKnown(Outcome.Results.Gaps, S.text()));
  const bool IsReproduced = Known->isReproducedBy(S.config());
  return Known->removeStale(
      S.text(), [&](Baseline::Subject Accepts, const Location &At) {
        const Rule *Id = std::get_if<Rule>(&Accepts);
        return IsReproduced && (!Id || Seen.rules().contains(*Id)) &&
               Seen.includes({At.File, At.Line, At.Line});
      });
}

Error CheckFilters::updateBaseline(CheckOutcome &Outcome, Coverage &Seen) {
  if (Outcome.Failed)
    return failure(
        "no baseline was written, because some files could not be checked");
  Baseline Updated(absolutePath(WritePath));
  Updated.accept(Outcome.Results, S.config(), S.text());

  // What is left of the old baseline is what this check could not judge.
  applyBaseline(Outcome, Seen);
  Updated.merge(*Known);
  Outcome.Baselined += std::exchange(Outcome.Results.Findings, {}).size();
  append_range(Outcome.AcceptedGaps, std::exchange(Outcome.Results.Gaps, {}));
  return writeFiles({{WritePath, Updated.serialize()}});
}

bool CheckFilters::isInView(const Finding &F) const {
  if (!Lines.admits(F))
    return false;
  return !HeaderFilter || HeaderFilter->match(F.Loc.File) ||
         any_of(S.project().Commands,
                [&](const CompileCommand &C) { return C.File == F.Loc.File; });
}

} // namespace umguard::tool
