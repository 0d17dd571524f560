#include "passes/rewrite/source/Style.h"

#include "clang/Format/Format.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <map>

namespace umguard::rewrite {

using clang::format::FormatStyle;

Style::Style(const std::string &Path, const Outline &File) {
  // A broken configuration is for clang-format to report.
  const std::optional<FormatStyle> Own = llvm::expectedToOptional(
      clang::format::getStyle("file", Path, "none", "", nullptr,
                              /*AllowUnknownOptions=*/true));
  if (!Own || Own->DisableFormat) {
    Rules = std::make_shared<FormatStyle>(clang::format::getLLVMStyle());
    guess(File);
    return;
  }
  Rules = std::make_shared<FormatStyle>(*Own);
  Step =
      Own->UseTab != FormatStyle::UT_Never && Own->IndentWidth == Own->TabWidth
          ? "\t"
          : std::string(Own->IndentWidth, ' ');
  BraceOnOwnLine =
      Own->BraceWrapping.AfterControlStatement == FormatStyle::BWACS_Always;
}

void Style::guess(const Outline &File) {
  constexpr std::size_t WidestLimit = 120;
  std::map<llvm::StringRef, unsigned> Steps;
  int OwnLineBraces = 0;
  std::optional<llvm::StringRef> OpenedAt;
  for (llvm::StringRef Line : llvm::split(File.text(), '\n')) {
    const llvm::StringRef Code = Line.trim();
    if (Code.empty())
      continue;
    llvm::StringRef Indent = Line.take_front(Code.data() - Line.data());
    if (Code.back() == ';' && Line.size() <= WidestLimit)
      Rules->ColumnLimit = std::max<unsigned>(Rules->ColumnLimit, Line.size());
    if (OpenedAt && Indent.size() > OpenedAt->size() && Code.back() != ':')
      ++Steps[Indent.drop_front(OpenedAt->size())];
    OpenedAt = Code.back() == '{' ? std::optional(Indent) : std::nullopt;
    if (OpenedAt && !Indent.empty())
      OwnLineBraces += Code == "{" ? 1 : -1;
  }
  if (!Steps.empty())
    Step = std::ranges::max_element(Steps, {}, [](const auto &Entry) {
             return Entry.second;
           })->first.str();
  BraceOnOwnLine = OwnLineBraces > 0;
}

std::vector<std::string> Style::format(const std::string &Code,
                                       llvm::StringRef Indent) const {
  const auto [Known, IsNew] = Formatted.try_emplace({Code, Indent.str()});
  std::vector<std::string> &Lines = Known->second;
  if (!IsNew)
    return Lines;
  constexpr unsigned NarrowestLimit = 40;
  FormatStyle Narrowed = *Rules;
  const unsigned Taken =
      Indent.size() + Indent.count('\t') * (std::max(Rules->TabWidth, 1U) - 1);
  if (Rules->ColumnLimit != 0)
    Narrowed.ColumnLimit =
        std::max(Rules->ColumnLimit, Taken + NarrowestLimit) - Taken;
  // Outside a block, `f(a * b);` would be laid out as a declaration.
  const std::string Block = "{\n" + Code + "\n}";
  Narrowed.IndentWidth = 0;
  Narrowed.AllowShortBlocksOnASingleLine = FormatStyle::SBS_Never;
  const clang::tooling::Range Inside(2, Code.size());
  const std::string Text =
      llvm::expectedToOptional(
          clang::tooling::applyAllReplacements(
              Block, clang::format::reformat(Narrowed, Block, Inside)))
          .value_or(Block);
  for (llvm::StringRef Line :
       llvm::split(llvm::StringRef(Text).trim().drop_front().drop_back(), '\n'))
    if (!Line.trim().empty())
      Lines.push_back((Indent + Line.rtrim()).str());
  return Lines;
}

} // namespace umguard::rewrite
