// managed-ipc-export: CUDA's IPC refuses managed memory.

#include "runtime/rules/Notes.h"
#include "runtime/rules/Rules.h"

namespace umguard {
namespace {

class ManagedIpcExport final : public Observer {
public:
  using Observer::Observer;

  void exported(Allocation &A, CallSite By) override {
    Now.report({Rule::ManagedIpcExport,
                "an IPC handle is requested for managed memory",
                {note("requested", By), allocationNote(A)}});
  }
};

} // namespace

std::unique_ptr<Observer> makeManagedIpcExport(State &Now) {
  return std::make_unique<ManagedIpcExport>(Now);
}

} // namespace umguard
