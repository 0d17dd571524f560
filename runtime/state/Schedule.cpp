#include "runtime/state/Schedule.h"

#include "runtime/backing/Backing.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace umguard {

std::vector<PointerArgument> LaunchSite::roots() const {
  std::vector<PointerArgument> Words = Arguments;
  Words.insert(Words.end(), Variables.begin(), Variables.end());
  return Words;
}

bool LaunchSite::loadsPointers() const {
  return !RootsComplete || !Variables.empty() ||
         std::ranges::any_of(Arguments, &PointerArgument::isSearched);
}

Stream Schedule::streamForWork(StreamArgument On) {
  const Stream S = Names.stream(On);
  if (const auto Awaited = AwaitedByDevice.find(S.Device);
      Awaited != AwaitedByDevice.end())
    Model.waitEvent(S, Awaited->second);
  return S;
}

void Schedule::deviceWaitsFor(int Device, HandleId Event) {
  Model.markEvent(
      AwaitedByDevice.try_emplace(Device, Names.privateEvent()).first->second,
      Event);
}

bool Schedule::isCapturing(StreamArgument On) {
  return Model.capturing() && Model.captureOf(Names.stream(On).Id);
}

bool Schedule::gpuActive() const {
  return std::ranges::count(Model.pending(), WorkKind::Active, &Work::Kind) > 0;
}

void Schedule::beginLaunch() {
  ++InFlight;
  ++Launching;
  ++Launches;
}

void Schedule::endLaunch() {
  --InFlight;
  --Launching;
}

LaunchSite &Schedule::siteFor(const Submission &Work, Stream On, CallSite By) {
  const void *Identity =
      Work.Code ? static_cast<const void *>(Work.Code) : Work.What;
  LaunchSite *&Site = SitesByOrigin[{By.Calls, Identity, Work.Part, By.Thread}];
  if (!Site) {
    Site = &Sites.emplace_back();
    Site->Tag = Sites.size();
    Site->What = Work.Code ? "kernel " + quote(Work.Code->Name) : Work.What;
    Site->Code = Work.Code;
    Site->From = By;
  }
  ++Site->Runs;
  Site->On = On;
  Site->Handle = Work.On.handle();
  Site->RunsKernels = Work.RunsKernels;
  Site->DoneByCustom = Work.DoneByCustom;
  Site->Launches.assign(Work.Launches.begin(), Work.Launches.end());
  Site->Arguments.assign(Work.Arguments.begin(), Work.Arguments.end());
  Site->Accesses.assign(Work.Accesses.begin(), Work.Accesses.end());
  Site->Variables.clear();
  Site->RootsComplete = Work.ArgumentsComplete;
  if (Work.SiteOut)
    *Work.SiteOut = Site->Tag;
  Latest = Site;
  return *Site;
}

void Schedule::enqueue(const LaunchSite &Site) {
  // In a loop of launches, the work would only replace its like.
  const std::vector<Work> &Pending = Model.pending();
  const bool Repeats = Pending.size() == 1 && Pending[0].Tag == Site.Tag &&
                       Pending[0].On == Site.On &&
                       Pending[0].CoveringStreams.size() == 1 &&
                       Pending[0].CoveringEvents.empty();
  if (!Repeats)
    Model.enqueue(Site.On, Site.Tag);
}

void Schedule::markWork(WorkTag Tag, Stream On,
                        std::span<const HandleId> Events) {
  auto IsIt = [&](const Work &W) { return W.Tag == Tag && W.On == On; };
  const auto Found = std::ranges::find_if(Model.pending(), IsIt);
  if (Events.empty() || Found == Model.pending().end())
    return;
  Work Marked = *Found;
  Marked.CoveringEvents.insert(Marked.CoveringEvents.end(), Events.begin(),
                               Events.end());
  std::ranges::sort(Marked.CoveringEvents);
  // Work that is set aside replaces the like of it that was set aside before.
  Model.setAside({*Found});
  Model.setAside({Marked});
  Model.takeUp(IsIt);
}

void Schedule::endHostFunction(WorkTag Tag) {
  Running.erase(std::ranges::find(Running, Tag));
}

void Schedule::withPresentModel(
    FunctionRef<void(const Ownership &)> Use) const {
  if (Running.empty())
    return Use(Model);
  // A function may hand its turn to helper threads. One that has queued work
  // itself is no helper, and cannot know that the work has yet to begin.
  const bool HasTurn =
      InHostFunction ||
      std::ranges::none_of(Model.pending(), [&](const Work &W) {
        return W.Kind == WorkKind::Active &&
               site(W.Tag).From.Thread == threadId();
      });
  Ownership Present = Model;
  for (const WorkTag Function : Running)
    for (const Work &W : Model.pending()) {
      const bool Runs = W.Tag == Function || (Function & W.Tag & GraphBit);
      // A host node's graph counts as behind it, yet may be all but done.
      if (Runs && (HasTurn || (W.Tag & GraphBit)))
        Present = Present.insideHostFunction(W.Tag);
      else if (Runs)
        Present.completeHostFunction(W.Tag);
    }
  Use(Present);
}

bool Schedule::hostFunctionPending() const {
  return !Running.empty() ||
         std::ranges::any_of(Model.pending(), [](const Work &W) {
           return W.Kind == WorkKind::HostFunction;
         });
}

} // namespace umguard
