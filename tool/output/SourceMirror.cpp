#include "tool/output/SourceMirror.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <filesystem>
#include <set>

using namespace llvm;

namespace umguard::tool {

SourceMirror::~SourceMirror() {
  // This removes links, and never what they lead to.
  std::error_code Ignored;
  if (!Root.empty())
    std::filesystem::remove_all(Root, Ignored);
}

Error SourceMirror::create(const std::map<std::string, std::string> &Files) {
  SmallString<128> Made;
  if (const std::error_code EC =
          sys::fs::createUniqueDirectory("umguard", Made))
    return createStringError(EC,
                             "cannot make a temporary folder: " + EC.message());
  Root = Made.str();

  // The files come first, so that none is ever written through a link.
  std::set<StringRef> Directories;
  for (const auto &[Path, Bytes] : Files) {
    for (StringRef Up = Path; !(Up = sys::path::parent_path(Up)).empty();)
      Directories.insert(Up);
    if (const std::error_code EC =
            sys::fs::create_directories(Root + sys::path::parent_path(Path)))
      return createFileError(Root + Path, EC);
    if (Error E = writeToOutput(Root + Path, [&](raw_ostream &OS) {
          OS << Bytes;
          return Error::success();
        }))
      return E;
  }
  for (const StringRef Directory : Directories) {
    std::error_code EC;
    for (sys::fs::directory_iterator
             It(Directory, EC, /*follow_symlinks=*/false),
         End;
         !EC && It != End; It.increment(EC))
      if (const std::error_code Failed =
              sys::fs::create_link(It->path(), Root + It->path());
          Failed && Failed != std::errc::file_exists)
        return createFileError(Root + It->path(), Failed);
  }
  return Error::success();
}

} // namespace umguard::tool
