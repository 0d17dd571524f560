#include "passes/rewrite/Review.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

class Reviewer {
public:
  Reviewer(const Snapshot &Before, const Snapshot &After,
           llvm::ArrayRef<Change> Changes)
      : Before(Before), After(After), Changes(Changes) {}

  void compareUnits();
  void compareFindings(const View &Old, const View &New);
  void checkContexts(const Flow &Events);

  std::vector<Fault> Faults;

private:
  /// Those of the changes in hand that wrote the text at a location.
  std::set<ChangeId> authors(const Location &Loc) const;

  const Snapshot &Before, &After;
  llvm::ArrayRef<Change> Changes;
};

std::set<ChangeId> Reviewer::authors(const Location &Loc) const {
  const Position At = positionOf(After.files(), Loc);
  std::set<ChangeId> Ids;
  for (const Change &C : Changes)
    if (At.File && At.File->owners(At.Offset).contains(C.Id))
      Ids.insert(C.Id);
  return Ids;
}

void Reviewer::compareUnits() {
  for (const auto &[Old, New] : llvm::zip(Before.units(), After.units())) {
    if (New.Status != UnitStatus::Failed && New.Gaps.size() <= Old.Gaps.size())
      continue;
    const std::string Reason = "the edit would not compile";
    const std::size_t Known = Faults.size();
    for (const Gap &Error : New.Gaps)
      if (std::set<ChangeId> Ids = authors(Error.Loc); !Ids.empty())
        Faults.push_back({std::move(Ids), Reason + " (" + Error.Reason + ")"});
    if (Faults.size() == Known)
      Faults.push_back({{}, Reason});
  }
}

void Reviewer::compareFindings(const View &Old, const View &New) {
  if (Old.Events.facts().Complete && !New.Events.facts().Complete)
    Faults.push_back({{}, "the edited program is too large to analyse"});
  std::set<std::tuple<Rule, std::string, unsigned>> Known;
  for (const Finding &F : Old.Results.Findings) {
    const Location Loc = Before.asSaved(F).Loc;
    Known.emplace(F.Id, Loc.File, Loc.Line);
  }
  // A hint that used to end the program has hidden all that comes after it.
  const bool Unmasks =
      Changes.front().By == Pass::Guard && !New.Target.ConcurrentAccess;
  for (const Finding &F : New.Results.Findings) {
    const Location Loc = After.asSaved(F).Loc;
    std::set<ChangeId> Ids = authors(F.Loc);
    if (Ids.empty() && (Unmasks || Known.contains({F.Id, Loc.File, Loc.Line})))
      continue;
    Faults.push_back({std::move(Ids), "the edit would cause " +
                                          std::string(ruleInfo(F.Id).Name) +
                                          " on line " +
                                          std::to_string(Loc.Line)});
  }
}

void Reviewer::checkContexts(const Flow &Events) {
  for (const Change &C : Changes) {
    if (C.By == Pass::Guard)
      continue;
    for (const EventIndex Index : Events.eventsOf(C.Id))
      if (Events[Index].InHostFunction || Events[Index].InCapture) {
        Faults.push_back({{C.Id},
                          Events[Index].InCapture
                              ? "the call could run during a stream capture"
                              : "the call could run in a host function"});
        break;
      }
  }
}

} // namespace

std::vector<Fault> findHarm(const Snapshot &Before, const Snapshot &After,
                            llvm::ArrayRef<Change> Changes) {
  Reviewer Review(Before, After, Changes);
  Review.compareUnits();
  if (!Review.Faults.empty())
    return Review.Faults;
  for (const auto &[Old, New] : llvm::zip(Before.views(), After.views())) {
    Review.compareFindings(Old, New);
    Review.checkContexts(New.Events);
  }
  return Review.Faults;
}

std::vector<Fault> findFailures(const Snapshot &After,
                                llvm::ArrayRef<Change> Changes) {
  std::vector<Fault> Faults;
  for (const Change &C : Changes)
    if (std::string Why = C.Verify ? C.Verify(After, C.Id) : ""; !Why.empty())
      Faults.push_back({{C.Id}, std::move(Why)});
  return Faults;
}

} // namespace umguard::rewrite
