// A value for every address, stored as runs.

#ifndef UMGUARD_RUNTIME_SUPPORT_RANGEMAP_H
#define UMGUARD_RUNTIME_SUPPORT_RANGEMAP_H

#include "runtime/support/Range.h"

#include <iterator>
#include <map>

namespace umguard {

/// Every address starts with `T{}`. Equal neighbours are always joined.
template <typename T> class RangeMap {
public:
  const T &at(Address At) const {
    return std::prev(Runs.upper_bound(At))->second;
  }

  /// The addresses around `At` that have its value.
  Range runAt(Address At) const {
    const auto Next = Runs.upper_bound(At);
    return {std::prev(Next)->first,
            Next == Runs.end() ? ~Address(0) : Next->first};
  }

  /// Calls `Visit(Range, const T &)` for each run in `Part`, lowest first.
  template <typename Fn> void forEach(Range Part, Fn Visit) const {
    for (auto It = std::prev(Runs.upper_bound(Part.Begin)); !Part.empty();) {
      const T &Value = It->second;
      const Address End =
          ++It == Runs.end() ? Part.End : std::min(It->first, Part.End);
      Visit(Range{Part.Begin, End}, Value);
      Part.Begin = End;
    }
  }

  /// Calls `Change(Range, T &)` for each run in `Part`, lowest first.
  template <typename Fn> void update(Range Part, Fn Change) {
    if (Part.empty())
      return;
    const auto First = split(Part.Begin);
    const auto Last = split(Part.End);
    for (auto It = First; It != Last; ++It)
      Change(Range{It->first, std::next(It)->first}, It->second);
    for (auto It = First, Stop = std::next(Last); It != Stop;) {
      const bool Repeats =
          It != Runs.begin() && std::prev(It)->second == It->second;
      It = Repeats ? Runs.erase(It) : std::next(It);
    }
  }

  void assign(Range Part, const T &Value) {
    if (at(Part.Begin) != Value || runAt(Part.Begin).End < Part.End)
      update(Part, [&](Range, T &Old) { Old = Value; });
  }

  /// The number of addresses at which the value changes.
  std::size_t boundaries() const { return Runs.size() - 1; }

private:
  auto split(Address At) { return Runs.try_emplace(At, at(At)).first; }

  /// Each value holds up to the next key.
  std::map<Address, T> Runs{{0, T{}}};
};

} // namespace umguard

#endif
