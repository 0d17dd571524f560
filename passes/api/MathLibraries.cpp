// cuBLAS, cuSPARSE, cuSOLVER, cuFFT and cuRAND.
//
// Letters: h is the handle, S a stream, and o receives a result. The GPU reads
// r, writes w and updates u. In host pointer mode the CPU reads the scalar a,
// and the call waits to write the scalar x. In device mode the GPU does both.
//
// A handle, a plan or a descriptor is an object of ours. It holds its stream,
// its pointer mode, and then the pointers that it describes.

#include "passes/analysis/Calls.h"
#include "passes/api/Call.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

constexpr std::int64_t StreamAt = 0;
constexpr std::int64_t ModeAt = 8;
constexpr std::int64_t PointersAt = 16;
/// Beside cuBLAS's modes, 0 for the host and 1 for the device.
constexpr std::int64_t RunsOnHost = 2;

/// cuFFT's plans are `int`s.
std::int64_t handleSize(Call &C) {
  return C.name().starts_with("cufft") ? 4 : PointerSize;
}

void keepPointers(Call &C, const Value &Handle) {
  for (std::size_t I = 1; I < C.Args.size(); ++I)
    if (C.M.Values.holdsAddress(C.Args[I]))
      C.M.Mem.storeAt(C.S, Handle, PointersAt + (PointerSize * I), C.Args[I]);
}

void createHandle(Call &C) {
  const Value Handle = Value::address(
      C.create({.Kind = ObjectKind::Handle}, {}, Value::constant(0)));
  if (C.name().starts_with("cusparse"))
    keepPointers(C, Handle);
  if (C.nameContains("GeneratorHost"))
    C.M.Mem.storeAt(C.S, Handle, ModeAt, Value::constant(RunsOnHost));
  C.output('o', Handle, handleSize(C));
}

void setPointers(Call &C) {
  C.M.Mem.storeAt(C.S, C.arg('h'), PointersAt, {}, 16 * PointerSize);
  keepPointers(C, C.arg('h'));
}

void setStream(Call &C) {
  C.M.Mem.storeAt(C.S, C.arg('h'), StreamAt, C.arg('S'));
}

void getStream(Call &C) {
  C.output('o', C.M.Mem.loadAt(C.S, C.arg('h'), StreamAt));
}

void setMode(Call &C) { C.M.Mem.storeAt(C.S, C.arg('h'), ModeAt, C.at(1)); }

void getMode(Call &C) {
  C.output('o', C.M.Mem.loadAt(C.S, C.arg('h'), ModeAt), 4);
}

/// The libraries are built for the legacy stream, whatever their caller's is.
StreamSet streamOf(Call &C) {
  return resolveStream(C.M, C.S, C.M.Mem.loadAt(C.S, C.arg('h'), StreamAt),
                       false);
}

void addOperand(Call &C, std::size_t Index, char Letter, GpuWork &What) {
  PointerUse Through;
  Through.Pointer.Parameter = Index;
  Through.Pointer.Steps = {0};
  Through.Reads = Letter != 'w' && Letter != 'x';
  Through.Writes = Letter != 'r' && Letter != 'a';
  DeviceUse Use{.Reads = Through.Reads,
                .Writes = Through.Writes,
                .Certain = Letter != '-',
                .ReadsFirst = Letter == 'r'};
  const Value Operand = C.Args[Index];
  if (!Operand.isAddress() ||
      C.M.Mem.kind(Operand.Base) != ObjectKind::Handle) {
    Use.Through = std::make_shared<PointerUse>(Through);
    addUses(C.M, C.S, Operand, Use, What.Uses);
    // Batched routines take arrays of pointers.
    if (C.nameContains("atched"))
      addReachable(C.M, C.S, Operand, What.Uses);
    return;
  }
  Use.Certain = true;
  for (const Cell &Member :
       std::vector(C.M.Mem.object(C.S, Operand.Base).Bytes.Cells))
    if (Member.Offset >= PointersAt)
      addUses(C.M, C.S, Member.Content, Use, What.Uses);
}

