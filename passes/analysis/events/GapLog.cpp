#include "passes/analysis/events/GapLog.h"

#include "passes/ir/Locations.h"

namespace umguard {

void GapLog::add(GapKind Kind, std::string Reason) {
  if (const llvm::Instruction *At = Stack.userInstruction())
    add({locationOf(*At), std::move(Reason), Kind});
}

void GapLog::noteUnfollowedFree(const std::string &Callee) {
  if (const llvm::Instruction *At = Stack.userInstruction())
    UnfollowedFrees.try_emplace(Callee, locationOf(*At));
}

std::vector<Gap> GapLog::gaps() const {
  std::vector<Gap> All(Gaps.begin(), Gaps.end());
  if (UnfollowedFrees.empty())
    return All;
  Gap &Frees = All.emplace_back(
      Gap{UnfollowedFrees.begin()->second,
          "costly functions were followed only in their first calls, so a use "
          "after free, a failing hint or a launch on pageable memory in a "
          "later call is not reported",
          GapKind::Limit});
  for (const auto &[Callee, Loc] : UnfollowedFrees)
    Frees.Notes.push_back({Loc, Callee + " is passed over here"});
  return All;
}

} // namespace umguard
