#include "passes/trace/Trace.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::trace {

llvm::SmallVector<const Frame *, 32> Site::frames() const {
  llvm::SmallVector<const Frame *, 32> All;
  for (const CallChain *Link = Calls.get(); Link; Link = Link->Callers.get())
    All.push_back(Link->Innermost.get());
  return All;
}

void append(Trace &To, Trace From) {
  auto Shift = [](std::optional<std::uint32_t> &Index, std::size_t By) {
    if (Index)
      *Index += By;
  };
  for (Allocation &A : From.Allocations)
    Shift(A.Site, To.Sites.size());
  for (StreamInfo &S : From.Streams)
    Shift(S.Site, To.Sites.size());
  for (Event &E : From.Events) {
    Shift(E.Site, To.Sites.size());
    Shift(E.Stream, To.Streams.size());
    for (EventIndex &Other :
         llvm::concat<EventIndex>(E.Predecessors, E.Conflicts))
      Other += To.Events.size();
    for (Use &U : E.Uses)
      U.Allocation += To.Allocations.size();
  }
  std::ranges::move(From.Sites, std::back_inserter(To.Sites));
  std::ranges::move(From.Allocations, std::back_inserter(To.Allocations));
  std::ranges::move(From.Streams, std::back_inserter(To.Streams));
  std::ranges::move(From.Events, std::back_inserter(To.Events));
  To.Complete &= From.Complete;
}

} // namespace umguard::trace
