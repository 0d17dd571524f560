#include "passes/rewrite/Wait.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace umguard::rewrite {
namespace {

/// The user's checking macro, where it can be used without changing how the
/// function ends.
std::string checkerAt(const Snapshot &Now, const Place &At) {
  if (!At.In->Checkers.empty()) {
    const auto Later = llvm::find_if(At.In->Checkers, [&](const Checker &C) {
      return C.Offset > At.offset();
    });
    return (Later == At.In->Checkers.begin() ? Later : Later - 1)->Name;
  }
  std::string Name;
  for (const auto &[Range, Other] : Now.index(*At.file()).Functions)
    if (At.In->MayThrow && !Other.Checkers.empty() &&
        (Range.Begin < At.offset() || Name.empty()))
      Name = Other.Checkers.back().Name;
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

std::vector<std::string> plainWaits(const Snapshot &Now, const Place &At,
                                    const std::optional<Expr> &Stream) {
  const std::string Prefix = prefixOf(Now.index(*At.file())).str();
  const std::string Wait =
      Stream ? Prefix + "StreamSynchronize(" + print(*Stream) + ")"
             : Prefix + (Prefix == "cu" ? "Ctx" : "Device") + "Synchronize()";
  if (const std::string Checker = checkerAt(Now, At); !Checker.empty())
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
