#include "passes/frontend/link/Linking.h"

#include "passes/frontend/parse/Callees.h"
#include "passes/frontend/parse/Simplify.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <unordered_map>

using namespace llvm;

namespace umguard {
namespace frontend {
namespace {

/// On a kernel's stub: the index of the unit that defines it.
constexpr StringLiteral UnitAttribute = "umguard-unit";

StringRef kernelName(const Function &F) {
  return F.getFnAttribute(attr::Kernel).getValueAsString();
}

bool isSystem(const GlobalValue &Value) {
  const auto *F = dyn_cast<Function>(&Value);
  return F && F->hasFnAttribute(attr::System);
}

/// The linker reads only the bodies that it needs from such a module.
Expected<std::unique_ptr<Module>> openLazily(StringRef Bitcode,
                                             LLVMContext &Context) {
  return getLazyBitcodeModule(MemoryBufferRef(Bitcode, "unit"), Context,
                              /*ShouldLazyLoadMetadata=*/true);
}

/// LLVM's own handler would print the error and exit.
struct ErrorCatcher : DiagnosticHandler {
  explicit ErrorCatcher(std::string &Message) : Message(Message) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error) {
      raw_string_ostream Out(Message);
      DiagnosticPrinterRawOStream Printer(Out);
      Info.print(Printer);
    }
    return true;
  }

  std::string &Message;
};

/// Where two files define one symbol, the first definition stands.
void yieldDuplicates(Module &Later, const Module &Linked) {
  for (GlobalObject &Object : Later.global_objects()) {
    const GlobalValue *Earlier = Linked.getNamedValue(Object.getName());
    if (Earlier && !Earlier->isDeclaration() && Earlier->hasExternalLinkage() &&
        !Object.isDeclaration() && Object.hasExternalLinkage())
      Object.setLinkage(GlobalValue::WeakAnyLinkage);
  }
}

void markBorrowed(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      F.addFnAttr(attr::Borrowed);
}

/// To nvcc a stub has its kernel's name, so plain C++ may declare it so.
void bindKernelDeclarations(Module &M) {
  for (Function &Stub : M) {
    if (!Stub.hasFnAttribute(attr::Kernel) || Stub.hasLocalLinkage())
      continue;
    Function *Declared = M.getFunction(kernelName(Stub));
    if (Declared && Declared != &Stub && Declared->isDeclaration())
      Declared->replaceAllUsesWith(&Stub);
  }
}

bool isMissing(const Function &F) {
  return F.isDeclaration() && !F.isIntrinsic() && !F.use_empty() &&
         !isSystem(F) && !F.hasFnAttribute(attr::Skipped) &&
         !F.hasFnAttribute(attr::Kernel);
}

class LinkedProgram : public Program {
public:
  LinkedProgram(StringRef Name, DeviceBitcode GetDeviceBitcode)
      : GetDeviceBitcode(std::move(GetDeviceBitcode)), Host(Name, Context) {
    Context.setDiagnosticHandler(std::make_unique<ErrorCatcher>(LinkError));
  }

  Error linkHost(ArrayRef<HostUnit> Units) {
    UnitCount = Units.size();
    Linker Into(Host);
    for (std::size_t Index = 0; Index < UnitCount; ++Index) {
      Expected<std::unique_ptr<Module>> M =
          openLazily(Units[Index].Bitcode, Context);
      if (!M)
        return M.takeError();
      if (Units[Index].IsBorrowed)
        markBorrowed(**M);
      if (Error E = prepare(**M, Index))
        return E;
      if (Into.linkInModule(std::move(*M)))
        return createStringError("cannot link '" + Host.getName() +
                                 "': " + LinkError);
    }
    bindKernelDeclarations(Host);
    dropUnusedSystemCode(Host);
    declareCallees(Host);
    return Error::success();
  }

  const Module &host() const override { return Host; }

  const Function *deviceKernel(const Function &Stub) override {
    std::size_t Index = 0;
    if (Stub.getFnAttribute(UnitAttribute)
            .getValueAsString()
            .getAsInteger(10, Index))
      return nullptr;
    auto [It, IsNew] = Devices.try_emplace(Index);
    if (IsNew)
      It->second = linkDevice(Index);
    const Function *Kernel =
        It->second ? It->second->getFunction(kernelName(Stub)) : nullptr;
    return Kernel && !Kernel->isDeclaration() ? Kernel : nullptr;
  }

private:
  Error prepare(Module &M, std::size_t Index) {
    for (Function &F : M) {
      if (F.hasFnAttribute(attr::Kernel) && !F.isDeclaration())
        F.addFnAttr(UnitAttribute, std::to_string(Index));
      if (!F.isDeclaration() && !F.hasLocalLinkage() && !isSystem(F))
        Definers.try_emplace(xxh3_64bits(F.getName()), Index);
    }
    yieldDuplicates(M, Host);
    if (Error E = M.materializeMetadata())
      return E;
    if (Host.getNamedMetadata(DevicePropMetadata))
      if (NamedMDNode *Repeated = M.getNamedMetadata(DevicePropMetadata))
        M.eraseNamedMetadata(Repeated);
    return Error::success();
  }

