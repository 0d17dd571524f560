// What is assumed of a library that has no description, and when it is a gap.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_UNKNOWNLIBRARIES_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_UNKNOWNLIBRARIES_H

#include "passes/analysis/engine/Calls.h"
#include "passes/ir/FunctionNames.h"

namespace umguard {

/// Libraries name their functions alike: "cv" for `cv::cuda::resize`, "vpi" for
/// `vpiStreamSync`, and "MPI" for `MPI_Send`.
llvm::StringRef libraryOf(llvm::StringRef Qualified);
/// Whether a system function may use CUDA though it is given nothing of CUDA's.
bool mayUseCuda(const llvm::Function &F);
/// Whether neither the library of `F` nor its header has had a gap. If so, they
/// count as having one from now on.
bool claimGapForLibrary(Engine &E, const llvm::Function &F);
/// The remedy that a gap offers for a function without a description.
std::string howToDescribe(const FunctionName &Name);

/// The callee comes from a system header. Its library gets a gap if it may use
/// CUDA, or if the arguments lead to managed or device memory, a stream, or
/// code that uses CUDA: one gap, however many such calls there are.
void noteLibraryCall(Engine &E, State &S, const Invocation &Call);
/// Such a library may run its callbacks in any call. Those that use no CUDA
/// have given it no gap, and may still touch managed memory or set a flag.
/// `Callee` may be null.
Outcomes runPossibleCallbacks(Engine &E, State S, const llvm::Function *Callee);

} // namespace umguard

#endif
