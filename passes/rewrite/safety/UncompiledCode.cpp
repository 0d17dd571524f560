#include "passes/rewrite/safety/UncompiledCode.h"

#include "passes/rewrite/source/Edits.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace umguard::rewrite {

UncompiledCode::UncompiledCode(const Snapshot &Now) : Now(Now), Code(Now) {
  for (const FileDraft *File : Now.userFiles())
    if (!llvm::StringRef(File->path()).ends_with(HintsHeader))
      for (const Span &Arm : skippedArms(Now, *File))
        Pieces.push_back({File, Arm});
  for (const auto &[File, In] : Code.all())
    for (const Span &Branch : In->DeadBranches)
      Pieces.push_back({File, Branch});
  // A kernel is taken to use all that it can reach, whatever its code.
  std::erase_if(Pieces, [&](const Piece &P) {
    const Function *In = Now.functionAt({P.File, P.Range.Begin});
    return In && In->IsDeviceCode;
  });
  for (std::size_t Next = 0; Next < Pieces.size(); ++Next)
    addIncludedFiles(Pieces[Next]);
  for (const FileDraft *File : Now.userFiles())
    addMacros(*File);
  for (const Piece &P : Pieces)
    if (P.Range == WholeFile)
      addMacros(*P.File);
}

std::vector<Span> skippedArms(const Snapshot &Now, const FileDraft &File) {
  std::vector<Span> Arms;
  const Outline &Text = File.current();
  for (const Span &Arm : Text.conditionalArms()) {
    auto Covers = [&](const LineSpan &Off) {
      return Off.File == File.path() &&
             Off.First <= Text.lineAndColumn(Arm.Begin - 1).first &&
             Text.lineAndColumn(Arm.End).first <= Off.Last;
    };
    if (llvm::any_of(Now.units(), [&](const Unit &U) {
          return llvm::any_of(U.Preprocessed.Skipped, Covers);
        }))
      Arms.push_back(Arm);
  }
  return Arms;
}

/// Adds the headers that only uncompiled code includes, if they lie beside any
/// of the user's files.
void UncompiledCode::addIncludedFiles(Piece Includer) {
  for (const llvm::StringRef Header :
       Includer.File->current().headersIn(Includer.Range)) {
    const std::vector<const FileDraft *> Compiled = Now.userFiles();
    std::set<llvm::StringRef> Directories = {
        llvm::sys::path::parent_path(Includer.File->path())};
    for (const FileDraft *File : Compiled)
      Directories.insert(llvm::sys::path::parent_path(File->path()));
    for (const llvm::StringRef Directory : Directories)
      if (const FileDraft *File =
              Now.files().file(text::resolvePath(Header, Directory));
          File && !llvm::is_contained(Compiled, File) &&
          llvm::none_of(Pieces, [&](const Piece &P) { return P.File == File; }))
        Pieces.push_back({File, WholeFile});
  }
}

void UncompiledCode::addMacros(const FileDraft &File) {
  for (const Tokens Line :
       text::splitLines(File.current().tokensIn(WholeFile))) {
    if (text::directiveName(Line) != "define" || Line.size() < 3)
      continue;
    const text::Token &Name = Line[2];
    const Tokens Rest = Line.drop_front(3);
    const bool TakesArguments = !Rest.empty() && Rest[0].Text == "(" &&
                                Rest[0].Offset == Name.endOffset();
    const Tokens Parameters = Rest.take_while(
        [&](const text::Token &T) { return TakesArguments && T.Text != ")"; });
    const bool IsCompiled = llvm::none_of(Pieces, [&](const Piece &P) {
      return P.File == &File && P.Range.contains(Name.Offset);
    });
    Macros[Name.Text].push_back(
        {Parameters, Rest.drop_front(Parameters.size()), IsCompiled});
  }
}

/// Also looks into the macros that the text uses, and adds their names to
/// `Expanded`.
bool UncompiledCode::anyWord(Tokens Text, WordTest Test,
                             llvm::StringSet<> &Expanded,
                             Tokens Parameters) const {
  for (const auto &[At, Word] : llvm::enumerate(Text)) {
    if (!Word.isWord() ||
        std::ranges::count(Parameters, Word.Text, &text::Token::Text) > 0)
      continue;
    if (Test(Text, At))
      return true;
    if (const auto Known = Macros.find(Word.Text);
        Known != Macros.end() && Expanded.insert(Word.Text).second)
      for (const Macro &Form : Known->second)
        if (anyWord(Form.Body, Test, Expanded, Form.Parameters))
          return true;
  }
  return false;
}

