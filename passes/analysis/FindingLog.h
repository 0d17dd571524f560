// Collects findings and gaps.

#ifndef UMGUARD_PASSES_ANALYSIS_FINDINGLOG_H
#define UMGUARD_PASSES_ANALYSIS_FINDINGLOG_H

#include "passes/analysis/CallStack.h"

#include <map>
#include <set>

namespace umguard {

/// Whether `N` is one of the calls that end the notes of a finding.
bool isCallNote(const Note &N);

/// Keeps the first finding of each rule on each line.
class FindingLog {
public:
  explicit FindingLog(CallStack &Stack) : Stack(Stack) {}

  /// Whether `At` has no such finding yet, so that one is worth composing.
  bool isNew(Rule Id, ContextId At) const;
  /// Adds the calls that lead to `At` as the last notes. Returns the finding,
  /// unless its line has one already or no code of the user's is involved.
  Finding *report(Rule Id, ContextId At, std::string Message,
                  std::vector<Note> Notes = {});
  void add(Finding New);
  Note note(ContextId At, std::string Message) const {
    return {Stack.location(At), std::move(Message)};
  }

  /// At the current instruction.
  void gap(const std::string &Reason);
  void gap(const Location &Loc, const std::string &Reason);
  /// A gap that a finding of `Id` on the same line makes moot.
  void suspect(Rule Id, ContextId At, const std::string &Reason);
  /// Whether this is the first time that `Subject` comes up.
  bool firstMention(const void *Subject) {
    return Mentioned.insert(Subject).second;
  }

  /// Findings that a wait for this piece of work would have prevented, each
  /// with the place for a note on that wait.
  std::multimap<std::uint64_t, std::pair<Finding *, std::ptrdiff_t>>
      AwaitingSync;

  Report take();

private:
  using Key = std::tuple<std::string, unsigned, Rule>;

  CallStack &Stack;
  std::map<Key, Finding> Findings;
  std::map<Key, Gap> Suspects;
  std::set<Gap> Gaps;
  std::set<const void *> Mentioned;
};

} // namespace umguard

#endif
