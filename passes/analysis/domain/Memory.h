// Objects, and what loads and stores do to them.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_MEMORY_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_MEMORY_H

#include "common/ownership/Calls.h"
#include "passes/analysis/domain/State.h"
#include "passes/analysis/domain/TableLog.h"

#include <deque>
#include <optional>
#include <string>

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
  /// It only records an answer, which the summary of a loop need not keep.
  bool IsMemo = false;
  /// It comes from a stream-ordered pool.
  bool Pooled = false;
  /// Of an external object: it is the host's ordinary memory, as `argv` is. So
  /// is all that it points to.
  bool IsPageable = false;
  /// GPU work whose code was not read may have stored pointers in it.
  bool HasUnseenWrites = false;
  /// Of a `__device__` variable: the program has asked for its address there.
  bool HasDeviceAddress = false;
  /// Another process may write it.
  bool IsSharedMapping = false;
  /// On some path it is a summary object.
  bool Merged = false;
  /// A table may hold a pointer to it in two places.
  bool IsRepeated = false;
  /// Code that was not analysed may use it.
  bool Escaped = false;
  /// A call that was passed over may have pointed its holders elsewhere.
  bool MayBeReplaced = false;
  std::optional<std::int64_t> Size = {};
  Shared<ObjectState> Initial = {};
};

/// The objects that a pointer may lead to.
struct Targets {
  llvm::SmallVector<Value, 2> Addresses;
  /// "Must" if each address is taken on some path, and "may" if the list only
  /// covers those that are.
  Confidence Each = {};
  Value Pointer = {};

  const Value *only() const {
    return Addresses.size() == 1 ? Addresses.data() : nullptr;
  }
};

/// Per-thread values that CUDA and the C++ runtime keep, and we keep in the
/// heap so that they fork and join with the rest.
enum class Slot : std::uint8_t {
  CurrentDevice,
  Context,
  PeerAccess,
  Exception,
  Errno,
  LoopBounds,
  TeamSize,
  LaunchConfiguration,
};

/// Names objects, and reads and writes them in a `State`. None of this is an
/// access by the program: observers hear nothing of it.
///
/// Objects and their initial contents are made when first mentioned, which the
/// `const` members may do too.
class Memory {
public:
  Memory(ValueTable &Values, const llvm::DataLayout &Layout);

  ValueTable &values() const { return Values; }
  TableLog &tableLog() const { return Tables; }
  const llvm::DataLayout &layout() const { return Layout; }

  const ObjectInfo &info(ObjectId Id) const { return Objects[Id]; }
  ObjectInfo &info(ObjectId Id) { return Objects[Id]; }
  ObjectKind kind(ObjectId Id) const { return Objects[Id].Kind; }
  /// Null unless `Pointer` is the address of something that has one.
  const llvm::Value *declarationOf(const Value &Pointer) const {
    return Pointer.isAddress() ? Objects[Pointer.Base].Declaration : nullptr;
  }
  /// Where the last `std::string` up to `Offset` in an object keeps the
  /// characters of a short text.
  std::optional<std::int64_t> localBuffer(const State &S, ObjectId Holder,
                                          std::int64_t Offset) const;
  static constexpr std::int64_t LocalCapacity = 16;
  /// Notes that an unknown pointer leads to ordinary memory of the host.
  void markPageable(const Value &Pointer);
  bool leadsToPageable(const Value &Pointer) const {
    return !Pointer.Base && Pointer.Is == Value::Affine &&
           PageablePointers.contains(Pointer.Symbol);
  }
  /// Whether such a pointer is stored in an object that `Root` leads to.
  bool reachesPageablePointer(const State &S, const Value &Root) const;
  MemoryKind memoryKind(const State &S, ObjectId Id) const;
  /// The kind that all targets share.
  MemoryKind memoryKind(const State &S, const Value &Pointer) const;
  ManagedMemory managed(ObjectId Id) const { return {Id, Objects[Id].Attach}; }
  bool isConstant(ObjectId Id) const { return Objects[Id].IsConstant; }
  /// The object that `Key` names, which is made from `Info` if it is new.
  ObjectId name(const Digest &Key, const ObjectInfo &Info) const;
  /// Begins the life of an object, or of one more that it stands for.
  void create(State &S, ObjectId Id, const Value &Size, const Value &Fill = {});
  Value valueOf(const llvm::Constant &C, const PathCondition &Path) const;

