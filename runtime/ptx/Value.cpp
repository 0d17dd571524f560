#include "runtime/ptx/Value.h"

namespace umguard::ptx {

Value Value::pointingTo(Roots Root) const {
  Value Pointer = *this;
  Pointer.From = Root;
  Pointer.Anchored = Root != 0;
  return Pointer;
}

Range Value::extent(std::uint64_t Bytes) const {
  if (Span > Any - Low)
    return {0, Any};
  return {Low, Range::sized(Low + Span, Bytes).End};
}

void Value::inherit(const Value &Other) {
  From |= Other.From;
  Loaded |= Other.Loaded;
  LoadedDeep |= Other.LoadedDeep;
}

Value Value::blurred() const {
  Value Blurred = unknown();
  Blurred.inherit(*this);
  return Blurred;
}

Value Value::shiftedBy(unsigned Bytes) const {
  if (Bytes == 0)
    return *this;
  Value Rest = isExact() && Bytes < 8 ? exactly(Low >> 8 * Bytes) : unknown();
  Rest.inherit(*this);
  return Rest;
}

bool Value::join(const Value &Other, bool Widen) {
  if (!Other.Defined || *this == Other)
    return false;
  if (!Defined) {
    *this = Other;
    return true;
  }
  // The span that an interval from the start of `First` needs to cover both.
  auto Covering = [](const Value &First, const Value &Second) {
    const std::uint64_t Distance = Second.Low - First.Low;
    return std::max(First.Span,
                    Distance + std::min(Second.Span, Any - Distance));
  };
  const Value Old = *this;
  const std::uint64_t FromOwn = Covering(Old, Other),
                      FromOther = Covering(Other, Old);
  if (FromOwn != Span) {
    Span = Widen ? Any : std::min(FromOwn, FromOther);
    Low = FromOwn <= FromOther ? Low : Other.Low;
  }
  inherit(Other);
  Anchored &= Other.Anchored;
  return *this != Old;
}

} // namespace umguard::ptx
