#include "runtime/core/Launches.h"

#include "runtime/driver/Driver.h"

namespace umguard {

/// Call it without the lock.
Launches::Variables Launches::variablesOf(const Submission &Work) {
  Variables Found;
  cu::Context Current = nullptr;
  cu::CtxGetCurrent(&Current);
  for (const Kernel *Code : Work.Kernels) {
    const PlacedVariables Placed = Now.Modules.variablesOf(Code->Handle);
    Found.Complete &= Placed.Complete;
    Found.UsesHeap |= Placed.UsesHeap;
    for (const PlacedVariable &Each : Placed.Found) {
      // The kernels of a graph are often of one module.
      if (Work.Kernels.size() > 1 &&
          std::ranges::count(Found.Blocks, Each.Bytes, &Block::Bytes))
        continue;
      Found.Blocks.push_back({Each.Bytes, BlockKind::Mapping, Current});
      Found.Words.push_back({.Value = Each.Bytes.Begin,
                             .To = Code,
                             .ReadOnly = Each.Constant,
                             .Indirect = true});
    }
  }
  return Found;
}

/// Says where the kernels of the site may find pointers.
void Launches::describeRoots(LaunchSite &Site, Variables Globals,
                             bool OnlyNumbers) {
  if (OnlyNumbers) {
    for (PointerArgument &Word : Site.Arguments)
      Word.Plain = true;
    return;
  }
  for (const Block &Each : Globals.Blocks)
    Now.Stored.addVariable(Each);
  Site.Variables = std::move(Globals.Words);
  Now.Code.describeHandling(Site.Arguments, Site.On.Device, Site.From.Calls);
  Now.Code.describeHandling(Site.Variables, Site.On.Device, Site.From.Calls);
  // cuFFT loads modules unseen, whose variables the program cannot set either.
  const bool Private = Site.Code && !Now.Modules.knows(Site.Code->Handle) &&
                       Now.Code.isLibrarys(Site.From.Calls);
  Site.RootsComplete &= Globals.Complete || Private;
  // The device's heap cannot be searched.
  Site.RootsComplete &= !Globals.UsesHeap || !Site.loadsPointers();
}

void Launches::textureCreated(std::uint64_t Texture, Address Over) {
  const std::lock_guard Guard(Now.Lock);
  if (Now.Memory.find(Over))
    Textures[Texture] = Over;
}

void Launches::textureDestroyed(std::uint64_t Texture) {
  const std::lock_guard Guard(Now.Lock);
  Textures.erase(Texture);
}

cu::Result Launches::submit(std::span<const Submission> Parts, Forward Launch) {
  const CallSite By = CallSite::here();
  const StreamArgument Given = Parts[0].On;
  const std::lock_guard Guard(Now.Lock);
  const Stream On = Now.Queued.streamForWork(Given);
  if (InHostFunction || model().captureOf(On.Id))
    return withoutLock(Now.Lock, Launch);

  std::vector<Variables> Globals;
  for (const Submission &Part : Parts)
    Rules.notify(&Observer::willSubmit, Part, On, By);
  bool OnlyNumbers = false;
  if (Now.Stored.isFollowing()) {
    OnlyNumbers = Now.Code.takesOnlyNumbers(By.Calls, Now.Lock);
    for (const Submission &Part : Parts)
      Now.Code.load(Part.Kernels, On.Device, Now.Lock);
    withoutLock(Now.Lock, [&] {
      for (const Submission &Part : Parts)
        Globals.push_back(OnlyNumbers ? Variables() : variablesOf(Part));
    });
  }
  Now.Queued.beginLaunch();
  std::vector<const LaunchSite *> Sites;
  for (std::size_t I = 0; I < Parts.size(); ++I) {
    LaunchSite &Site = Now.Queued.siteFor(Parts[I], On, By);
    Site.Leads = I == 0;
    if (!Globals.empty())
      describeRoots(Site, std::move(Globals[I]), OnlyNumbers);
    if (!Globals.empty() && !Parts[I].Kernels.empty())
      for (const auto &[Texture, Over] : Textures)
        Site.Variables.push_back({.Value = Over,
                                  .To = Parts[I].Kernels[0],
                                  .ReadOnly = true,
                                  .Indirect = true,
                                  .Plain = true});
    Sites.push_back(&Site);
  }
  Now.Pages.closeForWork(*Sites[0]);
  for (const LaunchSite *Site : Sites) {
    Rules.notify(&Observer::willLaunch, *Site);
    Now.Stored.beginLaunch(*Site);
  }
  const cu::Result Status = withoutLock(Now.Lock, Launch);
  for (const LaunchSite *Site : Sites) {
    if (Status == cu::Success)
      Now.Queued.enqueue(*Site);
    Now.Stored.endLaunch(*Site);
  }
  // Other threads may have opened pages meanwhile.
  if (Status == cu::Success)
    Now.Pages.closeForWork(*Sites[0]);
  else
    Now.Pages.launchFailed();
  if (Now.Target.takesTurns()) {
    withoutLock(Now.Lock, [&] { cu::StreamSynchronize(Given.handle()); });
    Now.Lock.notifyAll();
  }
  Now.Queued.endLaunch();
  if (Status == cu::Success)
    for (const LaunchSite *Site : Sites)
      Rules.notify(&Observer::didLaunch, *Site);
  return Status;
}

} // namespace umguard
