// What the user calls a pointer.

#ifndef UMGUARD_PASSES_IR_VARIABLENAMES_H
#define UMGUARD_PASSES_IR_VARIABLENAMES_H

#include <string>

namespace llvm {
class Value;
} // namespace llvm

namespace umguard {

/// The variable, parameter or member that holds `Pointer`, or that it is the
/// address of: "data" for the address of `grid.data[i]`. Empty if there is
/// none.
std::string variableName(const llvm::Value *Pointer);

} // namespace umguard

#endif
