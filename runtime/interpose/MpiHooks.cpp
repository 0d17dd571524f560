// MPI hands buffers to the kernel, to a network card or to another process,
// none of which can fault on a closed page. So each call's managed buffers are
// checked first, and stay open until it has completed.

#include "runtime/core/Process.h"
#include "runtime/interpose/Export.h"
#include "runtime/interpose/MpiLibrary.h"

#include <map>
#include <mutex>
#include <vector>

using namespace umguard;

namespace {

using Word = MpiLibrary::Word;
using Arguments = MpiLibrary::Arguments;

constexpr int None = -1;

/// How a rank uses a buffer.
enum class Use : std::uint8_t { Nothing, Reads, Writes };

/// The numbers of the arguments that describe a buffer. Without a count, it is
/// taken to reach to the end of its allocation.
struct Buffer {
  Use AtRoot = Use::Nothing, Elsewhere = Use::Nothing;
  int Pointer = 0, Count = None, Type = None;
};

constexpr Buffer reads(int Pointer, int Count = None, int Type = None) {
  return {Use::Reads, Use::Reads, Pointer, Count, Type};
}
constexpr Buffer writes(int Pointer, int Count = None, int Type = None) {
  return {Use::Writes, Use::Writes, Pointer, Count, Type};
}
constexpr Buffer atRoot(Buffer Of) {
  Of.Elsewhere = Use::Nothing;
  return Of;
}
constexpr Buffer Broadcast{Use::Reads, Use::Writes, 0, 1, 2};

struct Signature {
  Buffer First, Second = {};
  /// The communicator follows it.
  int Root = None;
};

/// A call that the program made.
struct MpiCall {
  const MpiLibrary &Mpi;
  const char *Name;
  void *Real;
  Arguments Given;

