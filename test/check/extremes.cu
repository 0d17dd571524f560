// A fault that needs a number to wrap, to be rounded or to be NaN is a gap.
// RUN: %verify %s
// RUN: %umguard check --verbose --exit-zero %s 2>&1 | FileCheck %s
// CHECK: incomplete: only if a number overflows, is rounded or is NaN, host
// writes
#include "Inputs/prelude.h"

#define GUARDED(launches, waits)                                               \
  int *p = managed();                                                          \
  if (launches)                                                                \
    work<<<1, 1>>>(p);                                                         \
  if (waits)                                                                   \
    cudaDeviceSynchronize();                                                   \
  p[0] = 1

// clang-format off
void successor_bad(unsigned n) { GUARDED(true, n + 1 > n); } // expect: incomplete
void signedSuccessor_ok(int n) { GUARDED(true, n + 1 > n); }
void carry_bad(size_t a, size_t b) { GUARDED(a + b < a, false); } // expect: host-access-while-gpu-active
void blocks_bad(unsigned n) { GUARDED(n > 0, (n + 255) / 256 > 0); } // expect: incomplete
void boundedBlocks_ok(unsigned n) { GUARDED(n > 0 && n < 1000000, (n + 255) / 256 > 0); }
void boundedLater_ok(unsigned n) { const unsigned blocks = (n + 255) / 256; GUARDED(n > 0 && n < 1000000, blocks > 0); }
void belowALimit_ok(unsigned n) { GUARDED(n < 100, n != -1U); }
void sameSum_ok(unsigned n) { GUARDED(n + 7 > 100, n + 7 > 50); }
void bytes_bad(unsigned n) { GUARDED(n != 0, n * 4 != 0); } // expect: incomplete
void wideBytes_ok(int n) { GUARDED(n > 0, n * sizeof(float) > 0); }
void wideProduct_ok(unsigned w, unsigned h) { GUARDED(w > 0 && h > 0, size_t{w} * h > 0); }
void asSigned_bad(unsigned n) { GUARDED(n > 100, static_cast<int>(n) > 0); } // expect: incomplete
void plainlyWrong_bad(unsigned n) { GUARDED(n > 0, n * 4 > 8); } // expect: host-access-while-gpu-active

void noRound_bad(unsigned n) { int *p = managed(); work<<<1, 1>>>(p); for (unsigned i = 0; i < n + 1; ++i) cudaDeviceSynchronize(); p[0] = 1; } // expect: incomplete
void fewRounds_bad(unsigned n) { if (n < 8) return; int *p = managed(); work<<<1, 1>>>(p); for (unsigned i = 0; i < 2 * n + 2; ++i) if (i == 5) cudaDeviceSynchronize(); p[0] = 1; } // expect: incomplete
void boundOnTheLeft_bad(unsigned n) { if (n < 8) return; int *p = managed(); work<<<1, 1>>>(p); for (unsigned i = 0; 2 * n + 2 > i; ++i) if (i == 5) cudaDeviceSynchronize(); p[0] = 1; } // expect: incomplete
void countdown_bad(unsigned n) { int *p = managed(); work<<<1, 1>>>(p); for (unsigned i = n + 1; i > 0; --i) cudaDeviceSynchronize(); p[0] = 1; } // expect: incomplete
void countdown_ok(unsigned n) { if (n > 99) return; int *p = managed(); work<<<1, 1>>>(p); for (unsigned i = n + 1; i > 0; --i) cudaDeviceSynchronize(); p[0] = 1; }
void manyRounds_ok(unsigned n) { if (n < 8 || n > 99) return; int *p = managed(); work<<<1, 1>>>(p); for (unsigned i = 0; i < 2 * n + 2; ++i) if (i == 1) cudaDeviceSynchronize(); p[0] = 1; }
void bothSides_bad(float r) { GUARDED(true, r < 1 || r >= 1); } // expect: incomplete
void opposite_ok(float r) { GUARDED(r < 1, !(r >= 1)); }
void swapped_ok(float r, float s) { GUARDED(r < s, s > r); }
void fromInteger_ok(int n) { const float r = n; GUARDED(true, r < 1 || r >= 1); }
void absorbed_bad(float r) { GUARDED(r > 0, r + 1 > r); } // expect: incomplete
void margin_ok(double r) { GUARDED(r < 1e-3, r * 10 < 1); }
void halved_ok(double r) { GUARDED(r >= 2, r / 2 >= 1); }
// clang-format on

// Whether this is ruled out lies further back than Z3 looks.
#define TEN(step) step step step step step step step step step step
void longChain_ok(int n, int k) {
  int last = n & 1;
  TEN(TEN(last &= k; last &= n; last &= k; last &= n; last &= k;))
  GUARDED(last > 1, false); // expect: incomplete
}
// But a long history of branches casts no doubt on a plain fault.
void longHistory_bad() {
  int total = 1;
  TEN(TEN(TEN(total = rand() * total > rand() % 7 + rand() ? 1 : 2;)))
  GUARDED(total > 1, false); // expect: host-access-while-gpu-active
}
// Nor does a test that goes either way, however long its number's history is.
void longTotal_bad() {
  int total = 0;
  TEN(TEN(TEN(total += rand() - rand() + rand() - rand() + rand();)))
  int mode = total > 5 ? 1 : rand() ? 2 : 3;
  GUARDED(mode < 3, false); // expect: host-access-while-gpu-active
}

#include <random>

void randomNumbers_bad() {
  int *p = managed();
  std::mt19937 engine(rand());
  std::normal_distribution<float> normal;
  std::uniform_real_distribution<float> real(0, 1);
  std::uniform_int_distribution<int> whole(0, 99);
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 1024; ++i)
      p[whole(engine)] = normal(engine) + real(engine); // expect: host-access-while-gpu-active
    work<<<1, 1>>>(p);
  }
}
