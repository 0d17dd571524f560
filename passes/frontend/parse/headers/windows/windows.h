// The threads, locks, clocks and memory of Windows. A program that needs more
// is read with the headers of mingw-w64.

#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <tchar.h>

#define WINAPI
#define APIENTRY
#define CALLBACK
#define CONST const
#define VOID void
#define TEXT _T
#define UNREFERENCED_PARAMETER(Name) (void)(Name)

#ifndef TRUE
#define TRUE 1
#define FALSE 0
#endif
#define MAX_PATH 260
#define INFINITE 0xFFFFFFFF
#define INVALID_HANDLE_VALUE ((HANDLE)(intptr_t)-1)
#define WAIT_OBJECT_0 0
#define WAIT_ABANDONED 0x80
#define WAIT_TIMEOUT 0x102
#define WAIT_FAILED 0xFFFFFFFF
#define CREATE_SUSPENDED 4
#define THREAD_PRIORITY_NORMAL 0
#define THREAD_PRIORITY_ABOVE_NORMAL 1
#define THREAD_PRIORITY_HIGHEST 2
#define THREAD_PRIORITY_TIME_CRITICAL 15
#define DLL_PROCESS_DETACH 0
#define DLL_PROCESS_ATTACH 1
#define DLL_THREAD_ATTACH 2
#define DLL_THREAD_DETACH 3
#define MEM_COMMIT 0x1000
#define MEM_RESERVE 0x2000
#define MEM_RELEASE 0x8000
#define PAGE_READWRITE 4
#define GENERIC_READ 0x80000000
#define GENERIC_WRITE 0x40000000
#define FILE_SHARE_READ 1
#define FILE_SHARE_WRITE 2
#define CREATE_ALWAYS 2
#define OPEN_EXISTING 3
#define FILE_ATTRIBUTE_NORMAL 0x80
#define S_OK 0
#define SUCCEEDED(Result) ((HRESULT)(Result) >= 0)
#define FAILED(Result) ((HRESULT)(Result) < 0)

// These keep the names of their types, which overloads and callbacks rely on,
// though a `long` is wider here.
typedef int BOOL, INT, INT32, HRESULT;
typedef unsigned UINT, UINT32;
typedef char CHAR, *LPSTR;
typedef wchar_t WCHAR, *LPWSTR;
typedef const char *LPCSTR;
typedef const wchar_t *LPCWSTR;
typedef const TCHAR *LPCTSTR;
typedef unsigned char BYTE, UCHAR, BOOLEAN, UINT8, *LPBYTE;
typedef unsigned short WORD, USHORT, UINT16;
typedef short SHORT;
typedef long LONG, *LPLONG;
typedef unsigned long DWORD, ULONG, *LPDWORD;
typedef long long LONGLONG, LONG64, INT64;
typedef unsigned long long ULONGLONG, DWORD64, UINT64;
typedef intptr_t INT_PTR, LONG_PTR;
typedef size_t SIZE_T, UINT_PTR, ULONG_PTR, DWORD_PTR;
typedef float FLOAT;
typedef void *HANDLE, *HMODULE, *HINSTANCE, *PVOID, *LPVOID;
typedef const void *LPCVOID;
typedef DWORD (*LPTHREAD_START_ROUTINE)(LPVOID);
typedef INT_PTR (*FARPROC)();

typedef union {
  struct {
    unsigned LowPart;
    int HighPart;
  };
  LONGLONG QuadPart;
} LARGE_INTEGER;
typedef struct {
  DWORD dwPageSize, dwNumberOfProcessors, dwAllocationGranularity;
} SYSTEM_INFO;
typedef struct {
  WORD wYear, wMonth, wDayOfWeek, wDay, wHour, wMinute, wSecond, wMilliseconds;
} SYSTEMTIME;
typedef struct {
  unsigned dwLowDateTime, dwHighDateTime;
} FILETIME;
typedef struct {
  void *Opaque[5];
} CRITICAL_SECTION, *LPCRITICAL_SECTION;
typedef struct {
  void *Ptr;
} SRWLOCK, CONDITION_VARIABLE;
#define SRWLOCK_INIT {0}
#define CONDITION_VARIABLE_INIT {0}

#define ZeroMemory(To, Bytes) memset(To, 0, Bytes)
#define FillMemory(To, Bytes, Value) memset(To, Value, Bytes)
#define CopyMemory memcpy
#define MoveMemory memmove
#define MemoryBarrier() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define YieldProcessor() ((void)0)
#define _BitScanForward(Index, Mask)                                           \
  ((Mask) && (*(Index) = __builtin_ctzll(Mask), 1))
#define _BitScanReverse(Index, Mask)                                           \
  ((Mask) && (*(Index) = 63 - __builtin_clzll(Mask), 1))
#define _BitScanForward64 _BitScanForward
#define _BitScanReverse64 _BitScanReverse
#define InterlockedIncrement(At) __sync_add_and_fetch(At, 1)
#define InterlockedDecrement(At) __sync_sub_and_fetch(At, 1)
#define InterlockedExchangeAdd(At, Value) __sync_fetch_and_add(At, Value)
#define InterlockedExchange(At, Value) __sync_swap(At, Value)
#define InterlockedCompareExchange(At, New, Old)                               \
  __sync_val_compare_and_swap(At, Old, New)

