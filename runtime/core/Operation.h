// The operations are what the hooks ask of the runtime, free of any one entry
// point's signature. Their public functions take the runtime's lock themselves,
// unless they say otherwise.

#ifndef UMGUARD_RUNTIME_CORE_OPERATION_H
#define UMGUARD_RUNTIME_CORE_OPERATION_H

#include "runtime/driver/Abi.h"
#include "runtime/rules/Observer.h"
#include "runtime/state/State.h"
#include "runtime/support/FunctionRef.h"

namespace umguard {

/// Makes the program's own call to the driver.
using Forward = FunctionRef<cu::Result()>;

/// The base of each group of operations.
class Operation {
public:
  Operation(State &Now, Observers &Rules) : Now(Now), Rules(Rules) {}

protected:
  Ownership &model() const { return Now.Queued.model(); }

  State &Now;
  Observers &Rules;
};

} // namespace umguard

#endif
