#include "passes/rewrite/Validation.h"

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/program/Violation.h"
#include "passes/rewrite/safety/SyncSafety.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Regex.h"

namespace umguard::rewrite {
namespace {

/// What is wrong with a unit whose errors lie in no new text.
std::string causeOfFailure(const Unit &Failed) {
  static const llvm::Regex Expansion("expanded from macro '([A-Za-z0-9_]+)'");
  llvm::SmallVector<llvm::StringRef> Groups;
  if (Failed.Gaps.empty())
    return "";
  const Gap &First = Failed.Gaps.front();
  if (First.Loc.File.ends_with(HintsHeader) &&
      Expansion.match(Failed.Diagnostics, &Groups))
    return (" (the macro '" + Groups[1] + "' replaces a name in " +
            HintsHeader + ")")
        .str();
  return " (" + First.Reason + ")";
}

class Validator {
public:
  Validator(const Snapshot &Before, const Snapshot &After,
            llvm::ArrayRef<Change> Changes)
      : Before(Before), After(After), Changes(Changes) {}

  void compareUnits();
  void compareFindings(const PlatformView &Old, const PlatformView &New);
  void checkContexts(const EventGraph &Events);
  void checkForDeadlocks(const EventGraph &Events);

  std::vector<Objection> Objections;

private:
  /// Those of the changes in hand that wrote the text at a location.
  std::set<ChangeId> authors(const Location &Loc) const;

  const Snapshot &Before, &After;
  llvm::ArrayRef<Change> Changes;
};

std::set<ChangeId> Validator::authors(const Location &Loc) const {
  const Position At = positionOf(After.files(), Loc);
  std::set<ChangeId> Ids;
  for (const Change &C : Changes)
    if (At.File && At.File->owners(At.Offset).contains(C.Id))
      Ids.insert(C.Id);
  return Ids;
}

void Validator::compareUnits() {
  for (const auto &[Old, New] : llvm::zip(Before.units(), After.units())) {
    if (New.Status != UnitStatus::Failed && New.Gaps.size() <= Old.Gaps.size())
      continue;
    const std::string Reason = "the edit would not compile";
    const std::size_t Known = Objections.size();
    for (const Gap &Error : New.Gaps)
      if (std::set<ChangeId> Ids = authors(Error.Loc); !Ids.empty())
        Objections.push_back(
            {std::move(Ids), Reason + " (" + Error.Reason + ")"});
    if (Objections.size() == Known)
      Objections.push_back({{}, Reason + causeOfFailure(New)});
  }
}

void Validator::compareFindings(const PlatformView &Old,
                                const PlatformView &New) {
  if (Old.Events.facts().Complete && !New.Events.facts().Complete)
    Objections.push_back(
        {{}, "the edited program is too large to analyse", true});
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
    Objections.push_back({std::move(Ids), "the edit would cause " +
                                              std::string(ruleInfo(F.Id).Name) +
                                              " on line " +
                                              std::to_string(Loc.Line)});
  }
}

/// CUDA forbids its calls in a host function, and syncs during a capture.
void Validator::checkContexts(const EventGraph &Events) {
  for (const Change &C : Changes) {
    if (C.By == Pass::Guard)
      continue;
    for (const EventIndex Index : Events.eventsOf(C.Id))
      if (Events[Index].InHostFunction || Events[Index].InCapture) {
        Objections.push_back({{C.Id},
                              Events[Index].InCapture
                                  ? "the call could run during a stream capture"
                                  : "the call could run in a host function"});
        break;
      }
  }
}

/// Covers the syncs of every pass, under every caller of their function.
void Validator::checkForDeadlocks(const EventGraph &Events) {
  DeadlockCheck Deadlocks(After, Events);
  for (const Change &C : Changes)
    for (const EventIndex Index : Events.eventsOf(C.Id)) {
      if (Events[Index].Kind != EventKind::Sync)
        continue;
      if (std::string Why = Deadlocks.whySyncMayHang(Index); !Why.empty()) {
        Objections.push_back({{C.Id}, std::move(Why)});
        break;
      }
    }
}

std::string outsideUserOf(const Snapshot &Now, const FileDraft &File) {
  const bool IsSource = llvm::any_of(Now.units(), [&](const Unit &U) {
    return U.Command.File == File.path();
  });
  std::vector<std::string> Exports;
  for (const auto &[Range, In] : Now.index(File).Functions) {
    // No other program can link or include it.
    if (IsSource && In.Name == "main" && In.Class.empty())
      return "";
    if (IsSource && In.IsExported)
      Exports.push_back(In.Class.empty() ? In.Name : In.Class);
  }
  return Now.request().OutsideUser(File.path(), Exports);
}

/// Whether the view reports nothing but accesses that the sync pass has seen.
bool hasOnlyViolations(const Snapshot &Now, const PlatformView &On) {
  std::set<Location> Lines;
  for (const Violation &V : findViolations(Now, On)) {
    const Location Loc = On.Events.stack(V.Site).front().location();
    Lines.insert({Loc.File, Loc.Line});
  }
  return On.Results.Gaps.empty() &&
         llvm::all_of(On.Results.Findings, [&](const Finding &Edited) {
           const Finding F = Now.asSaved(Edited);
           return !Now.request().Wants(F) ||
                  (F.Id == brokenRule(On) &&
                   Lines.contains({F.Loc.File, F.Loc.Line}));
         });
}

} // namespace