#ifdef __cplusplus
// As macros they would break the C++ library.
#ifndef NOMINMAX
template <class A, class B> auto min(A a, B b) -> decltype(a + b) {
  return a < b ? a : b;
}
template <class A, class B> auto max(A a, B b) -> decltype(a + b) {
  return a > b ? a : b;
}
#endif
extern "C" {
#endif

HANDLE CreateThread(void *, SIZE_T, LPTHREAD_START_ROUTINE, LPVOID, DWORD,
                    LPDWORD);
void ExitThread(DWORD);
DWORD ResumeThread(HANDLE);
BOOL GetExitCodeThread(HANDLE, LPDWORD);
BOOL SetThreadPriority(HANDLE, int);
DWORD_PTR SetThreadAffinityMask(HANDLE, DWORD_PTR);
HANDLE GetCurrentThread(void);
DWORD GetCurrentThreadId(void);
DWORD WaitForSingleObject(HANDLE, DWORD);
DWORD WaitForMultipleObjects(DWORD, const HANDLE *, BOOL, DWORD);
BOOL CloseHandle(HANDLE);
void Sleep(DWORD);
BOOL SwitchToThread(void);

void InitializeCriticalSection(CRITICAL_SECTION *);
BOOL InitializeCriticalSectionAndSpinCount(CRITICAL_SECTION *, DWORD);
void DeleteCriticalSection(CRITICAL_SECTION *);
void EnterCriticalSection(CRITICAL_SECTION *);
BOOL TryEnterCriticalSection(CRITICAL_SECTION *);
void LeaveCriticalSection(CRITICAL_SECTION *);
void InitializeSRWLock(SRWLOCK *);
void AcquireSRWLockExclusive(SRWLOCK *);
void AcquireSRWLockShared(SRWLOCK *);
void ReleaseSRWLockExclusive(SRWLOCK *);
void ReleaseSRWLockShared(SRWLOCK *);
void InitializeConditionVariable(CONDITION_VARIABLE *);
BOOL SleepConditionVariableCS(CONDITION_VARIABLE *, CRITICAL_SECTION *, DWORD);
BOOL SleepConditionVariableSRW(CONDITION_VARIABLE *, SRWLOCK *, DWORD, ULONG);
void WakeConditionVariable(CONDITION_VARIABLE *);
void WakeAllConditionVariable(CONDITION_VARIABLE *);
BOOL ReleaseMutex(HANDLE);
BOOL SetEvent(HANDLE);
BOOL ResetEvent(HANDLE);
BOOL ReleaseSemaphore(HANDLE, LONG, LPLONG);

BOOL QueryPerformanceCounter(LARGE_INTEGER *);
BOOL QueryPerformanceFrequency(LARGE_INTEGER *);
DWORD GetTickCount(void);
ULONGLONG GetTickCount64(void);
DWORD timeGetTime(void);
void GetSystemTime(SYSTEMTIME *);
void GetLocalTime(SYSTEMTIME *);
void GetSystemTimeAsFileTime(FILETIME *);
BOOL SystemTimeToFileTime(const SYSTEMTIME *, FILETIME *);

LPVOID VirtualAlloc(LPVOID, SIZE_T, DWORD, DWORD);
BOOL VirtualFree(LPVOID, SIZE_T, DWORD);
BOOL ReadFile(HANDLE, LPVOID, DWORD, LPDWORD, void *);
BOOL WriteFile(HANDLE, LPCVOID, DWORD, LPDWORD, void *);
FARPROC GetProcAddress(HMODULE, LPCSTR);
BOOL FreeLibrary(HMODULE);
void GetSystemInfo(SYSTEM_INFO *);
DWORD GetLastError(void);
DWORD GetCurrentProcessId(void);
HANDLE GetCurrentProcess(void);
void ExitProcess(UINT);

#define UMGUARD_WITH_TEXT(Suffix, Text)                                        \
  HANDLE CreateMutex##Suffix(void *, BOOL, Text);                              \
  HANDLE CreateEvent##Suffix(void *, BOOL, BOOL, Text);                        \
  HANDLE CreateSemaphore##Suffix(void *, LONG, LONG, Text);                    \
  HANDLE CreateFile##Suffix(Text, DWORD, DWORD, void *, DWORD, DWORD, HANDLE); \
  HMODULE LoadLibrary##Suffix(Text);                                           \
  BOOL SetEnvironmentVariable##Suffix(Text, Text);                             \
  void OutputDebugString##Suffix(Text);
UMGUARD_WITH_TEXT(, LPCTSTR)
UMGUARD_WITH_TEXT(A, LPCSTR)
UMGUARD_WITH_TEXT(W, LPCWSTR)
#undef UMGUARD_WITH_TEXT

#ifdef __cplusplus
}
#endif
