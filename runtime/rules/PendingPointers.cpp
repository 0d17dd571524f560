#include "runtime/rules/PendingPointers.h"

#include "runtime/state/Reachability.h"

#include <algorithm>

namespace umguard {

std::vector<PointerArgument> pointersGivenTo(State &Now, const LaunchSite &Site,
                                             Rule For) {
  if (Site.RunsKernels && Now.Copied.overflowed())
    Now.Reports.undecided(For,
                          "what " + Site.What +
                              " reaches through the many pointers that were "
                              "copied to the GPU",
                          Site.From.Calls);
  return Now.Copied.givenTo(Site);
}

void PendingPointers::add(const LaunchSite &Site,
                          const std::vector<PointerArgument> &Words) {
  Runs &Of = BySiteAndStream[{Site.Tag, Site.On.Id}];
  auto IsEarlierRun = [&](const Work &W) {
    return W.Tag == Site.Tag && W.On == Site.On;
  };
  if (std::ranges::any_of(Queued.model().pending(), IsEarlierRun)) {
    for (const PointerArgument &Word : Of.Latest)
      if (const Allocation *A = pointee(Memory, Word))
        Of.Earlier.insert(A->Bytes.Begin);
    for (const MemoryAccess &Operand : Of.LatestOperands)
      if (const Allocation *A = Memory.find(Operand.Bytes.Begin))
        Of.Earlier.insert(A->Bytes.Begin);
  } else {
    Of.Earlier.clear();
  }
  Of.Latest = Words;
  Of.LatestOperands = Site.Accesses;
  Of.Uses.reset();
}

PendingPointers::Use PendingPointers::useOf(const Work &Pending,
                                            const Allocation &A) {
  Runs &Of = BySiteAndStream[{Pending.Tag, Pending.On.Id}];
  if (!Of.Uses) {
    std::map<MemoryId, Use> &Uses = Of.Uses.emplace();
    std::vector<PointerArgument> Earlier;
    for (const Address Start : Of.Earlier)
      Earlier.push_back({.Value = Start});
    for (const PointerArgument &Word : reachableFrom(Memory, Earlier))
      Uses[pointee(Memory, Word)->Memory.Id] = Use::Earlier;
    for (const PointerArgument &Word : reachableFrom(Memory, Of.Latest))
      Uses[pointee(Memory, Word)->Memory.Id] =
          Word.ReadOnly ? Use::Reads : Use::Latest;
  }
  const auto Found = Of.Uses->find(A.Memory.Id);
  return Found == Of.Uses->end() ? Use::None : Found->second;
}

} // namespace umguard
