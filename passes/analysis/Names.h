// What the user calls the things in the IR, and where they are written.

#ifndef UMGUARD_PASSES_ANALYSIS_NAMES_H
#define UMGUARD_PASSES_ANALYSIS_NAMES_H

#include "common/report/Report.h"

#include <string>

namespace llvm {
class DILocation;
class Function;
class GlobalVariable;
class Instruction;
class Value;
} // namespace llvm

namespace umguard {

bool isSystem(const llvm::Function &F);
/// Whether `F` is the host stub of a kernel.
bool isKernel(const llvm::Function &F);
/// Whether a finding may sit on a line of `F`.
bool isUserCode(const llvm::Function &F);

Location locationOf(const llvm::DILocation *Loc);
Location locationOf(const llvm::Instruction &I);
Location locationOf(const llvm::Function &F);
Location locationOf(const llvm::GlobalVariable &Variable);

struct FunctionName {
  /// With namespaces and classes, but no template arguments or parameters.
  std::string Qualified;
  /// The last component of that.
  std::string Base;
};
FunctionName nameOf(const llvm::Function &F);

/// Whether the class with the type information `Type` is `Base` or derives from
/// it.
bool derivesFrom(const llvm::Value *Type, const llvm::Value *Base);

/// The variable, parameter or member that holds `Pointer`, or that it is the
/// address of. Empty if there is none.
std::string variableName(const llvm::Value *Pointer);

inline std::string quoted(const std::string &Name) { return "'" + Name + "'"; }

} // namespace umguard

#endif
