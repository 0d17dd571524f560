#include "passes/limits/Budget.h"

namespace umguard {

void Budget::pass(Limit Cap) {
  ++Passes[static_cast<std::size_t>(Cap)];
  if (limitInfo(Cap).Beyond == Consequence::Gap)
    ReportGap(limitInfo(Cap).Text);
}

} // namespace umguard
