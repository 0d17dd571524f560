// Counts the work of one analysis, and the caps that it has passed.

#ifndef UMGUARD_PASSES_LIMITS_BUDGET_H
#define UMGUARD_PASSES_LIMITS_BUDGET_H

#include "passes/limits/Limits.h"

#include <functional>

namespace umguard {

/// Work is counted in steps of about one interpreted instruction, and not in
/// time, so that results repeat.
class Budget {
public:
  explicit Budget(std::uint64_t Total) : Total(Total) {}

  void charge(std::uint64_t Steps = 1) { Spent += Steps; }
  std::uint64_t spent() const { return Spent; }
  std::uint64_t total() const { return Total; }
  bool exhausted() const { return Spent > Total; }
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
  std::uint64_t Spent = 0;
  std::array<std::uint64_t, AllLimits.size()> Passes{};
  std::function<void(std::string_view)> ReportGap = [](std::string_view) {};
};

} // namespace umguard

#endif
