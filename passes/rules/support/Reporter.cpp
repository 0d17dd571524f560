#include "passes/rules/support/Reporter.h"

#include "passes/rules/support/Story.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

bool Reporter::isNew(Rule Id, ContextId At, Confidence Trust) const {
  const Location Loc = Stack.location(At);
  const Key Line{Loc.File, Loc.Line, Id};
  return (!Findings.contains(Line) || (Provisional.contains(Line) &&
                                       Stack.enclosing().CallOrder.empty())) &&
         (Trust.certain() || !Undecided.contains(Line));
}

Feasibility Reporter::feasibility(const Constraint &Given,
                                  PathSolver::Aim Wanted) const {
  llvm::SmallVector<const PathCondition *, 2> Paths;
  Guard Also;
  if (Given.Symbol)
    Also.push_back(Given);
  Audience.addConditions(Paths, Also);
  return Solver.check(Paths, std::move(Also), Wanted);
}

static std::string reasonFor(const Claim &Doubtful, Feasibility Path) {
  if (Doubtful.Trust.must() && Path == Feasibility::Extreme)
    return "only if a number overflows, is rounded or is NaN, " +
           Doubtful.Message;
  if (Doubtful.Trust.must() && Path == Feasibility::AfterRareFailure)
    return "only if a call fails that seldom does, " + Doubtful.Message;
  if (Doubtful.Trust.must())
    return "on a path that may be impossible, " + Doubtful.Message;
  if (Doubtful.Undecided.empty())
    return "it could not be decided whether " + Doubtful.Message;
  return Doubtful.Undecided;
}

Finding *Reporter::report(Rule Id, Claim New) {
  const llvm::SmallVector<UserFrame, 4> Frames = storyFrames(Stack, New.At);
  if (Frames.empty() || !isNew(Id, New.At, New.Trust))
    return nullptr;
  // Any order of calls must cope with pending work. Other faults, such as a use
  // after a call that frees, would be the caller's.
  const std::vector<Note> &Order = Stack.enclosing().CallOrder;
  if (!Order.empty() && !New.NeedsWait)
    return nullptr;
  const Feasibility Path =
      feasibility(New.Given, New.Trust.certain() ? PathSolver::Aim::Confirm
                                                 : PathSolver::Aim::Refute);
  if (Path == Feasibility::Impossible)
    return nullptr;
  New.Trust &= Confidence::knownIf(Path == Feasibility::Possible);
  llvm::append_range(New.Notes, Order);
  const Location &Loc = Frames.front().Loc;
  const Key Line{Loc.File, Loc.Line, Id};
  std::erase_if(New.Notes, [](const Note &N) { return N.Loc.File.empty(); });
  addCallNotes(Frames, New.Notes);
  if (!New.Trust.certain()) {
    Undecided.emplace(
        Line, Gap{Loc, reasonFor(New, Path), GapKind::Undecided, New.Notes});
    return nullptr;
  }
  // A warning gives way to an error on its line.
  const bool IsWarning = New.HiddenByCustom || !Order.empty();
  if (!IsWarning)
    Provisional.erase(Line);
  else if (!Provisional.insert(Line).second)
    return nullptr;
  Finding &Found = Findings[Line] = {};
  Found.Id = Id;
  Found.Level = IsWarning ? Severity::Warning : ruleInfo(Id).DefaultSeverity;
  Found.Loc = Loc;
  Found.Message = std::move(New.Message);
  Found.Function = functionOf(Frames.front());
  Found.Notes = std::move(New.Notes);
  Found.Step = std::move(New.Step);
  Found.Step.Thread = describeThread(Frames);
  Found.Order = Findings.size();
  return &Found;
}

void Reporter::noteLead(Rule Id, ContextId At, ContextId Work) {
  if (!NotedConflicts.emplace(Id, Stack.callPath(At), Stack.callPath(Work))
           .second)
    return;
  if (const auto Frames = storyFrames(Stack, At); !Frames.empty())
    Leads[{Frames.front().Loc.File, Frames.front().Loc.Line, Id}].insert(
        Frames[leadFrame(Frames, storyFrames(Stack, Work))].Loc);
}

void Reporter::add(Finding New) {
  Key Line{New.Loc.File, New.Loc.Line, New.Id};
  Findings.try_emplace(std::move(Line), std::move(New));
}

std::set<Rule> Reporter::undecidedRules() const {
  std::set<Rule> Rules;
  for (const Key &Line : llvm::make_first_range(Undecided))
    Rules.insert(std::get<Rule>(Line));
  return Rules;
}

Report Reporter::take() {
  Report Result;
  for (auto &[Line, Open] : Undecided)
    if (!Findings.contains(Line))
      Result.Gaps.push_back(std::move(Open));
  for (auto &[Line, Found] : Findings) {
    for (const Location &Lead : Leads[Line])
      if (!llvm::is_contained(Found.Leads, Lead))
        Found.Leads.push_back(Lead);
    Result.Findings.push_back(std::move(Found));
  }
  return Result;
}

} // namespace umguard
