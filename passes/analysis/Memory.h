// Objects, and what loads and stores do to them.

#ifndef UMGUARD_PASSES_ANALYSIS_MEMORY_H
#define UMGUARD_PASSES_ANALYSIS_MEMORY_H

#include "common/ownership/Calls.h"
#include "passes/analysis/State.h"

namespace llvm {
class Constant;
class DataLayout;
class GlobalVariable;
class Value;
} // namespace llvm

namespace umguard {

enum class ObjectKind : std::uint8_t {
  Stack,
  Global,
  Heap,
  Pinned,
  Device,
  Managed,
  /// What an unknown pointer points to.
  External,
  Function,
  Stream,
  /// Any other thing that an API hands out.
  Handle,
};

/// What is true of an object on every path.
struct ObjectInfo {
  ObjectKind Kind = ObjectKind::External;
  ContextId Origin = 0;
  /// The variable or function. For an exception, its type.
  const llvm::Value *Declaration = nullptr;
  std::string Name = {};
  AttachKind Attach = AttachKind::Global;
  StreamKind Ordering = StreamKind::Blocking;
  int Device = 0;
  /// A function, a table of virtual functions or type information.
  bool IsCode = false;
  /// It cannot be written.
  bool IsConstant = false;
  /// It comes from a stream-ordered pool.
  bool Pooled = false;
  /// On some path it stands for several objects.
  bool Merged = false;
  /// Code that was not analysed may use it.
  bool Escaped = false;
  std::optional<std::int64_t> Size = {};
  Shared<ObjectState> Initial = {};
};

/// The objects that a pointer may lead to.
struct Targets {
  llvm::SmallVector<Value, 2> Addresses;
  /// Each address is taken on some path. Otherwise the list only covers them.
  bool Exact = true;
  Value Pointer = {};

  const Value *only() const {
    return Addresses.size() == 1 ? Addresses.data() : nullptr;
  }
};

/// Per-thread values that CUDA and the C++ runtime keep, and we keep in the
/// heap so that they fork and join with the rest.
enum class Slot : std::uint8_t {
  CurrentDevice,
  PeerAccess,
  Exception,
  LoopBounds,
  TeamSize,
  LaunchConfiguration,
};

/// None of these operations checks a rule.
class Memory {
public:
  Memory(ValueTable &Values, const llvm::DataLayout &Layout);

  ObjectInfo &info(ObjectId Id) { return Objects[Id]; }
  ObjectKind kind(ObjectId Id) const { return Objects[Id].Kind; }
  /// Null unless `Pointer` is the address of something that has one.
  const llvm::Value *declarationOf(const Value &Pointer) const {
    return Pointer.isAddress() ? Objects[Pointer.Base].Declaration : nullptr;
  }
  MemoryKind memoryKind(const State &S, ObjectId Id);
  /// The kind that all targets share.
  MemoryKind memoryKind(const State &S, const Value &Pointer);
  ManagedMemory managed(ObjectId Id) const { return {Id, Objects[Id].Attach}; }
  bool isConstant(ObjectId Id) const { return Objects[Id].IsConstant; }
  /// The object that `Key` names, which is made from `Info` if it is new.
  ObjectId name(const Digest &Key, const ObjectInfo &Info);
  /// Begins the life of an object, or of one more that it stands for.
  void create(State &S, ObjectId Id, const Value &Size, const Value &Fill = {});
  Value valueOf(const llvm::Constant &C, const PathCondition &Path);

  const Shared<ObjectState> &initial(ObjectId Id, const PathCondition &Path);
  const ObjectState &object(const State &S, ObjectId Id);
  ObjectState &editObject(State &S, ObjectId Id);
  Contents &editBytes(State &S, ObjectId Id);

  Targets targets(const State &S, const Value &Pointer);
  /// Undefined if nothing was written.
  Value load(const State &S, const Value &Pointer,
             std::int64_t Size = PointerSize);
  Value loadAt(const State &S, const Value &Pointer, std::int64_t Offset,
               std::int64_t Size = PointerSize);
  Value virtualFunction(const State &S, const Value &Object, unsigned Index) {
    return loadAt(S, load(S, Object), Index * PointerSize);
  }
  void store(State &S, const Value &Pointer, const Value &V,
             std::int64_t Size = PointerSize);
  void storeAt(State &S, const Value &Pointer, std::int64_t Offset,
               const Value &V, std::int64_t Size = PointerSize);
  void copy(State &S, const Value &To, const Value &From, const Value &Length);
  void fill(State &S, const Value &To, const Value &Byte, const Value &Length);
  /// Makes the numbers from `Pointer` on unknown. Pointers stay.
  void scramble(State &S, const Value &Pointer,
                std::optional<std::int64_t> Length = std::nullopt);
  /// Up to `Limit` bytes or a NUL, if they are all known.
  std::optional<std::string> string(const State &S, const Value &Pointer,
                                    std::int64_t Limit = 256);

  /// The address of a slot. The last has room for a stack.
  Value slot(Slot Which) const {
    return Value::address(Slots, 2 * PointerSize * static_cast<int>(Which));
  }

  /// One address in each object that `Roots` lead to, nearest first. Code and
  /// the tables of virtual functions are left out.
  llvm::SmallVector<Value> reachable(const State &S,
                                     llvm::ArrayRef<Value> Roots);
  void escape(const State &S, llvm::ArrayRef<Value> Roots);

private:
  Value target(const Value &Pointer);
  void noteHolder(const State &S, ObjectId Holder, const Value &Stored);
  Value loadFrom(const State &S, const Value &Address, std::int64_t Size);
  Value loadRow(const State &S, const Value &Address, std::int64_t Size);
  void copyBetween(State &S, const Value &To, const Value &From,
                   const Value &Length, bool Certain);
  ObjectId globalObject(const llvm::Constant &Global);
  Contents initializer(const llvm::GlobalVariable &Variable,
                       const PathCondition &Path);
  void flatten(const llvm::Constant &C, std::int64_t Offset, Contents &Into,
               const PathCondition &Path);

  ValueTable &Values;
  const llvm::DataLayout &Layout;
  std::deque<ObjectInfo> Objects{1};
  llvm::DenseMap<std::uint64_t, ObjectId> Names;
  llvm::DenseMap<const llvm::Constant *, Value> Constants;
  llvm::DenseMap<std::uint64_t, SymbolId> RowSelectors;
  Shared<ObjectState> Blank{ObjectState()};
  ObjectId Slots;
};

} // namespace umguard

#endif
