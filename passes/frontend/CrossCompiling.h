// The second way to read a program for another system; see parse/Systems.h.

#ifndef UMGUARD_PASSES_FRONTEND_CROSSCOMPILING_H
#define UMGUARD_PASSES_FRONTEND_CROSSCOMPILING_H

#include "passes/frontend/UnitTable.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// Reads the units from `First` on with the headers of their system, if those
/// are installed and fewer files are lost that way. Returns notes on the loss.
std::vector<std::string> tryCrossCompiling(UnitTable &Table, std::size_t First);

} // namespace umguard::frontend

#endif
