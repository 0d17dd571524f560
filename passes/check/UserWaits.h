// The waits in the user's code, and the program as it would be without some of
// them. Checking that program shows what they are needed for.

#ifndef UMGUARD_PASSES_CHECK_USERWAITS_H
#define UMGUARD_PASSES_CHECK_USERWAITS_H

#include "passes/check/Check.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace llvm {
class CallBase;
} // namespace llvm

namespace umguard {

/// One place in the source that calls `cudaDeviceSynchronize` or its kin, or a
/// function of a library that only does so, such as `Kokkos::fence`.
struct UserWait {
  std::string Callee;
  /// There are several in a template.
  std::vector<const llvm::CallBase *> Calls;
};

std::map<Location, UserWait> findUserWaits(const Program &P,
                                           const AnalysisOptions &Options);

/// A copy of `P` in which each of the `Calls` does nothing, and returns
/// success. `P` must outlive it.
std::unique_ptr<Program>
withoutCalls(Program &P, llvm::ArrayRef<const llvm::CallBase *> Calls);

} // namespace umguard

#endif
