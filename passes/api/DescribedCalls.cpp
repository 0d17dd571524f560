#include "passes/api/DescribedCalls.h"

#include "passes/api/Call.h"

namespace umguard {

Outcomes callDescribed(Engine &E, State S, const Invocation &Made) {
  return api::Call(E, S, Made).apply();
}

} // namespace umguard
