#include "tool/output/FileAttributes.h"

#include "llvm/ADT/StringExtras.h"

#include <linux/limits.h>
#include <map>
#include <string>
#include <sys/xattr.h>

using namespace llvm;

namespace umguard::tool {

static std::map<std::string, std::string> attributesOf(const char *Path) {
  std::string Names(XATTR_LIST_MAX, '\0');
  Names.resize(
      std::max<ssize_t>(listxattr(Path, Names.data(), Names.size()), 0));
  std::map<std::string, std::string> Attributes;
  for (const StringRef Name : split(Names, '\0')) {
    if (Name.empty())
      continue;
    std::string &Value = Attributes[Name.str()];
    Value.resize(XATTR_SIZE_MAX);
    Value.resize(std::max<ssize_t>(
        getxattr(Path, Name.str().c_str(), Value.data(), Value.size()), 0));
  }
  return Attributes;
}

bool copyAttributes(const char *From, const char *To) {
  const auto Wanted = attributesOf(From);
  // A new file inherits the default access control list of its directory.
  for (const auto &[Name, Value] : attributesOf(To))
    if (!Wanted.contains(Name))
      removexattr(To, Name.c_str());
  for (const auto &[Name, Value] : Wanted)
    setxattr(To, Name.c_str(), Value.data(), Value.size(), 0);
  return attributesOf(To) == Wanted;
}

} // namespace umguard::tool
