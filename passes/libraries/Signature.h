// From the arguments that a description names to those of a call in the IR.

#ifndef UMGUARD_PASSES_LIBRARIES_SIGNATURE_H
#define UMGUARD_PASSES_LIBRARIES_SIGNATURE_H

#include "passes/libraries/Description.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace umguard::libraries {

/// A function's parameters as the source has them. They differ from the IR's,
/// which may begin with a pointer to the result, and split or drop a struct.
class Signature {
public:
  struct Parameter {
    /// The first argument in the IR that it occupies. Absent for an empty
    /// class.
    std::optional<unsigned> Index = {};
    /// Both are empty if the frontend did not record them.
    llvm::StringRef Name = {};
    llvm::StringRef Type = {};
    bool IsPointer = false;
    bool PointsToConst = false;
  };

  explicit Signature(const llvm::Function &F);

  const llvm::Function &function() const { return F; }
  llvm::ArrayRef<Parameter> parameters() const { return Parameters; }

private:
  const llvm::Function &F;
  llvm::SmallVector<Parameter, 4> Parameters;
};

/// What a call does through one of its arguments in the IR.
struct ArgumentAccess {
  unsigned Index = 0;
  bool Reads = false;
  bool Writes = false;
  /// It may write too, though that is not sure.
  bool MayWrite = false;
};

/// A description applied to one call. For `memcpy(To, From, 8)`:
///   Bound.find(Role::Size)  // 2
///   Bound.cpuAccesses()     // writes 0, reads 1
class BoundCall {
public:
  /// `Count` is the number of the call's arguments in the IR.
  BoundCall(const Description &Described, const Signature &Callee,
            unsigned Count)
      : Described(Described), Callee(Callee), Count(Count) {}

  /// Absent if the description has no such role, or the call no such argument.
  std::optional<unsigned> find(Role R) const;
  /// In ascending order. Any variadic argument may be a pointer.
  llvm::SmallVector<unsigned, 4> find(llvm::ArrayRef<Argument> Wanted) const;

  /// What the `cpu-` keys list, and what the `gpu-` keys list as sure.
  llvm::SmallVector<ArgumentAccess, 4> listedCpuAccesses() const;
  llvm::SmallVector<ArgumentAccess, 4> listedGpuAccesses() const;
  /// All that the CPU may dereference during the call: also the arguments that
  /// receive results, scalars, and both sides of a copy.
  llvm::SmallVector<ArgumentAccess, 4> cpuAccesses() const;
  /// The arguments that may outlive the call.
  llvm::SmallVector<unsigned, 4> kept() const;
  bool pointsToConst(unsigned Index) const;

private:
  void collect(const Argument &Wanted,
               llvm::SmallVectorImpl<unsigned> &Into) const;
  llvm::SmallVector<ArgumentAccess, 4>
  accesses(const Arguments &Reads, const Arguments &Writes,
           const Arguments &Uses, llvm::ArrayRef<unsigned> Excepted) const;

  const Description &Described;
  const Signature &Callee;
  unsigned Count;
};

} // namespace umguard::libraries

#endif
