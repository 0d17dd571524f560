// The dynamic loader finds out from the return address who calls it, to resolve
// RTLD_NEXT or to search the caller's RUNPATH. So a replacement for one of its
// functions has to leave by a jump, which C++ cannot promise.

#ifndef UMGUARD_RUNTIME_INTERPOSE_TRAMPOLINE_H
#define UMGUARD_RUNTIME_INTERPOSE_TRAMPOLINE_H

/// Starts a function that gets a call's arguments, of which there are at most
/// three, and returns the function that the call should go on to.
#define UMGUARD_CHOOSER                                                        \
  extern "C" __attribute__((used, visibility("hidden"))) void *

// clang-format off
#if defined(__x86_64__)
#define UMGUARD_CHOOSE_AND_JUMP(Choose)                                        \
  "endbr64\n"                                                                  \
  "sub $24, %rsp\n"                                                            \
  ".cfi_adjust_cfa_offset 24\n"                                                \
  "mov %rdi, (%rsp)\n"                                                         \
  "mov %rsi, 8(%rsp)\n"                                                        \
  "mov %rdx, 16(%rsp)\n"                                                       \
  "call " #Choose "\n"                                                         \
  "mov (%rsp), %rdi\n"                                                         \
  "mov 8(%rsp), %rsi\n"                                                        \
  "mov 16(%rsp), %rdx\n"                                                       \
  "add $24, %rsp\n"                                                            \
  ".cfi_adjust_cfa_offset -24\n"                                               \
  "jmp *%rax\n"
#elif defined(__aarch64__)
#define UMGUARD_CHOOSE_AND_JUMP(Choose)                                        \
  "hint #34 // bti c\n"                                                        \
  "stp x29, x30, [sp, #-48]!\n"                                                \
  ".cfi_adjust_cfa_offset 48\n"                                                \
  ".cfi_rel_offset x29, 0\n"                                                   \
  ".cfi_rel_offset x30, 8\n"                                                   \
  "stp x0, x1, [sp, #16]\n"                                                    \
  "str x2, [sp, #32]\n"                                                        \
  "bl " #Choose "\n"                                                           \
  "mov x16, x0\n"                                                              \
  "ldp x0, x1, [sp, #16]\n"                                                    \
  "ldr x2, [sp, #32]\n"                                                        \
  "ldp x29, x30, [sp], #48\n"                                                  \
  ".cfi_adjust_cfa_offset -48\n"                                               \
  ".cfi_restore x29\n"                                                         \
  ".cfi_restore x30\n"                                                         \
  "br x16\n"
#else
#error "The runtime supports x86-64 and AArch64."
#endif

/// Defines and exports `Function`, which jumps to what `Choose` returns.
#define UMGUARD_TRAMPOLINE(Function, Choose)                                   \
  asm(".pushsection .text\n"                                                   \
      ".globl " #Function "\n"                                                 \
      ".type " #Function ", %function\n"                                       \
      ".p2align 4\n"                                                           \
      #Function ":\n"                                                          \
      ".cfi_startproc\n"                                                       \
      UMGUARD_CHOOSE_AND_JUMP(Choose)                                          \
      ".cfi_endproc\n"                                                         \
      ".size " #Function ", . - " #Function "\n"                               \
      ".popsection\n")
// clang-format on

#endif
