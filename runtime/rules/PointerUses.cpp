#include "runtime/rules/PointerUses.h"

#include <bit>
#include <cstring>

namespace umguard {
namespace {

/// Memory as the launch in flight will find it, read a page at a time.
class SettledMemory final : public ptx::Surroundings {
public:
  /// The kernels of a graph change what those behind them find.
  SettledMemory(StoredPointers &Stored, bool Readable)
      : Stored(Stored), Readable(Readable) {}

  Range allocationAt(Address Word) override { return Stored.targetOf(Word); }

  std::optional<std::uint64_t> read(Address At, unsigned Bytes) override {
    constexpr std::size_t MostPieces = 1024;
    const Holder Of = Readable ? Stored.holderOf(At) : Holder();
    const Range Piece = Range::sized(At, 1).widened(4 * KiB).within(Of.Bytes);
    // A kernel may write a variable or a mapping under another name.
    if (!Piece.contains(At) || At + Bytes > Piece.End ||
        (Of.Other && Of.Other->Kind == BlockKind::Mapping))
      return std::nullopt;
    const auto [Entry, IsNew] = Pieces.try_emplace(Piece.Begin);
    if (IsNew && Pieces.size() <= MostPieces)
      Entry->second = Stored.settledContents(Of, Piece, Own);
    if (Entry->second.empty())
      return std::nullopt;
    std::uint64_t Word = 0;
    std::memcpy(&Word, &Entry->second[At - Piece.Begin], Bytes);
    return Word;
  }

private:
  StoredPointers &Stored;
  const bool Readable;
  Allowance Own;
  std::map<Address, std::vector<char>> Pieces;
};

} // namespace

ptx::Use PointerUses::judge(const LaunchSite &Site, const KernelLaunch &Launch,
                            const ptx::Target &Asked) {
  constexpr std::int64_t OwnSteps = 1 << 15, MostSpareSteps = 1 << 22;
  constexpr std::size_t MostRemembered = 16;

  const std::optional<ptx::KnownLaunch> Code =
      Now.Code.describe(Launch, Site.On.Device);
  if (!Code)
    return ptx::Use::Maybe;
  std::vector<Remembered> &Earlier = Known[{Launch.Code, Asked.Stored}];
  for (const Remembered &Each : Earlier)
    if (Each.Launch == Launch && Each.Pointers == Asked.Pointers &&
        Each.Bytes == Asked.Bytes)
      return Each.Verdict;

  const std::int64_t Lent = std::min(SpareSteps, MostSpareSteps);
  std::int64_t Steps = OwnSteps + Lent;
  SettledMemory Memory(Now.Stored, Site.Code);
  const ptx::Judgement Found = ptx::judgeUse(*Code, Asked, Memory, Steps);
  SpareSteps -= std::clamp<std::int64_t>(Lent - Steps, 0, Lent);
  if (!Found.AskedMemory) {
    if (Earlier.size() == MostRemembered)
      Earlier.erase(Earlier.begin());
    Earlier.push_back({Launch, Asked.Pointers, Asked.Bytes, Found.Verdict});
  }
  return Found.Verdict;
}

ptx::Use PointerUses::of(const LaunchSite &Site, const PointerArgument &Word,
                         ptx::Target Asked) {
  // A copy or a memset uses its operands.
  if (!Word.To)
    return Word.Declared ? ptx::Use::Surely : ptx::Use::Maybe;
  // A line that is listed already is tried again ever more rarely.
  constexpr unsigned MostTries = 8;
  if (LeftOpen[Site.Tag] >= MostTries && !std::has_single_bit(Site.Runs))
    return ptx::Use::Maybe;

  // One kernel of a graph may store the pointer for another.
  auto IsStored = [&] {
    const ptx::Traffic *Does = Now.Code.trafficOf(*Word.To, Site.On.Device);
    return !Does || Does->Stored & ptx::rootNumber(Word.Parameter - 1);
  };
  Asked.Stored = Word.Indirect || (Site.Launches.size() > 1 && IsStored());
  ptx::Use Strongest = ptx::Use::Never;
  for (const KernelLaunchRef &Launch : Site.Launches)
    if (Launch->Code == Word.To || Asked.Stored)
      Strongest = std::max(Strongest, judge(Site, *Launch, Asked));
  LeftOpen[Site.Tag] += Strongest == ptx::Use::Maybe;
  return Strongest;
}

} // namespace umguard
