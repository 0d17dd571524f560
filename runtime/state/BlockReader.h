// Reads memory that the GPU can reach and that is not managed, without waiting
// for the program's work.

#ifndef UMGUARD_RUNTIME_STATE_BLOCKREADER_H
#define UMGUARD_RUNTIME_STATE_BLOCKREADER_H

#include "runtime/driver/Abi.h"
#include "runtime/support/FunctionRef.h"
#include "runtime/support/Range.h"

#include <map>

namespace umguard {

enum class BlockKind : std::uint8_t {
  /// A new allocation.
  Device,
  /// Device memory that may have contents already: a variable, or storage that
  /// the program maps itself.
  Mapping,
  Pinned,
};

struct Block {
  Range Bytes;
  BlockKind Kind = BlockKind::Device;
  cu::Context Owner = nullptr;
};

/// The caller serialises all use.
class BlockReader {
public:
  /// Hands a copy of each piece to `Visit`. False if some could not be read.
  bool read(const Block &From, FunctionRef<void(Range, const char *)> Visit);
  /// Some context is about to end.
  void forgetStreams() { Streams.clear(); }

private:
  bool copy(const Block &From, Range Part, char *To);

  std::map<cu::Context, cu::StreamHandle> Streams;
};

} // namespace umguard

#endif
