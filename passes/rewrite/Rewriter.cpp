#include "passes/rewrite/Rewriter.h"

#include "passes/rewrite/Validation.h"
#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/source/Layout.h"

#include "llvm/ADT/STLExtras.h"

#include <filesystem>

namespace umguard::rewrite {
namespace {

/// Each trial compiles the edited files and analyses the programs again.
constexpr unsigned MaxTrials = 96;

/// Passes whose changes are tried together.
struct Stage {
  std::vector<Pass> Passes;
  void (*Run)(Plan &);
  /// Later stages remove what this one refused to deal with, so the refusals of
  /// its earlier runs are kept for the report.
  bool KeepsRefusals;
};

/// Guards come first, since a fatal hint hides the rest of the program.
const std::array<Stage, 6> &stages() {
  static const std::array<Stage, 6> All = {{
      {{Pass::Guard}, planGuards, false},
      {{Pass::Attach}, planAttaches, true},
      {{Pass::Sync}, planSyncs, false},
      {{Pass::Pin, Pass::PinLarge}, planPins, true},
      {{Pass::Advise, Pass::Discard, Pass::Prefetch}, planHints, true},
      {{Pass::AttachHint}, planAttachHints, true},
  }};
  return All;
}

void refuseAll(Plan &Out, const std::string &Why) {
  for (const Change &C : std::exchange(Out.Changes, {}))
    Out.Refusals.push_back(
        {C.By, C.location(), Why + ": " + C.Summary, std::nullopt, {}});
}

class Rewriter {
public:
  explicit Rewriter(const RewriteRequest &Request)
      : Request(Request), Now(std::make_unique<Snapshot>(Request)) {}

  RewriteResult run();
  Suggestions suggest();

private:
  bool runStage(const Stage &S);
  bool finishUntried(const Plan &Syncs);
  void record(const Stage &S, const Plan &Standing);
  Draft apply(llvm::ArrayRef<Change> Changes) const;
  std::unique_ptr<Snapshot> tryOut(llvm::ArrayRef<Change> Changes);
  void reject(const Objection &F, llvm::ArrayRef<Change> Changes);
  std::string includePath(const std::string &From) const;
  RewriteResult finish();

