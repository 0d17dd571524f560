#include "runtime/rules/OpenUses.h"

namespace umguard {

void OpenUses::list(const LaunchSite &Site, const PointerArgument &Word) {
  add(Site, Word.To, Word.describe() + " is used, which points to " + Memory);
}

void OpenUses::listUnsearched(const LaunchSite &Site, Launches Which) {
  add(Site, Site.Code,
      Site.What + (Which == Launches::This ? "" : " or a later one") +
          " gets to " + Memory + " through memory that was not searched");
}

void OpenUses::add(const LaunchSite &Site, const Kernel *Code,
                   const std::string &What) {
  const char *Cause = Code && !Now.Code.hasPtx(*Code, Site.On.Device)
                          ? " (the kernel has no PTX for this device)"
                          : "";
  Now.Reports.undecided(Id, "whether " + What + Cause, Site.From.Calls);
}

} // namespace umguard
