// Rules out the targets that C++'s types forbid an indirect call to have.

#ifndef UMGUARD_PASSES_SUMMARY_TARGETFILTER_H
#define UMGUARD_PASSES_SUMMARY_TARGETFILTER_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallBase;
class Constant;
class Function;
class Module;
} // namespace llvm

namespace umguard {

/// In the IR, a destructor, a getter and an error handler all have the type
/// `void(ptr)`. One call that may reach them all would lend its caller the
/// effects of the whole program.
class TargetFilter {
public:
  explicit TargetFilter(const llvm::Module &Code);

  bool allows(const llvm::CallBase &Call, const llvm::Function &Target) const;

private:
  /// A place in a table of virtual functions.
  struct Entry {
    /// The information of the table's class. Null under `-fno-rtti`, and then
    /// `Slot` is not known either.
    const llvm::Constant *Type;
    std::uint64_t Slot;
  };

  void addTable(const llvm::Constant &Table);
  static bool fits(const llvm::CallBase &Virtual, const Entry &At);

  llvm::DenseMap<const llvm::Function *, llvm::SmallVector<Entry, 1>> Entries;
};

} // namespace umguard

#endif
