// Turns what rules claim into findings and gaps.

#ifndef UMGUARD_PASSES_RULES_SUPPORT_REPORTER_H
#define UMGUARD_PASSES_RULES_SUPPORT_REPORTER_H

#include "passes/analysis/events/Observer.h"
#include "passes/analysis/solver/PathSolver.h"

#include <map>
#include <set>

namespace umguard {

/// What a rule has to say about one place.
struct Claim {
  ContextId At = 0;
  Confidence Trust = {};
  std::string Message = {};
  /// How a gap says it, if it only may hold. Without this, it uses `Message`.
  std::string Undecided = {};
  std::vector<Note> Notes = {};
  /// A wait for pending work would cure it.
  bool NeedsWait = false;
  /// What happens there. Its thread is filled in.
  StoryStep Step = {};
  /// What it needs besides the path, such as that a pointer has some target.
  Constraint Given = {};
  /// Drivers have been known to hide it. It is a warning, and gives way to any
  /// other finding of the rule on its line.
  bool HiddenByCustom = false;
};

/// Keeps the first finding of each rule on each line. This is the one place
/// where confidence decides: a claim that is not certain becomes a gap, unless
/// its line also gets a finding of that rule. A claim is dropped if the solver
/// shows that the current event cannot happen.
class Reporter {
public:
  Reporter(const CallStack &Stack, const Observers &Audience,
           PathSolver &Solver)
      : Stack(Stack), Audience(Audience), Solver(Solver) {}

  /// Whether the current event can happen. A rule needs this only for a claim
  /// that it will report later.
  Feasibility
  feasibility(const Constraint &Given = {},
              PathSolver::Aim Wanted = PathSolver::Aim::Refute) const;
  Feasibility feasibility(const PathCondition &Case) const {
    return Solver.check(&Case);
  }
  /// Whether a claim at `At` would add anything, and so is worth composing.
  bool isNew(Rule Id, ContextId At, Confidence Trust) const;
  /// Returns the finding, if this made one. The calls that lead to it are its
  /// last notes.
  Finding *report(Rule Id, Claim New);
  void add(Finding New);
  /// Notes that the access at `At` conflicts with the work queued at `Work`.
  /// The finding on that line then knows all the lines that are to blame.
  void noteLead(Rule Id, ContextId At, ContextId Work);
  bool hasLead(Rule Id, ContextId At, ContextId Work) const {
    return NotedConflicts.contains(
        {Id, Stack.callPath(At), Stack.callPath(Work)});
  }
  /// Notes that the call at `At` ends the program, and so hides what follows.
  void noteFatalCall(ContextId At) { FatalCalls.insert(Stack.location(At)); }
  const std::set<Location> &fatalCalls() const { return FatalCalls; }

  std::set<Rule> undecidedRules() const;
  /// Sorted by file, line and rule.
  Report take();

private:
  using Key = std::tuple<std::string, unsigned, Rule>;

  const CallStack &Stack;
  const Observers &Audience;
  PathSolver &Solver;
  std::map<Key, Finding> Findings;
  std::map<Key, Gap> Undecided;
  std::map<Key, std::set<Location>> Leads;
  std::set<std::tuple<Rule, ContextId, ContextId>> NotedConflicts;
  /// The findings that were `HiddenByCustom`.
  std::set<Key> Provisional;
  std::set<Location> FatalCalls;
};

} // namespace umguard

#endif
