// The first tier lists each call that may give the memory to the GPU, and the
// trace must account for all of them. What the first tier cannot see is refused
// outright: pointers of unknown origin, code with no body, and other builds.

#include "passes/rewrite/safety/UntracedUses.h"

#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/safety/UncompiledCode.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// The streams that use the memory, and so keep their access after an attach.
/// There are none if the memory is ever attached in another way.
std::set<trace::StreamIndex> ownStreams(const EventGraph &Events,
                                        AllocationIndex Memory) {
  std::set<trace::StreamIndex> Streams;
  for (const EventIndex Index : Events.eventsOn(Memory)) {
    const Event &E = Events[Index];
    if (E.Kind == EventKind::Attach && E.Attach != AttachKind::Single)
      return {};
    if (isGpuWork(E) && E.Stream)
      Streams.insert(*E.Stream);
  }
  // Of buffers that each have a stream, the others' streams are foreign.
  return Streams.size() == 1 && !Events.facts().Streams[*Streams.begin()].Merged
             ? Streams
             : std::set<trace::StreamIndex>();
}

/// Whether the trace has the call use the memory, or run only on its stream.
bool isAccountedFor(const EventGraph &Events, AllocationIndex Memory,
                    const CallPath &Work) {
  const std::set<trace::StreamIndex> Own = ownStreams(Events, Memory);
  bool Runs = false, Strays = false;
  for (const SiteIndex Site : Events.sites()) {
    if (!isAtPath(Events.facts().Sites[Site], Work))
      continue;
    for (const EventIndex Index : Events.eventsAt(Site)) {
      const Event &E = Events[Index];
      if (!isGpuWork(E))
        continue;
      if (useOf(E, Memory))
        return true;
      Runs = true;
      Strays |= !E.Stream || !Own.contains(*E.Stream);
    }
  }
  return Runs && !Strays;
}

std::string whyWorkMayGuess(const EventGraph &Events, const Reach &Pointer) {
  if (Pointer.IsMeasured)
    return "its distance from other memory is taken, so GPU work may find it "
           "through that";
  for (const Event &Work : Events.facts().Events)
    if (Work.Kind == EventKind::Launch &&
        (Work.HasUnknownPointer ||
         (Pointer.Leaks && Work.IsKernel && !Work.FootprintComplete)))
      return inQuotes(Work.Name) +
             " follows a pointer of unknown origin, which may lead to it";
  return Pointer.Leaks && Pointer.BesideCopies
             ? "its address is given away, and may come back to a copy"
             : "";
}

} // namespace

bool isAtPath(const trace::Site &Site, const CallPath &Path) {
  return !Path.empty() && Site.Calls &&
         llvm::all_of(llvm::zip(Site.frames(), Path), [](const auto &Pair) {
           return std::get<0>(Pair)->Loc == std::get<1>(Pair);
         });
}

std::vector<const Reach *> reachesOf(const Snapshot &Now,
                                     const EventGraph &Events,
                                     AllocationIndex Memory) {
  const trace::Trace &Facts = Events.facts();
  const trace::Site &Own = Facts.Sites[*Events.allocation(Memory).Site];
  std::vector<const Reach *> Found;
  bool IsKnown = false;
  for (const Reach &Each : Now.reaches()) {
    auto IsTraced = [&](const trace::Allocation &A) {
      return A.Site && isAtPath(Facts.Sites[*A.Site], Each.Allocation);
    };
    const bool IsOwn = isAtPath(Own, Each.Allocation);
    IsKnown |= IsOwn;
    if (IsOwn ||
        (!Each.Allocation.empty() && isAtPath(Own, {Each.Allocation.front()}) &&
         llvm::none_of(Facts.Allocations, IsTraced)))
      Found.push_back(&Each);
  }
  return IsKnown ? Found : std::vector<const Reach *>();
}

std::string whyOutsidersMayGet(const Snapshot &Now, const EventGraph &Events,
                               AllocationIndex Memory, const Reach &Pointer) {
  const trace::Allocation &A = Events.allocation(Memory);
  if ((A.BesideUnseenCode || !Now.isComplete()) &&
      (Pointer.Leaks || !Pointer.Globals.empty()))
    return "code that was not analysed may use it";
  // A function may hand out what a static variable holds.
  std::set<std::string> Names = Pointer.ExportedGlobals;
  for (const Location &First : Pointer.Holders) {
    const Position At = positionOf(Now.files(), First);
    if (Pointer.Globals.empty() || !At.File)
      continue;
    for (const auto &[Range, In] : Now.index(*At.File).Functions)
      if (In.IsExported && In.Name != "main" &&
          At.File->current().lineAndColumn(Range.Begin).first == First.Line)
        Names.insert(In.Name);
  }
  const std::string &Home =
      Events.facts().Sites[*A.Site].frames().back()->Loc.File;
  for (const std::string &Name : Names)
    if (const std::string User = Now.request().OutsideUser(Home, Name);
        !User.empty())
      return "'" + User + "' may get at it through " + inQuotes(Name) +
             ", and was not analysed";
  return "";
}

std::string whyUsesMayBeUntraced(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory) {
  const std::vector<const Reach *> Pointers = reachesOf(Now, Events, Memory);
  if (Pointers.empty())
    return "its pointer cannot be followed";
  for (const Reach *Pointer : Pointers) {
    if (std::string Why = whyWorkMayGuess(Events, *Pointer); !Why.empty())
      return Why;
    if (std::string Why = whyOutsidersMayGet(Now, Events, Memory, *Pointer);
        !Why.empty())
      return Why;
    for (const CallPath &Work : Pointer->Work)
      if (!isAccountedFor(Events, Memory, Work))
        return "on a path that was not followed, such as one after an error, "
               "GPU work may get it" +
               (Work.empty()
                    ? ""
                    : " on line " +
                          std::to_string(positionOf(Now.files(), Work[0])
                                             .location()
                                             .Line));
  }
  const UncompiledCode OtherBuilds(Now);
  return llvm::any_of(Pointers,
                      [&](const Reach *R) { return OtherBuilds.mayGet(*R); })
             ? "code that this build leaves out may use it"
             : "";
}

} // namespace umguard::rewrite
