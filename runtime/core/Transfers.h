// Copies and memsets. A managed operand is always handed to the driver as the
// GPU's copy, so the driver never faults on a closed page.

#ifndef UMGUARD_RUNTIME_CORE_TRANSFERS_H
#define UMGUARD_RUNTIME_CORE_TRANSFERS_H

#include "runtime/core/Launches.h"
#include "runtime/core/Ordering.h"

#include <map>
#include <optional>
#include <span>

namespace umguard {

struct Operand {
  /// Which side the call says that the memory is on.
  enum class Side : std::uint8_t { Host, Device, Either };

  Address At = 0;
  std::uint64_t Bytes = 0;
  Side Declared = Side::Either;
  bool Write = false;
  /// Every one of the bytes is used.
  bool Dense = true;
  /// Set by `Transfers`, which then also makes `At` fit for the driver.
  bool Managed = false;
};

struct Transfer {
  StreamArgument On;
  bool Async = false;
  /// A memset has one. A copy has pairs: a destination, then its source.
  std::span<Operand> Operands;
};

class Transfers : Operation {
public:
  Transfers(State &Now, Observers &Rules, Ordering &Order, Launches &Submitter)
      : Operation(Now, Rules), Order(Order), Submitter(Submitter) {}

  cu::Result run(const Transfer &Work, Forward Start);

  /// Only sets `Managed` and `At`, for a copy that runs later, in a graph.
  void translate(Operand &O);
  /// The program's address for one that a graph's copy holds, if that is
  /// managed memory.
  std::optional<Address> managedAddress(Address InGraph);

private:
  cu::Result perform(const Transfer &Work, Forward Start);
  void followPointers(Address At, const Operand &To, const Operand *From,
                      StreamArgument On);
  bool admit(const Operand &O, Allocation &A, Stream On, TransferOperand &Use);
  cu::Result start(const Transfer &Work,
                   std::span<const TransferOperand> Managed, Forward Start);

  Ordering &Order;
  Launches &Submitter;
  /// The program's address for each that `translate` gave instead.
  std::map<Address, Address> OwnAddresses;
};

} // namespace umguard

#endif
