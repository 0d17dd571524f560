#include "passes/text/LineIndex.h"

#include <algorithm>

namespace umguard::text {

LineIndex::LineIndex(llvm::StringRef Text) : Starts{0}, Size(Text.size()) {
  for (unsigned I = 0; I < Size; ++I)
    if (Text[I] == '\n' ||
        (Text[I] == '\r' && !Text.substr(I).starts_with("\r\n")))
      Starts.push_back(I + 1);
}

unsigned LineIndex::lineOf(unsigned Offset) const {
  return std::ranges::upper_bound(Starts, Offset) - Starts.begin();
}

unsigned LineIndex::columnOf(unsigned Offset) const {
  return Offset - startOf(lineOf(Offset)) + 1;
}

unsigned LineIndex::startOf(unsigned Line) const {
  return Line - 1 < Starts.size() ? Starts[Line - 1] : Size;
}

} // namespace umguard::text
