// The runtime lives on SIGSEGV, yet the program must keep its own handlers, its
// own signal masks and its own crashes.

#ifndef UMGUARD_RUNTIME_INTERPOSE_SIGNALS_H
#define UMGUARD_RUNTIME_INTERPOSE_SIGNALS_H

#include <csignal>

namespace umguard {

/// Installs the runtime's handler. The program's actions, present and future,
/// get every signal that is not the runtime's.
void takeOverSignals();

/// Unblocks the runtime's signals in this thread, unknown to the program.
void unblockOwnSignals();

/// Deals with a signal if the runtime caused it. See Faults.cpp.
bool handleOwnSignal(int Signal, const siginfo_t &Info, ucontext_t &Context);

} // namespace umguard

#endif