bool UncompiledCode::mentions(
    llvm::function_ref<bool(llvm::StringRef)> Test) const {
  llvm::StringSet<> Expanded;
  return llvm::any_of(Pieces, [&](const Piece &P) {
    return anyWord(
        P.tokens(),
        [&](Tokens Text, std::size_t At) { return Test(Text[At].Text); },
        Expanded);
  });
}

/// `data[i]` yields none if `data` points to numbers, but `&data[i]` does.
bool UncompiledCode::mayYieldPointer(Tokens Text, std::size_t At) const {
  const llvm::StringRef Name = Text[At].Text;
  const bool IsElement =
      At + 1 < Text.size() && Text[At + 1].Text == "[" &&
      llvm::none_of(Text, [](const text::Token &T) { return T.Text == "&"; });
  return Name == "this" || !Code.named(Name).empty() ||
         llvm::any_of(Now.userFiles(), [&](const FileDraft *File) {
           const FileIndex &Index = Now.index(*File);
           return Index.NamesOfObjects.contains(Name) ||
                  (!IsElement && Index.NamesOfNumberArrays.contains(Name));
         });
}

/// Whether the function uses a macro that, in another build, names a pointer or
/// queues GPU work, or stands for something else than a pointer, such as a
/// stream, that it stands for in this one.
bool UncompiledCode::usesOtherMacroOnPointers(Definition Holder) const {
  llvm::StringSet<> Used, Expanded;
  anyWord(Holder.tokens(), [](Tokens, std::size_t) { return false; }, Used);
  auto Matters = [&](Tokens Text, std::size_t At) {
    const llvm::StringRef Word = Text[At].Text;
    return mayYieldPointer(Text, At) || queuesGpuWork(describeFunction(Word)) ||
           Word == "thrust" || Word == "cub" ||
           (At + 1 < Text.size() && Text[At + 1].Text == "<<<");
  };
  return llvm::any_of(Used.keys(), [&](llvm::StringRef Name) {
    const std::vector<Macro> &Forms = Macros.at(Name);
    return !llvm::all_of(Forms, std::mem_fn(&Macro::IsCompiled)) &&
           llvm::any_of(Forms, [&](const Macro &Form) {
             const bool IsValue =
                 llvm::none_of(Form.Body, [](const text::Token &T) {
                   return T.Text == ";" || T.Text == "{";
                 });
             return (!Form.IsCompiled || IsValue) &&
                    anyWord(Form.Body, Matters, Expanded, Form.Parameters);
           });
  });
}

/// A call of one of these functions may yield the pointer, or allocate through
/// the same line. A second definition of one may do anything with it.
llvm::StringSet<>
UncompiledCode::namesLeadingTo(const Reach &Memory,
                               const FunctionSet &Holders) const {
  llvm::StringSet<> Names;
  for (const std::string &Global : Memory.Globals)
    Names.insert(Global);
  // A function that this build never calls has no IR, and so is no holder.
  for (const Function *In : Code.withCallers([&](Definition D) {
         return Holders.contains(D.In) ||
                D.File->current().anyName(D.In->Range, [&](llvm::StringRef N) {
                  return Names.contains(N);
                });
       }))
    if (!In->IsLambda && In->Name != "main")
      Names.insert(In->Name);
  return Names;
}

bool UncompiledCode::mayGet(const Reach &Memory) const {
  std::vector<Definition> Holders;
  FunctionSet Holding;
  for (const Location &First : Memory.Holders)
    for (const Definition &D : Code.all())
      if (const Outline &Text = D.File->current();
          !Pieces.empty() && D.File->path() == First.File &&
          Text.lineAndColumn(D.In->Range.Begin).first <= First.Line &&
          First.Line <= Text.lineAndColumn(D.In->Range.End - 1).first &&
          Holding.insert(D.In).second)
        Holders.push_back(D);
  const llvm::StringSet<> Leading = namesLeadingTo(Memory, Holding);
  auto Gets = [&](const Piece &P) {
    const bool InHolder = llvm::any_of(Holders, [&](Definition D) {
      return D.File == P.File && D.In->Range.contains(P.Range.Begin);
    });
    llvm::StringSet<> Expanded;
    return anyWord(
        P.tokens(),
        [&](Tokens Text, std::size_t At) {
          return InHolder ? mayYieldPointer(Text, At)
                          : Leading.contains(Text[At].Text);
        },
        Expanded);
  };
  return llvm::any_of(Pieces, Gets) || llvm::any_of(Holders, [&](Definition D) {
           return usesOtherMacroOnPointers(D);
         });
}

} // namespace umguard::rewrite