  const Shared<ObjectState> &initial(ObjectId Id,
                                     const PathCondition &Path) const;
  const ObjectState &object(const State &S, ObjectId Id) const;
  ObjectState &editObject(State &S, ObjectId Id);
  Contents &editBytes(State &S, ObjectId Id);

  Targets targets(const State &S, const Value &Pointer) const;
  /// Undefined if nothing was written.
  Value load(const State &S, const Value &Pointer,
             std::int64_t Size = PointerSize) const;
  Value loadAt(const State &S, const Value &Pointer, std::int64_t Offset,
               std::int64_t Size = PointerSize) const;
  Value virtualFunction(const State &S, const Value &Object,
                        unsigned Index) const {
    return loadAt(S, load(S, Object), Index * PointerSize);
  }
  void store(State &S, const Value &Pointer, const Value &V,
             std::int64_t Size = PointerSize);
  /// For a store that may copy one element of a table to another.
  void noteRepeats(const Value &Slot, const Value &Stored);
  void storeAt(State &S, const Value &Pointer, std::int64_t Offset,
               const Value &V, std::int64_t Size = PointerSize);
  void copy(State &S, const Value &To, const Value &From, const Value &Length);
  void fill(State &S, const Value &To, const Value &Byte, const Value &Length);
  /// Gives the numbers from `Pointer` on arbitrary values, as input or a kernel
  /// does. Pointers stay.
  void havoc(State &S, const Value &Pointer,
             std::optional<std::int64_t> Length = std::nullopt);
  /// Up to `Length` bytes or a NUL, if they are all known.
  std::optional<std::string>
  string(const State &S, const Value &Pointer,
         std::int64_t Length = most(Limit::StringLength)) const;

  /// The address of a slot. The last has room for a stack.
  Value slot(Slot Which) const {
    return Value::address(Slots, 2 * PointerSize * static_cast<int>(Which));
  }

  /// One address in each object that `Roots` lead to, nearest first. Code and
  /// the tables of virtual functions are left out.
  llvm::SmallVector<Value> reachable(const State &S,
                                     llvm::ArrayRef<Value> Roots) const;
  /// Notes that code which is not analysed can reach all that `Roots` lead to.
  void escape(const State &S, llvm::ArrayRef<Value> Roots);

private:
  Value target(const Value &Pointer) const;

  void noteHolder(const State &S, ObjectId Holder, const Value &Stored);
  Value logged(const Value &Slot, const Value &Content) const;
  Value loadFrom(const State &S, const Value &Address, std::int64_t Size) const;
  Value loadRow(const State &S, const Value &Address, std::int64_t Size) const;
  void copyBetween(State &S, const Value &To, const Value &From,
                   const Value &Length, bool Strong);
  ObjectId globalObject(const llvm::Constant &Global) const;
  Contents initializer(const llvm::GlobalVariable &Variable,
                       const PathCondition &Path) const;
  void flatten(const llvm::Constant &C, std::int64_t Offset, Contents &Into,
               const PathCondition &Path) const;

  ValueTable &Values;
  const llvm::DataLayout &Layout;
  mutable std::deque<ObjectInfo> Objects{1};
  mutable llvm::DenseMap<std::uint64_t, ObjectId> Names;
  mutable llvm::DenseMap<const llvm::Constant *, Value> Constants;
  mutable llvm::DenseMap<std::uint64_t, SymbolId> RowSelectors;
  mutable TableLog Tables;
  Shared<ObjectState> Blank{ObjectState()};
  ObjectId Slots;
  llvm::DenseSet<SymbolId> PageablePointers;
};

} // namespace umguard

#endif
