// Pointers to the starts of holders, with no two that allow the same.

#ifndef UMGUARD_RUNTIME_STATE_POINTERSET_H
#define UMGUARD_RUNTIME_STATE_POINTERSET_H

#include "runtime/state/Kernels.h"

#include <map>
#include <vector>

namespace umguard {

class PointerSet {
public:
  bool insert(const PointerArgument &Word) {
    return Words
        .emplace(std::tuple(Word.Value, Word.ReadOnly, Word.Plain, Word.How),
                 Word)
        .second;
  }
  std::vector<PointerArgument> list() const {
    std::vector<PointerArgument> All;
    for (const auto &[Key, Word] : Words)
      All.push_back(Word);
    return All;
  }
  void clear() { Words.clear(); }

private:
  std::map<std::tuple<Address, bool, bool, Handling>, PointerArgument> Words;
};

} // namespace umguard

#endif
