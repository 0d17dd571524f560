// Reads C++'s run-time type information, for `catch` and `dynamic_cast`.

#ifndef UMGUARD_PASSES_IR_TYPEINFO_H
#define UMGUARD_PASSES_IR_TYPEINFO_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class GlobalVariable;
class Module;
class StringRef;
class Value;
} // namespace llvm

namespace umguard {

/// Whether the class with the type information `Type` is `Base` or derives from
/// it.
bool derivesFrom(const llvm::Value *Type, const llvm::Value *Base);

/// From an object to one of its direct bases.
struct BaseStep {
  std::int64_t Offset = 0;
  /// Then the real offset is in the object's virtual table, at `Offset`.
  bool IsVirtual = false;
};

/// The steps from an object of the class `Type` to its part `Base`.
llvm::SmallVector<BaseStep> stepsToBase(const llvm::Value *Type,
                                        const llvm::Value *Base);

/// Like `derivesFrom`, for a base that is known by its qualified name, and
/// erring towards "yes": namespaces and template arguments are ignored, and a
/// class from out of view may have any bases.
bool mayDeriveFrom(const llvm::Value &Type, llvm::StringRef Base);

/// The information of the standard exception `Name`, or else of its nearest
/// base that the program mentions. Null if it mentions none.
const llvm::Value *findStandardType(const llvm::Module &Code,
                                    llvm::StringRef Name);

/// The table of virtual functions of the class with this demangled name. Null
/// if the class is abstract, or if another one in view derives from it.
const llvm::GlobalVariable *findLeafTable(const llvm::Module &Code,
                                          llvm::StringRef Class);

} // namespace umguard

#endif
