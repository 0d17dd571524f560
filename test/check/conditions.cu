// Conditions that only the solver relates, and unsigned numbers that wrap.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstring>

// Work is launched under one condition, and waited for under another.
#define GUARDED(launches, waits) \
  int *p = managed(); \
  if (launches) \
    work<<<1, 1>>>(p); \
  if (waits) \
    cudaDeviceSynchronize(); \
  p[0] = 1

void volume_ok(int x, int y, int z) { GUARDED(x * y * z != 0, z != 0); }
void volume_bad(int x, int y, int z) { GUARDED(x * y != 0, z != 0); } // expect: host-access-while-gpu-active

void area_ok(unsigned w, unsigned h) { GUARDED(w > 16 && h > 16, size_t{w} * h > 256); }
void area_bad(unsigned w, unsigned h) { GUARDED(w > 16 && h > 16, w * h > 289); } // expect: host-access-while-gpu-active

void sidesWithDefaults_ok(int argc, char **argv) {
  const size_t w = argc > 1 ? atoi(argv[1]) : 64, h = argc > 2 ? atoi(argv[2]) : 64;
  GUARDED(w * h > 0, h > 0);
}

void roundedUp_ok(int n, int b) {
  if (b < 1)
    return;
  GUARDED((n + b - 1) / b > 0, n > 0);
}
void roundedUp_bad(int n, int b) {
  if (b < 1)
    return;
  GUARDED((n + b - 1) / b > 0, n / b > 0); // expect: host-access-while-gpu-active
}

void leftOver_ok(size_t n, size_t b) { GUARDED(n % b != 0, n / b * b < n); }
void multiples_ok(int step) { GUARDED(step % 100 == 0, step % 10 == 0); }
void multiples_bad(int step) { GUARDED(step % 10 == 0, step % 100 == 0); } // expect: host-access-while-gpu-active

void bitByNumber_ok(unsigned mask, int k) { GUARDED(mask & (1u << k), (mask >> k) & 1); }
void bitByNumber_bad(unsigned mask, int k) { GUARDED(mask & (1u << k), mask & 0xff); } // expect: host-access-while-gpu-active
void twoMasks_ok(uint64_t a, uint64_t b) { GUARDED(a & b, (a | b) != 0 && a != 0); }
void topBit_ok(unsigned flags) { GUARDED(flags >> 31, flags & 0x80000000u); }
void topBit_bad(unsigned flags) { GUARDED(flags >> 31, flags & 1); } // expect: host-access-while-gpu-active
void powerOfTwo_ok(int level) { GUARDED(level >= 0 && level < 20 && (1 << level) > 256, level > 8); }
void levelOfAPyramid_ok(int w, int h, int level) { GUARDED(w > 0 && (w >> level) * h > 0, h > 0); }
void signedShift_bad(int n) { GUARDED(n >> 4 != 0, n > 15 || n < -15); } // expect: host-access-while-gpu-active

void remaining_ok(size_t total, size_t done) { GUARDED(total > done, total - done > 0); }
void remaining_bad(size_t total, size_t done) { GUARDED(total - done >= 64, total > done); } // expect: host-access-while-gpu-active
void oneTestOfBounds_ok(int i) { GUARDED(i >= 0 && i < 8, unsigned(i) < 8); }
void oneTestOfBounds_bad(int i) { GUARDED(i < 8, unsigned(i) < 8); } // expect: host-access-while-gpu-active
void hugeConstant_bad(unsigned id) { GUARDED(id > 0xf0000000u, id == 0xffffffffu); } // expect: host-access-while-gpu-active
void lowByte_ok(int n) { GUARDED(uint8_t(n) != 0, n != 0); }
void lowByte_bad(int n) { GUARDED(n > 0, uint8_t(n) != 0); } // expect: host-access-while-gpu-active
void digit_ok(char c) { GUARDED(uint8_t(c - '0') < 10, c >= '0' && c <= '9'); }

