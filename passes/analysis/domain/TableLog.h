// The latest reads and writes of tables that may hold streams, events or
// threads.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_TABLELOG_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_TABLELOG_H

#include "passes/analysis/domain/Value.h"
#include "passes/limits/Limits.h"

#include <deque>

namespace umguard {

struct TableAccess {
  /// The address of the element. Undefined for a handle that may be null and
  /// lies in no table, such as one in the node of a list.
  Value Slot;
  Value Content;
  std::uint64_t Serial = 0;
};

/// All the streams that a long loop creates are one object, so `streams[i]`
/// does not say which one it is. The address that it was just read from does.
class TableLog {
public:
  void note(const Value &Slot, const Value &Content) {
    if (Accesses.size() == most(Limit::TableAccesses))
      Accesses.pop_front();
    Accesses.push_back({Slot, Content, ++Latest});
  }
  /// Oldest first.
  const std::deque<TableAccess> &all() const { return Accesses; }

  std::uint64_t mark() const { return Latest; }
  /// What an iteration did says nothing of the handles that are used after it.
  void dropSince(std::uint64_t Mark) {
    while (!Accesses.empty() && Accesses.back().Serial > Mark)
      Accesses.pop_back();
    LastPointer = {};
  }

  /// The last pointer of any kind that this iteration has read from a table.
  TableAccess LastPointer;

private:
  std::deque<TableAccess> Accesses;
  std::uint64_t Latest = 0;
};

} // namespace umguard

#endif
