#include "passes/rewrite/placement/SyncSpelling.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace umguard::rewrite {
namespace {

/// The file's last checker before an offset, or else its first.
std::string checkerIn(const FileIndex &File, const Function *Only,
                      unsigned Offset, bool ForDriver) {
  std::string Name;
  for (const auto &[Range, In] : File.Functions)
    for (const StatusChecker &C : In.Checkers)
      if ((!Only || Only == &In) && C.ForDriver == ForDriver &&
          (C.Offset <= Offset || Name.empty()))
        Name = C.Name;
  return Name;
}

/// `CHECK` for the first `CHECK(cudaCall(` in the text, or empty.
llvm::StringRef firstWrapper(const Outline &Text) {
  const llvm::ArrayRef<text::Token> Tokens = Text.tokensIn(WholeFile);
  for (std::size_t I = 0; I + 3 < Tokens.size(); ++I)
    if (Tokens[I].isWord() && Tokens[I + 1].Text == "(" &&
        Tokens[I + 3].Text == "(" &&
        describeFunction(Tokens[I + 2].Text).usesGpu())
      return Tokens[I].Text;
  return "";
}

/// A checker that another file uses, and that a header of this one defines.
std::string checkerOfProject(const Snapshot &Now, const FileDraft &File,
                             bool ForDriver) {
  auto IsInHeader = [&](llvm::StringRef Name) {
    return llvm::any_of(Now.units(), [&](const Unit &U) {
      return llvm::is_contained(U.UserFiles, File.path()) &&
             llvm::any_of(U.UserFiles, [&](const std::string &Path) {
               const FileDraft *Header = Now.files().file(Path);
               return Header && Path != U.Command.File &&
                      Header->current().mentions(WholeFile, Name);
             });
    });
  };
  // A look at the text spares most files a parse.
  for (const FileDraft *Other : Now.userFiles())
    if (IsInHeader(firstWrapper(Other->current())))
      if (std::string Name =
              checkerIn(Now.index(*Other), nullptr, 0, ForDriver);
          !Name.empty() && IsInHeader(Name))
        return Name;
  return "";
}

/// The user's checking macro, where it can be used without changing how the
/// function ends.
std::string checkerAt(const Snapshot &Now, const InsertionPoint &At,
                      bool ForDriver) {
  const FileIndex &File = Now.index(*At.file());
  std::string Name = checkerIn(File, At.In, At.offset(), ForDriver);
  if (Name.empty() && At.In->MayThrow)
    Name = checkerIn(File, nullptr, At.offset(), ForDriver);
  if (Name.empty() && At.In->MayThrow)
    Name = checkerOfProject(Now, *At.file(), ForDriver);
  return Name;
}

/// A file that calls only the driver keeps to it, though it sees the runtime.
llvm::StringRef prefixOf(const FileIndex &File) {
  if (File.Sees == Api::Maca)
    return "mc";
  bool Driver = false;
  for (const auto &[Range, In] : File.Functions)
    for (const Call &C : In.Calls) {
      llvm::StringRef Name = C.Callee;
      if (C.IsKernel || (C.IsSystem && Name.starts_with("cuda")))
        return "cuda";
      Driver |= C.IsSystem && Name.consume_front("cu") && !Name.empty() &&
                llvm::isUpper(Name.front());
    }
  return Driver || File.Sees == Api::Driver ? "cu" : "cuda";
}

} // namespace

std::vector<std::string> plainWaits(const Snapshot &Now,
                                    const InsertionPoint &At,
                                    const std::optional<Expr> &Stream) {
  const std::string Prefix = prefixOf(Now.index(*At.file())).str();
  const std::string Wait =
      Stream ? Prefix + "StreamSynchronize(" + print(*Stream) + ")"
             : Prefix + (Prefix == "cu" ? "Ctx" : "Device") + "Synchronize()";
  if (const std::string Checker = checkerAt(Now, At, Prefix == "cu");
      !Checker.empty())
    return {Checker + "(" + Wait + ");", Wait + ";"};
  return {Wait + ";"};
}

std::string waitIfLimited(const std::optional<Expr> &Stream) {
  if (!Stream)
    return "umguard::syncDeviceIfLimited();";
  return "umguard::syncStreamIfLimited(" +
         (Stream->isNumber(0) ? "" : print(*Stream)) + ");";
}

} // namespace umguard::rewrite
