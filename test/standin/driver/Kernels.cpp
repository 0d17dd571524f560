// Modules, kernels and host functions. A library is a module, and a `CUkernel`
// is a `CUfunction`.

#include "test/standin/driver/Command.h"
#include "test/standin/driver/Memory.h"

#include <cstring>
#include <fatbinary_section.h>
#include <stdexcept>
#include <thread>

struct CUfunc_st {
  const standin::ptx::Module *Code;
  const standin::ptx::Function *Kernel;
};

struct CUmod_st {
  standin::ptx::Module Code;
  std::map<std::string, CUfunc_st> Kernels;
  std::map<std::string, standin::RegionPtr> Variables;
};

namespace standin {
namespace {

/// Accepts PTX, a fat binary with uncompressed PTX, or nvcc's wrapper of one.
std::string_view findPtx(const void *Image) {
  struct FatHeader {
    std::uint32_t Magic;
    std::uint16_t Version, Size;
    std::uint64_t Contents;
  };
  std::uint32_t Magic = 0;
  std::memcpy(&Magic, Image, sizeof Magic);
  if (Magic == FATBINC_MAGIC)
    return findPtx(static_cast<const __fatBinC_Wrapper_t *>(Image)->data);
  if (Magic != 0xBA55ED50)
    return static_cast<const char *>(Image);
  const auto &Header = *static_cast<const FatHeader *>(Image);
  const std::string_view All(static_cast<const char *>(Image),
                             Header.Size + Header.Contents);
  const std::string_view Text =
      All.substr(std::min(All.find(".version "), All.size()));
  if (Text.find("\n.address_size 64\n") == std::string_view::npos)
    die("the program holds no readable PTX; compile it with --no-compress");
  return Text.substr(0, Text.find('\0'));
}

CUmodule load(const void *Image) try {
  CUmodule M = Handles<CUmod_st>::create();
  const auto Place = [&](const ptx::Variable &V) {
    const RegionPtr R =
        allocate(V.Managed ? Region::Managed : Region::Device,
                 std::max<std::size_t>(V.Contents.size(), 1), nullptr);
    std::ranges::copy(V.Contents, R->Bytes.get());
    return (M->Variables[V.Name] = R)->Start;
  };
  ptx::parse(findPtx(Image), Place, M->Code);
  for (const ptx::Function &F : M->Code.Functions)
    if (F.IsKernel)
      M->Kernels[F.Name] = {&M->Code, &F};
  return M;
} catch (const std::exception &E) {
  die(E.what());
}

CUmod_st &moduleOf(void *Handle) {
  return Handles<CUmod_st>::find(static_cast<CUmodule>(Handle));
}

CUfunction findKernel(void *Module, const char *Name) {
  require(moduleOf(Module).Kernels.contains(Name), CUDA_ERROR_NOT_FOUND);
  return &moduleOf(Module).Kernels[Name];
}

void findVariable(CUdeviceptr *Start, std::size_t *Size, void *Module,
                  const char *Name) {
  require(moduleOf(Module).Variables.contains(Name), CUDA_ERROR_NOT_FOUND);
  give(Start, moduleOf(Module).Variables[Name]->Start);
  give(Size, moduleOf(Module).Variables[Name]->Size);
}

const CUfunc_st &functionOf(void *Handle) {
  require(Handle, CUDA_ERROR_INVALID_HANDLE);
  return *static_cast<CUfunction>(Handle);
}

const char *nameOf(void *Function) {
  currentContext().requireHealthy();
  return functionOf(Function).Kernel->Name.c_str();
}

void describeParameter(void *Function, std::size_t Index, std::size_t *Offset,
                       std::size_t *Size) {
  const auto &Parameters = functionOf(Function).Kernel->Parameters;
  require(Index < Parameters.size());
  give(Offset, Parameters[Index].Offset);
  give(Size, Parameters[Index].Size);
}

const std::byte *packedArguments(void **Extra) {
  for (; Extra && *Extra != CU_LAUNCH_PARAM_END; Extra += 2)
    if (*Extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
      return static_cast<const std::byte *>(Extra[1]);
  return nullptr;
}

void runKernel(const ptx::Launch &L, CUctx_st &Context) try {
  std::vector<RegionPtr> Reached;
  const auto Translate = [&](ptx::Word Address,
                             std::size_t Size) -> std::byte * {
    for (const RegionPtr &R : Reached)
      if (R->holds(Address, Size))
        return R->at(Address);
    const RegionPtr R = findRegion(Address);
    if (!R && settings().PageableAccess)
      return reinterpret_cast<std::byte *>(Address);
    const unsigned Peers = R && R->Is == Region::Device ? +Context.Peers : 0;
    if (!R || !R->holds(Address, Size) ||
        !(R->Visible & (1U << Context.Ordinal | Peers)))
      return nullptr;
    if (Reached.size() == 8)
      Reached.clear();
    return Reached.emplace_back(R)->at(Address);
  };
  const ptx::Outcome End = ptx::run(L, Translate);
  if (End != ptx::Outcome::Finished)
    Context.Error = End == ptx::Outcome::Trapped ? CUDA_ERROR_LAUNCH_FAILED
                                                 : CUDA_ERROR_ILLEGAL_ADDRESS;
} catch (const std::exception &E) {
  die(E.what());
}

void launch(CUfunction Function, const CUlaunchConfig &C, void **Arguments,
            void **Extra) {
  submit(streamForWork(C.hStream),
         KernelCommand({Function, C.gridDimX, C.gridDimY, C.gridDimZ,
                        C.blockDimX, C.blockDimY, C.blockDimZ, C.sharedMemBytes,
                        Arguments, Extra, nullptr, nullptr}));
}

Task hostTask(std::function<void()> Run) {
  Task T;
  T.Run = std::move(Run);
  T.IsHostFunction = true;
  return T;
}

} // namespace

KernelCommand::KernelCommand(const CUDA_KERNEL_NODE_PARAMS &Given)
    : Params(Given), Launch(std::make_shared<ptx::Launch>()),
      Pointers(std::make_shared<std::vector<void *>>()) {
  if (!Params.func)
    Params.func = reinterpret_cast<CUfunction>(Given.kern);
  const CUfunc_st &F = functionOf(Params.func);
  const unsigned Threads = Given.blockDimX * Given.blockDimY * Given.blockDimZ;
  require(Given.gridDimX && Given.gridDimY && Given.gridDimZ && Threads &&
          Threads <= 1024);
  *Launch = {F.Code,
             F.Kernel,
             {Given.gridDimX, Given.gridDimY, Given.gridDimZ},
             {Given.blockDimX, Given.blockDimY, Given.blockDimZ},
             Given.sharedMemBytes,
             std::vector<std::byte>(F.Kernel->FrameSize)};
  const std::byte *Packed = packedArguments(Given.extra);
  for (const ptx::Slot &P : F.Kernel->Parameters) {
    require(Packed || Given.kernelParams);
    Pointers->push_back(std::memcpy(
        &Launch->Arguments[P.Offset],
        Packed ? Packed + P.Offset : Given.kernelParams[Pointers->size()],
        P.Size));
  }
  Params.kernelParams = Pointers->data();
  Params.extra = nullptr;
}

Task taskFor(const KernelCommand &Kernel, const CUstream_st &On) {
  Task T;
  T.Run = [L = Kernel.Launch, C = On.Context] { runKernel(*L, *C); };
  T.Activates = On.Id;
  return T;
}

Task taskFor(const CUDA_HOST_NODE_PARAMS &Call, const CUstream_st &On) {
  return hostTask([Call, Context = On.Context] {
    if (!Context->Error)
      Call.fn(Call.userData);
  });
}

ENTRY(cuModuleLoadData, 2000, "")(CUmodule *Out, const void *Image) {
  give(Out, load(Image));
}

ENTRY(cuLibraryLoadData, 12000, "")
(CUlibrary *Out, const void *Image, CUjit_option *, void **, unsigned,
 CUlibraryOption *, void **, unsigned) {
  give(Out, reinterpret_cast<CUlibrary>(load(Image)));
}

ENTRY(cuModuleGetFunction, 2000, "")
(CUfunction *Out, CUmodule Module, const char *Name) {
  give(Out, findKernel(Module, Name));
}

ENTRY(cuLibraryGetKernel, 12000, "")
(CUkernel *Out, CUlibrary Library, const char *Name) {
  give(Out, reinterpret_cast<CUkernel>(findKernel(Library, Name)));
}

ENTRY(cuKernelGetFunction, 12000, "")(CUfunction *Out, CUkernel Kernel) {
  give(Out, reinterpret_cast<CUfunction>(Kernel));
}

ENTRY(cuModuleGetGlobal, 3020, "_v2")
(CUdeviceptr *Start, std::size_t *Size, CUmodule Module, const char *Name) {
  findVariable(Start, Size, Module, Name);
}

ENTRY(cuLibraryGetGlobal, 12000, "")
(CUdeviceptr *Start, std::size_t *Size, CUlibrary Library, const char *Name) {
  findVariable(Start, Size, Library, Name);
}

ENTRY(cuLibraryGetManaged, 12000, "")
(CUdeviceptr *Start, std::size_t *Size, CUlibrary Library, const char *Name) {
  findVariable(Start, Size, Library, Name);
}

ENTRY(cuFuncGetName, 12030, "")(const char **Out, CUfunction Function) {
  give(Out, nameOf(Function));
}

ENTRY(cuKernelGetName, 12030, "")(const char **Out, CUkernel Kernel) {
  give(Out, nameOf(Kernel));
}

ENTRY(cuFuncGetParamInfo, 12040, "")
(CUfunction Function, std::size_t Index, std::size_t *Offset,
 std::size_t *Size) {
  describeParameter(Function, Index, Offset, Size);
}

ENTRY(cuKernelGetParamInfo, 12040, "")
(CUkernel Kernel, std::size_t Index, std::size_t *Offset, std::size_t *Size) {
  describeParameter(Kernel, Index, Offset, Size);
}

STREAM_ENTRY(cuLaunchKernel, 4000, "", "_ptsz")
(CUfunction Function, unsigned GridX, unsigned GridY, unsigned GridZ,
 unsigned X, unsigned Y, unsigned Z, unsigned Shared, CUstream Handle,
 void **Arguments, void **Extra) {
  launch(Function, {GridX, GridY, GridZ, X, Y, Z, Shared, Handle, nullptr, 0},
         Arguments, Extra);
}

STREAM_ENTRY(cuLaunchCooperativeKernel, 9000, "", "_ptsz")
(CUfunction Function, unsigned GridX, unsigned GridY, unsigned GridZ,
 unsigned X, unsigned Y, unsigned Z, unsigned Shared, CUstream Handle,
 void **Arguments) {
  launch(Function, {GridX, GridY, GridZ, X, Y, Z, Shared, Handle, nullptr, 0},
         Arguments, nullptr);
}

STREAM_ENTRY(cuLaunchKernelEx, 11060, "", "_ptsz")
(const CUlaunchConfig *Config, CUfunction Function, void **Arguments,
 void **Extra) {
  launch(Function, *Config, Arguments, Extra);
}

STREAM_ENTRY(cuLaunchHostFunc, 10000, "", "_ptsz")
(CUstream Handle, CUhostFn Function, void *Data) {
  submit(streamForWork(Handle), CUDA_HOST_NODE_PARAMS{Function, Data});
}

// Only for pinned memory, and with the default test, "at least".
STREAM_ENTRY(cuStreamWaitValue32, 11070, "_v2", "_v2_ptsz")
(CUstream Handle, CUdeviceptr Address, cuuint32_t Value, unsigned Flags) {
  require(Flags == CU_STREAM_WAIT_VALUE_GEQ, CUDA_ERROR_NOT_SUPPORTED);
  const CUstream_st &S = streamOutsideCapture(Handle);
  S.setTail(schedule(hostTask([=] {
                       while (*reinterpret_cast<volatile cuuint32_t *>(
                                  Address) < Value)
                         std::this_thread::yield();
                     }),
                     S.predecessors()));
}

STREAM_ENTRY(cuStreamAddCallback, 5000, "", "_ptsz")
(CUstream Handle, CUstreamCallback Callback, void *Data, unsigned) {
  const CUstream_st &S = streamOutsideCapture(Handle);
  S.setTail(schedule(hostTask([=, Context = S.Context] {
                       Callback(Handle, Context->Error, Data);
                     }),
                     S.predecessors()));
}

} // namespace standin
