#include "runtime/state/HeldPointers.h"

#include <cstring>
#include <set>

namespace umguard {

static constexpr std::uint64_t ChunkBytes = 256;

/// False if no word of the chunk looks like a pointer. It has no branches, so
/// that arrays of numbers pass about as fast as they can be loaded.
static bool mayHoldPointer(const char *Chunk) {
  using Pair [[gnu::vector_size(16)]] = std::uint64_t;
  Pair Signs = {};
#pragma GCC unroll 16
  for (std::size_t At = 0; At < ChunkBytes; At += sizeof(Pair)) {
    Pair Words;
    std::memcpy(&Words, Chunk + At, sizeof Words);
    // The first is negative below 2^48, and the second unless below 2^16.
    const Pair High = Words >> 16;
    Signs |= (High - (std::uint64_t(1) << 32)) & -High;
  }
  return (Signs[0] | Signs[1]) >> 63;
}

bool HeldPointers::scan(Range Part, const char *Data, Holders &Targets) {
  // In a long table, one pointer from a page to a holder stands for its
  // neighbours to the same.
  constexpr std::size_t LongTable = 256;
  const std::uint64_t Page = pageSize();
  std::map<Address, Address> Found;
  Range Previous;
  for (Address At = Part.Begin; At + sizeof(Address) <= Part.End;
       At += sizeof(Address)) {
    while ((At - Part.Begin) % ChunkBytes == 0 &&
           At + ChunkBytes + sizeof(Address) <= Part.End &&
           !mayHoldPointer(Data + (At - Part.Begin)))
      At += ChunkBytes;
    Address Word;
    std::memcpy(&Word, Data + (At - Part.Begin), sizeof Word);
    if (!looksLikePointer(Word))
      continue;
    if (Found.size() >= LongTable && Previous.contains(Word) &&
        (At ^ Found.rbegin()->first) < Page) {
      Thinned = true;
    } else if (const Range To = Targets.targetOf(Word); !To.empty()) {
      Found.emplace_hint(Found.end(), At, Word);
      Previous = To;
    }
  }
  const auto First = Pointers.lower_bound(Part.Begin),
             Last = Pointers.lower_bound(Part.End);
  if (std::equal(First, Last, Found.begin(), Found.end()))
    return false;
  Pointers.erase(First, Last);
  Pointers.merge(Found);
  ++Revision;
  return true;
}

void HeldPointers::replace(Range Part, const char *Data, std::uint64_t Time,
                           Holders &Targets) {
  for (auto Old = Pointers.lower_bound(Part.Begin);
       Old != Pointers.end() && Old->first < Part.End; ++Old)
    Former[Old->second] = Time;
  if (Former.size() > MostPossible) {
    Former.clear();
    LastLoss = Time;
  }
  overwrite(Time);
  scan(Part, Data, Targets);
  Outdated = false;
  LastCopy = Time;
  // If it has to be read all the same, that must not get ahead of the copy.
  if (Possible || Latest != Copy::Landed) {
    Latest = Copy::Queued;
    LastWrite = Time;
  }
}

void HeldPointers::noteFleeting(Holders &Targets) {
  if (!Possible || Possible->empty())
    return;
  if (Possible->size() + Fleeting.size() > MostPossible) {
    Fleeting.clear();
    LastBlindLoss = LastErasure;
    return;
  }
  std::set<Address> Present;
  for (const auto &[At, Value] : Pointers)
    Present.insert(Targets.targetOf(Value).Begin);
  for (const PointerArgument &Word : *Possible)
    if (Word.How.Stored && !Present.contains(Word.Value))
      Fleeting[Word.Value] = LastErasure;
}

} // namespace umguard
