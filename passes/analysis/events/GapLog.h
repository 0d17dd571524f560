// What the interpreter could not follow.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_GAPLOG_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_GAPLOG_H

#include "passes/analysis/events/CallStack.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

#include <map>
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
  bool firstMentionOfLibrary(llvm::StringRef Name) {
    return Libraries.insert(Name).second;
  }
  /// The current call gives a hint, frees managed memory or can reach some that
  /// is freed, and is passed over. All such calls make one gap, with a note for
  /// each function.
  void noteUnfollowedFree(const std::string &Callee);
  /// Notes that some paths with GPU work were not run at all.
  void notePathsMissing() { AllPathsRun = false; }

  std::vector<Gap> gaps() const;
  bool allPathsRun() const { return AllPathsRun; }

private:
  const CallStack &Stack;
  std::set<Gap> Gaps;
  llvm::DenseSet<const void *> Mentioned;
  llvm::StringSet<> Libraries;
  std::map<std::string, Location> UnfollowedFrees;
  bool AllPathsRun = true;
};

} // namespace umguard

#endif