enum class Completion : std::uint8_t { Later, BeforeReturn, Unknown };

void compute(Call &C, Completion Ends) {
  const std::optional<std::int64_t> Mode =
      C.S.Path.constant(C.M.Mem.loadAt(C.S, C.arg('h'), ModeAt));
  const bool OnHost = Mode == RunsOnHost || C.name().ends_with("Host");
  GpuWork What{.Is = GpuWork::Library,
               .Name = C.name(),
               .Exact = C.Model.Shape.size() > 1};
  for (std::size_t I = 1; I < C.Args.size(); ++I) {
    const char Letter = I < C.Model.Shape.size() ? C.Model.Shape[I] : '-';
    const bool Scalar = Letter == 'a' || Letter == 'x';
    if (!C.isPointer(I) || (Scalar && Mode != 0 && Mode != 1))
      continue;
    if (OnHost || (Scalar && Mode == 0)) {
      if (Letter != 'x')
        C.read(I, Scalar ? Value::constant(4) : Value());
    } else {
      addOperand(C, I, Letter, What);
    }
  }
  if (C.has('x') && Mode != 1)
    Ends = Mode == 0 ? Completion::BeforeReturn : Completion::Unknown;
  const StreamSet On = streamOf(C);
  What.MayBlock = Ends == Completion::Unknown;
  if (!OnHost)
    submit(C.M, C.S, What, On);
  if (Ends == Completion::BeforeReturn && !OnHost)
    waitForStream(C.M, C.S, On, C.name());
  if (C.has('x') && Mode == 0)
    C.write(C.Model.Shape.find('x'), Value::constant(4));
  for (std::size_t I = 1; I < C.Args.size(); ++I)
    if (I >= C.Model.Shape.size() ||
        (C.Model.Shape[I] != 'a' && C.Model.Shape[I] != 'r'))
      scrambleArgument(C.M, C.S, C.Args[I], C.Site, I);
}

void queue(Call &C) { compute(C, Completion::Later); }
void queueAndWait(Call &C) { compute(C, Completion::BeforeReturn); }
void queueOrWait(Call &C) { compute(C, Completion::Unknown); }

void copyMatrix(Call &C) {
  transfer(C,
           {C.arg('w'),
            C.arg('r'),
            {},
            C.nameContains("Set") ? CopyDirection::HostToDevice
                                  : CopyDirection::DeviceToHost,
            C.has('S')},
           resolveStream(C.M, C.S, C.has('S') ? C.arg('S') : Value::constant(0),
                         false));
}

/// cuBLAS's manual says that this synchronises the device, as `cudaFree` does.
void destroyBlas(Call &C) {
  if (!C.M.Options.Strict)
    waitForDevice(C.M, C.S, currentDevice(C.M, C.S), C.name());
}

void configure(Call &C) {
  for (std::size_t I = 0; I < C.Args.size(); ++I)
    if (C.M.Mem.memoryKind(C.S, C.Args[I]) == MemoryKind::Pageable)
      scrambleArgument(C.M, C.S, C.Args[I], C.Site, I);
}

void describeStatus(Call &C) { C.Result = C.M.Values.unknown({1, Range::Max}); }

void queueOnLast(Call &C) {
  GpuWork What{.Is = GpuWork::Library, .Name = C.name()};
  addReachable(C.M, C.S, C.Args, What.Uses);
  submit(C.M, C.S, What, resolveStream(C.M, C.S, C.Args.back(), false));
}

