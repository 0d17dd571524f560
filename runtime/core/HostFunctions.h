// Host functions, which run between pieces of GPU work on a thread of the
// driver's.

#ifndef UMGUARD_RUNTIME_CORE_HOSTFUNCTIONS_H
#define UMGUARD_RUNTIME_CORE_HOSTFUNCTIONS_H

#include "runtime/core/Operation.h"

namespace umguard {

class HostFunctions : Operation {
public:
  HostFunctions(State &Now, Observers &Rules, Backing &Store)
      : Operation(Now, Rules), Store(Store) {}

  /// Must precede the driver call that queues a function. Returns its tag.
  WorkTag enqueue(StreamArgument On);
  /// Runs the body of the function with that tag, and completes it.
  void run(WorkTag Tag, FunctionRef<void()> Body);

  /// Must precede the launch of a graph that has host nodes.
  void expectNodes() { Store.expectHostFunctions(); }
  /// Runs the body of such a node. `Finish` is called last, with the lock.
  void runNode(FunctionRef<void()> Body, FunctionRef<void()> Finish) {
    runAs(AnyHostNode, Body, Finish);
  }

  /// Holds back a thread that is far ahead of its host functions, since each
  /// costs the model time in the square of their number. Needs the lock.
  void awaitRoom();

private:
  void runAs(WorkTag Tag, FunctionRef<void()> Body, FunctionRef<void()> Finish);

  Backing &Store;
  /// How many may be pending before a thread that queues another waits.
  std::ptrdiff_t Room = 64;
};

} // namespace umguard

#endif
