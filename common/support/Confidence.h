// How far a fact of the static analysis can be trusted.

#ifndef UMGUARD_COMMON_SUPPORT_CONFIDENCE_H
#define UMGUARD_COMMON_SUPPORT_CONFIDENCE_H

namespace umguard {

/// Two notions, which travel with values, paths and pending work.
///
/// A fact *must* hold if some run of the program makes it true. It only *may*
/// hold if the analysis merely cannot rule it out: after `p = table[i]` in a
/// loop of unknown length, `p` may be any element of the table.
///
/// A fact is *known* if it follows from the program and its input. It rests on
/// something *forgotten* if it depends on a value that the program determines
/// but the analysis has dropped, such as a `busy` flag in a large array. Either
/// outcome of a test of such a value may be impossible.
///
/// Only what must hold and is known becomes a finding. The rest becomes a gap.
class Confidence {
public:
  /// It must hold, and is known.
  constexpr Confidence() = default;
  static constexpr Confidence mustIf(bool Must) { return {Must, true}; }
  static constexpr Confidence knownIf(bool Known) { return {true, Known}; }
  static constexpr Confidence may() { return mustIf(false); }
  static constexpr Confidence forgotten() { return knownIf(false); }

  constexpr bool must() const { return Must; }
  constexpr bool known() const { return Known; }
  constexpr bool certain() const { return Must && Known; }

  /// The confidence that both facts hold.
  constexpr Confidence operator&(Confidence Other) const {
    return {Must && Other.Must, Known && Other.Known};
  }
  constexpr Confidence &operator&=(Confidence Other) {
    return *this = *this & Other;
  }
  constexpr bool operator==(const Confidence &) const = default;

private:
  constexpr Confidence(bool Must, bool Known) : Must(Must), Known(Known) {}

  bool Must = true;
  bool Known = true;
};

} // namespace umguard

#endif
