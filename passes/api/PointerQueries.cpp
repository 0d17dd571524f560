// The calls that say what kind of memory a pointer leads to. Programs use them
// to choose between `cudaFree` and `free`, or between a copy and a plain read.

#include "passes/api/Effects.h"

#include <array>

namespace umguard::api {
namespace {

/// What a query answers for pageable, pinned, device and managed memory.
using Answers = std::array<std::int64_t, 4>;

constexpr Answers RuntimeMemoryTypes{0, 1, 2, 3};
constexpr Answers DriverMemoryTypes{0, 1, 2, 2};
constexpr Answers OnlyManaged{0, 0, 0, 1};
constexpr Answers OnlyPageableFails{InvalidValue, 0, 0, 0};

/// For a pointer of unknown kind, each query has one unknown answer.
Value answerFor(Call &C, const Answers &Known) {
  return C.math().map(C.arg(Role::Memory), [&](const Value &Pointer) {
    const MemoryKind Kind = C.Mem.memoryKind(C.S, Pointer);
    return Kind == MemoryKind::Unknown
               ? C.Values.derived(Digest(&Known, Pointer),
                                  {0, std::ranges::max(Known)})
               : Value::constant(Known[static_cast<std::size_t>(Kind) - 1]);
  });
}

bool isSeenByBothSides(Call &C) {
  const MemoryKind Kind = C.Mem.memoryKind(C.S, C.arg(Role::Memory));
  return Kind == MemoryKind::Managed || Kind == MemoryKind::Pinned;
}

/// Stores the value of a `CUpointer_attribute`.
void storeAttribute(Call &C, const Value &Attribute, const Value &Into) {
  constexpr std::int64_t MemoryType = 2;
  constexpr std::int64_t DevicePointer = 3;
  constexpr std::int64_t HostPointer = 4;
  constexpr std::int64_t IsManaged = 8;
  const std::int64_t Which = C.S.Path.constant(Attribute).value_or(0);
  if (Which == MemoryType || Which == IsManaged)
    C.Mem.store(
        C.S, Into,
        answerFor(C, Which == IsManaged ? OnlyManaged : DriverMemoryTypes), 4);
  else if ((Which == DevicePointer || Which == HostPointer) &&
           isSeenByBothSides(C))
    C.Mem.store(C.S, Into, C.arg(Role::Memory));
  else
    C.Mem.havoc(C.S, Into, PointerSize);
}

} // namespace

/// A `cudaPointerAttributes` holds the type, the device, and the addresses on
/// the device and on the host.
void handlePointerAttributes(Call &C) {
  C.Mem.havoc(C.S, C.arg(Role::Output), 3 * PointerSize);
  C.output(answerFor(C, RuntimeMemoryTypes), 4);
  if (isSeenByBothSides(C))
    for (std::int64_t Offset : {PointerSize, 2 * PointerSize})
      C.Mem.storeAt(C.S, C.arg(Role::Output), Offset, C.arg(Role::Memory));
}

void handlePointerAttribute(Call &C) {
  C.write(C.index(Role::Output), Value::constant(4));
  storeAttribute(C, C.arg(Role::Value), C.arg(Role::Output));
  C.Result = answerFor(C, OnlyPageableFails);
}

/// The attributes, and the places for their values, come in arrays.
void handlePointerAttributeList(Call &C) {
  const Range Count = C.S.Path.range(C.arg(Role::Count));
  for (std::int64_t I = 0;
       I < std::min<std::int64_t>(Count.high(), most(Limit::BatchSize)); ++I)
    if (const Value Into =
            C.Mem.loadAt(C.S, C.arg(Role::Output), I * PointerSize);
        C.Values.holdsAddress(Into))
      storeAttribute(C, C.Mem.loadAt(C.S, C.arg(Role::Value), I * 4, 4), Into);
}

} // namespace umguard::api
