// Runs the open entry points in every order.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_CALLORDERS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_CALLORDERS_H

#include "passes/analysis/engine/OpenCalls.h"

#include <deque>

namespace umguard {

/// Their caller is taken for a loop that makes any one call in each round. The
/// second and third rounds are exact, and the rest are summarised as a loop's
/// are. The order is the caller's choice, so what is found here is a warning.
class CallOrders {
public:
  explicit CallOrders(Engine &E) : E(E) {}

  /// `Ends` are those of its first call. There are none if that was left out
  /// because it cannot reach CUDA.
  void add(const OpenCall &Call, Outcomes Ends);
  /// The state in which the first call is made.
  void startFrom(const State &S) { Start = S; }
  void clear();
  void run();

private:
  struct Member {
    OpenCall Call;
    Outcomes FirstEnds;
  };
  /// A state between two calls.
  struct Situation {
    State S;
    /// The call whose work may still be running, if any.
    const OpenCall *Busy = nullptr;
    LoopSummary Loop = {};
    /// It has grown since the calls were last made from it.
    bool Stale = true;
  };
  using Situations = std::vector<Situation>;

  const FunctionInfo &infoOf(const OpenCall &Call) const {
    return E.functions()[*Call.Function];
  }
  bool offersWait() const;
  bool sharesState(const OpenCall &Call) const;
  bool mayFollow(const Situation &Before, const OpenCall &Call) const;
  Situations firstRound();
  /// Makes each call from each of `From` that is stale.
  Situations nextRound(Situations &From, std::int32_t Round);
  void addEnds(Situations &Into, const Situation &Before, const OpenCall &Call,
               Outcomes Ends) const;
  void absorb(Situations &Into, Situation New, Join::Mode How) const;
  void reportUntried(const Situations &Left) const;

  Engine &E;
  std::deque<Member> Members;
  std::optional<State> Start;
  bool CallerWaits = false;
  /// The step at which its share of the budget ends.
  std::uint64_t LastStep = 0;
};

} // namespace umguard

#endif
