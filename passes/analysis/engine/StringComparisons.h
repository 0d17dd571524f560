// Gives related answers to comparisons of one unknown text.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_STRINGCOMPARISONS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_STRINGCOMPARISONS_H

#include "passes/analysis/domain/Memory.h"
#include "passes/analysis/engine/Calls.h"
#include "passes/summary/FunctionTable.h"

namespace umguard {

/// Whether `F` is the library's `==` or `!=` on strings.
bool comparesStrings(const llvm::Function &F, const FunctionInfo &Info);

/// Names the characters at `Text`, as they are now.
Digest nameOfText(const Memory &Mem, const State &S, const Value &Text);

/// Whether the C string at `Text` is `Literal` or, if `Length` does not reach
/// past that, begins with it.
///
/// An unknown text has one unknown number, which sorts by its first letters. So
/// it cannot equal both "gpu" and "cpu", and what equals "gpu:1" starts with
/// "gpu".
Value matchesLiteral(const Memory &Mem, const State &S, const Value &Text,
                     llvm::StringRef Literal, std::int64_t Length);

/// Whether the operands of such a `Call` are equal. The paths through a
/// comparison are too many to keep, so one symbol stands for its result, and a
/// second `if (mode == "gpu")` goes the way of the first.
Value areEqualStrings(const Memory &Mem, const State &S,
                      const Invocation &Call);

} // namespace umguard

#endif
