// Where in the source a piece of IR is written.

#ifndef UMGUARD_PASSES_IR_LOCATIONS_H
#define UMGUARD_PASSES_IR_LOCATIONS_H

#include "common/report/Report.h"

namespace llvm {
class DILocation;
class Function;
class GlobalVariable;
class Instruction;
} // namespace llvm

namespace umguard {

Location locationOf(const llvm::DILocation *Loc);
/// An instruction without a line takes that of the next one, or its function's.
Location locationOf(const llvm::Instruction &I);
Location locationOf(const llvm::Function &F);
/// Known only for a `__managed__` variable.
Location locationOf(const llvm::GlobalVariable &Variable);

} // namespace umguard

#endif
