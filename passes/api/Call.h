// One call of a function that has a row, as the row sees it.

#ifndef UMGUARD_PASSES_API_CALL_H
#define UMGUARD_PASSES_API_CALL_H

#include "passes/analysis/Machine.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace umguard {

class Call {
public:
  Call(Machine &M, State &S, const llvm::Function &Callee,
       llvm::ArrayRef<Value> Args, const llvm::CallBase *Site);

  Outcomes apply();

  /// As the user wrote it.
  std::string name() const;
  bool nameContains(llvm::StringRef Part) const;
  Arithmetic math() const { return {M.Values, S.Path}; }

  /// Undefined if there is no such argument.
  Value at(std::size_t Index) const {
    return Index < Args.size() ? Args[Index] : Value();
  }
  /// The first argument that the row's shape marks with `Letter`.
  Value arg(char Letter) const { return at(Model.Shape.find(Letter)); }
  bool has(char Letter) const { return Model.Shape.find(Letter) < Args.size(); }
  std::optional<std::int64_t> number(char Letter) const {
    return S.Path.constant(arg(Letter));
  }
  /// The IR of an argument. Null for a callback.
  const llvm::Value *operand(std::size_t Index) const;
  bool isPointer(std::size_t Index) const;
  /// The size of an argument's type, or 0.
  unsigned bitsOf(std::size_t Index) const;
  bool resultIsUsed() const;

  /// The argument `S`, or else the default stream.
  StreamSet stream() const {
    return stream(has('S') ? arg('S') : Value::constant(0));
  }
  StreamSet stream(const Value &Handle) const;

  /// The CPU reads, or writes, through an argument.
  void read(std::size_t Index, const Value &Size = {});
  void write(std::size_t Index, const Value &Size = {});
  /// Stores a result through the argument marked `Letter`, unless that is null.
  void output(char Letter, const Value &V, std::int64_t Size = PointerSize);
  /// Makes all that the arguments point to unknown.
  void scrambleArguments();

  /// Makes the object that this call creates, named after the variable that
  /// receives it through the argument `o`.
  ObjectId create(ObjectInfo Info, const Value &Size = {},
                  const Value &Fill = {});

  /// Adds another way for the call to return, with a copy of the present state.
  State &alsoReturn(const Value &Returned);
  /// The call ends in these ways, and in no other.
  void finishWith(Outcomes Ends);
  /// Likewise, but each that does not throw returns `Result`.
  void continueFrom(Outcomes Ends);

  Machine &M;
  State &S;
  const llvm::Function &Callee;
  const Row &Model;
  const llvm::ArrayRef<Value> Args;
  const llvm::CallBase *const Site;
  /// 0, which is success, unless the row says otherwise.
  Value Result = Value::constant(0);

private:
  Outcomes Others;
  bool Returns = true;
};

/// A row that changes nothing, and returns 0.
inline void doNothing(Call &) {}

// Effects that several files of rows share.
void allocateManaged(Call &C, const Value &Size, AttachKind Attach,
                     llvm::function_ref<void(const Value &)> Deliver);
void freeDeviceMemory(Call &C, const Value &Pointer);
struct Copy {
  Value To = {};
  Value From = {};
  /// Undefined if it is not known.
  Value Bytes = {};
  CopyDirection Direction = CopyDirection::Default;
  bool Async = false;
};
/// A copy with no source is a memset.
void transfer(Call &C, const Copy &What, const StreamSet &On);
GpuWork describeTransfer(Call &C, const Copy &What);
/// From a `cudaMemcpy3DParms`.
Copy copyFromParameters(Call &C, const Value &Parameters);

} // namespace umguard

#endif
