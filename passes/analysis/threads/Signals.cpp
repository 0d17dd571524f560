#include "passes/analysis/threads/Signals.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace umguard {

/// `Waits` ends with the one that `Source` belongs to.
static Proof proofThrough(const SignalWait::Source &Source,
                          llvm::ArrayRef<SignalWait> Waits,
                          llvm::ArrayRef<Post> Posts, std::size_t From) {
  // Each path through a place makes a post, so places are counted.
  llvm::SmallDenseSet<ContextId> Earlier;
  bool Later = false;
  bool Plain = true;
  for (auto [Index, One] : llvm::enumerate(Posts)) {
    if (One.Channel != Source.Channel ||
        One.Stored.intersect(Source.Accepted).empty())
      continue;
    Later |= Index >= From;
    if (Index >= From) {
      Earlier.erase(One.At);
      continue;
    }
    Earlier.insert(One.At);
    Plain &=
        !One.InLongLoop && (Source.TakesOnePost ||
                            (One.Stored.single() && !Source.Accepted.full()));
  }
  if (!Later)
    return Earlier.empty() ? Proof::Unrelated : Proof::TooEarly;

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

Proof proofOf(llvm::ArrayRef<SignalWait> Waits, llvm::ArrayRef<Post> Posts,
              std::size_t From) {
  Proof Best = Proof::Unrelated;
  for (std::size_t Count = 1; Count <= Waits.size(); ++Count)
    for (const SignalWait::Source &Source : Waits[Count - 1].Sources)
      Best = std::max(
          Best, proofThrough(Source, Waits.take_front(Count), Posts, From));
  return Best;
}

} // namespace umguard
