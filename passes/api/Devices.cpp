// Devices, contexts and their attributes, and all other CUDA calls.
//
// Letters: o receives a result, d is a device, a an attribute and X a context.

#include "passes/analysis/Calls.h"
#include "passes/api/Call.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace umguard {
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

void getAttribute(Call &C) {
  Value Answer =
      C.M.Values.derived(Digest(&Attributes, C.arg('a'), C.arg('d')));
  for (const Attribute &Fixed : Attributes)
    if (std::optional<bool> Set = Fixed.ValueOn(C.M.platform());
        Set && C.number('a') == Fixed.Number)
      Answer = Value::constant(*Set);
  C.output('o', Answer, 4);
}

void getProperties(Call &C) {
  const llvm::NamedMDNode *Members =
      C.M.Module.getNamedMetadata(DevicePropMetadata);
  C.write(0);
  C.scrambleArguments();
  if (!Members)
    return;
  for (const llvm::MDNode *Member : Members->operands()) {
    const llvm::StringRef Name =
        llvm::cast<llvm::MDString>(Member->getOperand(0))->getString();
    const std::int64_t Offset =
        llvm::mdconst::extract<llvm::ConstantInt>(Member->getOperand(1))
            ->getSExtValue();
    if (Name == "totalGlobalMem")
      C.M.Mem.storeAt(C.S, C.arg('o'), Offset, C.M.deviceSize());
    for (const Attribute &Fixed : Attributes)
      if (std::optional<bool> Set = Fixed.ValueOn(C.M.platform());
          Set && Name == Fixed.Member)
        C.M.Mem.storeAt(C.S, C.arg('o'), Offset, Value::constant(*Set), 4);
  }
}

void getMemorySize(Call &C) {
  C.scrambleArguments();
  C.output('o', C.M.deviceSize());
}

Value deviceSlot(Call &C) { return C.M.Mem.slot(Slot::CurrentDevice); }

void setDevice(Call &C) { C.M.Mem.store(C.S, deviceSlot(C), C.arg('d')); }

void getDevice(Call &C) { C.output('o', C.M.Mem.load(C.S, deviceSlot(C)), 4); }

void countDevices(Call &C) {
  C.output('o', C.M.Values.derived(Digest(&C.M), {1, Range::Max}), 4);
}

void canAccessPeer(Call &C) {
  const Value Answer =
      C.M.Values.derived(Digest(&C.M, C.math().add(C.at(1), C.at(2))), {0, 1});
  C.M.Mem.store(C.S, C.M.Mem.slot(Slot::PeerAccess), Answer);
  C.output('o', Answer, 4);
}

/// A context is the number of its device, plus 1 so that it is not null.
void makeContext(Call &C) {
  C.output('o', C.math().add(C.Args.back(), 1));
  if (C.nameContains("Create"))
    C.M.Mem.store(C.S, deviceSlot(C), C.Args.back());
}

void setContext(Call &C) {
  if (!C.arg('X').isNull())
    C.M.Mem.store(C.S, deviceSlot(C), C.math().add(C.arg('X'), -1));
}

void getContext(Call &C) {
  C.output('o', C.math().add(C.M.Mem.load(C.S, deviceSlot(C)), 1));
}

void synchronize(Call &C) {
  const bool Given = C.has('X') && !C.arg('X').isNull();
  waitForDevice(C.M, C.S,
                Given ? deviceNumber(C.S, C.math().add(C.arg('X'), -1))
                      : currentDevice(C.M, C.S),
                C.name());
}

void reset(Call &C) {
  const int Device = currentDevice(C.M, C.S);
  waitForDevice(C.M, C.S, Device, C.name());
  C.S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
    const ObjectInfo &Info = C.M.Mem.info(Id);
    if (Info.Kind != ObjectKind::Managed || Info.Device != Device ||
        !Info.Origin || C.S.Path.truth(Object->Freed) != false)
      return;
    ObjectState &Destroyed = C.M.Mem.editObject(C.S, Id);
    Destroyed.Freed = Value::constant(1);
    Destroyed.FreedAt = C.M.Stack.here();
    Destroyed.Reset = true;
    C.S.editGpu().release(Id);
  });
}

void unmodelledWork(Call &C) {
  C.M.Log.gap("the effect of " + quoted(C.name()) + " is not modelled");
  doubtPending(C.M, C.S, quoted(C.name()));
  C.M.Mem.escape(C.S, C.Args);
  C.scrambleArguments();
}

void other(Call &C) {
  // Texture objects and the like keep the pointers in their descriptions.
  if (C.nameContains("Create") || C.nameContains("Bind") ||
      C.nameContains("Ipc"))
    C.M.Mem.escape(C.S, C.Args);
  for (std::size_t I = 0; I < C.Args.size(); ++I)
    if (C.M.Mem.memoryKind(C.S, C.Args[I]) == MemoryKind::Pageable)
      scrambleArgument(C.M, C.S, C.Args[I], C.Site, I);
}

constexpr Row Rows[] = {
    {"cudaDeviceGetAttribute cuDeviceGetAttribute", getAttribute, "oad"},
    {"cudaGetDeviceProperties", getProperties, "o"},
    {"cudaMemGetInfo cuMemGetInfo", getMemorySize, "-o"},
    {"cuDeviceTotalMem", getMemorySize, "o"},
    {"cudaSetDevice", setDevice, "d"},
    {"cudaGetDevice cuCtxGetDevice", getDevice, "o"},
    {"cudaGetDeviceCount cuDeviceGetCount", countDevices, "o"},
    {"cuDeviceGet", [](Call &C) { C.output('o', C.arg('d'), 4); }, "od"},
    {"cudaDeviceCanAccessPeer cuDeviceCanAccessPeer", canAccessPeer, "o"},
    {"cuCtxCreate cuDevicePrimaryCtxRetain", makeContext, "o"},
    {"cuCtxSetCurrent cuCtxPushCurrent", setContext, "X"},
    {"cuCtxGetCurrent", getContext, "o"},
    {"cudaDeviceSynchronize cudaThreadSynchronize cuCtxSynchronize",
     synchronize, "X", Traits::Synchronizes},
    {"cudaDeviceReset cudaThreadExit cuCtxDestroy cuDevicePrimaryCtxReset",
     reset},
    {"cuda*Synchronize* cu[A-Z]*Synchronize* cudaLaunch* cuLaunch* cudaMemcpy* "
     "cuMemcpy* cudaMemset*",
     unmodelledWork},
    {"cuda[A-Z]* cu[A-Z]* __cuda*", other},
};

} // namespace

llvm::ArrayRef<Row> deviceRows() { return Rows; }

} // namespace umguard
