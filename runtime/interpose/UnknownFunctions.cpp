#include "runtime/interpose/UnknownFunctions.h"

#include "runtime/core/Process.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <mutex>
#include <utility>

namespace umguard {
namespace {

/// In ascending order.
constexpr std::string_view Harmless[] = {
#include "runtime/interpose/Harmless.def"
};
static_assert(std::ranges::is_sorted(Harmless));

struct Unknown {
  const std::string *Name = nullptr;
  void *Real = nullptr;
  std::atomic<bool> Listed = false;
};
constinit std::array<Unknown, 128> Slots;

void list(const std::string &Name) {
  processReporter().gap(GapKind::Unmodelled,
                        Name + ", which this release of umguard does not know",
                        captureStack());
}

/// The parameters are unknown. These cover all the registers that can hold an
/// argument, and more of the stack than any of the driver's functions uses.
template <std::size_t> using Integer = std::uint64_t;
template <std::size_t> using Floating = double;

template <std::size_t Slot, std::size_t... I>
cu::Result forward(Integer<I>... Integers, Floating<I>... Numbers,
                   Integer<I>... More, Integer<I>... Last) {
  Unknown &Function = Slots[Slot];
  if (!Function.Listed.exchange(true))
    list(*Function.Name);
  using Type = decltype(&forward<Slot, I...>);
  return reinterpret_cast<Type>(Function.Real)(Integers..., Numbers..., More...,
                                               Last...);
}

template <std::size_t... Slot>
void *forwarder(std::size_t Index, std::index_sequence<Slot...>) {
  static constexpr std::array All{&forward<Slot, 0, 1, 2, 3, 4, 5, 6, 7>...};
  return reinterpret_cast<void *>(All[Index]);
}

} // namespace

bool namesDriverFunction(const char *Symbol) {
  return Symbol && std::strncmp(Symbol, "cu", 2) == 0 &&
         std::isupper(Symbol[2]);
}

bool isHarmless(std::string_view Symbol) {
  return std::ranges::binary_search(Harmless,
                                    Symbol.substr(0, Symbol.find('_')));
}

void *listWhenCalled(const std::string &Name, void *Real) {
  static constinit std::mutex Lock;
  const std::lock_guard Guard(Lock);
  const auto Slot = std::ranges::find_if(Slots, [&](const Unknown &Function) {
    return !Function.Real || Function.Real == Real;
  });
  if (Slot == Slots.end()) {
    list(Name);
    return Real;
  }
  if (!Slot->Real) {
    Slot->Name = new std::string(Name);
    Slot->Real = Real;
  }
  return forwarder(Slot - Slots.begin(),
                   std::make_index_sequence<Slots.size()>());
}

} // namespace umguard
