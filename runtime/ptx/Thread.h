// What is known of a thread's registers and local memory at one instruction.

#ifndef UMGUARD_RUNTIME_PTX_THREAD_H
#define UMGUARD_RUNTIME_PTX_THREAD_H

#include "runtime/ptx/Value.h"

#include <map>

namespace umguard::ptx {

class LocalMemory {
public:
  Value load(const Value &At, std::uint64_t Bytes) const;
  /// Unless `Certain`, the old contents may remain.
  void store(const Value &At, std::uint64_t Bytes, const Value &Stored,
             bool Certain);
  /// Copies the values that start in `Source`.
  void copy(Range Source, Address To);
  void dropFrom(Address Start) {
    Cells.erase(Cells.lower_bound(Start), Cells.end());
  }
  /// As for a `Value`.
  bool join(const LocalMemory &Other, bool Widen);
  std::size_t size() const { return Cells.size(); }

private:
  struct Cell {
    std::uint64_t Bytes;
    Value Held;
  };
  using CellMap = std::map<Address, Cell>;

  /// The first cell that ends after `At`.
  CellMap::const_iterator firstBeyond(Address At) const;

  /// No two overlap.
  CellMap Cells;
  /// What the bytes outside all cells may hold.
  Value Elsewhere;
};

struct Thread {
  std::vector<Value> Registers;
  LocalMemory Locals;
  /// It may have passed a fence of system scope.
  bool Fenced = false;

  /// As for a `Value`.
  bool join(const Thread &Other, bool Widen = false);
};

} // namespace umguard::ptx

#endif
