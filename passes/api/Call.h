// One call of a described function, as the code that carries it out sees it.

#ifndef UMGUARD_PASSES_API_CALL_H
#define UMGUARD_PASSES_API_CALL_H

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/events/DeviceUses.h"
#include "passes/libraries/Signature.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace umguard::api {

using libraries::Role;

/// Values of `cudaError_t`.
inline constexpr std::int64_t InvalidValue = 1;
inline constexpr std::int64_t OutOfMemory = 2;
inline constexpr std::int64_t InvalidConfiguration = 9;
inline constexpr std::int64_t NoDevice = 100;
inline constexpr std::int64_t InvalidDevice = 101;
inline constexpr std::int64_t NotReady = 600;
inline constexpr std::int64_t LaunchFailure = 719;

class Call {
public:
  Call(Engine &E, State &S, const Invocation &Made);

  /// Runs the description's handler, or else does what its data says.
  Outcomes apply();

  /// As the user wrote it.
  std::string name() const;
  Arithmetic math() const { return {Values, S.Path}; }

  /// An argument by its place in the IR. Undefined if there is none.
  Value at(std::size_t Index) const {
    return Index < Args.size() ? Args[Index] : Value();
  }
  /// The place in the IR of the argument that plays a role. It is past the end
  /// if there is none.
  std::size_t index(Role R) const {
    return Bound.find(R).value_or(Args.size());
  }
  Value arg(Role R) const { return at(index(R)); }
  bool has(Role R) const { return Bound.find(R).has_value(); }
  std::optional<std::int64_t> number(Role R) const {
    return S.Path.constant(arg(R));
  }
  /// The objects that `Picked` names: arguments, or the library as a whole.
  llvm::SmallVector<Value, 2> objects(const libraries::Argument &Picked) const;
  /// The first of those that plays a role.
  Value object(Role R) const;
  /// The size times the count, if there is one. Undefined if there is no size.
  Value byteCount() const;
  /// The IR of an argument. Null for a callback.
  const llvm::Value *operand(std::size_t Index) const;
  bool isPointer(std::size_t Index) const;
  /// The size of an argument's type, or 0.
  unsigned bitsOf(std::size_t Index) const;
  bool resultIsUsed() const;

  /// The stream that the description names, or else the default stream.
  Value streamHandle();
  StreamSet stream() { return stream(streamHandle()); }
  StreamSet stream(const Value &Handle) const;

  /// The CPU reads, or writes, through an argument.
  void read(std::size_t Index, const Value &Size = {});
  void write(std::size_t Index, const Value &Size = {});
  /// The CPU stores `V` through an argument, unless that is null.
  void storeThrough(std::size_t Index, const Value &V, std::int64_t Size);
  /// Hands `V` to the caller: through the argument that receives it, if the
  /// description names one, and otherwise as the result.
  void output(const Value &V, std::int64_t Size = PointerSize);
  /// Makes unknown the numbers that an argument, or each of them, points to.
  void havoc(std::size_t Index);
  void havocArguments();

  /// Makes the object that this call creates, named after the variable that
  /// receives it.
  ObjectId create(ObjectInfo Info, const Value &Size = {},
                  const Value &Fill = {});

  /// As the functions of these names in DeviceUses.h, on this path.
  void addUses(const Value &Pointer, DeviceUse Pattern,
               std::vector<DeviceUse> &Into) const {
    umguard::addUses(Mem, E.stack(), S, Pointer, std::move(Pattern), Into);
  }
  void addReachable(llvm::ArrayRef<Value> Roots,
                    std::vector<DeviceUse> &Into) const {
    umguard::addReachable(Mem, E.stack(), S, Roots, Into);
  }

  /// Tells the observers of an event on this path.
  template <typename Event, typename... Arguments>
  void announce(Event Which, const Arguments &...Details) {
    E.observers().announce(Which, S, Details...);
  }
  /// The call does not wait, though it may look as if it did.
  void noteNoWait(const std::string &Reason) {
    announce(&Observer::onNoWait, Reason);
  }
  /// The call, as one that waits for GPU work.
  WaitCall asWait() const;
  /// The call returns the error `Code`, unless it is taken to succeed.
  void fail(Failure Cause, std::int64_t Code);
  /// The same, as one more outcome.
  void alsoFail(const PathCondition &When, Failure Cause, std::int64_t Code);
  /// Keeps `Code` for `cudaGetLastError`.
  void setLastError(State &On, std::int64_t Code) const;

  /// Adds another way for the call to return, with a copy of the present state.
  State &alsoReturn(const Value &Returned);
  void alsoEnd(Outcomes Ends);
  /// The call ends in these ways, and in no other.
  void finishWith(Outcomes Ends);
  /// Likewise, but each that does not throw returns `Result`.
  void continueFrom(Outcomes Ends);

  Engine &E;
  Memory &Mem;
  ValueTable &Values;
  State &S;
  const llvm::Function &Callee;
  const libraries::Description &Described;
  const libraries::BoundCall Bound;
  const llvm::ArrayRef<Value> Args;
  const llvm::CallBase *const Site;
  /// At first, what the description's key `returns` says.
  Value Result;

private:
  bool isAssumedToSucceed() const;
  void noteFailure(State &On, Failure Cause, std::int64_t Code);

  Outcomes Others;
  bool Returns = true;
};

#define UMGUARD_HANDLER(Name, Key) void handle##Name(Call &C);
#include "passes/libraries/Handlers.def"

} // namespace umguard::api

#endif