  const RewriteRequest &Request;
  std::unique_ptr<Snapshot> Now;
  /// The last version of the files, if it was not analysed. It has no findings.
  std::optional<Draft> Untried;
  Rejections Rejected;
  std::vector<Decision> Made;
  std::map<const Stage *, std::vector<Decision>> Refusals;
  ChangeId NextId = 0;
  unsigned Trials = 0;
};

std::string Rewriter::includePath(const std::string &From) const {
  if (Request.HintsPath.empty())
    return std::string(HintsHeader);
  return std::filesystem::path(Request.HintsPath)
      .lexically_relative(std::filesystem::path(From).parent_path())
      .generic_string();
}

Draft Rewriter::apply(llvm::ArrayRef<Change> Changes) const {
  std::set<const FileDraft *> Touched;
  for (const Change &C : Changes)
    Touched.merge(C.files());
  const std::vector<EditGroup> Edits(Changes.begin(), Changes.end());
  Draft Files = Now->files();
  for (const FileDraft *File : Touched)
    Files.edit(File->path(), layOut(*File, Edits, includePath(File->path())));
  return Files;
}

std::unique_ptr<Snapshot> Rewriter::tryOut(llvm::ArrayRef<Change> Changes) {
  ++Trials;
  return std::make_unique<Snapshot>(*Now, apply(Changes));
}

/// Finds the change to blame by halving the suspects.
void Rewriter::reject(const Objection &F, llvm::ArrayRef<Change> Changes) {
  std::vector<Change> Cleared, Suspects;
  for (const Change &C : Changes)
    if (F.Suspects.empty() || F.Suspects.contains(C.Id))
      Suspects.push_back(C);
  auto AreOne = [&] {
    return llvm::all_of(Suspects, [&](const Change &C) {
      return C.key() == Suspects[0].key();
    });
  };
  while (!AreOne() && Trials < MaxTrials) {
    const auto Middle = Suspects.begin() + std::ssize(Suspects) / 2;
    std::vector<Change> Trial = Cleared;
    Trial.insert(Trial.end(), Suspects.begin(), Middle);
    if (findHarm(*Now, *tryOut(Trial), Trial).empty()) {
      Cleared = std::move(Trial);
      Suspects.erase(Suspects.begin(), Middle);
    } else {
      Suspects.erase(Middle, Suspects.end());
    }
  }
  for (const Change &C : Suspects)
    Rejected.try_emplace(C.key(), F.Reason);
}

void Rewriter::record(const Stage &S, const Plan &Standing) {
  if (!S.KeepsRefusals)
    Refusals[&S].clear();
  llvm::append_range(Refusals[&S], Standing.Refusals);
  for (const Change &C : Standing.Changes)
    Made.push_back({C.By, C.location(), C.Summary, C.Id, C.Repairs});
  NextId += Standing.Changes.size();
}

/// A trial costs as much as a check. So the last syncs are only compiled, if
/// their effect is evident.
bool Rewriter::finishUntried(const Plan &Syncs) {
  if (Request.SelfContained || !endsTheWork(Syncs))
    return false;
  Draft Files = apply(Syncs.Changes);
  if (!llvm::all_of(Syncs.Changes, std::mem_fn(&Change::SurelyCompiles)) &&
      !findHarm(*Now, Snapshot(*Now, Files, /*IsAnalysed=*/false),
                Syncs.Changes)
           .empty())
    return false;
  Untried = std::move(Files);
  return true;
}

/// Plans until a plan stands as a whole. Returns whether there is a new
/// snapshot.
bool Rewriter::runStage(const Stage &S) {
  while (true) {
    Plan Out(*Now, Rejected, NextId);
    S.Run(Out);
    if (Trials >= MaxTrials)
      refuseAll(Out, "not tried, after too many other edits");
    if (Out.Changes.empty() || (S.Run == planSyncs && finishUntried(Out))) {
      record(S, Out);
      return false;
    }
    if (const std::vector<Objection> Shared =
            findOutsideUsers(*Now, Out.Changes);
        !Shared.empty()) {
      for (const Objection &F : Shared)
        reject(F, Out.Changes);
      continue;
    }
    std::unique_ptr<Snapshot> After = tryOut(Out.Changes);
    // A change's own test is exact, so it spares the search for a culprit.
    std::vector<Objection> Objections = findHarm(*Now, *After, Out.Changes);
    // Hints are not worth a search for the few that would still fit.
    if (const auto Size =
            llvm::find_if(Objections, std::mem_fn(&Objection::IsAboutSize));
        Size != Objections.end() && S.Run == planHints) {
      refuseAll(Out, Size->Reason);
      record(S, Out);
      return false;
    }
    const bool Blamed = llvm::any_of(
        Objections, [](const Objection &F) { return !F.Suspects.empty(); });
    if (After->compiles() && !Blamed)
      if (std::vector<Objection> Failures = findFailures(*After, Out.Changes);
          !Failures.empty())
        Objections = std::move(Failures);
    if (Objections.empty()) {
      record(S, Out);
      Now = std::move(After);
      return true;
    }
    std::set<std::set<ChangeId>> Handled;
    for (const Objection &F : Objections)
      if ((!Blamed || !F.Suspects.empty()) && Handled.insert(F.Suspects).second)
        reject(F, Out.Changes);
  }
}

RewriteResult Rewriter::finish() {
  RewriteResult Result;
  Result.Files = Untried.value_or(Now->files());
  Result.Decisions = std::move(Made);
  for (const auto &[S, Refused] : Refusals)
    llvm::append_range(Result.Decisions, Refused);
  std::ranges::stable_sort(Result.Decisions, {}, [](const Decision &D) {
    return std::tie(D.Loc, D.By, D.Message);
  });
  std::set<std::pair<Rule, Location>> Seen;
  std::set<Gap> Gaps;
  for (const PlatformView &On : Now->views()) {
    if (!On.Selected)
      continue;
    for (const Finding &Edited : On.Results.Findings)
      if (Finding F = Now->asSaved(Edited);
          !Untried && Request.Wants(F) && Seen.emplace(F.Id, F.Loc).second)
        Result.Remaining.push_back(std::move(F));
    for (const Gap &G : On.Results.Gaps)
      Gaps.insert(
          {positionOf(Now->files(), G.Loc).location(), G.Reason, G.Kind});
  }
  for (const Unit &U : Request.Compiled->units())
    Gaps.insert(U.Gaps.begin(), U.Gaps.end());
  Result.Gaps.assign(Gaps.begin(), Gaps.end());
  return Result;
}

RewriteResult Rewriter::run() {
  auto IsDue = [&](const Stage &S) {
    // After untried syncs, the hints are planned only for their refusals.
    return (!Untried || S.Run == planHints) &&
           llvm::any_of(S.Passes,
                        [&](Pass P) { return Request.Passes.contains(P); });
  };
  // It ends when no pass has more to say, as a second rewrite would find too.
  for (bool Changed = Now->compiles(); std::exchange(Changed, false);)
    for (const Stage &S : stages())
      while (IsDue(S) && runStage(S))
        Changed = true;
  return finish();
}

/// Nothing builds on these edits, so evident ones are spared their trial, which
/// would cost as much as the check itself.
Suggestions Rewriter::suggest() {
  const Stage Syncs{{Pass::Sync}, planSyncs, false};
  Plan First(*Now, Rejected, NextId);
  if (Now->views().size() == 1) {
    planSyncs(First);
    if (llvm::all_of(First.Changes, [](const Change &C) {
          return C.IsEvident && C.SurelyCompiles;
        })) {
      record(Syncs, First);
      return {apply(First.Changes), std::move(Made)};
    }
  }
  while (runStage(Syncs)) {
  }
  return {Now->files(), std::move(Made)};
}

} // namespace

Suggestions suggestSyncs(RewriteRequest Request) {
  Request.Passes = {Pass::Sync};
  Request.SelfContained = true;
  return Rewriter(Request).suggest();
}

RewriteResult rewriteProject(const RewriteRequest &Request) {
  return Rewriter(Request).run();
}

} // namespace umguard::rewrite
