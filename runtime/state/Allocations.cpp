#include "runtime/state/Allocations.h"

namespace umguard {

static constexpr std::size_t MaxQuarantined = 4096;
static constexpr std::uint64_t MaxQuarantinedMemory = 16 * MiB;
static constexpr std::uint64_t MaxQuarantinedAddresses = 64 * GiB;

Allocation &AllocationTable::add(Space Pages, std::uint64_t Bytes,
                                 const Placement &Where, CallSite Allocated) {
  Allocation &A = All[Pages.Pages.Begin];
  static_cast<Space &>(A) = std::move(Pages);
  A.Memory = {++LastId, static_cast<AttachKind>(Where.Flags)};
  A.Bytes = Range::sized(A.Pages.Begin, Bytes);
  A.Where = Where;
  A.Allocated = Allocated;
  LiveBytes[Where.Device] += Bytes;
  ++LiveCount;
  return A;
}

Allocation *AllocationTable::find(Address At) {
  const auto Next = All.upper_bound(At);
  if (Next == All.begin())
    return nullptr;
  Allocation &A = std::prev(Next)->second;
  return A.Pages.contains(At) ? &A : nullptr;
}

Allocation *AllocationTable::findPointee(Address Pointer) {
  Allocation *A = find(Pointer);
  A = A ? A : find(Pointer - 1);
  return A && Pointer <= A->Bytes.End ? A : nullptr;
}

std::vector<Allocation *> AllocationTable::live() {
  std::vector<Allocation *> Live;
  for (auto &[Start, A] : All)
    if (!A.Freed)
      Live.push_back(&A);
  return Live;
}

void AllocationTable::markFreed(Allocation &A, CallSite By) {
  A.Freed = By;
  unlist(A);
  LiveBytes[A.Where.Device] -= A.Bytes.size();
  --LiveCount;
}

std::vector<Allocation> AllocationTable::quarantine(Allocation &A) {
  auto Held = [&](const Allocation &Of) -> std::uint64_t & {
    return Of.Shared ? QuarantinedMemory : QuarantinedAddresses;
  };
  Quarantined.push_back(&A);
  Held(A) += A.Pages.size();
  std::vector<Allocation> Expired;
  while (Quarantined.size() > 1 &&
         (Quarantined.size() > MaxQuarantined ||
          QuarantinedMemory > MaxQuarantinedMemory ||
          QuarantinedAddresses > MaxQuarantinedAddresses)) {
    Allocation &Oldest = *Quarantined.front();
    Quarantined.pop_front();
    Forgot = true;
    Held(Oldest) -= Oldest.Pages.size();
    Expired.push_back(extract(Oldest));
  }
  return Expired;
}

Allocation AllocationTable::extract(Allocation &A) {
  unlist(A);
  return std::move(All.extract(A.Pages.Begin).mapped());
}

void AllocationTable::list(Allocation &A, HandleId Under) {
  if (A.ListedUnder == Under)
    return;
  unlist(A);
  A.ListedUnder = Under;
  Listed.emplace(Under, &A);
}

void AllocationTable::unlist(Allocation &A) {
  if (A.ListedUnder)
    Listed.erase({*A.ListedUnder, &A});
  A.ListedUnder.reset();
}

void AllocationTable::takeListed(HandleId Under,
                                 std::vector<Allocation *> &Out) {
  for (auto It = Listed.lower_bound({Under, nullptr});
       It != Listed.end() && It->first == Under; It = Listed.erase(It)) {
    It->second->ListedUnder.reset();
    Out.push_back(It->second);
  }
}

} // namespace umguard
