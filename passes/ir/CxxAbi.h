// Recognises what Clang and libstdc++ generate for features of C++.

#ifndef UMGUARD_PASSES_IR_CXXABI_H
#define UMGUARD_PASSES_IR_CXXABI_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace llvm {
class CallBase;
class Function;
class GlobalVariable;
class Instruction;
class Value;
} // namespace llvm

namespace umguard {

/// Whether `V` is the flag that says that a static local is initialised.
bool isStaticGuard(const llvm::Value &V);
/// Whether `V` is a table of virtual functions or type information.
bool isTypeData(const llvm::Value &V);
/// Whether `V` is a table of virtual functions.
bool isVirtualTable(const llvm::Value &V);
/// Whether `V` reads, from an object, the address of such a table.
bool isTableLookup(const llvm::Value &V);
/// Whether `V` is the address of an entry in a table of virtual functions.
bool isVirtualEntry(const llvm::Value &V);
bool isVirtualCall(const llvm::CallBase &Call);
/// For a virtual call: the index of the entry, if it is constant.
std::optional<std::uint64_t> virtualSlotOf(const llvm::CallBase &Call);
/// Whether `F` has a body, and is a member function that is not static.
bool isMethod(const llvm::Function &F);
/// Whether it is `(object.*member)()`.
bool isMemberPointerCall(const llvm::CallBase &Call);

/// `std::call_once` gives `pthread_once` a stand-in, and leaves the real
/// function in a thread-local variable. Returns that if `Callback` is the
/// stand-in.
const llvm::GlobalVariable *holderOfOnceFunction(const llvm::Value *Callback);
/// Whether `F` is a member of `std::atomic`.
bool isAtomicMember(const llvm::Function &F);
/// Whether `F` is how `std::function` or `std::invoke` calls its target.
bool isInvoker(const llvm::Function &F);
/// Whether `F` is one of the two functions that a `std::function` holds.
bool isFunctionHandler(const llvm::Function &F);
/// Whether `F` is what a `std::function` holds to call its target. It takes the
/// address of the `std::function`, in which it is stored at
/// `FunctionInvokerOffset`.
bool isFunctionInvoker(const llvm::Function &F);
inline constexpr int FunctionInvokerOffset = 24;
/// Whether `F` fills the slot of a pure virtual function, which no valid
/// program calls.
bool isPureVirtualStub(const llvm::Function &F);
/// Whether `F` is a helper such as `std::__throw_length_error`.
bool isLibraryThrower(const llvm::Function &F);
/// If it is one that bad input leads to, as `std::stoi` does to
/// `std::__throw_invalid_argument`: the name of its exception's type
/// information. Otherwise empty.
llvm::StringRef inputErrorThrownBy(const llvm::Function &F);
/// Whether an exception from the call `I` may reach a `catch` in its function.
bool hasCatchHandler(const llvm::Instruction &I);
/// Whether `F` takes or belongs to a `std::basic_string`.
bool concernsStrings(const llvm::Function &F);

} // namespace umguard

#endif
