#include "passes/frontend/build/PathMap.h"

#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <map>

using namespace llvm;

namespace umguard::frontend {
namespace {

bool hasDrive(StringRef Path) {
  return Path.size() >= 2 && isAlpha(Path[0]) && Path[1] == ':';
}

std::string withSlashes(StringRef Path) {
  return sys::path::convert_to_slash(Path, sys::path::Style::windows);
}

/// The entry of `Folder` that is called `Name` in any letter case.
std::optional<std::string> findEntry(StringRef Folder, StringRef Name) {
  if (sys::fs::exists(Folder + "/" + Name))
    return Name.str();
  std::error_code Code;
  for (sys::fs::directory_iterator It(Folder + "/", Code), End;
       It != End && !Code; It.increment(Code))
    if (StringRef Entry = sys::path::filename(It->path());
        Entry.equals_insensitive(Name))
      return Entry.str();
  return std::nullopt;
}

} // namespace

bool isWindowsPath(StringRef Path) {
  return hasDrive(Path) || Path.starts_with("\\\\");
}

std::string asOnDisk(StringRef Path) {
  std::string Plain = withSlashes(Path);
  if (sys::fs::exists(Plain))
    return Plain;
  std::string Found;
  for (StringRef Name : split(StringRef(Plain).ltrim('/'), '/'))
    Found += "/" + findEntry(Found, Name).value_or(Name.str());
  return Found;
}

void PathMap::add(StringRef From, StringRef To) {
  Rules.push_back({StringRef(withSlashes(From)).rtrim('/').str(), To.str()});
  stable_sort(Rules, [](const Rule &A, const Rule &B) {
    return A.From.size() > B.From.size();
  });
}

std::string PathMap::locate(StringRef Spelt, StringRef Base) const {
  const std::string Path = IsWindows ? withSlashes(Spelt) : Spelt.str();
  auto OnDisk = [&](StringRef Tail, StringRef Head) {
    const std::string Local = text::resolvePath(Tail, Head);
    return IsWindows ? asOnDisk(Local) : Local;
  };
  std::string Unmapped =
      IsWindows && hasDrive(Path)
          ? OnDisk(StringRef(Path).substr(2).ltrim('/'),
                   "/mnt/" + StringRef(Path).take_front().lower())
          : OnDisk(Path, Base);
  for (const Rule &Each : Rules) {
    const StringRef Head = StringRef(Path).take_front(Each.From.size());
    const StringRef Tail = StringRef(Path).substr(Each.From.size());
    if (!(IsWindows ? Head.equals_insensitive(Each.From) : Head == Each.From) ||
        !(Tail.empty() || Tail.starts_with("/")))
      continue;
    // A rule for `/` is not meant for `/usr/include`.
    std::string Mapped = OnDisk(Tail.empty() ? "." : Tail.ltrim('/'), Each.To);
    if (sys::fs::exists(Mapped) || !sys::fs::exists(Unmapped))
      return Mapped;
  }
  return Unmapped;
}

std::optional<PathMap::Rule> PathMap::infer(ArrayRef<std::string> Files,
                                            ArrayRef<std::string> Homes) const {
  std::vector<std::string> Lost;
  for (const std::string &File : Files)
    if (!sys::fs::exists(locate(File, "/")))
      Lost.push_back(IsWindows ? withSlashes(File) : File);
  // A few lost files are ones that the build has yet to generate.
  const std::size_t Present = Files.size() - Lost.size();
  if (Lost.size() <= Present)
    return std::nullopt;

  // Each way to cut a path in two, whose tail is found below a home, is a vote.
  std::map<std::pair<StringRef, StringRef>, std::size_t> Votes;
  for (const StringRef File : Lost)
    for (std::size_t Cut = File.find('/'); Cut != StringRef::npos;
         Cut = File.find('/', Cut + 1))
      for (const std::string &Home : Homes)
        if (sys::fs::is_regular_file(locate(File.substr(Cut + 1), Home)))
          ++Votes[{File.take_front(Cut), Home}];
  // Of rules that find as many files, the widest also moves the headers.
  const auto Best = std::ranges::max_element(Votes, {}, [](const auto &Vote) {
    return std::pair(Vote.second, -static_cast<long>(Vote.first.first.size()));
  });
  if (Best == Votes.end() || Best->second <= Present)
    return std::nullopt;
  return Rule{Best->first.first.str(), Best->first.second.str()};
}

} // namespace umguard::frontend
