// The passes. Each reads `Out.Now`, and adds its changes and refusals to `Out`.

#ifndef UMGUARD_PASSES_REWRITE_PASSES_PASSES_H
#define UMGUARD_PASSES_REWRITE_PASSES_PASSES_H

#include "passes/rewrite/passes/Plan.h"
#include "passes/rewrite/placement/Residency.h"

namespace umguard::rewrite {

void planGuards(Plan &Out);
void planAttaches(Plan &Out);
void planSyncs(Plan &Out);
void planPins(Plan &Out);
void planHints(Plan &Out);
void planAttachHints(Plan &Out);

/// Whether `planHints` may have something to propose when syncs have been
/// added.
bool mayGetHintsOnceRepaired(const Snapshot &Now);

// These four go together and in this order. Each leaves alone memory that has
// hints already, and learns from `Where` what those before it have planned.
void planAdvice(Plan &Out, Residency &Where);
void planDiscards(Plan &Out, Residency &Where);
void planPrefetches(Plan &Out, Residency &Where);
void planWindows(Plan &Out, const Residency &Where);

} // namespace umguard::rewrite

#endif
