#include "runtime/state/BlockReader.h"

#include "runtime/driver/Driver.h"

#include <vector>

#include <sys/uio.h>

namespace umguard {

bool BlockReader::copy(const Block &From, Range Part, char *To) {
  if (From.Kind == BlockKind::Pinned) {
    // The program may have unmapped memory that is still registered.
    const iovec Own{To, Part.size()},
        Source{pointerTo(Part.Begin), Part.size()};
    return process_vm_readv(getpid(), &Own, 1, &Source, 1, 0) ==
           static_cast<ssize_t>(Part.size());
  }
  const cu::PrivateCalls Scope(From.Owner);
  cu::StreamHandle &Stream = Streams[From.Owner];
  return (Stream || !cu::StreamCreate(&Stream, cu::StreamNonBlocking)) &&
         !cu::MemcpyDtoHAsync(addressOf(To), Part.Begin, Part.size(), Stream) &&
         !cu::StreamSynchronize(Stream);
}

bool BlockReader::read(const Block &From,
                       FunctionRef<void(Range, const char *)> Visit) {
  constexpr std::uint64_t Piece = MiB;
  std::vector<char> Buffer(std::min(Piece, From.Bytes.size()));
  for (Address At = roundUp(From.Bytes.Begin, sizeof(Address));
       At < From.Bytes.End; At += Piece) {
    const Range Part = Range::sized(At, Piece).within(From.Bytes);
    if (!copy(From, Part, Buffer.data()))
      return false;
    Visit(Part, Buffer.data());
  }
  return true;
}

} // namespace umguard
