#include "runtime/state/Kernels.h"

#include "runtime/backing/Heap.h"
#include "runtime/driver/Driver.h"
#include "runtime/stacks/Signatures.h"
#include "runtime/support/Text.h"

#include <array>
#include <cstring>

namespace umguard {
namespace {

Kernel describeKernel(cu::KernelHandle Handle) {
  Kernel Code;
  Code.Handle = Handle;
  Code.Name = "(unnamed)";
  const char *Mangled = nullptr;
  const bool IsFunction = cu::FuncGetName(&Mangled, Handle) == cu::Success;
  if (!IsFunction && (Code.Refusal = cu::KernelGetName(&Mangled, Handle)))
    return Code;
  Code.Symbol = Mangled;
  const std::string Signature = demangle(Mangled);
  Code.Name = numbaFunctionName(Mangled);
  if (Code.Name.empty())
    Code.Name = abbreviate(functionName(Signature));

  auto &Ask = IsFunction ? cu::FuncGetParamInfo : cu::KernelGetParamInfo;
  Kernel::Parameter Next;
  cu::Result Status;
  while ((Status = Ask(Handle, Code.Parameters.size(), &Next.Offset,
                       &Next.Size)) == cu::Success)
    Code.Parameters.push_back(Next);
  if (Status != cu::InvalidValue) {
    Code.Refusal = Status;
    Code.Parameters.clear();
  }

  const std::vector<std::string_view> Types = parameterTypes(Signature);
  if (Types.size() == Code.Parameters.size())
    for (std::size_t I = 0; I < Types.size(); ++I)
      Code.Parameters[I].Kind = parameterKind(Types[I]);
  return Code;
}

std::string_view unqualified(std::string_view Type) {
  for (const std::string_view Qualifier : {" restrict", " volatile", " const"})
    if (Type.ends_with(Qualifier))
      Type.remove_suffix(Qualifier.size());
  return Type;
}

bool isDriverTooOld() { return !cu::FuncGetParamInfo.address(); }

/// The packed arguments that a launch's `extra` list gives, if any.
const char *packedArguments(void **Extra) {
  for (; Extra && *Extra; Extra += 2)
    if (addressOf(*Extra) == cu::ExtraBuffer)
      return static_cast<const char *>(Extra[1]);
  return nullptr;
}

} // namespace

ParameterKind parameterKind(std::string_view Type) {
  Type = unqualified(Type);
  if (Type.ends_with('*') || Type.ends_with('&'))
    return Type.substr(0, Type.size() - 1).ends_with(" const")
               ? ParameterKind::PointerToConst
               : ParameterKind::Pointer;
  // Narrower numbers cannot hold an address anyway.
  constexpr std::array Numbers{
      "long",   "unsigned long", "long long",        "unsigned long long",
      "double", "__int128",      "unsigned __int128"};
  return std::ranges::find(Numbers, Type) == Numbers.end()
             ? ParameterKind::Opaque
             : ParameterKind::Number;
}

std::string Kernel::describeRefusal() const {
  return isDriverTooOld()
             ? "the arguments of launches, which only the driver of CUDA 12.4 "
               "or later describes"
             : "the arguments of a kernel that the driver does not describe: " +
                   cu::describe(Refusal);
}

std::string PointerArgument::describe() const {
  if (!To)
    return "an operand of a copy or a memset";
  if (Indirect && Parameter == 0)
    return (Plain ? "a texture in reach of kernel "
                  : "a pointer reached through a variable of kernel ") +
           quote(To->Name);
  const char *Relation = Indirect   ? "a pointer reached through "
                         : Declared ? ""
                                    : "a value in ";
  return Relation + ("argument " + std::to_string(Parameter)) + " of kernel " +
         quote(To->Name);
}

Handling Handling::beyond() const {
  Handling Next = *this;
  if (!FromPtx)
    return Next;
  Next.Follows = Follows == Depth::Any ? Depth::Any : Depth::None;
  Next.Writes = WritesBeyond;
  Next.Stored = Copied;
  Next.Copied = CopiedBeyond;
  return Next;
}

LaunchArguments::LaunchArguments(const Kernel &Code, const LaunchSizes &Sizes,
                                 void **Values, void **Extra)
    : Launch(std::make_shared<KernelLaunch>(KernelLaunch{&Code, Sizes, {}})),
      Given(Values) {
  const char *Packed = Values ? nullptr : packedArguments(Extra);
  if ((!Values && !Packed) || Code.Parameters.empty())
    return;
  std::vector<char> Bytes(Code.Parameters.back().Offset +
                          Code.Parameters.back().Size);
  bool Managed = mayBeManaged(addressOf(Values));
  for (unsigned I = 0; I < Code.Parameters.size(); ++I) {
    const Kernel::Parameter &P = Code.Parameters[I];
    const char *Value =
        Packed ? Packed + P.Offset : static_cast<const char *>(Values[I]);
    if (!Value)
      return;
    std::memcpy(Bytes.data() + P.Offset, Value, P.Size);
    scan(Code, I, Value);
    Managed |= mayBeManaged(addressOf(Value));
  }
  Launch->Arguments = std::move(Bytes);
  if (Managed && !Packed)
    for (const Kernel::Parameter &P : Code.Parameters)
      Moved.push_back(Launch->Arguments.data() + P.Offset);
}

void LaunchArguments::scan(const Kernel &Code, unsigned Index,
                           const char *Value) {
  const Kernel::Parameter &P = Code.Parameters[Index];
  if (P.Offset % sizeof(Address) != 0)
    return;
  for (std::size_t At = 0; At + sizeof(Address) <= P.Size;
       At += sizeof(Address)) {
    Address Word;
    std::memcpy(&Word, Value + At, sizeof Word);
    // Only an integer that was cast from a pointer is likely to equal one.
    const bool IsNumber = P.Kind == ParameterKind::Number;
    if (looksLikePointer(Word) && (!IsNumber || mayBeManaged(Word)))
      Words.push_back({.Value = Word,
                       .To = &Code,
                       .Parameter = Index + 1,
                       .Declared = !IsNumber && P.Kind != ParameterKind::Opaque,
                       .ReadOnly = P.Kind == ParameterKind::PointerToConst});
  }
}

const Kernel &KernelTable::find(cu::KernelHandle Handle) {
  std::unique_lock Guard(Lock);
  if (const auto Found = ByHandle.find(Handle); Found != ByHandle.end())
    return *Found->second;
  // Asking may load the kernel's module, which may wait for the GPU.
  Guard.unlock();
  Kernel Code = describeKernel(Handle);
  const bool MayPass = !Code.described() && !isDriverTooOld();
  Guard.lock();
  // After a crash the driver refuses every call, but only until a reset.
  if (MayPass) {
    Code.Handle = nullptr;
    Code.Name = "(unnamed)";
    const cu::Result Refusal = Code.Refusal;
    return Refused.try_emplace(Refusal, std::move(Code)).first->second;
  }
  return *(ByHandle[Handle] = &Known.emplace_back(std::move(Code)));
}

void KernelTable::forgetHandles() {
  const std::lock_guard Guard(Lock);
  ByHandle.clear();
}

} // namespace umguard
