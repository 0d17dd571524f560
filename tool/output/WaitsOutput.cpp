#include "tool/output/WaitsOutput.h"

#include "tool/output/Console.h"
#include "tool/output/TextReport.h"
#include "tool/support/Paths.h"
#include "tool/support/Values.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"

#include <array>

using namespace llvm;

namespace umguard::tool {
namespace {

/// In the order of `WaitVerdict::Need`.
constexpr std::array<StringLiteral, 3> VerdictNames = {"unneeded", "undecided",
                                                       "needed"};

std::string describeWait(const WaitVerdict &Wait) {
  const std::string Name = "'" + Wait.Callee + "'";
  if (Wait.Is == WaitVerdict::Needed)
    return Name + " protects " +
           counted(Wait.Reasons.size(), "access", "accesses");
  if (Wait.Is == WaitVerdict::Unneeded)
    return "no access needs this " + Name + " under these rules";
  return "it is not known whether an access needs this " + Name;
}

json::Object placeAsJson(const Location &Loc) {
  return json::Object{{"file", asUtf8(displayPath(Loc.File))},
                      {"line", Loc.Line},
                      {"column", Loc.Column}};
}

} // namespace

void printWaitsAsText(raw_ostream &OS, const WaitVerdicts &Waits,
                      SourceCache &Sources) {
  TextReport Text(OS, Sources);
  for (const auto &[Loc, Wait] : Waits) {
    Text.remark(VerdictNames[Wait.Is], {Loc, describeWait(Wait)});
    for (const Note &Reason : Wait.Reasons)
      Text.note(Reason);
    OS << '\n';
  }
}

void printWaitsAsJson(raw_ostream &OS, const WaitVerdicts &Waits) {
  json::Array List;
  for (const auto &[Loc, Wait] : Waits) {
    json::Array Notes;
    for (const Note &Reason : Wait.Reasons) {
      json::Object Item = placeAsJson(Reason.Loc);
      Item["message"] = asUtf8(Reason.Message);
      Notes.push_back(std::move(Item));
    }
    json::Object Item = placeAsJson(Loc);
    Item["call"] = asUtf8(Wait.Callee);
    Item["verdict"] = VerdictNames[Wait.Is];
    Item["notes"] = std::move(Notes);
    List.push_back(std::move(Item));
  }
  json::OStream(OS, /*IndentSize=*/2)
      .value(json::Object{{"version", 1}, {"waits", std::move(List)}});
  OS << '\n';
}

void printWaitsSummary(raw_ostream &OS, const WaitVerdicts &Waits) {
  auto Count = [&](WaitVerdict::Need Is) {
    return count_if(Waits,
                    [&](const auto &Entry) { return Entry.second.Is == Is; });
  };
  OS << counted(Waits.size(), "wait") << ": " << Count(WaitVerdict::Needed)
     << " needed, " << Count(WaitVerdict::Unneeded) << " unneeded, "
     << Count(WaitVerdict::Undecided) << " undecided.\n";
  if (Count(WaitVerdict::Unneeded) > 0)
    OS << "Remove one at a time and ask again, since one wait may stand in for "
          "another.\n"
          "Keep any that serves timing, error checks, or pinned or device "
          "memory.\n";
}

} // namespace umguard::tool
