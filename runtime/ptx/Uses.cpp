// All threads are tried at once. While that leaves the answer open, the box of
// threads is halved, down to single ones, which know their own indices.

#include "runtime/ptx/Uses.h"

#include <map>

namespace umguard::ptx {
namespace {

constexpr Roots TargetRoot = rootNumber(0);
constexpr unsigned FewRounds = 2, ManyRounds = 4096;

bool isWithin(Range Inner, Range Outer) { return Inner.within(Outer) == Inner; }

/// What the threads of one box may do with the target.
struct Survey : Exploration {
  bool Touches = false, SurelyTouches = false;
  /// They store a pointer to it, and they go through pointers from memory.
  bool Stores = false, Follows = false;
};

class Judge final : Listener {
public:
  Judge(const KnownLaunch &Known, const Target &Asked, Surroundings &Memory,
        std::int64_t &Steps)
      : Asked(Asked), Memory(Memory), Steps(Steps),
        Of(Known.withRoots([&](Address Word) { return rootOf(Word); })) {}

  Judgement run();

private:
  /// Where one instruction may write.
  struct Writes {
    Range Bytes;
    Roots Through = 0;
  };

  bool accessed(const Access &Use) override;
  std::optional<Value> contents(Address At, unsigned Bytes) override;

  Roots rootOf(Address Word);
  Survey survey(const ThreadBox &Threads, unsigned Rounds);
  bool isClear(const Survey &S) const;
  bool mayBeWritten(Range Bytes);
  void noteWrite(const Access &Use);
  void trustUnwrittenMemory();
  Use search();

  const Target &Asked;
  Surroundings &Memory;
  std::int64_t &Steps;
  /// By the start of the allocation.
  std::map<Address, Roots> KnownRoots;
  const Launch Of;

  Survey Present;
  /// Paths end where they are sure to touch the target.
  bool Searching = false;
  /// No path of the kernel gets to its end, so all of them prove nothing.
  bool Endless = false;
  bool TrustsMemory = false, AskedMemory = false;
  std::map<const Instruction *, Writes> Written;
  std::vector<Range> Trusted;
};

Roots Judge::rootOf(Address Word) {
  if (Asked.Pointers.contains(Word))
    return TargetRoot;
  const Range Allocation = Memory.allocationAt(Word);
  if (Allocation.empty())
    return 0;
  return KnownRoots
      .try_emplace(Allocation.Begin, rootNumber(KnownRoots.size() + 1))
      .first->second;
}

void Judge::noteWrite(const Access &Use) {
  const Range Bytes = Use.At.extent(Use.Bytes);
  Writes &All = Written.try_emplace(&Use.By, Writes{Bytes}).first->second;
  All.Bytes = {std::min(All.Bytes.Begin, Bytes.Begin),
               std::max(All.Bytes.End, Bytes.End)};
  All.Through |= Use.At.isWild() ? ~Roots(0) : Use.At.From;
}

bool Judge::accessed(const Access &Use) {
  Present.Stores |= Use.Writes && Use.Stored.From & TargetRoot;
  if (Use.Shared)
    return false;
  if (Use.Writes && !Searching)
    noteWrite(Use);
  const Range Bytes = Use.At.extent(Use.Bytes);
  if (!Bytes.overlaps(Asked.Bytes))
    return false;
  Present.Follows |= Use.At.isWild();
  const bool PointsThere = (Use.At.Anchored && Use.At.From == TargetRoot) ||
                           isWithin(Bytes, Asked.Pointers);
  Present.Touches |= PointsThere || Use.At.From & TargetRoot;
  // An index that is unknown is taken to stay within its allocation.
  const bool Surely =
      PointsThere && Use.Bytes != Value::Any &&
      (isWithin(Bytes, Asked.Bytes) || isWithin(Asked.Pointers, Asked.Bytes));
  Present.SurelyTouches |= Surely;
  return Surely && Searching;
}

bool Judge::mayBeWritten(Range Bytes) {
  const Roots Root = rootOf(Bytes.Begin);
  Steps -= Written.size() / 8;
  return std::ranges::any_of(Written, [&](const auto &Entry) {
    return Entry.second.Through & Root && Entry.second.Bytes.overlaps(Bytes);
  });
}

std::optional<Value> Judge::contents(Address At, unsigned Bytes) {
  if (!TrustsMemory || mayBeWritten(Range::sized(At, Bytes)))
    return std::nullopt;
  AskedMemory = true;
  const std::optional<std::uint64_t> Word = Memory.read(At, Bytes);
  if (!Word)
    return std::nullopt;
  if (!Searching)
    Trusted.push_back(Range::sized(At, Bytes));
  return Value::exactly(*Word).pointingTo(rootOf(*Word));
}

Survey Judge::survey(const ThreadBox &Threads, unsigned Rounds) {
  Present = {};
  const Exploration Done = explore(Of, Threads, *this, Rounds, Steps);
  static_cast<Exploration &>(Present) = Done;
  return Present;
}

bool Judge::isClear(const Survey &S) const {
  return S.Complete && !S.Touches && !(S.Follows && (S.Stores || Asked.Stored));
}

/// What memory holds counts only where no thread may write it. The writes in
/// turn depend on what is read, so this is repeated until the two agree.
void Judge::trustUnwrittenMemory() {
  TrustsMemory = true;
  Written.clear();
  do {
    Trusted.clear();
    TrustsMemory = survey(allThreads(Of), ManyRounds).Complete;
  } while (TrustsMemory && std::ranges::any_of(Trusted, [&](Range Bytes) {
             return mayBeWritten(Bytes);
           }));
}

Use Judge::search() {
  Searching = true;
  const ThreadBox All = allThreads(Of);
  ThreadBox Last;
  std::ranges::transform(All, Last.begin(), [](const Value &Index) {
    return Value::exactly(Index.Span);
  });
  // The lower half comes first, so the last thread would be slow to come up.
  std::vector<ThreadBox> Open = {All, Last};
  Survey Cleared;
  while (!Open.empty() && Steps > 0) {
    ThreadBox Box = Open.back();
    Open.pop_back();
    const Survey S = survey(Box, ManyRounds);
    if (S.SurelyTouches && S.Complete && !S.Ends && !(Endless && S.Forked))
      return Use::Surely;
    Value &Widest = *std::ranges::max_element(Box, {}, &Value::Span);
    if (isClear(S) || Widest.isExact()) {
      Cleared.Complete &= isClear(S);
      Cleared.Stores |= S.Stores;
      Cleared.Follows |= S.Follows;
      continue;
    }
    const std::uint64_t Low = Widest.Low, High = Low + Widest.Span;
    Widest = Value::between((Low + High) / 2 + 1, High);
    Open.push_back(Box);
    Widest = Value::between(Low, (Low + High) / 2);
    Open.push_back(Box);
  }
  return Open.empty() && isClear(Cleared) ? Use::Never : Use::Maybe;
}

Judgement Judge::run() {
  const Survey Whole = survey(allThreads(Of), FewRounds);
  if (isClear(Whole))
    return {Use::Never};
  Endless = Whole.Complete && !Whole.Ends;
  if (Whole.Complete) {
    // The search has to be left some steps.
    const std::int64_t Kept = Steps / 2;
    Steps -= Kept;
    trustUnwrittenMemory();
    Steps += Kept;
  }
  const Use Verdict = search();
  return {Verdict, AskedMemory};
}

} // namespace

Judgement judgeUse(const KnownLaunch &Of, const Target &Asked,
                   Surroundings &Memory, std::int64_t &Steps) {
  return Judge(Of, Asked, Memory, Steps).run();
}

} // namespace umguard::ptx
