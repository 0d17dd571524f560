#include "passes/rewrite/placement/SyncSpelling.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace umguard::rewrite {
namespace {

std::string firstChecker(const FileIndex &File, bool ForDriver) {
  for (const auto &[Range, In] : File.Functions)
    for (const StatusChecker &C : In.Checkers)
      if (C.ForDriver == ForDriver)
        return C.Name;
  return "";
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

/// A checker that another file of the user's has, and that a header of this one
/// defines. A framework's may be private.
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
    if (!Now.isForeign(*Other) && IsInHeader(firstWrapper(Other->current())))
      if (std::string Name = firstChecker(Now.index(*Other), ForDriver);
          !Name.empty() && IsInHeader(Name))
        return Name;
  return "";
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

SyncSpeller::Usage &SyncSpeller::usageOf(const FileDraft &File) {
  const auto [Known, IsNew] = Usages.try_emplace(&File);
  Usage &Own = Known->second;
  if (!IsNew)
    return Own;
  Own.Prefix = prefixOf(Now.index(File));
  for (const auto &[Range, In] : Now.index(File).Functions)
    for (const StatusChecker &C : In.Checkers)
      if (C.ForDriver == (Own.Prefix == "cu"))
        Own.Checkers[C.Offset] = {&In, C.Name};
  Own.UndefinesMacros = File.current().mentions(WholeFile, "undef");
  Own.HasNamespaces = File.current().mentions(WholeFile, "namespace");
  return Own;
}

/// The user's checking macro, where it can be used without changing how the
/// function ends. That is the last one before the point, or else the next.
SpeltWait SyncSpeller::checkerAt(const InsertionPoint &At) {
  Usage &Own = usageOf(*At.file());
  auto Nearest = [&](Span Within) {
    auto It = Own.Checkers.upper_bound(At.offset());
    if (It != Own.Checkers.begin() && Within.contains(std::prev(It)->first))
      return std::prev(It);
    return It != Own.Checkers.end() && Within.contains(It->first)
               ? It
               : Own.Checkers.end();
  };
  auto Use = Nearest(At.In->Range);
  if (Use == Own.Checkers.end() && At.In->MayThrow)
    Use = Nearest(WholeFile);
  if (Use == Own.Checkers.end()) {
    if (At.In->MayThrow && !Own.ProjectChecker)
      Own.ProjectChecker =
          checkerOfProject(Now, *At.file(), Own.Prefix == "cu");
    return {At.In->MayThrow ? *Own.ProjectChecker : ""};
  }
  const auto &[User, Name] = Use->second;
  const Outline &Text = At.file()->current();
  const bool IsLocal = llvm::any_of(User->Locals, [&](const auto &V) {
    return V->Name == Use->second.second;
  });
  const bool SameScope =
      User == At.In ? Use->first < At.offset() ||
                          Text.macrosIn({At.offset(), Use->first}).empty()
                    : Use->first < At.offset() && User->Class.empty() &&
                          !Own.HasNamespaces;
  return {Name, SameScope && !IsLocal && !Own.UndefinesMacros &&
                    Text.armAt(Use->first).contains(At.offset())};
}

std::vector<SpeltWait>
SyncSpeller::plainWaits(const InsertionPoint &At,
                        const std::optional<Expr> &Stream) {
  const std::string &Prefix = usageOf(*At.file()).Prefix;
  const std::string Wait =
      Stream ? Prefix + "StreamSynchronize(" + print(*Stream) + ")"
             : Prefix + (Prefix == "cu" ? "Ctx" : "Device") + "Synchronize()";
  // Elsewhere, CUDA's header may be included further down.
  const bool IsDeclared =
      (Prefix == "cuda" && At.file()->path().ends_with(".cu")) ||
      llvm::any_of(At.In->Calls, [&](const Call &C) {
        return C.IsSystem && C.Does->usesGpu() && C.Callee.starts_with(Prefix);
      });
  const SpeltWait Bare{Wait + ";", IsDeclared};
  const SpeltWait Checker = checkerAt(At);
  if (Checker.Code.empty())
    return {Bare};
  return {
      {Checker.Code + "(" + Wait + ");", IsDeclared && Checker.SurelyCompiles},
      Bare};
}

std::string waitIfLimited(const std::optional<Expr> &Stream) {
  if (!Stream)
    return "umguard::syncDeviceIfLimited();";
  return "umguard::syncStreamIfLimited(" +
         (Stream->isNumber(0) ? "" : print(*Stream)) + ");";
}

} // namespace umguard::rewrite
