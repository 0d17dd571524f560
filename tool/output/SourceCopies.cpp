#include "tool/output/SourceCopies.h"

#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/text/Paths.h"
#include "passes/text/SourceText.h"
#include "tool/output/EarlierOutput.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;
using umguard::text::isWithin;

namespace umguard::tool {
namespace {

using Sources = std::map<std::string, SourceText>;

/// Moves `Root` up until it holds `File`. Returns whether it moved.
bool widen(std::string &Root, StringRef File) {
  const std::size_t Before = Root.size();
  while (!isWithin(File, Root))
    Root = sys::path::parent_path(Root).str();
  return Root.size() != Before;
}

/// The include path still leads to most headers outside the root, but not to
/// those that are included through `"../"`.
bool widenForIncludes(std::string &Root, const Sources &All) {
  bool Moved = false;
  for (const auto &[Path, Source] : All) {
    for (StringRef Line : split(Source.Text, '\n')) {
      const StringRef Name = Line.split('"').second.split('"').first;
      if (!Line.ltrim().starts_with("#") || !Name.starts_with("../") ||
          !isWithin(Path, Root))
        continue;
      const std::string Included =
          absolutePath(Name, sys::path::parent_path(Path));
      Moved |= All.contains(Included) && widen(Root, Included);
    }
  }
  return Moved;
}

std::string chooseRoot(const Build &Compiled, const Overlay &Edited,
                       const Sources &All) {
  std::string Root =
      sys::path::parent_path(Compiled.units().front().Command.File).str();
  for (const Unit &U : Compiled.units())
    widen(Root, U.Command.File);
  for (const auto &[Path, Text] : Edited)
    widen(Root, Path);
  while (widenForIncludes(Root, All))
    continue;
  return Root;
}

/// Fails if writing `File` would lose a text that exists nowhere else. What is
/// there may go if umguard wrote it, or if it is a plain copy of the
/// `Original`.
Error checkReplaceable(const OutputFile &File, StringRef Original,
                       const Manifest &Written) {
  if (!sys::fs::is_regular_file(File.Path))
    return Error::success();
  if (const auto There = MemoryBuffer::getFile(File.Path)) {
    const StringRef Bytes = (*There)->getBuffer();
    if (Bytes.empty() || Bytes == File.Bytes || Bytes == Original ||
        Written.lists(File.Path, Bytes))
      return Error::success();
  }
  return failure("-o would overwrite " + displayPath(File.Path) +
                 ", which umguard did not write or which has changed since; "
                 "remove it, or choose another directory");
}

} // namespace

Expected<std::vector<OutputFile>> copySources(const Build &Compiled,
                                              const Overlay &Edited,
                                              StringRef Header,
                                              StringRef Directory) {
  Sources All;
  std::set<sys::fs::UniqueID> Originals;
  std::vector<std::string> Paths;
  append_range(Paths, make_first_range(Edited));
  for (const Unit &U : Compiled.units())
    append_range(Paths, U.UserFiles);
  for (const std::string &Path : Paths) {
    sys::fs::UniqueID Id;
    if (All.contains(Path) || sys::fs::getUniqueID(Path, Id))
      continue;
    if (Error E = readText(Path).moveInto(All[Path]))
      return E;
    Originals.insert(Id);
  }

  const std::string Root = chooseRoot(Compiled, Edited, All);
  const std::string HeaderCopy = absolutePath(Header, Directory);
  std::vector<OutputFile> Files = {
      {HeaderCopy, frontend::publicHeader(Header).str()}};
  Manifest Written(Directory);
  if (Error E = checkReplaceable(Files.front(), "", Written))
    return E;
  for (const auto &[Path, Source] : All) {
    const std::string Copy =
        absolutePath(StringRef(Path).substr(Root.size()).ltrim('/'), Directory);
    if (!isWithin(Path, Root) || Copy == HeaderCopy)
      continue;
    if (sys::fs::UniqueID Id;
        !sys::fs::getUniqueID(Copy, Id) && Originals.contains(Id))
      return failure("-o would overwrite the source " + displayPath(Copy));
    const auto Edit = Edited.find(Path);
    Expected<std::string> Bytes =
        Source.encode(Edit == Edited.end() ? Source.Text : Edit->second);
    if (!Bytes)
      return failure(displayPath(Path) + ": " + toString(Bytes.takeError()));
    Files.push_back({Copy, std::move(*Bytes)});
    if (Error E = checkReplaceable(
            Files.back(), cantFail(Source.encode(Source.Text)), Written))
      return E;
  }
  for (const OutputFile &File : Files)
    Written.add(File);
  Files.push_back(Written.serialize());
  return Files;
}

} // namespace umguard::tool
