// How a file's author lays code out.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_STYLE_H
#define UMGUARD_PASSES_REWRITE_SOURCE_STYLE_H

#include "passes/rewrite/source/Outline.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace clang::format {
struct FormatStyle;
} // namespace clang::format

namespace umguard::rewrite {

/// From the nearest `.clang-format`, or else from the look of the file.
class Style {
public:
  Style(const std::string &Path, const Outline &File);

  /// One level of indentation.
  const std::string &step() const { return Step; }
  bool braceOnOwnLine() const { return BraceOnOwnLine; }

  /// Statements and comments as lines that begin with `Indent`.
  std::vector<std::string> format(const std::string &Code,
                                  llvm::StringRef Indent) const;

private:
  void guess(const Outline &File);

  std::shared_ptr<clang::format::FormatStyle> Rules;
  std::string Step = "  ";
  bool BraceOnOwnLine = false;
  /// By code and indentation. Most edits of a file are alike.
  mutable std::map<std::pair<std::string, std::string>,
                   std::vector<std::string>>
      Formatted;
};

} // namespace umguard::rewrite

#endif
