// The catalogue of rewriting passes.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_PASSKIND_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_PASSKIND_H

#include <array>
#include <cstdint>
#include <string_view>

namespace umguard::rewrite {

enum class Pass : std::uint8_t {
  Attach,
  Sync,
  Pin,
  PinLarge,
  Guard,
  Prefetch,
  Advise,
  Discard,
  AttachHint,
};

struct PassInfo {
  Pass Id;
  std::string_view Name;
  bool OnByDefault;
  /// It removes findings, where the others only move data.
  bool Repairs;
};

/// In the order of `Pass`.
inline constexpr std::array<PassInfo, 9> AllPasses = {{
    {Pass::Attach, "attach", true, true},
    {Pass::Sync, "sync", true, true},
    {Pass::Pin, "pin", true, true},
    {Pass::PinLarge, "pin-large", false, true},
    {Pass::Guard, "guard", true, true},
    {Pass::Prefetch, "prefetch", true, false},
    {Pass::Advise, "advise", true, false},
    {Pass::Discard, "discard", false, false},
    {Pass::AttachHint, "attach-hint", false, false},
}};

inline const PassInfo &passInfo(Pass Id) {
  return AllPasses[static_cast<std::size_t>(Id)];
}

} // namespace umguard::rewrite

#endif
