// Replacing a function of the C library or the driver.

#ifndef UMGUARD_RUNTIME_INTERPOSE_EXPORT_H
#define UMGUARD_RUNTIME_INTERPOSE_EXPORT_H

#include "runtime/driver/Driver.h"

#include <atomic>

#include <dlfcn.h>

/// Nothing else leaves the library; see Exports.map.
#define UMGUARD_EXPORT extern "C" __attribute__((visibility("default")))

/// The definition of `Function` that the program would have had without us.
#define UMGUARD_NEXT(Function)                                                 \
  ([] {                                                                        \
    static constinit std::atomic<void *> Next = nullptr;                       \
    if (!Next)                                                                 \
      Next = umguard::cu::systemDlsym()(RTLD_NEXT, #Function);                 \
    return reinterpret_cast<decltype(&::Function)>(Next.load());               \
  }())

#endif
