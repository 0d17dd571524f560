#include "runtime/state/Reachability.h"

#include "runtime/support/FunctionRef.h"

#include <cstring>
#include <map>
#include <set>

namespace umguard {
namespace {

/// Visits what looks like a pointer in `Part` of `A`, which `Outer` leads to.
void forEachPointerIn(Allocation &A, Range Part, const PointerArgument &Outer,
                      FunctionRef<void(const PointerArgument &)> Visit) {
  Part = Part.within(A.Bytes);
  Part.Begin = roundUp(Part.Begin, sizeof(Address));
  const char *View = Part.empty() ? nullptr : A.In->view(Part.Begin);
  for (std::uint64_t At = 0; View && At + sizeof(Address) <= Part.size();
       At += sizeof(Address)) {
    Address Word;
    std::memcpy(&Word, View + At, sizeof Word);
    if (looksLikePointer(Word))
      Visit({.Value = Word,
             .To = Outer.To,
             .Parameter = Outer.Parameter,
             .Indirect = true});
  }
}

} // namespace

Allocation *pointee(AllocationTable &Memory, const PointerArgument &Word) {
  return mayBeManaged(Word.Value) ? Memory.findPointee(Word.Value) : nullptr;
}

std::vector<PointerArgument>
reachableFrom(AllocationTable &Memory,
              std::span<const PointerArgument> Arguments) {
  // The search of an allocation ends at the first window without a pointer, so
  // an array of numbers costs one window.
  constexpr std::uint64_t Window = 16 * KiB;

  std::vector<PointerArgument> Found;
  std::map<Allocation *, std::size_t> Indices;
  bool AnyManaged = false;
  auto Follow = [&](const PointerArgument &Word) {
    Allocation *A = pointee(Memory, Word);
    AnyManaged |= A != nullptr;
    if (!A || A->Freed)
      return;
    if (const auto [Known, IsNew] = Indices.emplace(A, Found.size()); IsNew)
      Found.push_back(Word);
    else
      Found[Known->second].ReadOnly &= Word.ReadOnly;
  };
  std::ranges::for_each(Arguments, Follow);
  for (std::size_t I = 0; I < Found.size(); ++I) {
    const PointerArgument Outer = Found[I];
    Allocation &A = *pointee(Memory, Outer);
    AnyManaged = true;
    for (Address At = A.Bytes.Begin; AnyManaged && At < A.Bytes.End;
         At += Window) {
      AnyManaged = false;
      forEachPointerIn(A, Range::sized(At, Window), Outer, Follow);
    }
  }
  return Found;
}

std::vector<PointerArgument>
withMembers(AllocationTable &Memory,
            std::span<const PointerArgument> Arguments) {
  constexpr std::uint64_t ObjectBytes = 256;
  constexpr std::size_t MostWords = 512;

  std::vector<PointerArgument> Words(Arguments.begin(), Arguments.end());
  std::set<Address> Seen;
  for (std::size_t I = 0; I < Words.size() && Words.size() < MostWords; ++I) {
    const PointerArgument Outer = Words[I];
    Allocation *A = pointee(Memory, Outer);
    if (A && !A->Freed && Seen.insert(Outer.Value).second)
      forEachPointerIn(
          *A, Range::sized(Outer.Value, ObjectBytes), Outer,
          [&](const PointerArgument &Word) { Words.push_back(Word); });
  }
  return Words;
}

} // namespace umguard