bool endsTheWork(const Plan &Syncs) {
  const Snapshot &Now = Syncs.Now;
  return Now.request().Platforms.size() == 1 && Syncs.Refusals.empty() &&
         !Syncs.runs(Pass::AttachHint) &&
         llvm::all_of(Syncs.Changes, std::mem_fn(&Change::IsEvident)) &&
         llvm::all_of(Now.views(),
                      [&](const PlatformView &On) {
                        return isPlain(On.Events) &&
                               !DeadlockCheck(Now, On.Events).mayAnyWorkStall();
                      }) &&
         hasOnlyViolations(Now, Now.views().front()) &&
         !mayGetHintsOnceRepaired(Now);
}

std::vector<Objection> findOutsideUsers(const Snapshot &Now,
                                        llvm::ArrayRef<Change> Changes) {
  std::vector<Objection> Objections;
  std::map<const FileDraft *, std::string> Users;
  for (const Change &C : Changes) {
    if (C.By != Pass::Attach && C.By != Pass::AttachHint &&
        C.By != Pass::Discard)
      continue;
    for (const FileDraft *File : C.files()) {
      const auto [User, IsNew] = Users.try_emplace(File);
      if (IsNew)
        User->second = outsideUserOf(Now, *File);
      if (!User->second.empty())
        Objections.push_back(
            {{C.Id},
             "'" + User->second +
                 "' uses this code too, and was not analysed"});
    }
  }
  return Objections;
}

std::vector<Objection> findHarm(const Snapshot &Before, const Snapshot &After,
                                llvm::ArrayRef<Change> Changes) {
  Validator Checks(Before, After, Changes);
  Checks.compareUnits();
  if (!Checks.Objections.empty())
    return Checks.Objections;
  for (const auto &[Old, New] : llvm::zip(Before.views(), After.views())) {
    Checks.compareFindings(Old, New);
    Checks.checkContexts(New.Events);
    Checks.checkForDeadlocks(New.Events);
  }
  return Checks.Objections;
}

std::vector<Objection> findFailures(const Snapshot &After,
                                    llvm::ArrayRef<Change> Changes) {
  std::vector<Objection> Objections;
  for (const Change &C : Changes)
    if (std::string Why = C.Verify ? C.Verify(After, C.Id) : ""; !Why.empty())
      Objections.push_back({{C.Id}, std::move(Why)});
  return Objections;
}

} // namespace umguard::rewrite
