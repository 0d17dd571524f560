#include "passes/analysis/threads/Signals.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace umguard {

static bool fits(const Post &One, const SignalWait::Source &Source) {
  return One.Channel == Source.Channel &&
         !One.Stored.intersect(Source.Accepted).empty();
}

/// For a counter that several threads step. They may do so in any order, so the
/// number that each has stored says nothing. Absent for any other channel.
static std::optional<Proof> proofByCount(const SignalWait::Source &Source,
                                         llvm::ArrayRef<Post> Later,
                                         llvm::ArrayRef<Post> Rivals) {
  auto Steps = [&](const Post &One) {
    return One.Channel == Source.Channel && One.Does == Post::Counts;
  };
  if (llvm::none_of(Rivals, Steps) || llvm::none_of(Later, Steps))
    return std::nullopt;
  if (Source.NeedsLastStep == true && !Source.MayGiveUp)
    return Proof::Reached;
  return Source.NeedsLastStep == false && llvm::count_if(Later, Steps) == 1
             ? Proof::TooEarly
             : Proof::Ambiguous;
}

/// `Waits` ends with the one that `Source` belongs to.
static Proof proofThrough(const SignalWait::Source &Source,
                          llvm::ArrayRef<SignalWait> Waits,
                          llvm::ArrayRef<Post> Posts, std::size_t From,
                          llvm::ArrayRef<Post> Rivals) {
  if (const std::optional<Proof> Counted = proofByCount(
          Source, Posts.drop_front(std::min(From, Posts.size())), Rivals))
    return *Counted;
  // Each path through a place makes a post, so places are counted.
  llvm::SmallDenseSet<ContextId> Earlier;
  bool Later = false;
  bool Plain = true;
  auto AddEarlier = [&](const Post &One) {
    Earlier.insert(One.At);
    Plain &=
        !One.InLongLoop && (Source.TakesOnePost ||
                            (One.Stored.single() && !Source.Accepted.full()));
  };
  for (auto [Index, One] : llvm::enumerate(Posts)) {
    if (!fits(One, Source))
      continue;
    Later |= Index >= From;
    if (Index >= From)
      Earlier.erase(One.At);
    else
      AddEarlier(One);
  }
  if (!Later)
    return Earlier.empty() ? Proof::Unrelated : Proof::TooEarly;

  for (const Post &One : Rivals)
    if (fits(One, Source) &&
        (One.Does == Post::Notifies ? Source.TakesAnyonesPost
                                    : !One.Stored.single()))
      AddEarlier(One);
  // The flag may have been set already.
  if (const Post &First =
          *std::ranges::find(Posts, Source.Channel, &Post::Channel);
      First.Replaced && !Source.Accepted.full() &&
      Source.Accepted.contains(*First.Replaced))
    Earlier.insert(0);

  std::size_t Taken = 0;
  for (const SignalWait &One : Waits)
    if (llvm::any_of(One.Sources, [&](const SignalWait::Source &Other) {
          return Other.Channel == Source.Channel &&
                 Other.Accepted == Source.Accepted;
        })) {
      ++Taken;
      Plain &= !One.InLongLoop;
    }
  if (Taken > Earlier.size())
    return Source.MayGiveUp || Taken <= Earlier.size() + Source.Spare
               ? Proof::Ambiguous
               : Proof::Reached;
  return Plain ? Proof::TooEarly : Proof::Ambiguous;
}

/// Whether a rival's flag may end the wait instead, as in `while (!a && !b);`.
static bool hasAlternative(const SignalWait &Wait,
                           const SignalWait::Source &Source,
                           llvm::ArrayRef<Post> Rivals) {
  return Source.Accepted.contains(Range(0, 1)) &&
         llvm::any_of(Wait.Sources, [&](const SignalWait::Source &Other) {
           return &Other != &Source &&
                  llvm::any_of(Rivals, [&](const Post &One) {
                    return fits(One, Other);
                  });
         });
}

Proof proofOf(llvm::ArrayRef<SignalWait> Waits, llvm::ArrayRef<Post> Posts,
              std::size_t From, llvm::ArrayRef<Post> Rivals) {
  Proof Best = Proof::Unrelated;
  for (auto [Index, Wait] : llvm::enumerate(Waits))
    for (const SignalWait::Source &Source : Wait.Sources) {
      Proof Found = proofThrough(Source, Waits.take_front(Index + 1), Posts,
                                 From, Rivals);
      if (hasAlternative(Wait, Source, Rivals))
        Found = std::min(Found, Proof::Ambiguous);
      Best = std::max(Best, Found);
    }
  return Best;
}

} // namespace umguard
