// What both checkers produce, as plain values.

#ifndef UMGUARD_COMMON_REPORT_REPORT_H
#define UMGUARD_COMMON_REPORT_REPORT_H

#include "common/report/Gaps.h"
#include "common/report/Rules.h"

#include <compare>
#include <string>
#include <vector>

namespace umguard {

/// Lines and byte columns count from 1; 0 means unknown.
struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  auto operator<=>(const Location &) const = default;
};

struct Note {
  Location Loc;
  std::string Message;

  auto operator<=>(const Note &) const = default;
};

/// Replaces the text from `Begin` up to `End`, as part of a suggested repair.
struct FixIt {
  Location Begin;
  Location End;
  std::string Text;

  auto operator<=>(const FixIt &) const = default;
};

struct Finding {
  Rule Id = Rule::HostAccessWhileGpuActive;
  Severity Level = Severity::Error;
  /// The innermost line of the user's own code.
  Location Loc;
  std::string Message;
  /// The demangled function that holds `Loc`.
  std::string Function;
  std::vector<Note> Notes;
  /// The selected platforms on which the finding holds.
  std::vector<std::string> Platforms;
  /// Findings that one missing sync explains share a non-empty `Cause`.
  std::string Cause;
  std::vector<FixIt> Fixes;
};

/// Something that was not checked, and why.
struct Gap {
  Location Loc;
  std::string Reason;
  GapKind Kind;
  /// For an undecided access: the launch, and the calls between the two.
  std::vector<Note> Notes = {};

  auto operator<=>(const Gap &) const = default;
};

struct Report {
  std::vector<Finding> Findings;
  std::vector<Gap> Gaps;
};

} // namespace umguard

#endif
