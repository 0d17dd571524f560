// Turns the instructions that move pointers into classes and flow.

#ifndef UMGUARD_PASSES_SUMMARY_POINTERGRAPH_H
#define UMGUARD_PASSES_SUMMARY_POINTERGRAPH_H

#include "passes/summary/ValueFlow.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/InstVisitor.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

namespace llvm {
class GEPOperator;
} // namespace llvm

namespace umguard {

/// What the first tier knows of a value in a register. An integer has origins
/// too, since it may be an address. A struct in a register is a place that
/// holds its members.
struct Tracked {
  ValueFlow::Node Flow;
  Place Target = 0;
};

/// A body may be read once for each of several calls. Each such reading has
/// registers of its own.
enum class Reading : std::uint32_t { Shared };

/// Calls are left to the owner, which knows their targets.
class PointerGraph : public llvm::InstVisitor<PointerGraph> {
public:
  explicit PointerGraph(const llvm::DataLayout &Layout);

  AliasClasses &classes() { return Classes; }
  const AliasClasses &classes() const { return Classes; }
  ValueFlow &flow() { return Flow; }
  /// Those of the shared reading.
  const llvm::DenseMap<const llvm::Value *, Tracked> &values() const {
    return Values;
  }
  struct CopiedValue {
    const llvm::Value *Of;
    Reading Within;
    ValueFlow::Node Flow;
  };
  /// Those of all others. It closes them.
  const std::deque<CopiedValue> &copiedValues();

  Reading newReading() { return static_cast<Reading>(++Readings); }
  Reading reading() const { return Current; }
  /// `R` will not be entered again, so its registers can be stored compactly.
  void close(Reading R);
  /// Arguments and instructions are those of `R` while the result lives.
  [[nodiscard]] llvm::SaveAndRestore<Reading> enter(Reading R) {
    return {Current, R};
  }

  /// Whether a value of this type can be or hold an address.
  static bool canHoldAddress(const llvm::Type &Type);
  Tracked operator[](const llvm::Value *V);
  Tracked resultOf(const llvm::Function &F);
  /// A pointer to new memory.
  Tracked allocate(Origins Kind);
  /// Any pointer that code out of view has.
  static Tracked unseen() {
    return storedAt(AliasClasses::Unseen, AliasClasses::Unseen);
  }
  /// The pointers that are stored at `P`.
  Tracked storedAt(Place P) { return storedAt(P, Classes.pointee(P)); }

  /// A cast to a base class adds bytes, and a cast back takes them off.
  Place shifted(Place P, std::int64_t Bytes);

  /// `To = From`.
  void assign(Tracked To, Tracked From);
  /// The same, for a value of any type. Only origins flow with an integer:
  /// giving every length a target would merge the classes of unrelated
  /// pointers.
  void assign(Tracked To, Tracked From, const llvm::Type &Type);
  /// Code out of view gets `V`.
  void escape(const llvm::Value *V) {
    assign(unseen(), (*this)[V], *V->getType());
  }
  void copyBytes(const llvm::MemTransferInst &Copy);
  void initialize(Place P, const llvm::Constant &Contents);

  void visitAllocaInst(llvm::AllocaInst &I);
  void visitLoadInst(llvm::LoadInst &I);
  void visitStoreInst(llvm::StoreInst &I);
  void visitAtomicRMWInst(llvm::AtomicRMWInst &I);
  void visitAtomicCmpXchgInst(llvm::AtomicCmpXchgInst &I);
  void visitGetElementPtrInst(llvm::GetElementPtrInst &I);
  void visitCastInst(llvm::CastInst &I);
  void visitBinaryOperator(llvm::BinaryOperator &I);
  void visitPHINode(llvm::PHINode &I);
  void visitSelectInst(llvm::SelectInst &I);
  void visitFreezeInst(llvm::FreezeInst &I) { copy(I, *I.getOperand(0)); }
  void visitExtractValueInst(llvm::ExtractValueInst &I);
  void visitInsertValueInst(llvm::InsertValueInst &I);
  void visitLandingPadInst(llvm::LandingPadInst &I);
  void visitReturnInst(llvm::ReturnInst &I);

  /// The exception that is being thrown.
  Tracked exception() const { return Exception; }

private:
  static Tracked storedAt(Place P, Place Pointee) {
    return {ValueFlow::contents(P), Pointee};
  }
  Tracked fresh() { return {Flow.createRegister(), Classes.create()}; }
  Tracked track(const llvm::Value &V);
  Place fieldOf(Place P, llvm::StructType &Struct, unsigned Index);
  Place targetOfGep(const llvm::GEPOperator &GEP);
  Place virtualTable(const llvm::GEPOperator &AddressPoint);
  Place memberOf(const llvm::Value &Aggregate, llvm::ArrayRef<unsigned> Path);
  /// Adds the targets of the pointers that `Number` may be computed from.
  void unifyWithAddresses(Place Target, const llvm::Value &Number);
  void copy(const llvm::Instruction &To, const llvm::Value &From);
  /// Moves a value between a register and memory, either way.
  void transfer(const llvm::Instruction &By, const llvm::Value &V, Place At,
                bool Stores);

  const llvm::DataLayout &Layout;
  AliasClasses Classes;
  ValueFlow Flow;
  llvm::DenseMap<const llvm::Value *, Tracked> Values;
  struct Registers {
    llvm::DenseMap<const llvm::Value *, Tracked> Values;
    llvm::DenseMap<const llvm::Function *, Tracked> Results;
  };
  /// Those of the readings that are open. The shared one has only results here.
  std::map<Reading, Registers> Open;
  std::deque<CopiedValue> Closed;
  std::uint32_t Readings = 0;
  Reading Current = Reading::Shared;
  Tracked Exception = fresh();
  /// The target of every pointer that travels as an integer.
  Place BehindIntegers = Classes.create();
};

} // namespace umguard

#endif
