// Contexts, streams and events. All of this needs `driverLock`.

#ifndef UMGUARD_TEST_STANDIN_DRIVER_CONTEXT_H
#define UMGUARD_TEST_STANDIN_DRIVER_CONTEXT_H

#include "test/standin/driver/Driver.h"
#include "test/standin/driver/Queue.h"

#include <atomic>
#include <map>
#include <span>

namespace standin {

struct Capture {
  CUgraph Graph;
  CUstream Origin;
  CUstreamCaptureMode Mode;
  std::uint64_t Thread, Id;
  bool Spoiled = false;
};

/// A point in a capture: what the next node would depend on.
struct CapturePoint {
  /// Expires when the capture ends.
  std::weak_ptr<Capture> In;
  std::vector<CUgraphNode> Nodes;
};

/// The live objects of one type, which makes a stale handle an error.
template <typename T> class Handles {
public:
  static T *create() { return *all().insert(new T()).first; }
  static T &find(T *Handle) {
    require(all().contains(Handle), CUDA_ERROR_INVALID_HANDLE);
    return *Handle;
  }
  static void destroy(T *Handle) {
    require(all().erase(Handle), CUDA_ERROR_INVALID_HANDLE);
    delete Handle;
  }
  static std::set<T *> &all() { return global<std::set<T *>>(); }
};

} // namespace standin

struct CUctx_st {
  struct Tail {
    standin::TaskPtr Last;
    bool Blocking;
  };

  int Ordinal = 0;
  /// The references to a primary context, and 1 for any other.
  int Retained = 0;
  /// A kernel's failure, which every later call returns.
  std::atomic<CUresult> Error = CUDA_SUCCESS;
  /// A bit for each device whose memory kernels may reach.
  std::atomic<unsigned> Peers = 0;
  /// The legacy stream under 0, and the per-thread streams by thread.
  std::map<std::uint64_t, CUstream> DefaultStreams;
  /// By stream id. Outlives the stream.
  std::map<std::uint64_t, Tail> Tails;
  /// What all new work waits for, or null.
  standin::TaskPtr Awaited;

  standin::Tasks allWork() const;
  void requireHealthy() const { standin::require(!Error, Error); }
};

struct CUstream_st {
  CUcontext Context = nullptr;
  std::uint64_t Id = 0;
  bool IsLegacy = false, Blocking = true;
  standin::CapturePoint Captured;

  /// What a wait for the stream waits for.
  standin::Tasks work() const;
  /// What new work waits for.
  standin::Tasks predecessors() const;
  void setTail(standin::TaskPtr Last) const;
  standin::TaskPtr append(std::function<void()> Run) const;
  /// Makes a change to the driver's own state, under the lock, once the work in
  /// the stream is done.
  void inOrder(std::function<void()> Change) const;
};

struct CUevent_st {
  CUcontext Context = nullptr;
  standin::TaskPtr Recorded;
  standin::CapturePoint Captured;
};

namespace standin {

int validDevice(int Ordinal);
CUctx_st &currentContext();
/// Never 0, and never reused.
std::uint64_t threadNumber();

/// Resolves the default streams too.
CUstream_st &findStream(CUstream Handle);
/// For work that may be captured. Legacy work spoils a blocking capture.
CUstream_st &streamForWork(CUstream Handle);
/// For a call that spoils a capture of the stream.
CUstream_st &streamOutsideCapture(CUstream Handle);
/// For a call that spoils a capture on any stream of the context.
void requireNoCapture(CUcontext Context);
/// For a call that the capture modes forbid this thread during a capture.
void requireNoCaptureHazard();

} // namespace standin

#endif
