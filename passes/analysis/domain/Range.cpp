#include "passes/analysis/domain/Range.h"

#include <algorithm>
#include <bit>

namespace umguard {
namespace {

__extension__ using Wide = __int128;
constexpr Wide Window = 64;
/// Far enough out to stay so when it is divided by any scale.
constexpr Wide Infinity = Wide{1} << 110;

Wide widen(std::int64_t Bound) {
  if (Bound == Range::Min)
    return -Infinity;
  return Bound == Range::Max ? Infinity : Bound;
}

std::int64_t narrow(Wide V) {
  return static_cast<std::int64_t>(std::clamp<Wide>(V, Range::Min, Range::Max));
}

Wide floorDivide(Wide A, Wide B) { return (A / B) - (A % B < 0 ? 1 : 0); }

} // namespace

template <typename Visitor> void Range::forEachHole(Visitor Visit) const {
  for (std::uint64_t Rest = Holes; Rest; Rest &= Rest - 1)
    Visit(FirstHole + std::countr_zero(Rest));
}

std::vector<std::int64_t> Range::holes() const {
  std::vector<std::int64_t> All;
  forEachHole([&](std::int64_t V) { All.push_back(V); });
  return All;
}

bool Range::contains(std::int64_t V) const {
  const Wide Bit = Wide{V} - FirstHole;
  return V >= Low && V <= High &&
         (Bit < 0 || Bit >= Window || !((Holes >> Bit) & 1));
}

bool Range::contains(const Range &Other) const {
  bool Covered = Low <= Other.Low && Other.High <= High;
  forEachHole([&](std::int64_t V) { Covered &= !Other.contains(V); });
  return Covered || Other.empty();
}

Range Range::without(std::int64_t V) const {
  if (!contains(V))
    return *this;
  if (Low == High)
    return none();
  if (V == Low)
    return intersect({V + 1, High});
  if (V == High)
    return intersect({Low, V - 1});
  Range Result = *this;
  const Wide Bit = Wide{V} - FirstHole;
  if (!Holes || (Bit < 0 && -Bit <= std::countl_zero(Holes))) {
    Result.Holes = Holes ? (Holes << -Bit) | 1 : 1;
    Result.FirstHole = V;
  } else if (Bit > 0 && Bit < Window) {
    Result.Holes |= std::uint64_t{1} << Bit;
  }
  return Result;
}

Range Range::intersect(const Range &Other) const {
  Range Result(std::max(Low, Other.Low), std::min(High, Other.High));
  if (!Holes && !Other.Holes)
    return Result.empty() ? none() : Result;
  auto InBoth = [&](std::int64_t V) {
    return contains(V) && Other.contains(V);
  };
  while (!Result.empty() && !InBoth(Result.Low))
    ++Result.Low;
  while (!Result.empty() && !InBoth(Result.High))
    --Result.High;
  auto Punch = [&](std::int64_t V) { Result = Result.without(V); };
  forEachHole(Punch);
  Other.forEachHole(Punch);
  return Result.empty() ? none() : Result;
}

Range Range::unite(const Range &Other) const {
  if (empty() || Other.empty())
    return empty() ? Other : *this;
  Range Result(std::min(Low, Other.Low), std::max(High, Other.High));
  auto Punch = [&](std::int64_t V) {
    if (!contains(V) && !Other.contains(V))
      Result = Result.without(V);
  };
  forEachHole(Punch);
  Other.forEachHole(Punch);
  const std::int64_t GapLow = std::min(High, Other.High);
  const std::int64_t GapHigh = std::max(Low, Other.Low);
  if (Wide{GapHigh} - GapLow <= Window)
    for (std::int64_t V = GapLow; V < GapHigh; ++V)
      Punch(V);
  return Result;
}

bool Range::unitesExactly(const Range &Other) const {
  const Range Both = unite(Other);
  bool IsExact = true;
  auto Check = [&](std::int64_t V) {
    IsExact &= contains(V) || Other.contains(V) || !Both.contains(V);
  };
  forEachHole(Check);
  Other.forEachHole(Check);
  for (Wide V = Wide{std::min(High, Other.High)} + 1;
       IsExact && V < std::max(Low, Other.Low); ++V)
    Check(narrow(V));
  return IsExact;
}

Range Range::image(std::int64_t Scale, std::int64_t Offset) const {
  if (empty() || (Scale == 1 && Offset == 0))
    return *this;
  auto Map = [&](std::int64_t V) {
    if (V == Min || V == Max)
      return (V == Max) == (Scale > 0) ? Max : Min;
    return narrow((Wide{V} * Scale) + Offset);
  };
  Range Result(std::min(Map(Low), Map(High)), std::max(Map(Low), Map(High)));
  forEachHole([&](std::int64_t V) { Result = Result.without(Map(V)); });
  return Result;
}

Range Range::preimage(std::int64_t Scale, std::int64_t Offset) const {
  if (empty() || (Scale == 1 && Offset == 0))
    return *this;
  Wide From = widen(Low) - Offset;
  Wide To = widen(High) - Offset;
  Wide Step = Scale;
  if (Step < 0) {
    std::swap(From, To);
    From = -From;
    To = -To;
    Step = -Step;
  }
  Range Result(narrow(-floorDivide(-From, Step)),
               narrow(floorDivide(To, Step)));
  forEachHole([&](std::int64_t V) {
    if ((Wide{V} - Offset) % Scale == 0)
      Result = Result.without(narrow((Wide{V} - Offset) / Scale));
  });
  return Result.empty() ? none() : Result;
}

Range Range::operator+(const Range &Other) const {
  if (empty() || Other.empty())
    return none();
  return {Low == Min || Other.Low == Min ? Min : narrow(Wide{Low} + Other.Low),
          High == Max || Other.High == Max ? Max
                                           : narrow(Wide{High} + Other.High)};
}

} // namespace umguard
