#include "common/report/Groups.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

namespace umguard {
namespace {

/// Divides `Items` among their keys, keeping the order of first appearance.
template <typename Item, typename KeyOf>
std::vector<std::vector<const Item *>> divide(std::span<const Item> Items,
                                              KeyOf Key) {
  std::map<std::invoke_result_t<KeyOf, const Item &>, std::size_t> Places;
  std::vector<std::vector<const Item *>> Parts;
  for (const Item &Next : Items) {
    const auto [Place, IsNew] = Places.try_emplace(Key(Next), Parts.size());
    if (IsNew)
      Parts.emplace_back();
    Parts[Place->second].push_back(&Next);
  }
  return Parts;
}

FindingGroup makeGroup(std::vector<const Finding *> Members) {
  std::ranges::stable_sort(Members, {}, &Finding::Order);
  FindingGroup Group{Members.front(), {}, {}};
  std::set<Location> Lines;
  for (const Finding *F : Members) {
    if (Lines.insert({F->lead().File, F->lead().Line}).second &&
        F != Group.First)
      Group.Others.push_back({F->lead(), F->Message});
    for (const FixIt &Fix : F->Fixes)
      if (std::ranges::find(Group.Fixes, Fix) == Group.Fixes.end())
        Group.Fixes.push_back(Fix);
  }
  return Group;
}

/// "'f' was not analysed" becomes "'' was not analysed".
std::string withoutNames(const std::string &Reason) {
  std::string Rest;
  bool InName = false;
  for (const char C : Reason) {
    if (C == '\'')
      InName = !InName;
    if (C == '\'' || !InName)
      Rest += C;
  }
  return Rest;
}

/// A function that lacks a body is a cause of its own, as each needs its own
/// remedy. One that the budget did not cover is not, and neither is each access
/// that one launch leaves in doubt.
std::tuple<GapKind, std::string, Location> causeOf(const Gap &G) {
  if (G.Kind != GapKind::Budget && G.Kind != GapKind::Limit &&
      G.Kind != GapKind::Undecided)
    return {G.Kind, G.Reason, {}};
  for (const Note &N : G.Notes)
    if (N.Step.Is == StoryStep::Work)
      return {G.Kind, "", N.Loc};
  return {G.Kind, withoutNames(G.Reason), {}};
}

/// Lower for a gap that hides more. One without a column stands for a whole
/// file or function.
auto rankOf(const Gap &G) {
  constexpr std::array GravestFirst{
      GapKind::InternalError,   GapKind::Budget,        GapKind::CompileError,
      GapKind::UnknownFunction, GapKind::UnknownTarget, GapKind::Limit};
  const bool IsOneStatement = G.Loc.Column != 0 || G.Kind == GapKind::Undecided;
  return std::pair(IsOneStatement, std::ranges::find(GravestFirst, G.Kind) -
                                       GravestFirst.begin());
}

} // namespace

std::vector<FindingGroup> groupFindings(std::span<const Finding> Findings) {
  auto CauseOf = [](const Finding &F) {
    return std::tuple(F.Cause, F.Id, F.Level, F.Platforms,
                      F.Cause.empty() ? &F : nullptr);
  };
  std::vector<FindingGroup> Groups;
  for (std::vector<const Finding *> &Members : divide(Findings, CauseOf))
    Groups.push_back(makeGroup(std::move(Members)));
  std::ranges::stable_sort(Groups, {}, [](const FindingGroup &Group) {
    return std::tie(Group.First->lead().File, Group.First->lead().Line);
  });
  return Groups;
}

std::vector<GapGroup> groupGaps(std::span<const Gap> Gaps) {
  std::vector<GapGroup> Groups;
  for (const std::vector<const Gap *> &Members : divide(Gaps, causeOf)) {
    GapGroup &Group = Groups.emplace_back(GapGroup{Members.front(), {}});
    std::set<Note> Seen{{{Group.First->Loc.File, Group.First->Loc.Line}, ""}};
    for (const Gap *G : Members) {
      const std::string Reason =
          G->Reason == Group.First->Reason ? "" : G->Reason;
      if (Seen.insert({{G->Loc.File, G->Loc.Line}, Reason}).second)
        Group.Others.push_back({G->Loc, Reason});
    }
  }
  std::ranges::stable_sort(
      Groups, {}, [](const GapGroup &Group) { return rankOf(*Group.First); });
  return Groups;
}

std::vector<Note> notesUnderLead(const Finding &F) {
  if (F.lead() == F.Loc)
    return F.Notes;
  std::vector<Note> Notes{
      {F.Loc, "the access is here, in '" + F.Function + "'"}};
  // The calls on the way belong to the header. Those that lead to the lead
  // stay.
  const auto Lead = std::ranges::find_if(F.Notes, [&](const Note &N) {
    return N.Step.Is == StoryStep::Call && N.Loc == F.lead();
  });
  for (auto N = F.Notes.begin(); N != F.Notes.end(); ++N)
    if (N->Step.Is != StoryStep::Call || Lead == F.Notes.end() || N > Lead)
      Notes.push_back(*N);
  return Notes;
}

} // namespace umguard
