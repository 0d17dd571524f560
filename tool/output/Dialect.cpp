#include "tool/output/Dialect.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard::tool {

std::string inDialectOf(const Build &Compiled, const std::string &File,
                        std::string Message) {
  if (none_of(Compiled.units(), [&](const Unit &U) {
        return U.IsMaca && is_contained(U.UserFiles, File);
      }))
    return Message;
  // A name in quotes is the user's own spelling.
  constexpr StringLiteral Prefix = "cuda";
  for (std::size_t At = 0; (At = Message.find(Prefix, At)) != std::string::npos;
       ++At)
    if (isUpper(Message[At + Prefix.size()]) &&
        StringRef(" (").contains(At == 0 ? ' ' : Message[At - 1]))
      Message.replace(At, Prefix.size(), "mc");
  return Message;
}

} // namespace umguard::tool
