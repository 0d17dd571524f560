// Headers that no parse read, and that other flags include.

#ifndef UMGUARD_PASSES_INSTRUMENT_INACTIVEHEADERS_H
#define UMGUARD_PASSES_INSTRUMENT_INACTIVEHEADERS_H

#include "passes/frontend/Frontend.h"

namespace umguard::instrument {

/// Adds to each unit the user's headers that it includes only under an `#if`
/// that is off, as files whose lines are all skipped. Returns their text.
Overlay addInactiveHeaders(std::vector<Unit> &Units);

} // namespace umguard::instrument

#endif