constexpr Traits Launches = Traits::Launches;
constexpr Row Rows[] = {
    {"cublasCreate cusolver??Create cusparseCreate* cufftCreate cufftPlan* "
     "curandCreateGenerator*",
     createHandle, "o", Traits::Allocates},
    {"cublasSetStream cusparseSetStream cusolver??SetStream cufftSetStream "
     "curandSetStream",
     setStream, "hS"},
    {"cublasGetStream cusparseGetStream cusolver??GetStream", getStream, "ho"},
    {"cublasSetPointerMode cusparseSetPointerMode", setMode, "h"},
    {"cublasGetPointerMode cusparseGetPointerMode", getMode, "ho"},
    {"cusparse*SetValues cusparse*SetPointers", setPointers, "h"},
    {"cublasSetVector cublasGetVector cublasSetVectorAsync "
     "cublasGetVectorAsync",
     copyMatrix, "--r-w-S"},
    {"cublasSetMatrix cublasGetMatrix cublasSetMatrixAsync "
     "cublasGetMatrixAsync",
     copyMatrix, "---r-w-S"},
    {"cublasDestroy", destroyBlas},
    {"cublasGetStatus* cusparseGetError*", describeStatus},
    {"cublasLtMatmul cublasLtMatrixTransform", queueOnLast, "", Launches},
    {"cublasLt* cublas[GS]et* cublasLogger* cusparse*[GS]et[A-Z]* cusparse*Get "
     "cusparse*Destroy* cusparse*[cC]reate* cusparse*destroy* "
     "cusparse*[bB]ufferSize* "
     "cusolver*[bB]ufferSize* cusolver*Create* cusolver*Destroy* "
     "cusolver*[GS]et[A-Z]* "
     "cufft[GS]et* cufftMakePlan* cufftEstimate* cufftDestroy cufftXtMakePlan* "
     "cufftXt[GS]et* curand[GS]et* curandDestroy* curandCreate*",
     configure},

    {"cublas?axpy", queue, "h-ar-u", Launches},
    {"cublas?scal cublas??scal", queue, "h-au", Launches},
    {"cublas?copy", queue, "h-r-w", Launches},
    {"cublas?swap", queue, "h-u-u", Launches},
    {"cublas?dot cublas?dot[uc]", queue, "h-r-r-x", Launches},
    {"cublas*nrm2 cublas*asum cublasI?amax cublasI?amin", queue, "h-r-x",
     Launches},
    {"cublasDotEx cublasDotcEx", queue, "h-r--r--x", Launches},
    {"cublasNrm2Ex cublasAsumEx cublasIamaxEx cublasIaminEx", queue, "h-r--x",
     Launches},
    {"cublas?gemv", queue, "h---ar-r-au", Launches},
    {"cublas?symv cublas?hemv", queue, "h--ar-r-au", Launches},
    {"cublas?ger cublas?ger[uc]", queue, "h--ar-r-u", Launches},
    {"cublas?gemm cublas?gemm3m cublas?gemmBatched", queue, "h-----ar-r-au",
     Launches},
    {"cublas?gemmStridedBatched cublasGemmEx cublasSgemmEx", queue,
     "h-----ar--r--au", Launches},
    {"cublas?geam", queue, "h----ar-ar-w", Launches},
    {"cublas?syrk cublas?herk", queue, "h----ar-au", Launches},
    {"cublas?symm cublas?hemm", queue, "h----ar-r-au", Launches},
    {"cublas?trsm", queue, "h------ar-u", Launches},
    {"cusparseSpMV", queue, "h-arrau--u", Launches},
    {"cusparseSpMM", queue, "h--arrau--u", Launches},
    {"cusparseSpVV", queue, "h-rrx-u", Launches},
    {"cufftExec* cufftXtExec", queue, "hrw", Launches},
    {"curandGenerateSeeds", queue, "h", Launches},
    {"curandGenerate*", queue, "hw", Launches},
    {"cusolverSp* cublasXt?[a-z]*", queueAndWait, "h", Launches},
    {"cublas*rotg* cublas*rotmg* cusparse*nnz* cusparse*Nnz* "
     "cusparse*zeroPivot "
     "cusparse*analysis cusparseSpGEMM* cusparse*preprocess cusolverRf* "
     "cusolverMg* "
     "cusolverDn?gesvd* cusolverDn??gesv cusolverDn??gels",
     queueOrWait, "h", Launches},
    {"cublasXt*", configure},
    {"cublas[A-Z]* cusparse[A-Z]* cusolver[A-Z]* cufftXt*", queue, "h",
     Launches},
};

} // namespace

llvm::ArrayRef<Row> mathLibraryRows() { return Rows; }

} // namespace umguard
