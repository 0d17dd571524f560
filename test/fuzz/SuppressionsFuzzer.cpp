#include "test/fuzz/Fuzzer.h"
#include "test/unit/runtime/ParserProperties.h"

using namespace umguard;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  return requireIntact(brokenSuppressionsProperty({Data, Size}));
}
