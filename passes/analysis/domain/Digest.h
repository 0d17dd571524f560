// Names for things that are derived from other things.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_DIGEST_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_DIGEST_H

#include "passes/analysis/domain/Value.h"

#include <cstdint>

namespace umguard {

/// A 63-bit hash that stands for its inputs, so that the same operation on the
/// same operands gets the same name. The chance that two of ten million collide
/// is about 1 in 200,000.
class Digest {
public:
  template <typename... Parts> explicit Digest(const Parts &...All) {
    (add(All), ...);
  }
  void add(std::uint64_t Word) {
    Bits = (Bits ^ Word) * 0x9e3779b97f4a7c15;
    Bits = (Bits ^ (Bits >> 29)) * 0xbf58476d1ce4e5b9;
    Bits ^= Bits >> 32;
  }
  void add(const void *Pointer) {
    add(reinterpret_cast<std::uintptr_t>(Pointer));
  }
  void add(const Digest &Other) { add(Other.Bits); }
  void add(const Value &V) {
    add((std::uint64_t{V.Base} << 32) | V.Symbol);
    add((static_cast<std::uint64_t>(V.Scale) << 8) | V.Is);
    add(V.Offset);
  }
  std::uint64_t key() const { return Bits >> 1; }

private:
  std::uint64_t Bits = 0x243f6a8885a308d3;
};

} // namespace umguard

#endif
