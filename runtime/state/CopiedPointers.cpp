#include "runtime/state/CopiedPointers.h"

#include <cstring>

namespace umguard {

/// Each launch goes through them all.
static constexpr std::size_t MostCopiedPointers = 256;

std::vector<CopiedPointers::Slot> CopiedPointers::findIn(Range Source) {
  // The search ends this far behind the last pointer, so an array of numbers
  // costs little.
  constexpr std::uint64_t LongestStretch = 2 * KiB;

  std::vector<Slot> Found;
  std::uint64_t End = LongestStretch;
  for (std::uint64_t At = 0;
       At + sizeof(Address) <= std::min(End, Source.size()) &&
       Found.size() <= MostCopiedPointers;
       At += sizeof(Address)) {
    Address Word;
    std::memcpy(&Word, pointerTo(Source.Begin + At), sizeof Word);
    if (!looksLikePointer(Word) || !mayBeManaged(Word))
      continue;
    Found.push_back({At, Word});
    End = At + LongestStretch;
  }
  return Found;
}

void CopiedPointers::overwrite(Range To, std::span<const Slot> Slots,
                               AllocationTable &Memory) {
  Values.erase(Values.lower_bound(To.Begin), Values.lower_bound(To.End));
  for (const Slot &Each : Slots) {
    const Allocation *A = Memory.findPointee(Each.Value);
    if (!A || A->Freed)
      continue;
    if (Values.size() < MostCopiedPointers)
      Values[To.Begin + Each.Offset] = Each.Value;
    else
      Overflowed = true;
  }
}

void CopiedPointers::freed(const Allocation &A) {
  std::erase_if(Values, [&](const auto &Entry) {
    return A.Pages.contains(Entry.first) || A.Pages.contains(Entry.second);
  });
}

std::vector<PointerArgument>
CopiedPointers::givenTo(const LaunchSite &Site) const {
  static const Kernel &AnyKernel = *new Kernel;
  std::vector<PointerArgument> Words = Site.Arguments;
  if (Site.RunsKernels)
    for (const auto &[At, Value] : Values)
      Words.push_back({.Value = Value, .To = &AnyKernel, .Indirect = true});
  return Words;
}

} // namespace umguard
