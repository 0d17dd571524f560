#include "test/unit/runtime/ParserProperties.h"

#include <cstdio>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  const std::string Broken = umguard::brokenOptionsProperty({Data, Size});
  if (!Broken.empty()) {
    std::fprintf(stderr, "broken: %s\n", Broken.c_str());
    std::abort();
  }
  return 0;
}
