#include "runtime/state/KernelCode.h"

#include "runtime/stacks/Frames.h"
#include "runtime/stacks/Routines.h"

namespace umguard {
namespace {

ptx::ParameterRole roleOf(const Kernel::Parameter &P) {
  switch (P.Kind) {
  case ParameterKind::Pointer:
  case ParameterKind::PointerToConst:
    return ptx::ParameterRole::Pointer;
  default:
    return ptx::ParameterRole::MayHoldPointers;
  }
}

Handling handlingOf(const ptx::Traffic &Of, ptx::Roots Root) {
  using enum Handling::Depth;
  auto Has = [&](ptx::Roots Set) { return (Set & Root) != 0; };
  return {.FromPtx = true,
          .Follows = Has(Of.FollowedDeep) ? Any
                     : Has(Of.Followed)   ? One
                                          : None,
          .Writes = Has(Of.Written),
          .WritesBeyond = Has(Of.WrittenBeyond),
          .Stored = Has(Of.Stored),
          .Copied = Has(Of.Copied),
          .CopiedBeyond = Has(Of.CopiedDeep),
          .StoredIn = Has(Of.StoredIn),
          .CopiedTo = Has(Of.CopiedTo)};
}

} // namespace

unsigned KernelCode::architectureOf(int Device) const {
  return 10 * Target.Devices[Device].Major + Target.Devices[Device].Minor;
}

void KernelCode::load(std::span<const Kernel *const> Kernels, int Device,
                      RuntimeLock &Held) {
  for (const Kernel *Code : Kernels)
    if (!Known.contains({Code, Device})) {
      withoutLock(Held,
                  [&] { Modules.ptxOf(Code->Handle, architectureOf(Device)); });
      find(*Code, Device);
    }
}

KernelCode::Entry &KernelCode::find(const Kernel &Code, int Device) {
  const auto [Place, IsNew] = Known.try_emplace({&Code, Device});
  Entry &Found = Place->second;
  if (!IsNew ||
      !(Found.In = Modules.ptxOf(Code.Handle, architectureOf(Device))))
    return Found;
  auto BytesOf = [](const Kernel::Parameter &P) {
    return Range::sized(P.Offset, P.Size);
  };
  if (const ptx::Function *Body = Found.In->find(Code.Symbol);
      Body &&
      std::ranges::equal(Body->Parameters, Code.Parameters, {}, {}, BytesOf))
    Found.Body = Body;
  return Found;
}

std::optional<ptx::KnownLaunch> KernelCode::describe(const KernelLaunch &Launch,
                                                     int Device) {
  const Entry &Found = find(*Launch.Code, Device);
  if (!Found.Body || std::ranges::count(Launch.Sizes, 0U) ||
      Launch.Arguments.empty() != Launch.Code->Parameters.empty())
    return std::nullopt;
  return ptx::KnownLaunch{*Found.In, *Found.Body, Launch.Arguments,
                          Launch.Sizes};
}

const ptx::Traffic *KernelCode::trafficOf(const Kernel &Code, int Device) {
  Entry &Found = find(Code, Device);
  if (Found.Body && !std::exchange(Found.Explored, true)) {
    std::vector<ptx::ParameterRole> Roles;
    std::ranges::transform(Code.Parameters, std::back_inserter(Roles), roleOf);
    Found.Traffic = ptx::trafficOf(*Found.In, *Found.Body, Roles);
  }
  return Found.Traffic ? &*Found.Traffic : nullptr;
}

void KernelCode::describeHandling(std::span<PointerArgument> Words, int Device,
                                  StackRef Calls) {
  for (PointerArgument &Word : Words) {
    if (!Word.To)
      continue;
    if (const ptx::Traffic *Of = trafficOf(*Word.To, Device)) {
      Word.How =
          handlingOf(*Of, Word.Parameter ? ptx::rootNumber(Word.Parameter - 1)
                                         : ptx::VariableRoot);
    } else {
      // It may store any pointer that it can get to. But a library leaves the
      // program's pointers as they are, and its own matter only within a call.
      Word.How.Stored = !isLibrarys(Calls);
    }
    // The program's own kernel may cast the const away.
    if (Word.Parameter && (Word.How.FromPtx || Word.How.Stored))
      Word.ReadOnly &= !Word.How.Writes;
  }
}

bool KernelCode::takesOnlyNumbers(StackRef Calls, RuntimeLock &Held) {
  if (const auto Found = OnNumbers.find(Calls); Found != OnNumbers.end())
    return Found->second;
  const bool Answer =
      withoutLock(Held, [&] { return isInRoutineOnNumbers(Calls); });
  return OnNumbers[Calls] = Answer;
}

bool KernelCode::followsPointers(std::span<const Kernel *const> Kernels,
                                 int Device, StackRef Calls,
                                 RuntimeLock &Held) {
  load(Kernels, Device, Held);
  return !takesOnlyNumbers(Calls, Held) &&
         std::ranges::any_of(Kernels, [&](const Kernel *Code) {
           const ptx::Traffic *Of = trafficOf(*Code, Device);
           return !Of || Of->Followed;
         });
}

bool KernelCode::isLibrarys(StackRef Calls) {
  const auto [Entry, IsNew] = FromLibrary.try_emplace(Calls);
  if (IsNew)
    Entry->second = passesThroughCudaLibrary(Calls);
  return Entry->second;
}

} // namespace umguard
