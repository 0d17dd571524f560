// A broken rule as the runtime sees it, before its stacks become lines.

#ifndef UMGUARD_RUNTIME_REPORT_VIOLATION_H
#define UMGUARD_RUNTIME_REPORT_VIOLATION_H

#include "runtime/stacks/Frames.h"

#include <span>
#include <string>
#include <vector>

namespace umguard {

struct StackNote {
  /// A phrase without capital or full stop, such as "allocated by thread 7".
  std::string Text;
  /// Null for a remark that has no place.
  StackRef Calls = nullptr;
  StoryStep Step = {};
};

struct Violation {
  Rule Id;
  std::string Message;
  /// The first is the faulty line.
  std::vector<StackNote> Notes;
  /// False if a correct program could look the same.
  bool Proven = true;
};

/// "`What` by the main thread", or "by thread 1234". The step gets that thread.
StackNote note(const std::string &What, CallSite By, StoryStep Step = {});

/// The text of a finding, laid out as the sanitizers lay out theirs. `Stacks`
/// are the frames of each note.
std::string formatViolation(const Violation &Seen, const Finding &Found,
                            std::span<const std::vector<Frame>> Stacks,
                            bool Color);

} // namespace umguard

#endif
