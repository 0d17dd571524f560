// `umguard libraries`: prints the built-in descriptions of libraries.

#include "passes/libraries/Builtin.h"
#include "tool/commands/Command.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace umguard::tool {

static Expected<ExitStatus> runLibraries(const Arguments &Args) {
  std::vector<StringRef> Names;
  for (const libraries::BuiltinFile &File : libraries::builtinFiles())
    Names.push_back(File.Name);
  if (Args.Operands.empty())
    for (const StringRef Name : Names)
      outs() << Name << '\n';
  for (const std::string &Name : Args.Operands) {
    Expected<std::size_t> Index = parseChoice("library", Name, Names);
    if (!Index)
      return Index.takeError();
    outs() << libraries::builtinFiles()[*Index].Text;
  }
  return ExitStatus::Clean;
}

const Command LibrariesCommand = {
    .Name = "libraries",
    .Summary = "Print what umguard knows of a library's functions",
    .Usage = "[NAME...]",
    .Examples = R"(  umguard libraries         list the libraries
  umguard libraries cublas  its entries, to copy into .umguard.yaml and change
)",
    .Run = runLibraries,
};

} // namespace umguard::tool
