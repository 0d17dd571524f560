// Without concurrent access, using two devices that are not peers moves managed
// memory to the host for good. The machine is not known, so this reports only
// where the program has itself found that they are not, and goes on to use
// both. On Windows it is enough that both are visible. A program that uses two
// without asking is undecided.

#include "passes/rules/support/Checker.h"

#include <set>

namespace umguard {
namespace {

/// The devices on which a path has allocated or launched.
struct DevicesUsed : PathFact {
  std::set<int> All;

  void join(const DevicesUsed &Other) {
    std::erase_if(All, [&](int Device) { return !Other.All.contains(Device); });
  }
  bool operator==(const DevicesUsed &) const = default;
};

class MultiGpuFallback final : public Checker {
public:
  using Checker::Checker;

  static bool appliesTo(const Target &On) {
    return !On.Profile.ConcurrentAccess;
  }

  void onEnvironmentChange(llvm::StringRef Setting) override {
    ChoosesDevices |= Setting.starts_with("CUDA_VISIBLE_DEVICES") ||
                      Setting.starts_with("CUDA_MANAGED_FORCE_DEVICE_ALLOC");
  }

  void onAllocation(ObservedPath Path, const std::string &,
                    ObjectId Object) override {
    use(Path, Mem.info(Object).Device);
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    if (!Work.Captured && Work.What.runsKernels())
      use(Path, Work.On.Streams.front().Device);
  }

private:
  void use(ObservedPath Path, int Device) {
    if (Device < 0)
      return;
    if (!Path.get<DevicesUsed>().All.contains(Device)) {
      DevicesUsed Now = Path.get<DevicesUsed>();
      Now.All.insert(Device);
      Path.set(std::move(Now));
    }
    const std::optional<bool> ArePeers =
        Path->Path.truth(Mem.load(*Path, Mem.slot(Slot::PeerAccess)));
    if (ChoosesDevices || ArePeers == true)
      return;
    const bool Anywhere =
        ArePeers == false && Machine.Profile.needsPeersEverywhere();
    if (!Anywhere && Path.get<DevicesUsed>().All.size() < 2)
      return;
    const ObjectId Moved = liveElsewhere(*Path, Anywhere ? -1 : Device);
    if (!Moved || !Reported.insert(ArePeers ? Moved : 0).second)
      return;
    const std::string Name = "device " + std::to_string(Device);
    const std::string Harm = " moves " + describe(Moved) +
                             " to system memory; set CUDA_VISIBLE_DEVICES or "
                             "CUDA_MANAGED_FORCE_DEVICE_ALLOC";
    reportHere(
        {.Trust = Confidence::mustIf(ArePeers.has_value()),
         .Message =
             (Anywhere ? "on Windows, a visible device without peer access"
                       : "using " + Name + ", which has no peer access,") +
             Harm,
         .Undecided = "whether " + Name +
                      " has peer access depends on the machine. If it has "
                      "none, using it" +
                      Harm,
         .Notes = {allocationNote(Moved)}});
  }

  /// The first managed object of another device, or 0.
  ObjectId liveElsewhere(const State &S, int Device) const {
    ObjectId Found = 0;
    S.Heap.forEach([&](ObjectId Other, const Shared<ObjectState> &Object) {
      const ObjectInfo &Info = Mem.info(Other);
      if (!Found && Info.Kind == ObjectKind::Managed && Info.Device != Device &&
          S.Path.truth(Object->Freed) == false)
        Found = Other;
    });
    return Found;
  }

  /// The program sets a variable that prevents the fallback.
  bool ChoosesDevices = false;
  /// With 0 for the one gap.
  std::set<ObjectId> Reported;
};

} // namespace

RuleDefinition defineMultiGpuFallback() {
  return RuleDefinition::of<MultiGpuFallback>();
}

} // namespace umguard