  int operator()() const { return MpiLibrary::call(Real, Given); }
};

struct ManagedBuffer {
  HostAccess Access;
  Range Bound;
};

std::vector<ManagedBuffer> managedBuffers(const MpiCall &C, const Signature &Of,
                                          bool Asynchronous) {
  std::vector<ManagedBuffer> Found;
  for (const Buffer &Each : {Of.First, Of.Second}) {
    const Address Start = C.Given[Each.Pointer];
    if (Each.AtRoot == Use::Nothing || !mayBeManaged(Start) || !activeRuntime())
      continue;
    const bool IsRoot =
        Of.Root != None && C.Mpi.isRoot(C.Given[Of.Root], C.Given[Of.Root + 1]);
    const Use How = IsRoot ? Each.AtRoot : Each.Elsewhere;
    const MpiLibrary::Span Rest{Range::sized(Start, UINT64_MAX), false};
    const auto [Bound, Dense] =
        Each.Count == None
            ? Rest
            : C.Mpi
                  .span(Start, static_cast<int>(C.Given[Each.Count]),
                        C.Given[Each.Type])
                  .value_or(Rest);
    if (How != Use::Nothing && !Bound.empty())
      Found.push_back({{.Bytes = Dense ? Bound : Range::sized(Bound.Begin, 1),
                        .Write = How == Use::Writes,
                        .By = C.Name,
                        .Asynchronous = Asynchronous},
                       Bound});
  }
  return Found;
}

std::vector<Range> hold(const std::vector<ManagedBuffer> &Buffers) {
  std::vector<Range> Held;
  for (const auto &[Access, Bound] : Buffers)
    Held.push_back(activeRuntime()->accesses().hold(Access, Bound));
  return Held;
}

void release(const std::vector<Range> &Held, bool Asynchronous) {
  for (const Range &Part : Held)
    activeRuntime()->accesses().release(Part, Asynchronous);
}

/// The requests that have managed buffers, by handle.
struct Requests {
  std::mutex Lock;
  /// Requests that completed at once may share a handle.
  std::multimap<Word, std::vector<Range>> Active;
  std::map<Word, std::vector<ManagedBuffer>> Persistent;
};

Requests &requests() {
  static Requests &All = *new Requests;
  return All;
}

void addActive(Word Request, std::vector<Range> Held) {
  const std::lock_guard Guard(requests().Lock);
  if (!Held.empty())
    requests().Active.emplace(Request, std::move(Held));
}

/// Empty unless the request is persistent.
std::vector<ManagedBuffer> persistentBuffers(Word Request) {
  const std::lock_guard Guard(requests().Lock);
  const auto Found = requests().Persistent.find(Request);
  return Found == requests().Persistent.end() ? std::vector<ManagedBuffer>()
                                              : Found->second;
}

int blocking(const MpiCall &C, const Signature &Of) {
  const std::vector<Range> Held = hold(managedBuffers(C, Of, false));
  const int Status = C();
  release(Held, false);
  return Status;
}

/// `Request` is the number of the argument that receives it.
int nonBlocking(const MpiCall &C, int Request, const Signature &Of) {
  std::vector<Range> Held = hold(managedBuffers(C, Of, true));
  const int Status = C();
  if (Status == 0)
    addActive(C.Mpi.request(C.Given[Request]), std::move(Held));
  else
    release(Held, true);
  return Status;
}

int persistent(const MpiCall &C, int Request, const Signature &Of) {
  const int Status = C();
  if (std::vector Buffers = managedBuffers(C, Of, true);
      Status == 0 && !Buffers.empty()) {
    const std::lock_guard Guard(requests().Lock);
    requests().Persistent[C.Mpi.request(C.Given[Request])] = std::move(Buffers);
  }
  return Status;
}

/// A call takes one request, or `Many`: a count and an array.
std::vector<Word> handlesOf(const MpiCall &C, bool Many) {
  std::vector<Word> Handles;
  for (int I = 0;
       C.Given[Many] && I < (Many ? static_cast<int>(C.Given[0]) : 1); ++I)
    Handles.push_back(C.Mpi.request(C.Given[Many], I));
  return Handles;
}

int start(const MpiCall &C, bool Many) {
  for (const Word Request : handlesOf(C, Many))
    addActive(Request, hold(persistentBuffers(Request)));
  return C();
}

/// MPI clears the handle of a request that it completes or frees, unless that
/// is persistent and merely complete.
int complete(const MpiCall &C, bool Many) {
  const std::vector<Word> Before = handlesOf(C, Many);
  const int Status = C();
  for (int I = 0; I < std::ssize(Before); ++I) {
    const bool Cleared = C.Mpi.request(C.Given[Many], I) != Before[I];
    if (!Cleared &&
        (persistentBuffers(Before[I]).empty() || C.Mpi.isActive(Before[I])))
      continue;
    const std::lock_guard Guard(requests().Lock);
    if (const auto Done = requests().Active.extract(Before[I]))
      release(Done.mapped(), true);
    if (Cleared)
      requests().Persistent.erase(Before[I]);
  }
  return Status;
}

int oneSided(const MpiCall &C, int Pointer) {
  if (Runtime *R = activeRuntime(); R && R->find(C.Given[Pointer]))
    R->reports().gap(GapKind::Unobserved,
                     "one-sided MPI on managed memory, which may fail",
                     captureStack());
  return C();
}

} // namespace

