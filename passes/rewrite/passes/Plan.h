// The passes, and what they fill in.

#ifndef UMGUARD_PASSES_REWRITE_PASSES_PLAN_H
#define UMGUARD_PASSES_REWRITE_PASSES_PLAN_H

#include "passes/rewrite/passes/Change.h"
#include "passes/rewrite/program/Snapshot.h"

#include <map>

namespace umguard::rewrite {

/// The changes that were tried and withdrawn, by key, each with the reason.
using Rejections = std::map<std::string, std::string>;

/// A pass offers its best change first, and others if that is turned down.
class Plan {
public:
  Plan(const Snapshot &Now, const Rejections &Rejected, ChangeId FirstId)
      : Now(Now), Rejected(Rejected), FirstId(FirstId) {}

  /// False if the change has been tried and withdrawn.
  bool propose(Change New) {
    if (const auto It = Rejected.find(New.key()); It != Rejected.end()) {
      LastRejection = It->second;
      return false;
    }
    LastRejection.clear();
    New.Id = FirstId + Changes.size();
    Changes.push_back(std::move(New));
    return true;
  }

  /// If an offer has just been turned down, its reason replaces `Why`.
  void refuse(Pass By, const Position &At, const std::string &What,
              const std::string &Why) {
    const std::string Cause = std::exchange(LastRejection, "");
    Refusals.push_back({By,
                        At.location(),
                        What + ": " + (Cause.empty() ? Why : Cause),
                        std::nullopt,
                        {}});
  }

  bool runs(Pass P) const { return Now.request().Passes.contains(P); }

  const Snapshot &Now;
  std::vector<Change> Changes;
  std::vector<Decision> Refusals;

private:
  const Rejections &Rejected;
  ChangeId FirstId;
  std::string LastRejection;
};

} // namespace umguard::rewrite

#endif
