#include "test/fuzz/Fuzzer.h"
#include "test/unit/frontend/FlagProperties.h"

using namespace umguard;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  return requireIntact(frontend::brokenFlagProperty({Data, Size}));
}
