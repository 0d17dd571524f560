// Writes a question in Z3's terms.

#ifndef UMGUARD_PASSES_ANALYSIS_SOLVER_FORMULA_H
#define UMGUARD_PASSES_ANALYSIS_SOLVER_FORMULA_H

#include "passes/analysis/solver/Questions.h"

#include <z3++.h>

namespace umguard {

/// Masks and shifts are easy for Z3 on vectors of bits, and products and
/// quotients on integers, so a question gets the one that suits it.
/// Floating-point numbers are real numbers, with no rounding.
z3::expr formulaOf(z3::context &Context, const ValueTable &Values,
                   const Question &Asked);

} // namespace umguard

#endif
