// Recognises `std::string`, whose insides the first tier need not follow.

#ifndef UMGUARD_PASSES_SUMMARY_PLAINSTRINGS_H
#define UMGUARD_PASSES_SUMMARY_PLAINSTRINGS_H

#include "passes/summary/FunctionTable.h"

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Argument;
class Instruction;
} // namespace llvm

namespace umguard {

/// The characters of a string lie in the string itself or on the ordinary heap.
/// So its class can tell nothing, and is better not merged: all strings meet in
/// a few functions, and with them every struct that begins with one.
///
/// A program that replaces `operator new` has no plain strings.
class PlainStrings {
public:
  PlainStrings(const llvm::Module &Code, const FunctionTable &Table);

  bool isReference(const llvm::Argument &Parameter) const {
    return References.contains(&Parameter);
  }
  /// Whether `I` loads or stores a string's pointer to its characters.
  bool movesPointer(const llvm::Instruction &I) const;

private:
  void findReferences(const llvm::Function &F, bool IsMember);

  llvm::DenseSet<const llvm::Argument *> References;
  llvm::DenseSet<const llvm::Function *> Accessors;
};

} // namespace umguard

#endif
