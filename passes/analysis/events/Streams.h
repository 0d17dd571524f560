// How the analysis names streams, events and devices.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_STREAMS_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_STREAMS_H

#include "passes/analysis/domain/Memory.h"
#include "passes/analysis/events/CallStack.h"

namespace umguard {

/// The streams that a handle may name.
struct StreamSet {
  llvm::SmallVector<Stream, 2> Streams;
  /// "May" if one of them stands for several, or came from outside.
  Confidence Identity = {};

  /// Whether it is surely one particular stream.
  bool isOne() const { return Identity.must() && Streams.size() == 1; }
};

/// `PerThread` says whether stream 0 is the per-thread or the legacy stream.
StreamSet resolveStream(const Memory &Mem, const CallStack &Stack,
                        const State &S, const Value &Handle, bool PerThread);
llvm::SmallVector<HandleId, 2>
resolveEvent(const CallStack &Stack, const State &S, const Value &Handle);

bool isPerThread(const Stream &S);
/// Whether the handle came from code out of view, as a library's argument does.
/// It is named by its symbol, and may be the same as any other.
bool isForeign(HandleId Id);
/// 0 for a stream that the program did not create.
ObjectId objectOf(const Stream &S);
/// As in "the default stream" or "stream 'copy'".
std::string describeStream(const Memory &Mem, const CallStack &Stack,
                           HandleId Id);

/// What `cudaGetDeviceCount` gives.
Value countOfDevices(ValueTable &Values);
/// All devices whose number is not known count as one, with the number -1.
int deviceNumber(const State &S, const Value &Device);
int currentDevice(const Memory &Mem, const State &S);

} // namespace umguard

#endif
