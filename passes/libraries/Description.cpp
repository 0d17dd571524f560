#include "passes/libraries/Description.h"

namespace umguard::libraries {

bool Description::usesGpu() const {
  auto IsOfGpu = [](Resource Kind) {
    return Kind != Resource::None && Kind != Resource::Host &&
           Kind != Resource::Handle;
  };
  return BelongsToGpu || Launches || Syncs != Wait::None ||
         Hints != Hint::None || IsOfGpu(Allocates) ||
         (has(Role::Freed) && IsOfGpu(Frees)) || has(Role::Stream) ||
         has(Role::StreamOwner);
}

bool Description::transfers() const {
  // A struct of parameters describes a copy, unless there is a kernel.
  return Launches && (has(Role::Destination) || has(Role::Source) ||
                      (has(Role::Parameters) && !has(Role::Kernel)));
}

bool Description::listsGpuOperands() const {
  return (Launches && (has(Role::Destination) || has(Role::Source))) ||
         !GpuReads.empty() || !GpuWrites.empty() || !GpuUses.empty() ||
         !GpuMayUse.empty() || !GpuMayReach.empty();
}

bool Description::onlyWaits() const {
  return Syncs != Wait::None && SyncsWhen == Certainty::Always && !Launches &&
         Allocates == Resource::None && !has(Role::Freed) &&
         (HandledBy == Handler::None ||
          HandledBy == Handler::SynchronizeContext);
}

} // namespace umguard::libraries
