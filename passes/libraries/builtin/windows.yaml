# The Windows API, and what Microsoft's C library adds to the standard one.
libraries:
- library: Windows
  system-only: true
  c-linkage: true
  keeps: []
  entries:

  # Threads
  - handler: create-posix-thread
    threads: starts
    callback-runs: on-thread
    entries:
    - {function: [CreateThread, _beginthreadex], callback-argument: 2, callback-data-argument: 3, flags-argument: 4}
    - {function: _beginthread, callback-argument: 0, callback-data-argument: 2}
  - {function: ResumeThread, handler: resume-thread, subject-argument: 0, returns: nonzero}
  - {function: [ExitThread, _endthread, _endthreadex], handler: exit-thread}
  - {function: [Sleep, SleepEx, SwitchToThread], threads: sleeps}

  # Objects to wait for: threads, mutexes, events and semaphores
  - {function: "CreateMutex{,A,W}", handler: create-windows-mutex, allocates: handle}
  - handler: create-windows-signal
    allocates: handle
    entries:
    - {function: "CreateEvent{,A,W}", flags-argument: 1, value-argument: 2}
    - {function: "CreateSemaphore{,A,W}", value-argument: 1}
  - function: "WaitForSingleObject{,Ex}"
    handler: wait-for-object
    threads: waits
    subject-argument: 0
    value-argument: 1
  - function: "WaitForMultipleObjects{,Ex}"
    handler: wait-for-objects
    threads: waits
    count-argument: 0
    subject-argument: 1
    flags-argument: 2
    value-argument: 3

  - subject-argument: 0
    returns: nonzero
    entries:
    - threads: locks
      function: ["{,Try}EnterCriticalSection", "{,Try}AcquireSRWLock{Exclusive,Shared}"]
    - threads: unlocks
      function: [LeaveCriticalSection, "ReleaseSRWLock{Exclusive,Shared}", ReleaseMutex]
    - {function: "SleepConditionVariable{CS,SRW}", handler: wait-for-condition, threads: waits}
    - {function: [SetEvent, ReleaseSemaphore, "Wake{,All}ConditionVariable"], threads: signals}
    - function: ["InitializeCriticalSection{,AndSpinCount}", DeleteCriticalSection,
                 InitializeSRWLock, InitializeConditionVariable, ResetEvent, CloseHandle,
                 SetThreadPriority, SetThreadAffinityMask]

  # Memory
  - {function: _aligned_malloc, allocates: host, size-argument: 0}
  - {function: VirtualAlloc, allocates: host, size-argument: 1}
  - {function: [_aligned_free, VirtualFree], frees-argument: 0, frees: host}
  - function: [memcpy_s, memmove_s]
    destination-argument: 0
    source-argument: 2
    size-argument: 3
    returns: zero

  # Text and files
  - {function: [strcpy_s, strcat_s, strncpy_s], cpu-writes: 0, cpu-reads: 2}
  - handler: print
    cpu-reads: all
    entries:
    - {function: printf_s, subject-argument: 0}
    - {function: fprintf_s, subject-argument: 1}
    - {function: sprintf_s, cpu-writes: 0, subject-argument: 2}
    - {function: _snprintf_s, cpu-writes: 0, subject-argument: 3}
  - {function: fread_s, cpu-writes: 0, size-argument: 2, count-argument: 3}
  - {function: ReadFile, cpu-writes: 1, size-argument: 2, may-change: 3}
  - {function: WriteFile, cpu-reads: 1, size-argument: 2, may-change: 3}

  # The process
  - {function: ExitProcess, handler: exit}
  - {function: GetProcAddress, handler: look-up-function, subject-argument: 1}
  - {function: ["SetEnvironmentVariable{,A,W}", _putenv, _putenv_s], handler: set-environment}

  # The CPU touches all that these are given.
  - cpu-uses: all
    function: [fopen_s, vsprintf_s, vsnprintf_s, localtime_s, gmtime_s, _dupenv_s, _access,
               _isatty, _setmode, _mkdir, _chdir, _getcwd, _getch, _kbhit, _getpid, _errno,
               __acrt_iob_func, _time64, "QueryPerformance{Counter,Frequency}",
               "GetTickCount{,64}", timeGetTime, "Get{System,Local}Time", GetSystemTimeAsFileTime,
               SystemTimeToFileTime, GetSystemInfo, GetLastError, GetExitCodeThread,
               "GetCurrent{Thread,Process}{,Id}", "CreateFile{,A,W}", "LoadLibrary{,A,W}",
               FreeLibrary, "OutputDebugString{,A,W}"]
