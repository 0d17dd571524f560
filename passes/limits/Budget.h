// Counts the work of one analysis, and the caps that it has passed.

#ifndef UMGUARD_PASSES_LIMITS_BUDGET_H
#define UMGUARD_PASSES_LIMITS_BUDGET_H

#include "passes/limits/Limits.h"

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace umguard {

/// When the user wants the work to end, if ever.
using Deadline = std::optional<std::chrono::steady_clock::time_point>;

inline bool hasPassed(Deadline End) {
  return End && std::chrono::steady_clock::now() >= *End;
}

/// Work is counted in steps of about one interpreted instruction, and not in
/// time, so that results repeat. Only a deadline changes that.
class Budget {
public:
  explicit Budget(std::uint64_t Total, Deadline End = {})
      : Total(Total), End(End), OutOfTime(hasPassed(End)) {}

  void charge(std::uint64_t Steps = 1) {
    constexpr std::uint64_t StepsPerTick = 1024;
    if (End && (Spent + Steps) / StepsPerTick != Spent / StepsPerTick)
      OutOfTime = hasPassed(End);
    Spent += Steps;
  }
  /// For another run of the same program. One that has proved to be large stays
  /// sparing, but is not short of steps from its start.
  void beginRerun() { Spent = std::min(Spent, share(Limit::ClearedShare)); }
  std::uint64_t spent() const { return Spent; }
  std::uint64_t total() const { return Total; }
  bool exhausted() const { return Spent > Total || OutOfTime; }
  /// Why it is exhausted, and what to do, as the end of a gap's reason.
  std::string explainExhaustion() const;
  /// The steps that one of `most(Parts)` equal parts of the total has.
  std::uint64_t share(Limit Parts) const { return Total / most(Parts); }

  /// Whether `Count` is more than `Cap` allows. If so, `Cap` has been passed.
  bool exceeds(Limit Cap, std::uint64_t Count) {
    if (Count > most(Cap))
      pass(Cap);
    return Count > most(Cap);
  }
  /// Records that `Cap` is passed, and reports it if its consequence is a gap.
  void pass(Limit Cap);
  std::uint64_t timesPassed(Limit Cap) const {
    return Passes[static_cast<std::size_t>(Cap)];
  }

  /// Sets the function that receives the reason for each such gap.
  void onGap(std::function<void(std::string_view)> Handler) {
    ReportGap = std::move(Handler);
  }

private:
  std::uint64_t Total;
  Deadline End;
  bool OutOfTime;
  std::uint64_t Spent = 0;
  std::array<std::uint64_t, AllLimits.size()> Passes{};
  std::function<void(std::string_view)> ReportGap = [](std::string_view) {};
};

} // namespace umguard

#endif
