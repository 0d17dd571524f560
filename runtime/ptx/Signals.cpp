#include "runtime/ptx/Signals.h"

#include <map>

namespace umguard::ptx {
namespace {

class SignalFinder final : public Listener {
public:
  SignalFinder(Range Bytes, Roots Root) : Bytes(Bytes), Root(Root) {}

  bool accessed(const Access &Use) override {
    if (Use.Shared)
      return false;
    const Roots Through = Use.At.isWild() ? ~Roots(0) : Use.At.From;
    const bool Hits =
        Through & Root && Use.At.extent(Use.Bytes).overlaps(Bytes);
    if (Use.Writes) {
      Writes &Kind = Use.By.Synchronises || Use.Fenced ? Marked
                     : Use.By.Op == Opcode::Atomic     ? Atomic
                                                       : Plain;
      Kind.Through |= Through;
      Kind.Hit |= Hits;
      Releases |= Use.By.has("release") || Use.By.has("acq_rel");
    }
    if (Use.Reads && Hits)
      Reads[&Use.By] += Use.By.Synchronises && Use.At.isExact();
    return false;
  }

  Signals conclude(bool Fences) const {
    Signals Found{.Publishes = Fences || Releases};
    // With nothing behind it, a fence is there to flush what lies before it.
    for (const auto &[Kind, IsSignal] :
         {std::pair(Marked, true),
          {Atomic, Fences},
          {Plain, Fences && !Marked.Through && !Atomic.Through}}) {
      (IsSignal ? Found.Signalled : Found.Written) |= Kind.Hit;
      Found.Through |= IsSignal ? Kind.Through : 0;
    }
    for (const auto &[By, Times] : Reads) {
      Found.Awaited |= Times > 1;
      Found.Read |= Times == 0;
    }
    return Found;
  }

private:
  struct Writes {
    Roots Through = 0;
    bool Hit = false;
  };

  const Range Bytes;
  const Roots Root;
  Writes Marked, Atomic, Plain;
  bool Releases = false;
  /// How often each instruction that reads the bytes does so as a signal.
  std::map<const Instruction *, unsigned> Reads;
};

} // namespace

std::optional<Signals> signalsOf(const Launch &Of, Range Bytes, Roots Root) {
  constexpr unsigned Rounds = 256;
  std::int64_t Steps = 1 << 22;
  SignalFinder Finder(Bytes, Root);
  const Exploration Done = explore(Of, allThreads(Of), Finder, Rounds, Steps);
  return Done.Complete ? std::optional(Finder.conclude(Done.Fences))
                       : std::nullopt;
}

} // namespace umguard::ptx
