// How to add an old signature beside a function of the toolkit.
//
// An overload breaks `decltype(&function)`, so most wait for
// __UMGUARD_OLD_CALLS__, which is defined once a call has failed to match.

#pragma once

#ifdef __cplusplus
// As a template, it gives way to a program's own shim with the same signature.
#define UMGUARD_LEGACY extern "C++" template <int = 0> inline
#define UMGUARD_DEFAULT(Value) = Value
#else
#define UMGUARD_LEGACY static __inline__ __attribute__((overloadable))
#define UMGUARD_DEFAULT(Value)
#endif
