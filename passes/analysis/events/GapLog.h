// What the interpreter could not follow.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_GAPLOG_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_GAPLOG_H

#include "passes/analysis/events/CallStack.h"

#include "llvm/ADT/DenseSet.h"

#include <set>

namespace umguard {

class GapLog {
public:
  explicit GapLog(const CallStack &Stack) : Stack(Stack) {}

  /// At the innermost line of the user's that is running.
  void add(GapKind Kind, std::string Reason);
  void add(Gap New) { Gaps.insert(std::move(New)); }
  /// Whether `Subject`, such as a function, comes up for the first time.
  bool firstMention(const void *Subject) {
    return Mentioned.insert(Subject).second;
  }
  /// Notes that some paths with GPU work were not run at all.
  void notePathsMissing() { AllPathsRun = false; }

  const std::set<Gap> &gaps() const { return Gaps; }
  bool allPathsRun() const { return AllPathsRun; }

private:
  const CallStack &Stack;
  std::set<Gap> Gaps;
  llvm::DenseSet<const void *> Mentioned;
  bool AllPathsRun = true;
};

} // namespace umguard

#endif
