// Reports for people, in the manner of Clang's diagnostics.

#ifndef UMGUARD_TOOL_OUTPUT_TEXTREPORT_H
#define UMGUARD_TOOL_OUTPUT_TEXTREPORT_H

#include "common/report/Groups.h"
#include "tool/support/SourceCache.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace umguard::tool {

/// Prints with source lines, in colour if the stream has that enabled. Paths
/// may be absolute or relative.
class TextReport {
public:
  TextReport(llvm::raw_ostream &OS, SourceCache &Sources)
      : OS(OS), Sources(Sources) {}

  /// Findings with one `Cause` are printed under the one that happens first.
  /// Only a few of the others are shown, unless `AllLines` is set.
  void findings(llvm::ArrayRef<Finding> Findings, bool NamePlatforms = false,
                bool AllLines = false);
  void gap(const Gap &G);
  void gaps(const GapGroup &Group, bool AllLines);
  void warning(const Note &N);
  void note(const Note &N);
  /// As a note, but with a heading of the caller's.
  void remark(llvm::StringRef Kind, const Note &N);

private:
  void finding(const Finding &F, bool NamePlatforms);
  void sameCause(llvm::ArrayRef<Note> Others, bool AllLines, bool WithSource);
  void heading(const Location &Loc, llvm::StringRef Kind,
               llvm::raw_ostream::Colors Color, llvm::StringRef Message);
  void snippet(const Location &Loc);
  void fix(const FixIt &Fix);

  llvm::raw_ostream &OS;
  SourceCache &Sources;
};

} // namespace umguard::tool

#endif
