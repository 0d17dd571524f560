// Without concurrent access, using two devices that are not peers moves managed
// memory to the host for good. The machine is not known, so this reports only
// where the program has itself found that they are not, and goes on to use
// both. On Windows it is enough that both are visible. A program that uses two
// without asking is undecided.

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/rules/support/Checker.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

#include <set>

namespace umguard {
namespace {

/// The devices on which a path has allocated or launched.
struct DevicesUsed : PathFact {
  /// The number of each, or else what computes it. Two may be one device.
  std::vector<Value> All;
  bool AreSeveral = false;

  bool areKnown() const {
    return llvm::all_of(All, std::mem_fn(&Value::isConstant));
  }
  void join(const DevicesUsed &Other) {
    std::erase_if(All, [&](const Value &One) {
      return !llvm::is_contained(Other.All, One);
    });
    AreSeveral &= Other.AreSeveral && All.size() > 1;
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
  void noteUse(ObservedPath Path, const Value &Device) {
    if (llvm::is_contained(Path.get<DevicesUsed>().All, Device))
      return;
    DevicesUsed Now = Path.get<DevicesUsed>();
    if (!Now.AreSeveral && !Now.All.empty()) {
      PathCondition Given = Path->Path;
      const Value IsSame =
          Arithmetic(Mem.values(), Given)
              .compare(llvm::CmpInst::ICMP_EQ, Device, Now.All.front());
      Now.AreSeveral = confidenceIn(Given, IsSame, false).has_value();
    }
    Now.All.push_back(Device);
    Path.set(std::move(Now));
  }

  void use(ObservedPath Path, int Device) {
    const Value Answer = Mem.load(*Path, Mem.slot(Slot::PeerAccess));
    const std::optional<bool> ArePeers = Path->Path.truth(Answer);
    const Value Current = Mem.load(*Path, Mem.slot(Slot::CurrentDevice));
    // The answer may have chosen the device.
    if (PathCondition Refused = Path->Path;
        Device < 0 && Refused.assumeTruth(Answer, false))
      Device = Refused.constant(Current).value_or(Device);
    noteUse(Path, Device < 0 ? Current : Value::constant(Device));

    if (ChoosesDevices || ArePeers == true)
      return;
    const bool Anywhere =
        ArePeers == false && Machine.Profile.needsPeersEverywhere();
    if (!Anywhere && !Path.get<DevicesUsed>().AreSeveral)
      return;
    const bool IsSure =
        ArePeers == false && (Anywhere || Path.get<DevicesUsed>().areKnown());
    const ObjectId Moved = liveElsewhere(*Path, Anywhere ? -1 : Device);
    if (!Moved || !Reported.insert(IsSure ? Moved : 0).second)
      return;
    const std::string Name =
        Device < 0 ? "this device" : "device " + std::to_string(Device);
    const std::string Harm = " moves " + describe(Moved) +
                             " to system memory; set CUDA_VISIBLE_DEVICES or "
                             "CUDA_MANAGED_FORCE_DEVICE_ALLOC";
    reportHere(
        {.Trust = Confidence::mustIf(IsSure),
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

  /// The first managed object that may be of another device, or 0.
  ObjectId liveElsewhere(const State &S, int Device) const {
    ObjectId Found = 0;
    S.Heap.forEach([&](ObjectId Other, const Shared<ObjectState> &Object) {
      const ObjectInfo &Info = Mem.info(Other);
      if (!Found && Info.Kind == ObjectKind::Managed &&
          (Device < 0 || Info.Device != Device) &&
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