void percent_ok(float share) { GUARDED(share * 100 > 11, share > 0.1f); }
void percent_bad(float share) { GUARDED(share * 100 > 10, share > 0.2); } // expect: host-access-while-gpu-active
void magnitude_ok(double x) { GUARDED(std::fabs(x) > 1e-6, x != 0); }
void magnitude_bad(double x) { GUARDED(std::fabs(x) > 1e-6, x > 0); } // expect: host-access-while-gpu-active
void shareOfRows_ok(double share, int n) { GUARDED(share > 0 && int(share * n) > 0, n > 0); }
void ceiling_ok(int n) { GUARDED(int(std::ceil(n / 256.0)) > 0, n > 0); }
void root_ok(double x) { GUARDED(std::sqrt(x) > 2, x > 4); }
void notANumber_bad(double x) { GUARDED(x != x, x > 0); } // expect: host-access-while-gpu-active
void logarithm_ok(double x) { GUARDED(std::log(x) > 0, x > 1); } // expect: incomplete
void distance_ok(int a, int b) { GUARDED(std::abs(a - b) > 4, a != b); }
void smaller_ok(int a, int b) { GUARDED(std::min(a, b) * b > 0 && a > 0, b != 0); }

void letter_bad() {
  const int c = getchar();
  GUARDED(c != EOF && isalpha(c), false); // expect: host-access-while-gpu-active
}

void freedIfEmpty_ok(int w, int h) {
  int *p = managed();
  if (w * h == 0)
    cudaFree(p);
  if (w > 0 && h > 0)
    p[0] = 1;
}

void managedIfLarge_ok(int w, int h) {
  int *p = w * h > 0 ? managed() : static_cast<int *>(malloc(4096));
  idle<<<1, 1>>>();
  if (h == 0)
    p[0] = 1;
}

void logarithm_bad(double x) { GUARDED(std::log(x) > 0, x > 3); } // expect: host-access-while-gpu-active
void bitsSet_bad(unsigned m) { GUARDED(__builtin_popcount(m) > 1, m > 3); } // expect: host-access-while-gpu-active
void nanTwice_ok(float r) { GUARDED(std::isnan(r), r != r || r > 1); }
void nanOrLarge_bad(float r) { GUARDED(std::isnan(r) || r > 1, r > 1); } // expect: host-access-while-gpu-active
void largeIsNoNan_ok(float r) { GUARDED(r > 1, !std::isnan(r)); } // expect: incomplete
void hash_bad(unsigned x) { GUARDED(x > 10 && x < 100, x * 2654435761u >> 28 != 3); } // expect: host-access-while-gpu-active
void overflow_bad(int a, int b) { GUARDED(__builtin_mul_overflow(a, b, &a), false); } // expect: host-access-while-gpu-active
void oneModeOnly_ok(const char *mode) { GUARDED(!strcmp(mode, "gpu"), strcmp(mode, "cpu")); }
void twoModes_bad(const char *mode) { GUARDED(strcmp(mode, "cpu"), !strcmp(mode, "gpu")); } // expect: host-access-while-gpu-active
void divisor_ok(int n, int d) { GUARDED(n % d < 4, d != 0); }
void twoFarSizes_ok(int n) { GUARDED(n == 1024 || n == 64, n % 64 == 0); }
void twoFarSizes_bad(int n) { GUARDED(n == 1024 || n == 96, n % 64 == 0); } // expect: host-access-while-gpu-active

static bool hasNoKernel(int size) {
  switch (size) {
  case 64:
  case 512:
  case 4096:
    return false;
  default:
    return true;
  }
}

void farLabels_ok(int n) { GUARDED(hasNoKernel(n), n != 64 && n != 512 && n != 4096); }
void farLabels_bad(int n) { GUARDED(hasNoKernel(n), n != 64 && n != 513); } // expect: host-access-while-gpu-active

// Too many products and quotients for Z3. The result is never above `threads`.
static int blockSize(int threads, int registers, int shared) {
  int best = 0, most = 0;
  for (int warps = 1; warps <= 8; ++warps) {
    const int size = threads / warps;
    const int blocks = std::min(65536 / (registers * size + 1), 49152 / (shared * size + 1));
    if (blocks * size > most && size > 0 && size <= threads) {
      most = blocks * size;
      best = size;
    }
  }
  return best;
}

void occupancy_bad(int threads, int registers, int shared) {
  GUARDED(blockSize(threads, registers, shared) > 32, threads > 1024); // expect: host-access-while-gpu-active
}
