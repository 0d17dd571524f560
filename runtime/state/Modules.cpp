#include "runtime/state/Modules.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/LoadedBinaries.h"

namespace umguard {

static bool isPartOfABinary(const char *Image) {
  bool Found = false;
  forEachLoadedBinary([&](const LoadedBinary &Binary) {
    Found = Found || Binary.hasConstantAt(Image);
  });
  return Found;
}

void ModuleTable::loaded(void *Handle, bool IsLibrary, const char *Image,
                         std::size_t Bytes) {
  auto New = std::make_shared<Module>();
  New->Handle = Handle;
  New->IsLibrary = IsLibrary;
  Image = unwrapDeviceCode(Image);
  if (isPartOfABinary(Image)) {
    New->InBinary = Image;
  } else {
    New->Storage = storageOf(Image, Bytes);
    New->Copy = std::make_shared<std::string>(partWithPtx(Image, Bytes));
  }
  const std::lock_guard Guard(Lock);
  ByHandle[Handle] = std::move(New);
}

void ModuleTable::derived(void *Handle, void *From) {
  const std::lock_guard Guard(Lock);
  if (const auto Known = ByHandle.find(From); Known != ByHandle.end())
    ByHandle.insert_or_assign(Handle, std::shared_ptr(Known->second));
  else
    ByHandle.erase(Handle);
}

bool ModuleTable::knows(void *Handle) {
  const std::lock_guard Guard(Lock);
  return ByHandle.contains(Handle);
}

void ModuleTable::unloaded(void *Handle) {
  const std::lock_guard Guard(Lock);
  // Those derived from it are overwritten when the driver gives them out again.
  ByHandle.erase(Handle);
}

void ModuleTable::forgetPlaces() {
  const std::lock_guard Guard(Lock);
  for (const auto &[Handle, Each] : ByHandle)
    Each->ByContext.clear();
}

PlacedVariables ModuleTable::place(Module &Of) {
  if (Of.InBinary && isPartOfABinary(Of.InBinary))
    Of.Storage = storageOf(Of.InBinary);
  if (!Of.Storage)
    return {};
  PlacedVariables Result{{}, /*Complete=*/true, Of.Storage->UsesHeap};
  auto &Ask = Of.IsLibrary ? cu::LibraryGetGlobal : cu::ModuleGetGlobal;
  const cu::PrivateCalls Scope;
  for (const DeviceVariable &Each : Of.Storage->Variables) {
    cu::Pointer Start = 0;
    std::size_t Bytes = 0;
    if (Ask(&Start, &Bytes, Of.Handle, Each.Name.c_str()) == cu::Success)
      Result.Found.push_back({Range::sized(Start, Bytes), Each.Constant});
    else
      Result.Complete = false;
  }
  return Result;
}

PlacedVariables ModuleTable::variablesOf(cu::KernelHandle Handle) {
  cu::Context Current = nullptr;
  cu::CtxGetCurrent(&Current);
  std::unique_lock Guard(Lock);
  const auto Known = ByHandle.find(Handle);
  if (Known == ByHandle.end())
    return {};
  const std::shared_ptr<Module> Of = Known->second;
  if (!Of->ByContext.contains(Current)) {
    // Asking may load the module, which may wait for the GPU.
    Module Copy = *Of;
    Guard.unlock();
    PlacedVariables Found = place(Copy);
    Guard.lock();
    Of->ByContext[Current] = std::move(Found);
  }
  return Of->ByContext[Current];
}

std::shared_ptr<ptx::Module> ModuleTable::ptxOf(cu::KernelHandle Handle,
                                                unsigned Architecture) {
  std::unique_lock Guard(Lock);
  const auto Known = ByHandle.find(Handle);
  if (Known == ByHandle.end())
    return nullptr;
  const std::shared_ptr<Module> Of = Known->second;
  if (Of->PtxByArchitecture.contains(Architecture))
    return Of->PtxByArchitecture[Architecture];
  Guard.unlock();
  std::string Text;
  if (Of->Copy)
    Text = umguard::ptxOf(Of->Copy->data(), Architecture, Of->Copy->size());
  else if (isPartOfABinary(Of->InBinary))
    Text = umguard::ptxOf(Of->InBinary, Architecture);
  auto Read =
      Text.empty() ? nullptr : std::make_shared<ptx::Module>(std::move(Text));
  Guard.lock();
  return Of->PtxByArchitecture[Architecture] = std::move(Read);
}

} // namespace umguard
