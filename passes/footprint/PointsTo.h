// Where each value of a flattened kernel may point.
//
// The analysis ignores control flow, which costs little once local variables
// are in registers. It follows pointers through integers and through memory.

#ifndef UMGUARD_PASSES_FOOTPRINT_POINTSTO_H
#define UMGUARD_PASSES_FOOTPRINT_POINTSTO_H

#include "passes/footprint/Effects.h"
#include "passes/footprint/OffsetPatterns.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <map>

namespace llvm {
class Constant;
class DataLayout;
class GEPOperator;
} // namespace llvm

namespace umguard::footprint {

using RegionId = unsigned;

/// The memory around one address. Two regions may be the same allocation.
struct Region {
  enum Kind : std::uint8_t {
    /// Anywhere at all.
    Unknown,
    /// The stack, shared memory and the device's heap.
    Private,
    /// A constant that the compiler laid out, such as a string.
    Literal,
    /// The bytes of a parameter.
    Parameter,
    /// A variable, or what a pointer from the host leads to.
    External,
  };
  Kind Is = Unknown;
  /// For `Parameter` and `External`: the value that is its address.
  AccessPath Path = {};
  /// The region that holds that value.
  std::optional<RegionId> Parent = std::nullopt;
  /// In bytes, for a struct that is passed by value.
  std::int64_t Size = 0;
  /// It is a table of virtual functions.
  bool IsTable = false;
};

struct Target {
  RegionId In = 0;
  OffsetPattern At = {};
  /// False for an integer that is merely wide enough to be an address.
  bool Certain = true;

  bool operator==(const Target &) const = default;
};

/// The offset that a `getelementptr` adds.
struct GepOffset {
  std::int64_t Constant = 0;
  /// Indices with the bytes that each step of them covers.
  llvm::SmallVector<std::pair<const llvm::Value *, std::int64_t>, 2> Scaled;
};
GepOffset decompose(const llvm::GEPOperator &Gep, const llvm::DataLayout &DL);

class PointsTo {
public:
  /// `Accesses` must outlive this.
  PointsTo(const llvm::Function &Kernel, llvm::ArrayRef<Access> Accesses);

  /// False if the budget ran out, so that targets may be missing.
  bool converged() const { return Converged; }

  /// At most one for each region.
  llvm::ArrayRef<Target> targets(const llvm::Value *V) const;
  const Region &region(RegionId Id) const { return Regions[Id]; }

  /// Where `V` comes from, if it is a parameter or a load that gives the same
  /// value to every thread throughout the launch.
  std::optional<AccessPath> launchValue(const llvm::Value *V) const;

  /// Whether `A` puts a pointer into external memory.
  bool publishesPointer(const Access &A) const;
  /// Whether `A` stores the address of a table of virtual functions.
  bool storesTable(const Access &A) const;
  /// Whether `V` leads to memory of the kernel's own that holds such an
  /// address.
  bool leadsToOwnObject(const llvm::Value *V) const;

private:
  using Targets = llvm::SmallVector<Target, 1>;
  static constexpr RegionId Anywhere = 0;

  RegionId addRegion(Region New);
  RegionId pointee(RegionId Holder, OffsetPattern At);
  void seedParameters(const llvm::Function &Kernel);
  void seed(const llvm::Constant &C);
  void solve(llvm::ArrayRef<const llvm::Instruction *> Order);
  bool distrustForgedPointers(llvm::ArrayRef<const llvm::Instruction *> Order);
  void join(const llvm::Value *V, Target New);
  void transfer(const llvm::Value &V);
  void transferArithmetic(const llvm::Instruction &I);
  void recordWrite(const Access &A);
  void load(const llvm::Instruction &Into, Target From, std::int64_t Size,
            unsigned Depth);
  void loadInitial(const llvm::Instruction &Into, Target From);

  const llvm::DataLayout &DL;
  std::vector<Region> Regions;
  std::map<std::pair<RegionId, OffsetPattern>, RegionId> Pointees;
  llvm::DenseMap<const llvm::Value *, Targets> Values;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<const Access *, 1>>
      AccessesOf;
  /// For each region, the accesses that write it and where.
  std::map<RegionId, std::map<const Access *, OffsetPattern>> Writes;
  /// For each variable, the addresses in its initialiser.
  std::map<RegionId, const llvm::Constant *> Initializers;
  /// The regions that each load found in memory as the host left it.
  llvm::DenseSet<std::pair<const llvm::Instruction *, RegionId>> Found;
  std::optional<RegionId> DynamicShared;
  std::uint64_t Work = 0;
  bool Changed = false;
  bool Converged = true;
};

} // namespace umguard::footprint

#endif
