// What must hold of the flag parser for any input at all.

#ifndef UMGUARD_TEST_UNIT_FRONTEND_FLAGPROPERTIES_H
#define UMGUARD_TEST_UNIT_FRONTEND_FLAGPROPERTIES_H

#include "passes/frontend/build/Flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace umguard::frontend {

/// The first line of `Input` is a command, and the rest is what the response
/// file `a` holds. Returns the property that fails, or nothing.
inline std::string brokenFlagProperty(llvm::StringRef Input) {
  const auto [Command, Response] = Input.split('\n');
  const std::vector<std::string> Words = splitCommand(Command);
  const auto Files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  Files->addFile("/nonexistent/a", 0,
                 llvm::MemoryBuffer::getMemBufferCopy(Response));
  FlagContext Context;
  Context.Directory = "/nonexistent";
  Context.Files = Files;
  llvm::Expected<TranslatedFlags> First = translateFlags(Words, Context);
  if (!First)
    return toString(First.takeError()).empty() ? "errors have a cause" : "";
  // The driver would take a bare word for a file, and a bare -I would take the
  // next word with it.
  for (llvm::StringRef Flag : First->Flags)
    if (!Flag.starts_with("-") || Flag.size() < 3 || Flag == "-include" ||
        Flag == "-isystem")
      return "each flag is one whole option";
  llvm::Expected<TranslatedFlags> Second =
      translateFlags(First->Flags, Context);
  if (!Second) {
    consumeError(Second.takeError());
    return "translated flags translate";
  }
  if (Second->Flags != First->Flags || !Second->Unknown.empty())
    return "translating twice changes nothing";
  return {};
}

} // namespace umguard::frontend

#endif