  bool addDeviceCode(Module &Into, std::size_t Index, unsigned Flags) {
    const StringRef Bitcode = GetDeviceBitcode(Index);
    if (Bitcode.empty())
      return false;
    std::optional<std::unique_ptr<Module>> M =
        expectedToOptional(openLazily(Bitcode, Context));
    return M && !Linker::linkModules(Into, std::move(*M), Flags);
  }

  /// A function for both sides is where the host has it. For any other, all
  /// units may have to be compiled.
  SetVector<std::size_t> likelyDefiners(const Module &M) const {
    SetVector<std::size_t> Found;
    for (const Function &F : make_filter_range(M, isMissing))
      if (const auto It = Definers.find(xxh3_64bits(F.getName()));
          It != Definers.end())
        Found.insert(It->second);
    return Found;
  }

  /// Other files are compiled for the device only while a function is missing.
  std::unique_ptr<Module> linkDevice(std::size_t Index) {
    auto M = std::make_unique<Module>("device", Context);
    if (!addDeviceCode(*M, Index, Linker::None))
      return nullptr;
    auto CountBodies = [&] {
      return count_if(*M, [](const Function &F) { return !F.isDeclaration(); });
    };
    auto Adds = [&](std::size_t Other) {
      const std::ptrdiff_t Before = CountBodies();
      return Other != Index &&
             addDeviceCode(*M, Other, Linker::LinkOnlyNeeded) &&
             CountBodies() > Before;
    };
    while (any_of(*M, isMissing) &&
           (any_of(likelyDefiners(*M), Adds) || any_of(seq(UnitCount), Adds))) {
    }
    return M;
  }

  DeviceBitcode GetDeviceBitcode;
  std::size_t UnitCount = 0;
  /// The first unit that defines each of the user's host functions, by the hash
  /// of its name.
  std::unordered_map<std::uint64_t, std::size_t> Definers;
  std::string LinkError;
  LLVMContext Context;
  Module Host;
  std::map<std::size_t, std::unique_ptr<Module>> Devices;
};

} // namespace

Error readSymbols(StringRef Bitcode, LinkInput &Input) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = openLazily(Bitcode, Context);
  if (!M)
    return M.takeError();
  for (const GlobalValue &Value : (*M)->global_values()) {
    const StringRef Name = Value.getName();
    if (Name.starts_with("llvm.") || Value.isDiscardableIfUnused())
      continue;
    if (Value.isDeclaration()) {
      (isSystem(Value) ? Input.NeededFromSystem : Input.Needed)
          .push_back(Name.str());
      continue;
    }
    const bool IsStrong =
        Value.hasExternalLinkage() && (!isSystem(Value) || Name == "main");
    (IsStrong ? Input.Strong : Input.Weak).push_back(Name.str());
    if (const auto *F = dyn_cast<Function>(&Value);
        F && F->hasFnAttribute(attr::Kernel))
      Input.Weak.push_back(kernelName(*F).str());
  }
  return Error::success();
}

Expected<std::unique_ptr<Program>> linkProgram(StringRef Name,
                                               ArrayRef<HostUnit> Units,
                                               DeviceBitcode GetDeviceBitcode) {
  auto Linked =
      std::make_unique<LinkedProgram>(Name, std::move(GetDeviceBitcode));
  if (Error E = Linked->linkHost(Units))
    return E;
  return Linked;
}

} // namespace frontend

std::string dumpProgram(Program &P, bool WithDeviceCode) {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << P.host();
  SetVector<const Module *> Devices;
  for (const Function &Stub : P.host())
    if (WithDeviceCode && Stub.hasFnAttribute(attr::Kernel))
      if (const Function *Kernel = P.deviceKernel(Stub))
        Devices.insert(Kernel->getParent());
  for (const Module *Device : Devices)
    Out << '\n' << *Device;
  return Text;
}

} // namespace umguard
