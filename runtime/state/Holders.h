// The memory in which a kernel can find a pointer. A *holder* is an allocation
// of any kind, or a variable of device code.

#ifndef UMGUARD_RUNTIME_STATE_HOLDERS_H
#define UMGUARD_RUNTIME_STATE_HOLDERS_H

#include "runtime/state/BlockReader.h"
#include "runtime/state/PageableMemory.h"
#include "runtime/state/Protection.h"

#include <map>
#include <optional>

namespace umguard {

/// One of the first two is set, unless the pointer leads to no holder.
struct Holder {
  /// It may have been freed.
  Allocation *Managed = nullptr;
  const Block *Other = nullptr;
  Range Bytes = {};

  bool isLive() const { return Other || (Managed && !Managed->Freed); }
  bool isPinned() const { return Other && Other->Kind == BlockKind::Pinned; }
};

/// The caller serialises all use.
class Holders {
public:
  Holders(AllocationTable &Memory, Protection &Pages)
      : Memory(Memory), Pages(Pages) {}

  /// It must overlap no other.
  void add(const Block &New) { Blocks[New.Bytes.Begin] = New; }
  /// Forgets the blocks that overlap `Bytes`, and returns where they began.
  std::vector<Address> remove(Range Bytes);
  Holder find(Address Pointer);
  /// The ordinary host memory around a pointer that leads to no holder, as far
  /// as the next ones. Empty if there is none, and without `Pageable`.
  Range pageableAround(Address Pointer);
  /// Either of those.
  Range targetOf(Address Pointer) {
    const Range Held = find(Pointer).Bytes;
    return Held.empty() ? pageableAround(Pointer) : Held;
  }

  /// Hands the present contents of `Part` to `Visit`, piece by piece. False if
  /// some could not be read.
  bool read(const Holder &From, Range Part,
            FunctionRef<void(Range, const char *)> Visit);
  /// Some context is about to end.
  void forgetStreams() { Reader.forgetStreams(); }

  /// Set while pointers to ordinary host memory are looked for too.
  std::optional<PageableMemory> Pageable;

private:
  AllocationTable &Memory;
  Protection &Pages;
  BlockReader Reader;
  /// By their first address.
  std::map<Address, Block> Blocks;
};

} // namespace umguard

#endif
