// Reads a build once more, for another system or for a newer GPU, where its
// text shows that it may then behave differently.

#ifndef UMGUARD_PASSES_FRONTEND_VARIANTS_H
#define UMGUARD_PASSES_FRONTEND_VARIANTS_H

#include "passes/frontend/UnitTable.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// Appends all units again for each variant that `Options` asks for and that
/// differs. Returns notes for the user.
std::vector<std::string> addVariants(UnitTable &Table,
                                     const VariantChoice &Options,
                                     const Progress &OnProgress);

} // namespace umguard::frontend

#endif
