// Converts between byte offsets in a text and its lines and columns.

#ifndef UMGUARD_PASSES_TEXT_LINEINDEX_H
#define UMGUARD_PASSES_TEXT_LINEINDEX_H

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace umguard::text {

/// Lines end in LF, CR LF or a lone CR, as they do for Clang. Lines and columns
/// count from 1, and columns count bytes.
class LineIndex {
public:
  explicit LineIndex(llvm::StringRef Text);

  /// A final line break is followed by one more line, which is empty.
  unsigned lineCount() const { return Starts.size(); }
  unsigned lineOf(unsigned Offset) const;
  unsigned columnOf(unsigned Offset) const;
  /// The offset of a line's first byte, or the text's size if there is no such
  /// line.
  unsigned startOf(unsigned Line) const;

private:
  std::vector<unsigned> Starts;
  unsigned Size;
};

} // namespace umguard::text

#endif
