#include "passes/rewrite/source/Diff.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>

namespace umguard::rewrite {
namespace {

using Lines = std::vector<llvm::StringRef>;

constexpr std::size_t Context = 3;

/// Each keeps its line feed. To `git apply`, nothing else ends a line.
Lines splitAtLineFeeds(llvm::StringRef Text) {
  Lines All;
  while (!Text.empty()) {
    All.push_back(Text.take_front(std::min(Text.find('\n'), Text.size()) + 1));
    Text = Text.drop_front(All.back().size());
  }
  return All;
}

void append(std::string &Out, char Sign, llvm::ArrayRef<llvm::StringRef> Some) {
  for (llvm::StringRef Line : Some) {
    Out += Sign + Line.str();
    if (!Line.ends_with("\n"))
      Out += "\n\\ No newline at end of file\n";
  }
}

std::string hunkHeading(std::size_t OldFirst, std::size_t OldCount,
                        std::size_t NewFirst, std::size_t NewCount) {
  auto Range = [](std::size_t First, std::size_t Count) {
    return std::to_string(First + (Count == 0 ? 0 : 1)) + "," +
           std::to_string(Count);
  };
  return "@@ -" + Range(OldFirst, OldCount) + " +" + Range(NewFirst, NewCount) +
         " @@\n";
}

/// Spells a name as Git does: in C's quotes if it has unusual bytes, and with a
/// tab after it if it has spaces.
std::string fileHeading(llvm::StringRef Marker, const llvm::Twine &Path) {
  const std::string Name = Path.str();
  std::string Escaped;
  llvm::raw_string_ostream(Escaped).write_escaped(Name);
  return Marker.str() + (Escaped == Name ? Name : '"' + Escaped + '"') +
         (llvm::StringRef(Name).contains(' ') ? "\t\n" : "\n");
}

/// Old lines from `First` up to `Last`, and what replaces them.
struct Block {
  std::size_t First, Last;
  std::string Text;
};

std::vector<Block> changedBlocks(llvm::StringRef Bytes, const Lines &Old,
                                 llvm::ArrayRef<TextEdit> Edits) {
  auto Start = [&](llvm::StringRef Line) -> std::size_t {
    return Line.data() - Bytes.data();
  };
  auto LineOf = [&](std::size_t Offset) -> std::size_t {
    return std::ranges::upper_bound(Old, Offset, {}, Start) - Old.begin() - 1;
  };
  std::vector<Block> Blocks;
  while (!Edits.empty()) {
    Block B{LineOf(Edits.front().Replaced.Begin), 0, ""};
    std::size_t Done = Start(Old[B.First]);
    do {
      const TextEdit &Edit = Edits.front();
      B.Text += Bytes.slice(Done, Edit.Replaced.Begin).str() + Edit.Text;
      Done = Edit.Replaced.End;
      B.Last = LineOf(Done) + 1;
      Edits = Edits.drop_front();
    } while (!Edits.empty() && LineOf(Edits.front().Replaced.Begin) < B.Last);
    B.Text +=
        Bytes.slice(Done, Start(Old[B.Last - 1]) + Old[B.Last - 1].size());

    Lines New = splitAtLineFeeds(B.Text);
    llvm::ArrayRef<llvm::StringRef> Kept = New;
    for (; B.First < B.Last && !Kept.empty() && Kept.back() == Old[B.Last - 1];
         --B.Last)
      Kept = Kept.drop_back();
    for (; B.First < B.Last && !Kept.empty() && Kept.front() == Old[B.First];
         ++B.First)
      Kept = Kept.drop_front();
    std::string Trimmed;
    for (llvm::StringRef Line : Kept)
      Trimmed += Line;
    if (Blocks.empty() || Blocks.back().Last != B.First)
      Blocks.push_back({B.First, B.First, ""});
    Blocks.back().Last = B.Last;
    Blocks.back().Text += Trimmed;
  }
  return Blocks;
}

} // namespace

llvm::Expected<std::vector<TextEdit>> byteEdits(const FileDraft &File) {
  const SourceText &Saved = File.saved();
  if (Saved.Saved == Encoding::Utf16LE || Saved.Saved == Encoding::Utf16BE)
    return llvm::createStringError(
        llvm::inconvertibleErrorCode(),
        File.path() + " is UTF-16, which a patch cannot express; use "
                      "--in-place or -o");
  const std::size_t Mark = llvm::cantFail(Saved.encode("")).size();
  auto Encoded = [&](llvm::StringRef Text) {
    return llvm::cantFail(Saved.encode(Text));
  };
  std::vector<TextEdit> Edits = File.replacements();
  for (TextEdit &Edit : Edits) {
    for (unsigned *Offset : {&Edit.Replaced.Begin, &Edit.Replaced.End})
      *Offset = Encoded(llvm::StringRef(Saved.Text).take_front(*Offset)).size();
    llvm::Expected<std::string> Text = Saved.encode(Edit.Text);
    if (!Text)
      return Text.takeError();
    Edit.Text = Text->substr(Mark);
  }
  return Edits;
}

llvm::Expected<std::string> unifiedDiff(const FileDraft &File,
                                        llvm::StringRef Name) {
  llvm::Expected<std::vector<TextEdit>> Edits = byteEdits(File);
  if (!Edits)
    return Edits.takeError();
  const std::string Bytes =
      llvm::cantFail(File.saved().encode(File.saved().Text));
  const Lines Old = splitAtLineFeeds(Bytes);
  const llvm::ArrayRef<llvm::StringRef> View = Old;
  const std::vector<Block> Blocks = changedBlocks(Bytes, Old, *Edits);

  std::string Out =
      fileHeading("--- ", "a/" + Name) + fileHeading("+++ ", "b/" + Name);
  std::ptrdiff_t Growth = 0;
  for (auto It = Blocks.begin(); It != Blocks.end();) {
    const std::size_t First = It->First - std::min(It->First, Context);
    const std::size_t NewFirst = First + Growth;
    std::size_t Done = First;
    std::string Body;
    do {
      const Lines New = splitAtLineFeeds(It->Text);
      append(Body, ' ', View.slice(Done, It->First - Done));
      append(Body, '-', View.slice(It->First, It->Last - It->First));
      append(Body, '+', New);
      Growth +=
          std::ssize(New) - static_cast<std::ptrdiff_t>(It->Last - It->First);
      Done = It->Last;
    } while (++It != Blocks.end() && It->First <= Done + 2 * Context);
    const std::size_t Last = std::min(Done + Context, Old.size());
    append(Body, ' ', View.slice(Done, Last - Done));
    Out +=
        hunkHeading(First, Last - First, NewFirst, Last + Growth - NewFirst) +
        Body;
  }
  return Out;
}

std::string creationDiff(llvm::StringRef Contents, llvm::StringRef Name) {
  const Lines New = splitAtLineFeeds(Contents);
  std::string Out = "--- /dev/null\n" + fileHeading("+++ ", "b/" + Name) +
                    hunkHeading(0, 0, 0, New.size());
  append(Out, '+', New);
  return Out;
}

} // namespace umguard::rewrite
