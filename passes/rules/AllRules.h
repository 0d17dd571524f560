// Finds the definition of a rule of the catalogue.

#ifndef UMGUARD_PASSES_RULES_ALLRULES_H
#define UMGUARD_PASSES_RULES_ALLRULES_H

#include "passes/rules/support/Checker.h"

namespace umguard {

const RuleDefinition &definitionOf(Rule Id);

} // namespace umguard

#endif
