// What the user calls a pointer.

#ifndef UMGUARD_PASSES_IR_VARIABLENAMES_H
#define UMGUARD_PASSES_IR_VARIABLENAMES_H

#include <string>

namespace llvm {
class Argument;
class Value;
} // namespace llvm

namespace umguard {

/// The variable, parameter or member that holds `Pointer`, or that it is the
/// address of: "data" for the address of `grid.data[i]`. Empty if there is
/// none.
std::string variableName(const llvm::Value *Pointer);

struct PointerSource {
  /// The parameter that the pointer derives from, or null.
  const llvm::Argument *Parameter = nullptr;
  /// It is read from what the parameter points to, as `p->data` is, and does
  /// not just point into that, as `&p->size` does.
  bool Loaded = false;
};
PointerSource sourceOfPointer(const llvm::Value *Pointer);

} // namespace umguard

#endif
