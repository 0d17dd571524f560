// Compiles the file that a test's tool is given: TOOL FILE [FLAGS...].

#ifndef UMGUARD_TEST_UTILS_COMPILEDFILE_H
#define UMGUARD_TEST_UTILS_COMPILEDFILE_H

#include "passes/frontend/Frontend.h"
#include "passes/frontend/build/Project.h"

#include "llvm/Support/Error.h"

namespace umguard {

inline void require(bool Condition, const llvm::Twine &Message) {
  if (!Condition)
    llvm::ExitOnError("error: ")(llvm::createStringError(Message));
}

class CompiledFile {
public:
  CompiledFile(int Count, char **Arguments) {
    const llvm::ExitOnError Checked("error: ");
    require(Count > 1, "no file given");
    ProjectRequest Request;
    Request.Paths = {Arguments[1]};
    Request.Flags = {"-std=c++17"};
    Request.Flags.insert(Request.Flags.end(), Arguments + 2, Arguments + Count);
    FrontendOptions Options;
    Options.CacheDirectory = defaultCacheDirectory();
    Built = compile(Checked(loadProject(Request)).Commands, Options);
    require(!Built->plans().empty(), Built->units().front().Diagnostics);
    Linked = Checked(Built->link(Built->plans()[0]));
  }

  Program &operator*() const { return *Linked; }

private:
  std::unique_ptr<Build> Built;
  std::unique_ptr<Program> Linked;
};

} // namespace umguard

#endif
