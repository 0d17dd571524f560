// Looks addresses up with an external program, for `--symbolizer`.

#ifndef UMGUARD_RUNTIME_STACKS_ADDR2LINE_H
#define UMGUARD_RUNTIME_STACKS_ADDR2LINE_H

#include "runtime/stacks/Frames.h"

#include <string>
#include <string_view>
#include <vector>

namespace umguard {

/// Set on a thread while it starts the program, which runs without the runtime.
inline constinit thread_local bool StartingSymbolizer = false;

/// The frames at the module and offset of `Place`, innermost first.
std::vector<Frame> askAddr2line(const std::string &Program, const Frame &Place);

/// The functions and lines in the output of `addr2line -a -f -i -C`.
std::vector<Frame> parseAddr2line(std::string_view Output);

} // namespace umguard

#endif
