#include "test/fuzz/Fuzzer.h"
#include "test/unit/tool/ToolProperties.h"

using namespace umguard;
using namespace umguard::tool;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  return requireIntact(brokenBaselineProperty({Data, Size}));
}
