// Follows the error of a failed hint, to see whether the program survives it.

#ifndef UMGUARD_PASSES_RULES_UNGUARDEDHINT_H
#define UMGUARD_PASSES_RULES_UNGUARDEDHINT_H

#include "passes/analysis/State.h"

#include <map>
#include <set>

namespace umguard {

struct Machine;

/// An error is fatal if, from a place where the program sees it, some path ends
/// in failure and none gets on with its work.
class HintLedger {
public:
  /// The current call, a hint, fails. The program sees that if `Seen`.
  void fail(Machine &M, State &S, const std::string &Name, bool Seen);
  /// The current call returns the thread's last error.
  void resurface(Machine &M, State &S);
  /// The program looks up the error's text, as it does to complain.
  void complain(const State &S);
  /// The program launches work, or touches managed memory.
  void survive(State &S);
  void terminate(const State &S, bool Failure);

  /// Returns whether a hint that is not yet forgiven proved fatal.
  bool report(Machine &M);

  /// Hints that are known to be fatal, and are taken to succeed.
  std::set<Location> Forgiven;
  /// False where the unseen caller may be the one that tests for support.
  bool Enabled = true;

private:
  struct Sighting {
    ContextId Hint = 0;
    bool Complained = false;
    bool Died = false;
    bool Survived = false;
  };
  void see(State &S, ContextId At, ContextId Hint);

  std::map<ContextId, std::string> Names;
  std::map<ContextId, Sighting> Sightings;
};

} // namespace umguard

#endif
