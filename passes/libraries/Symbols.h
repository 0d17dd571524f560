// How compilers and headers decorate the names of library functions.

#ifndef UMGUARD_PASSES_LIBRARIES_SYMBOLS_H
#define UMGUARD_PASSES_LIBRARIES_SYMBOLS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard::libraries {

/// The name under which a function is described. It has no inline namespaces
/// and no marks of a version, and MXMACA's calls have their CUDA twins' names:
///   cuMemAlloc_v2 -> cuMemAlloc      mcMalloc -> cudaMalloc
std::string canonicalName(llvm::StringRef Qualified);

/// The name that the user wrote, as in `thrust::sort` for the function of
/// Thrust's back end that does the sorting.
std::string displayName(llvm::StringRef Qualified);

/// Whether `F` is the form of a CUDA call in which stream 0 is the per-thread
/// default stream.
bool usesPerThreadStream(const llvm::Function &F);

/// Whether `F` belongs to the language's own support library, so that no header
/// declares it.
bool isRuntimeSupport(const llvm::Function &F);
/// Whether a header of C, C++ or the operating system declares it.
bool isOfOperatingSystem(const llvm::Function &F);

} // namespace umguard::libraries

#endif
