// Devices, contexts and their attributes.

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

Value deviceSlot(Call &C) { return C.Mem.slot(Slot::CurrentDevice); }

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

void handleSetDevice(Call &C) {
  C.Mem.store(C.S, deviceSlot(C), C.arg(Role::Device));
}

void handleGetDevice(Call &C) { C.output(C.Mem.load(C.S, deviceSlot(C)), 4); }

void handleCountDevices(Call &C) {
  C.output(C.Values.derived(Digest(&C.E), {1, Range::Max}), 4);
}

void handleDeviceByNumber(Call &C) { C.output(C.arg(Role::Device), 4); }

void handleCanAccessPeer(Call &C) {
  const Value Answer = C.Values.derived(
      Digest(&C.E, C.math().add(C.arg(Role::Device), C.arg(Role::Value))),
      {0, 1});
  C.Mem.store(C.S, C.Mem.slot(Slot::PeerAccess), Answer);
  C.output(Answer, 4);
}

/// A context is the number of its device, plus 1 so that it is not null.
void handleRetainContext(Call &C) {
  C.output(C.math().add(C.arg(Role::Device), 1));
}

void handleCreateContext(Call &C) {
  handleRetainContext(C);
  handleSetDevice(C);
}

void handleSetContext(Call &C) {
  if (!C.arg(Role::Context).isNull())
    C.Mem.store(C.S, deviceSlot(C), C.math().add(C.arg(Role::Context), -1));
}

void handleGetContext(Call &C) {
  C.output(C.math().add(C.Mem.load(C.S, deviceSlot(C)), 1));
}

void handleSynchronizeContext(Call &C) {
  const bool Given = C.has(Role::Context) && !C.arg(Role::Context).isNull();
  C.E.waits().forDevice(
      C.S,
      Given ? deviceNumber(C.S, C.math().add(C.arg(Role::Context), -1))
            : currentDevice(C.Mem, C.S),
      C.asWait());
}

void handleResetDevice(Call &C) {
  const int Device = currentDevice(C.Mem, C.S);
  C.E.waits().forDevice(C.S, Device, C.asWait());
  C.S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
    const ObjectInfo &Info = C.Mem.info(Id);
    if (Info.Kind != ObjectKind::Managed || Info.Device != Device ||
        !Info.Origin || C.S.Path.truth(Object->Freed) != false)
      return;
    ObjectState &Destroyed = C.Mem.editObject(C.S, Id);
    Destroyed.Freed = Value::constant(1);
    Destroyed.FreedAt = C.E.stack().here();
    Destroyed.Reset = true;
    C.S.editGpu().release(Id);
  });
}

void handleUnmodelled(Call &C) {
  C.E.gaps().add(GapKind::Unmodelled,
                 "the effect of " + quoted(C.name()) + " is not modelled");
  C.E.waits().forAnything(C.S, quoted(C.name()));
  C.Mem.escape(C.S, C.Args);
  C.havocArguments();
}

} // namespace umguard::api
