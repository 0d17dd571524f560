// Carries out a `Definition` on numbers, as the machine does.

#ifndef UMGUARD_PASSES_ANALYSIS_SOLVER_OPERATIONS_H
#define UMGUARD_PASSES_ANALYSIS_SOLVER_OPERATIONS_H

#include "passes/analysis/domain/ValueTable.h"

namespace umguard {

/// False for a function that is not known, such as `isdigit`.
bool canApply(const Definition &Operation);

/// Floating-point numbers are given as their bits. Absent if the result is
/// undefined, or if a product overflows.
std::optional<std::int64_t> applyOperation(const Definition &Operation,
                                           std::int64_t A, std::int64_t B);

/// A guess at the first operand, or else the second, that gives `Result` when
/// the other one is `Other`.
std::int64_t invertOperation(const Definition &Operation, bool OfFirst,
                             std::int64_t Result, std::int64_t Other);

} // namespace umguard

#endif
