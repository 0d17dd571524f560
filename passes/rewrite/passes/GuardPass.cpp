// Keeps the user's own hints from failing on a device without concurrent
// access, and ports those in a form that the toolkit has dropped.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/Naming.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace umguard::rewrite {
namespace {

bool isHint(const Call &C) { return givesHint(*C.Does); }

/// Lines that stood under the first argument move along with it.
void realign(const FileDraft &File, const Call &Hint, Change &C) {
  const Outline &Text = File.current();
  const Replacement Renamed = C.Replacements.back();
  if (Hint.ArgumentRanges.empty() ||
      Renamed.Text.size() <= Renamed.Range.size())
    return;
  const std::optional<Span> &First = Hint.ArgumentRanges.front();
  const std::optional<Span> &Last = Hint.ArgumentRanges.back();
  if (!First || !Last || Text.lineBegin(First->Begin) > Renamed.Range.Begin)
    return;
  const auto [Top, Column] = Text.lineAndColumn(First->Begin);
  for (unsigned Line = Top + 1; Line <= Text.lineAndColumn(Last->End).first;
       ++Line)
    if (const unsigned At = Text.offsetOf(Line, 0);
        Text.lineAndColumn(At).second >= Column)
      C.Replacements.push_back(
          {&File,
           {At, At},
           std::string(Renamed.Text.size() - Renamed.Range.size(), ' ')});
}

/// Renames the function, unless the body of a macro spells its name.
bool renameHint(Plan &Out, const FileDraft &File, const Call &Hint, Change C) {
  llvm::StringRef Name = Hint.Callee;
  if (!Hint.NameRange || !Name.consume_front("cudaMem") ||
      Out.Now.index(File).Sees != Api::Runtime)
    return false;
  llvm::StringRef Spelt =
      File.current().text().slice(Hint.NameRange->Begin, Hint.NameRange->End);
  Spelt.consume_front("::");
  Name.consume_back("_ptsz");
  Name.consume_back("_v2");
  if (!Spelt.starts_with(("cudaMem" + Name).str()))
    return false;
  C.Replacements.push_back(
      {&File, *Hint.NameRange, ("umguard::mem" + Name).str()});
  realign(File, Hint, C);
  return Out.propose(std::move(C));
}

/// Puts the hint's statement under a test, if it does nothing else.
bool guardStatement(Plan &Out, const EventGraph &Events, SiteIndex Site,
                    Change C) {
  const Stack &Frames = Events.stack(Site);
  const std::vector<InsertionPoint> Points =
      insertionPointsAround(Out.Now, {Frames.front()}, Side::Around);
  if (Points.empty() || !Points.front().At->OnlyHints ||
      llvm::any_of(Events.sites(), [&](SiteIndex Other) {
        return holds(Events, Points.front(), Other) &&
               Events[Events.eventsAt(Other).front()].Kind != EventKind::Hint;
      }))
    return false;
  C.Insertions.push_back(
      Points.front().insert("if (umguard::hasConcurrentAccess())"));
  return Out.propose(std::move(C));
}

/// Puts the call under a test within its expression, so that its status is one
/// of success where it is skipped.
bool guardExpression(Plan &Out, const FileDraft &File, const Call &Hint,
                     Change C) {
  if (!Hint.Range || Out.Now.index(File).Sees != Api::Runtime)
    return false;
  const auto [Begin, End] = *Hint.Range;
  const std::string Success =
      Hint.Callee.starts_with("cuda") ? "cudaSuccess" : "CUDA_SUCCESS";
  C.Replacements = {
      {&File, {Begin, Begin}, "(umguard::hasConcurrentAccess() ? "},
      {&File, {End, End}, " : " + Success + ")"}};
  return Out.propose(std::move(C));
}

bool ignoresResult(const Snapshot &Now, const Position &At) {
  const Function *In = Now.functionAt(At);
  const auto Chain =
      In ? In->statementsAt(At.Offset) : std::vector<const Statement *>();
  return !Chain.empty() && Chain.front()->Range.Begin == At.Offset &&
         At.File->current().text().drop_front(At.Offset).starts_with("cu");
}

void guardFailures(Plan &Out, const PlatformView &Limited) {
  const Snapshot &Now = Out.Now;
  const EventGraph &Events = Limited.Events;
  for (const SiteIndex Site : Events.sites()) {
    const Position &At = Events.stack(Site).front();
    if (llvm::none_of(Events.eventsAt(Site),
                      [&](EventIndex E) { return Events[E].Fails; }) ||
        !At.File || !Now.request().MayEdit(At.File->path()))
      continue;
    // A program that handles the failure has its own plan for such a device.
    const bool Reported = Now.wants(Limited, Rule::UnguardedHint, At);
    Finding Harmless;
    Harmless.Id = Rule::UnguardedHint;
    Harmless.Loc = At.location();
    if (!Reported && !(ignoresResult(Now, At) && Now.request().Wants(Harmless)))
      continue;
    Change C;
    C.By = Pass::Guard;
    C.Summary = "skip this hint on a device without concurrent access, where "
                "it fails";
    C.Repairs = {At.location()};
    const std::vector<const Call *> Hints = Now.callsAt(At, isHint);
    bool Renamed = !Hints.empty();
    for (const Call *Hint : Hints)
      Renamed = Renamed && renameHint(Out, *At.File, *Hint, C);
    if (!Renamed && !guardStatement(Out, Events, Site, C) &&
        !(Hints.size() == 1 &&
          guardExpression(Out, *At.File, *Hints.front(), C)))
      Out.refuse(Pass::Guard, At, "cannot guard this hint",
                 "it cannot be renamed here, and its statement does more than "
                 "give the hint");
  }
}

void portObsoleteHints(Plan &Out, const FileDraft &File) {
  // A look at the text spares most files a parse.
  if (!Out.Now.request().MayEdit(File.path()) ||
      !File.current().anyName(WholeFile, [](llvm::StringRef Name) {
        return Name.starts_with("cuda") && givesHint(describeFunction(Name));
      }))
    return;
  for (const auto &[Range, In] : Out.Now.index(File).Functions)
    for (const Call &Hint : In.Calls) {
      if (!isHint(Hint) || !Hint.Obsolete)
        continue;
      Change C;
      C.By = Pass::Guard;
      C.Summary = "port this hint, whose form CUDA 13 has dropped";
      if (!renameHint(Out, File, Hint, C))
        Out.refuse(Pass::Guard, {&File, Hint.Offset},
                   "cannot port this hint to CUDA 13",
                   "the body of a macro spells the call; change '" +
                       Hint.Callee + "' there to 'umguard::mem" +
                       Hint.Callee.substr(std::strlen("cudaMem")) + "'");
    }
}

} // namespace

void planGuards(Plan &Out) {
  if (const PlatformView *Limited = Out.Now.limited();
      Limited && Limited->Selected)
    guardFailures(Out, *Limited);
  for (const FileDraft *File : Out.Now.userFiles())
    portObsoleteHints(Out, *File);
}

} // namespace umguard::rewrite
