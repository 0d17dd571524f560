#include "passes/text/JsonText.h"

namespace umguard::text {

bool isNestedTooDeeply(llvm::StringRef Json) {
  int Depth = 0;
  bool InString = false;
  for (std::size_t I = 0; I < Json.size() && Depth < 64; ++I) {
    const char C = Json[I];
    if (InString && C == '\\')
      ++I;
    else if (C == '"')
      InString = !InString;
    else if (!InString)
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
  }
  return Depth >= 64;
}

} // namespace umguard::text
