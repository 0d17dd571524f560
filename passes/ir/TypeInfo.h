// Reads C++'s run-time type information, for `catch` and `dynamic_cast`.

#ifndef UMGUARD_PASSES_IR_TYPEINFO_H
#define UMGUARD_PASSES_IR_TYPEINFO_H

namespace llvm {
class Module;
class StringRef;
class Value;
} // namespace llvm

namespace umguard {

/// Whether the class with the type information `Type` is `Base` or derives from
/// it.
bool derivesFrom(const llvm::Value *Type, const llvm::Value *Base);

/// The information of the standard exception `Name`, or else of its nearest
/// base that the program mentions. Null if it mentions none.
const llvm::Value *findStandardType(const llvm::Module &Code,
                                    llvm::StringRef Name);

} // namespace umguard

#endif
