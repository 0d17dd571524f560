#include "passes/summary/Traits.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

static bool inspectsMemory(libraries::Handler Does) {
  using libraries::Handler;
  return llvm::is_contained({Handler::Inspect, Handler::StringLength,
                             Handler::CompareStrings, Handler::CompareBytes,
                             Handler::TreeNext, Handler::TreePrevious},
                            Does);
}

bool readsInput(const libraries::Description &D) {
  using namespace libraries;
  return !(D.has(Role::Source) || D.has(Role::Value) ||
           D.has(Role::ResultWithin) || D.has(Role::Freed) ||
           D.Allocates != Resource::None || inspectsMemory(D.HandledBy) ||
           llvm::is_contained(
               {Handler::Print, Handler::PrintList, Handler::ReadEnvironment},
               D.HandledBy));
}

Traits traitsOf(const libraries::Description &D) {
  using namespace libraries;
  const bool FreesForGpu =
      D.has(Role::Freed) &&
      (D.Frees == Resource::Managed || D.Frees == Resource::Stream);
  const bool AllocatesForGpu =
      D.mayAllocateManaged() || D.Allocates == Resource::Stream ||
      D.Allocates == Resource::Event || D.Allocates == Resource::Handle;
  const bool Spawns = D.Threads == ThreadEffect::Starts ||
                      D.CallbackRuns == CallbackTime::Thread ||
                      D.CallbackRuns == CallbackTime::Stream;
  const bool Synchronizes = (D.Syncs != Wait::None && !D.listsGpuOperands() &&
                             (D.SyncsWhen == Certainty::Always ||
                              D.SyncsWhen == Certainty::OnSuccess)) ||
                            D.HandledBy == Handler::WaitEvent;
  const bool StoresPointers = (D.has(Role::Source) && !D.usesGpu() &&
                               D.HandledBy != Handler::WriteText) ||
                              (!D.KeptBy.empty() && !D.usesGpu());

  const bool OnlyReads = D.CpuWrites.empty() && D.MayChange.empty() &&
                         !D.has(Role::Output) && inspectsMemory(D.HandledBy);

  auto If = [](bool Holds, Traits Is) { return Holds ? Is : Traits::None; };
  return If(D.usesGpu(), Traits::Gpu) | If(!OnlyReads, Traits::Writes) |
         If(D.Launches && !D.transfers(), Traits::Launches) |
         If(AllocatesForGpu, Traits::Allocates) |
         If(D.mayAllocateManaged(), Traits::MakesManaged) |
         If(FreesForGpu, Traits::Frees) |
         If(D.Hints == Hint::Attach, Traits::Attaches) |
         If(D.Hints != Hint::None && D.Hints != Hint::Attach, Traits::Hints) |
         If(D.transfers(), Traits::Copies) |
         If(D.HandledBy == Handler::BeginCapture ||
                D.HandledBy == Handler::EndCapture,
            Traits::Captures) |
         If(D.ReadsLastError, Traits::ReadsLastError) |
         If(Spawns, Traits::Spawns | Traits::Concurrent) |
         If(D.Threads == ThreadEffect::Joins, Traits::Concurrent) |
         If(D.Threads == ThreadEffect::Waits, Traits::Waits) |
         If(D.Threads == ThreadEffect::Sleeps, Traits::Sleeps) |
         If(D.Threads == ThreadEffect::Locks, Traits::Locks) |
         If(StoresPointers, Traits::StoresPointers) |
         If(Synchronizes, Traits::Synchronizes);
}

} // namespace umguard