#define UMGUARD_MPI(Name, Handler, ...)                                        \
  UMGUARD_EXPORT int MPI_##Name(Word A, Word B, Word C, Word D, Word E,        \
                                Word F, Word G, Word H, Word I, Word J,        \
                                Word K, Word L) {                              \
    const MpiLibrary &Mpi = MpiLibrary::of(__builtin_return_address(0));       \
    static void *const Real = Mpi.next("MPI_" #Name);                          \
    return Handler(                                                            \
        {Mpi, "MPI_" #Name, Real, {A, B, C, D, E, F, G, H, I, J, K, L}},       \
        __VA_ARGS__);                                                          \
  }

/// A call, and its non-blocking form, whose request follows `Count` arguments.
#define UMGUARD_MPI_PAIR(Name, Immediate, Count, ...)                          \
  UMGUARD_MPI(Name, blocking, {__VA_ARGS__})                                   \
  UMGUARD_MPI(Immediate, nonBlocking, Count, {__VA_ARGS__})

#define UMGUARD_MPI_POINT_TO_POINT(Name, Immediate, Use)                       \
  UMGUARD_MPI_PAIR(Name, Immediate, 6, Use(0, 1, 2))                           \
  UMGUARD_MPI(Name##_init, persistent, 6, {Use(0, 1, 2)})

// clang-format off
UMGUARD_MPI_POINT_TO_POINT(Send, Isend, reads)
UMGUARD_MPI_POINT_TO_POINT(Bsend, Ibsend, reads)
UMGUARD_MPI_POINT_TO_POINT(Rsend, Irsend, reads)
UMGUARD_MPI_POINT_TO_POINT(Ssend, Issend, reads)
UMGUARD_MPI_POINT_TO_POINT(Recv, Irecv, writes)
UMGUARD_MPI_PAIR(Mrecv, Imrecv, 4, writes(0, 1, 2))
UMGUARD_MPI(Sendrecv, blocking, {reads(0, 1, 2), writes(5, 6, 7)})
UMGUARD_MPI(Sendrecv_replace, blocking, {writes(0, 1, 2)})

UMGUARD_MPI_PAIR(Bcast, Ibcast, 5, Broadcast, {}, 3)
UMGUARD_MPI_PAIR(Reduce, Ireduce, 7, reads(0, 2, 3), atRoot(writes(1, 2, 3)), 5)
UMGUARD_MPI_PAIR(Allreduce, Iallreduce, 6, reads(0, 2, 3), writes(1, 2, 3))
UMGUARD_MPI_PAIR(Scan, Iscan, 6, reads(0, 2, 3), writes(1, 2, 3))
UMGUARD_MPI_PAIR(Exscan, Iexscan, 6, reads(0, 2, 3), writes(1, 2, 3))
UMGUARD_MPI_PAIR(Reduce_scatter, Ireduce_scatter, 6, reads(0), writes(1))
UMGUARD_MPI_PAIR(Reduce_scatter_block, Ireduce_scatter_block, 6, reads(0),
                 writes(1))
UMGUARD_MPI_PAIR(Gather, Igather, 8, reads(0, 1, 2), atRoot(writes(3)), 6)
UMGUARD_MPI_PAIR(Gatherv, Igatherv, 9, reads(0, 1, 2), atRoot(writes(3)), 7)
UMGUARD_MPI_PAIR(Scatter, Iscatter, 8, atRoot(reads(0)), writes(3, 4, 5), 6)
UMGUARD_MPI_PAIR(Scatterv, Iscatterv, 9, atRoot(reads(0)), writes(4, 5, 6), 7)
UMGUARD_MPI_PAIR(Allgather, Iallgather, 7, reads(0, 1, 2), writes(3))
UMGUARD_MPI_PAIR(Allgatherv, Iallgatherv, 8, reads(0, 1, 2), writes(3))
UMGUARD_MPI_PAIR(Alltoall, Ialltoall, 7, reads(0), writes(3))
UMGUARD_MPI_PAIR(Alltoallv, Ialltoallv, 9, reads(0), writes(4))
UMGUARD_MPI_PAIR(Alltoallw, Ialltoallw, 9, reads(0), writes(4))
UMGUARD_MPI_PAIR(Neighbor_allgather, Ineighbor_allgather, 7, reads(0, 1, 2),
                 writes(3))
UMGUARD_MPI_PAIR(Neighbor_allgatherv, Ineighbor_allgatherv, 8, reads(0, 1, 2),
                 writes(3))
UMGUARD_MPI_PAIR(Neighbor_alltoall, Ineighbor_alltoall, 7, reads(0), writes(3))
UMGUARD_MPI_PAIR(Neighbor_alltoallv, Ineighbor_alltoallv, 9, reads(0),
                 writes(4))
UMGUARD_MPI_PAIR(Neighbor_alltoallw, Ineighbor_alltoallw, 9, reads(0),
                 writes(4))

UMGUARD_MPI(Start, start, /*Many=*/false)
UMGUARD_MPI(Startall, start, true)
UMGUARD_MPI(Request_free, complete, false)
UMGUARD_MPI(Wait, complete, false)
UMGUARD_MPI(Waitall, complete, true)
UMGUARD_MPI(Waitany, complete, true)
UMGUARD_MPI(Waitsome, complete, true)
UMGUARD_MPI(Test, complete, false)
UMGUARD_MPI(Testall, complete, true)
UMGUARD_MPI(Testany, complete, true)
UMGUARD_MPI(Testsome, complete, true)

UMGUARD_MPI(Win_create, oneSided, /*Pointer=*/0)
UMGUARD_MPI(Win_attach, oneSided, 1)
UMGUARD_MPI(Put, oneSided, 0)
UMGUARD_MPI(Get, oneSided, 0)
UMGUARD_MPI(Accumulate, oneSided, 0)
// clang-format on
