#include "runtime/state/Holders.h"

#include "runtime/state/Reachability.h"

namespace umguard {

std::vector<Address> Holders::remove(Range Bytes) {
  std::vector<Address> Removed;
  for (auto Next = Blocks.lower_bound(Bytes.End);
       Next != Blocks.begin() &&
       std::prev(Next)->second.Bytes.overlaps(Bytes);) {
    Removed.push_back(std::prev(Next)->first);
    Blocks.erase(std::prev(Next));
  }
  return Removed;
}

Holder Holders::find(Address Pointer) {
  if (Allocation *A = pointee(Memory, {.Value = Pointer}))
    return {A, nullptr, A->Bytes};
  // Most words are numbers, far from any block.
  if (Blocks.empty() || Pointer < Blocks.begin()->first ||
      Pointer > Blocks.rbegin()->second.Bytes.End)
    return {};
  const Block &Below = std::prev(Blocks.upper_bound(Pointer))->second;
  return Pointer <= Below.Bytes.End ? Holder{nullptr, &Below, Below.Bytes}
                                    : Holder();
}

Range Holders::pageableAround(Address Pointer) {
  Range Around = Pageable ? Pageable->around(Pointer) : Range();
  if (Around.empty())
    return {};
  const auto Above = Blocks.upper_bound(Pointer);
  if (Above != Blocks.end())
    Around.End = std::min(Around.End, Above->first);
  // A pointer just past a block is the block's.
  if (Above != Blocks.begin())
    Around.Begin =
        std::max(Around.Begin, std::prev(Above)->second.Bytes.End + 1);
  return Around.contains(Pointer) ? Around : Range();
}

bool Holders::read(const Holder &From, Range Part,
                   FunctionRef<void(Range, const char *)> Visit) {
  if (From.Other)
    return Reader.read({Part, From.Other->Kind, From.Other->Owner}, Visit);
  const char *Data = Pages.peek(*From.Managed, Part);
  if (Data)
    Visit(Part, Data);
  return Data;
}

} // namespace umguard
