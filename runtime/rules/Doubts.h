// Whether a kernel can get to an allocation may depend on a pointer that other
// pending work has yet to store. Such a question is kept until the kernel has
// ended, and is then answered from what its memory holds.

#ifndef UMGUARD_RUNTIME_RULES_DOUBTS_H
#define UMGUARD_RUNTIME_RULES_DOUBTS_H

#include "runtime/rules/Observer.h"

#include <map>

namespace umguard {

/// A rule that keeps a `Question` for each piece of work.
template <typename Question> class DoubtingObserver : public Observer {
public:
  using Observer::Observer;

  void workCompleted() override { settle(); }
  void exiting() override {
    for (auto &[Key, Each] : std::exchange(Open, {}))
      answer(Now.Queued.site(Key.first), {.Unread = true}, Each.Asked);
  }

protected:
  /// The question about the work from `Tag` on a stream, which has these
  /// pointers, and had that launch count.
  Question &doubt(WorkTag Tag, Stream On,
                  std::span<const PointerArgument> Roots, std::uint64_t Since) {
    if (!std::exchange(Announced, true))
      Now.Reports.gapUnlessExits("where stored pointers led the last kernels "
                                 "of a process that did not exit normally");
    Doubt &Entry = Open[{Tag, On.Id}];
    Now.Stored.collect(Roots, Entry.Roots);
    Entry.Since = std::min(Entry.Since, Since);
    return Entry.Asked;
  }

  void forEachQuestion(FunctionRef<void(Question &)> Visit) {
    for (auto &[Key, Each] : Open)
      Visit(Each.Asked);
  }

  /// `Found` leaves nothing open, unless it is `Unread`.
  virtual void answer(const LaunchSite &Site, const Reach &Found,
                      const Question &Asked) = 0;

private:
  struct Doubt {
    PointerSet Roots;
    std::uint64_t Since = UINT64_MAX;
    Question Asked;
  };

  void settle() {
    if (Open.empty() || !Now.Stored.canRead())
      return;
    std::erase_if(Open, [&](const auto &Entry) {
      auto IsIt = [&](const Work &W) {
        return std::pair(W.Tag, W.On.Id) == Entry.first;
      };
      // Work that is being launched is not in the model yet.
      if (Now.Stored.isStarting(Entry.first.first) ||
          std::ranges::any_of(Now.Queued.model().pending(), IsIt))
        return false;
      answer(Now.Queued.site(Entry.first.first),
             Now.Stored.follow(Entry.second.Roots.list(), Look::Always,
                               Entry.second.Since),
             Entry.second.Asked);
      return true;
    });
  }

  std::map<std::pair<WorkTag, HandleId>, Doubt> Open;
  bool Announced = false;
};

} // namespace umguard

#endif
