#include "runtime/interpose/MpiLibrary.h"

#include "runtime/driver/Driver.h"

#include <cstring>
#include <tuple>

#include <dlfcn.h>

namespace umguard {

MpiLibrary::MpiLibrary(const void *Caller) : Handle(RTLD_NEXT) {
  // A Python module and the libraries that it links are not in the global
  // scope.
  if (Dl_info Module{}; !next("MPI_Init") && dladdr(Caller, &Module))
    Handle = dlopen(Module.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  HandleBytes = next("ompi_mpi_comm_world") ? sizeof(void *) : sizeof(int);
  // The program must not find our failure in its next dlerror().
  dlerror();
}

const MpiLibrary &MpiLibrary::of(const void *Caller) {
  static const MpiLibrary Only(Caller);
  return Only;
}

void *MpiLibrary::next(const char *Name) const {
  return cu::systemDlsym()(Handle, Name);
}

int MpiLibrary::call(void *Function, const Arguments &Given) {
  auto Call = [&](auto... Each) {
    return reinterpret_cast<int (*)(decltype(Each)...)>(Function)(Each...);
  };
  // A serial stand-in for MPI has only some of its functions.
  constexpr int Failure = 1;
  return Function ? std::apply(Call, Given) : Failure;
}

MpiLibrary::Word MpiLibrary::request(Word Array, int Index) const {
  Word Request = 0;
  std::memcpy(&Request, pointerTo(Array) + Index * HandleBytes, HandleBytes);
  return Request;
}

bool MpiLibrary::isActive(Word Request) const {
  static void *const GetStatus = next("MPI_Request_get_status");
  int Done = 1;
  std::array<Word, 8> Status;
  call(GetStatus, {Request, addressOf(&Done), addressOf(&Status)});
  return !Done;
}

bool MpiLibrary::isRoot(Word Root, Word Communicator) const {
  static void *const GetRank = next("MPI_Comm_rank");
  int Rank = 0;
  call(GetRank, {Communicator, addressOf(&Rank)});
  // `MPI_ROOT`, for the root of an intercommunicator, is negative.
  return static_cast<int>(Root) == Rank || static_cast<int>(Root) < 0;
}

std::optional<MpiLibrary::Span> MpiLibrary::span(Address Buffer, int Count,
                                                 Word Type) const {
  static void *const GetSize = next("MPI_Type_size");
  static void *const GetExtent = next("MPI_Type_get_extent");
  static void *const GetTrueExtent = next("MPI_Type_get_true_extent");
  if (Count <= 0)
    return Span{{}, true};
  int Size = 0;
  std::int64_t Unused = 0, Stride = 0, First = 0, Length = 0;
  if (call(GetSize, {Type, addressOf(&Size)}) ||
      call(GetExtent, {Type, addressOf(&Unused), addressOf(&Stride)}) ||
      call(GetTrueExtent, {Type, addressOf(&First), addressOf(&Length)}) ||
      Stride < 0)
    return std::nullopt;
  const std::int64_t Bytes = (Count - 1) * Stride + Length;
  return Span{Range::sized(Buffer + First, Bytes),
              Bytes == std::int64_t(Count) * Size};
}

} // namespace umguard
