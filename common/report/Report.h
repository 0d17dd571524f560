// What both checkers produce, as plain values.

#ifndef UMGUARD_COMMON_REPORT_REPORT_H
#define UMGUARD_COMMON_REPORT_REPORT_H

#include "common/report/Gaps.h"
#include "common/report/Rules.h"

#include <compare>
#include <cstdint>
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

/// The part that a place plays in the story of a finding. The timeline of the
/// HTML report is drawn from these.
struct StoryStep {
  enum Part : std::uint8_t {
    /// It only explains.
    Remark,
    Allocation,
    /// The memory is freed, discarded or attached.
    Change,
    /// GPU work is queued.
    Work,
    /// A call that looks like a wait for that work, and is none.
    UselessWait,
    /// The CPU touches the memory.
    Access,
    /// The wait that ends the work, after the access.
    LateWait,
    /// One of the calls that lead to the finding.
    Call,
    /// What to do where the rule's usual remedy would not help.
    Advice,
  };

  Part Is = Remark;
  /// A word or two, such as "free" or the name of the kernel.
  std::string Label = {};
  /// As in "thread 'reader'". Empty for the main thread.
  std::string Thread = {};
  /// As in "the default stream": where the work runs, or what a wait is for.
  std::string Stream = {};

  auto operator<=>(const StoryStep &) const = default;
};

struct Note {
  Location Loc;
  std::string Message;
  StoryStep Step = {};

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
  /// What happens at `Loc`.
  StoryStep Step;
  /// Findings with one `Cause` happen in this order.
  unsigned Order = 0;
  /// The lines that a reader would blame, if they are known. For an access in
  /// a header, such as a container's, these are the calls that reach it. The
  /// notes tell of the first.
  std::vector<Location> Leads;

  /// Where a report for people places it.
  const Location &lead() const { return Leads.empty() ? Loc : Leads.front(); }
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
