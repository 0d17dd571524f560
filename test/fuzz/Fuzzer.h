// Each fuzzer checks the same properties as a seeded unit test.

#ifndef UMGUARD_TEST_FUZZ_FUZZER_H
#define UMGUARD_TEST_FUZZ_FUZZER_H

#include <cstdio>
#include <cstdlib>
#include <string>

namespace umguard {

/// Crashes, so that libFuzzer keeps the input, if a property is `Broken`.
inline int requireIntact(const std::string &Broken) {
  if (!Broken.empty()) {
    std::fprintf(stderr, "broken: %s\n", Broken.c_str());
    std::abort();
  }
  return 0;
}

} // namespace umguard

#endif
