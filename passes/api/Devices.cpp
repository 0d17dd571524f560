// Devices and their attributes, and the driver as a whole.

#include "passes/api/Effects.h"
#include "passes/frontend/link/Program.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace umguard::api {
namespace {

/// The attributes that a platform fixes.
struct Attribute {
  std::int64_t Number;
  llvm::StringLiteral Member;
  std::optional<bool> (*ValueOn)(const Platform &);
};

std::optional<bool> always(const Platform &) { return true; }

/// Some `full` devices have it, and others do not.
std::optional<bool> withHardwareCoherence(const Platform &On) {
  return On.PageableAccess ? std::nullopt : std::optional(false);
}

constexpr Attribute Attributes[] = {
    {41, "unifiedAddressing", always},
    {83, "managedMemory", always},
    {88, "pageableMemoryAccess",
     [](const Platform &On) { return std::optional(On.PageableAccess); }},
    {89, "concurrentManagedAccess",
     [](const Platform &On) { return std::optional(On.ConcurrentAccess); }},
    {100, "pageableMemoryAccessUsesHostPageTables", withHardwareCoherence},
    {101, "directManagedMemAccessFromHost", withHardwareCoherence},
};

} // namespace

void handleDeviceAttribute(Call &C) {
  Value Answer = C.Values.derived(
      Digest(&Attributes, C.arg(Role::Value), C.arg(Role::Device)));
  for (const Attribute &Fixed : Attributes)
    if (std::optional<bool> Set = Fixed.ValueOn(C.E.platform());
        Set && C.number(Role::Value) == Fixed.Number)
      Answer = Value::constant(*Set);
  C.output(Answer, 4);
}

void handleDeviceProperties(Call &C) {
  const llvm::NamedMDNode *Members =
      C.E.program().Code.getNamedMetadata(DevicePropMetadata);
  C.write(C.index(Role::Output));
  C.havocArguments();
  if (!Members)
    return;
  for (const llvm::MDNode *Member : Members->operands()) {
    const llvm::StringRef Name =
        llvm::cast<llvm::MDString>(Member->getOperand(0))->getString();
    const std::int64_t Offset =
        llvm::mdconst::extract<llvm::ConstantInt>(Member->getOperand(1))
            ->getSExtValue();
    if (Name == "totalGlobalMem")
      C.Mem.storeAt(C.S, C.arg(Role::Output), Offset,
                    C.E.options().Machine.deviceSize(C.Values));
    for (const Attribute &Fixed : Attributes)
      if (std::optional<bool> Set = Fixed.ValueOn(C.E.platform());
          Set && Name == Fixed.Member)
        C.Mem.storeAt(C.S, C.arg(Role::Output), Offset, Value::constant(*Set),
                      4);
  }
}

void handleDeviceMemorySize(Call &C) {
  C.havocArguments();
  C.output(C.E.options().Machine.deviceSize(C.Values));
}

void handleGetDevice(Call &C) {
  C.output(C.Mem.load(C.S, C.Mem.slot(Slot::CurrentDevice)), 4);
}

void handleCountDevices(Call &C) { C.output(countOfDevices(C.Values), 4); }

void handleDeviceByNumber(Call &C) { C.output(C.arg(Role::Device), 4); }

void handleCanAccessPeer(Call &C) {
  const Value Answer = C.Values.derived(
      Digest(&C.E, C.math().add(C.arg(Role::Device), C.arg(Role::Value))),
      {0, 1});
  C.Mem.store(C.S, C.Mem.slot(Slot::PeerAccess), Answer);
  C.output(Answer, 4);
}

void handleResetDevice(Call &C) {
  const int Device = C.has(Role::Device)
                         ? deviceNumber(C.S, C.arg(Role::Device))
                         : currentDevice(C.Mem, C.S);
  C.E.waits().forDevice(C.S, Device, C.asWait());
  C.S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &) {
    // A `__managed__` variable has no call as its origin, and lives on.
    const ObjectInfo &Info = C.Mem.info(Id);
    if (Info.Kind == ObjectKind::Managed && Info.Device == Device &&
        Info.Origin)
      destroyWithContext(C, Id);
  });
}

/// `dlsym` and its kin. The frontend has declared each function of a system
/// header whose name the program holds as a string.
void handleLookUpFunction(Call &C) {
  C.havocArguments();
  const std::string Name = C.Mem.string(C.S, C.arg(Role::Subject)).value_or("");
  for (const char *Version : {"", "_v2", "_v3", "_v4"})
    if (const llvm::Function *Found =
            C.E.program().Code.getFunction(Name + Version);
        Found && Found->isDeclaration())
      return C.output(C.Mem.valueOf(*Found, C.S.Path));
  C.output(C.Values.unknown());
}

void handleUnmodelled(Call &C) {
  C.E.gaps().add(GapKind::Unmodelled,
                 "the effect of " + quoted(C.name()) + " is not modelled");
  C.E.waits().forAnything(C.S, quoted(C.name()));
  C.Mem.escape(C.S, C.Args);
  C.havocArguments();
}

} // namespace umguard::api
