#include "runtime/rules/PendingPointers.h"

#include <algorithm>

namespace umguard {

void PendingPointers::add(const LaunchSite &Site) {
  Runs &Of = BySiteAndStream[{Site.Tag, Site.On.Id}];
  auto IsEarlierRun = [&](const Work &W) {
    return W.Tag == Site.Tag && W.On == Site.On;
  };
  if (std::ranges::any_of(Now.Queued.model().pending(), IsEarlierRun)) {
    for (const MemoryAccess &Operand : Of.LatestOperands)
      Of.Latest.push_back({.Value = Operand.Bytes.Begin,
                           .ReadOnly = !Operand.Write,
                           .Plain = true});
    Now.Stored.collect(Of.Latest, Of.Earlier);
  } else {
    Of.Earlier.clear();
    Of.Complete = true;
    Of.FirstAt = Now.Queued.launchCount();
  }
  Of.LatestAt = Now.Queued.launchCount();
  Of.Latest = Site.roots();
  Of.LatestOperands = Site.Accesses;
  Of.Complete &= Site.RootsComplete;
  Of.Followed.reset();
}

void PendingPointers::follow(Runs &Of, Look Doubtful) {
  if (Of.Followed >= Doubtful)
    return;
  Of.Followed = Doubtful;
  Of.OfLatest = Now.Stored.follow(Of.Latest, Doubtful, Of.LatestAt);
  Of.OfEarlier = Now.Stored.follow(Of.Earlier.list(), Doubtful, Of.FirstAt);
}

PendingPointers::Answer PendingPointers::useOf(WorkTag Tag, Stream On,
                                               const Allocation &A) {
  Runs &Of = BySiteAndStream[{Tag, On.Id}];
  const MemoryId Id = A.Memory.Id;
  follow(Of, Look::Never);
  if (Of.OfLatest.Possible.contains(Id) || Of.OfEarlier.Possible.contains(Id))
    follow(Of, Look::IfIdle);

  auto UseIn = [&](const Reach &Found, Use IfWritable) {
    const auto Word = Found.Certain.find(Id);
    if (Word == Found.Certain.end())
      return Use::None;
    return Word->second.ReadOnly ? Use::Reads : IfWritable;
  };
  return {std::max(UseIn(Of.OfLatest, Use::Latest),
                   UseIn(Of.OfEarlier, Use::Earlier)),
          Of.OfLatest.leavesOpen(Id) || Of.OfEarlier.leavesOpen(Id),
          !Of.Complete || Of.OfLatest.Unread || Of.OfEarlier.Unread,
          Of.FirstAt};
}

std::vector<PointerArgument> PendingPointers::rootsOf(WorkTag Tag, Stream On) {
  const Runs &Of = BySiteAndStream[{Tag, On.Id}];
  std::vector<PointerArgument> Words = Of.Earlier.list();
  Words.insert(Words.end(), Of.Latest.begin(), Of.Latest.end());
  return Words;
}

} // namespace umguard
