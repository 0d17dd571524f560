// The base of the rules about a call that fails, if that ends the program.

#ifndef UMGUARD_PASSES_RULES_SUPPORT_FATALERRORCHECKER_H
#define UMGUARD_PASSES_RULES_SUPPORT_FATALERRORCHECKER_H

#include "passes/rules/support/Checker.h"

namespace umguard {

/// Follows an error from each place where the program sees it: the call's own
/// status, or a later `cudaGetLastError`. The error is fatal if, from one such
/// place, some path ends in failure and none gets on with its work. So
///   CHECK(cudaMemPrefetchAsync(...));
/// is reported, and a call whose status is logged or ignored is not.
class FatalErrorChecker : public Checker {
public:
  using Checker::Checker;

  void onFailure(ObservedPath Path, const Failure &Failed) final;
  void onErrorRead(ObservedPath Path) final;
  void onErrorText(ObservedPath Path) final;
  void onHostAccess(ObservedPath Path, const ObjectAccess &,
                    const Targets &) final {
    survive(Path);
  }
  void onSubmission(ObservedPath Path, const Submission &Work) final {
    if (!Work.Captured)
      survive(Path);
  }
  void onEntry(ObservedPath, EntryKind Kind) final { Entry = Kind; }
  void onExit(ObservedPath Path, ExitKind Kind) final;
  void onEnd() final;

protected:
  /// Why the call fails, if such a failure is this rule's. Only the message and
  /// the notes need be set.
  virtual std::optional<Claim> explain(const Failure &Failed) const = 0;

private:
  /// A place where the program sees an error, and what paths did from there.
  struct Sighting {
    ContextId FailedCall = 0;
    bool Complained = false;
    bool Died = false;
    bool Survived = false;
  };

  Sighting *current(ObservedPath Path);
  void see(ObservedPath Path, ContextId At, ContextId FailedCall);
  void survive(ObservedPath Path);
  void dropError(ObservedPath Path);

  EntryKind Entry = EntryKind::Direct;
  /// By the call that fails.
  std::map<ContextId, Claim> Failures;
  std::map<ContextId, Sighting> Sightings;
};

} // namespace umguard

#endif
