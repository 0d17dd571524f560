// `umguard run`: hands over to umguard-run, which needs no LLVM.

#include "tool/commands/Command.h"
#include "tool/support/Errors.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace llvm;

namespace umguard::tool {

const Command RunCommand = {
    .Name = "run",
    .Summary = "Check an unmodified binary as it runs on a GPU",
};

Error execRuntime(ArrayRef<const char *> Words) {
  const std::string Self = sys::fs::getMainExecutable("umguard", nullptr);
  std::string Launcher = sys::path::parent_path(Self).str() + "/umguard-run";
  // The runtime's package may be installed under another prefix.
  if (!sys::fs::exists(Launcher))
    Launcher = "umguard-run";

  std::vector<std::string> Storage(Words.begin(), Words.end());
  std::vector<char *> Argv = {Launcher.data()};
  for (std::string &Word : Storage)
    Argv.push_back(Word.data());
  Argv.push_back(nullptr);
  execvp(Argv.front(), Argv.data());
  return failure("cannot start " + Launcher + ": " + sys::StrError() +
                 "; is the umguard-runtime package installed?");
}

} // namespace umguard::tool
