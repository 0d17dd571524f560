#include "passes/limits/Budget.h"

namespace umguard {

std::string Budget::explainExhaustion() const {
  return OutOfTime ? "the time ran out; raise --time-limit"
                   : "the budget of " + std::to_string(Total) +
                         " steps ran out; raise --budget";
}

void Budget::pass(Limit Cap) {
  ++Passes[static_cast<std::size_t>(Cap)];
  if (limitInfo(Cap).Beyond == Consequence::Gap)
    ReportGap(limitInfo(Cap).Text);
}

} // namespace umguard
