# The C library and POSIX.
libraries:
- library: C
  system-only: true
  keeps: []
  entries:

  # Allocation
  - allocates: host
    entries:
    - {function: [malloc, valloc], size-argument: 0}
    - {function: calloc, handler: allocate-zeroed, size-argument: 1, count-argument: 0}
    - {function: [aligned_alloc, memalign], size-argument: 1}
    - {function: posix_memalign, pointer-argument: 0, size-argument: 2, returns: zero}
    - function: realloc
      handler: reallocate
      frees-argument: 0
      frees: host
      size-argument: 1
      source-argument: 0
  - {function: free, frees-argument: 0, frees: host}

  # Bytes and strings
  - destination-argument: 0
    returns-argument: 0
    entries:
    - {function: [memcpy, memmove, __memcpy_chk, __memmove_chk], source-argument: 1, size-argument: 2}
    - {function: [memset, __memset_chk], value-argument: 1, size-argument: 2}
    - {function: [bzero, explicit_bzero], size-argument: 1}
  - {function: [memcmp, bcmp], handler: compare-bytes, cpu-reads: [0, 1], size-argument: 2}
  - {function: strncmp, handler: compare-strings, cpu-reads: [0, 1], size-argument: 2}
  - {function: strcmp, handler: compare-strings, cpu-reads: [0, 1]}
  - {function: strlen, handler: string-length, cpu-reads: 0}
  - function: [strcasecmp, strncasecmp, strcoll, strspn, strcspn, strnlen, wcslen,
               atoi, atol, atoll, atof, getenv]
    handler: inspect
    cpu-reads: all
  - {function: [strchr, strrchr, strstr, strpbrk], cpu-reads: all, returns-within: 0}
  - {function: [memchr, memrchr], cpu-reads: 0, size-argument: 2, returns-within: 0}
  - {function: [strtol, strtoul, strtoll, strtoull, strtod, strtof], cpu-reads: 0, cpu-writes: 1}
  - cpu-writes: 0
    returns-argument: 0
    entries:
    - {function: [strcpy, stpcpy, __strcpy_chk], cpu-reads: 1}
    - {function: [strncpy, __strncpy_chk], cpu-reads: 1, size-argument: 2}
    - {function: [strcat, strncat, __strcat_chk, __strncat_chk], cpu-reads: [0, 1]}
  - {function: [strtok, strtok_r], cpu-reads: [0, 1], cpu-writes: 0}
  - {function: [strdup, strndup], cpu-reads: 0}
  - function: [qsort, qsort_r]
    handler: sort-or-search
    cpu-reads: 0
    cpu-writes: 0
    count-argument: 1
    size-argument: 2
    callback-argument: 3
    callback-runs: now
  - function: bsearch
    handler: sort-or-search
    cpu-reads: 1
    count-argument: 2
    size-argument: 3
    callback-argument: 4
    callback-runs: now

  # Input and output. The subject of `print` is its format.
  - handler: print
    cpu-reads: all
    entries:
    - {function: printf, subject-argument: 0}
    - {function: [fprintf, dprintf, __printf_chk], subject-argument: 1}
    - {function: __fprintf_chk, subject-argument: 2}
    - {function: sprintf, cpu-writes: 0, subject-argument: 1}
    - {function: snprintf, cpu-writes: 0, subject-argument: 2}
    - {function: __sprintf_chk, cpu-writes: 0, subject-argument: 3}
    - {function: __snprintf_chk, cpu-writes: 0, subject-argument: 4}
  - {function: scanf, cpu-writes: 1..}
  - {function: fscanf, cpu-writes: 2..}
  - {function: sscanf, cpu-reads: 0, cpu-writes: 2..}
  - {function: [puts, fputs, fputs_unlocked, perror, fopen, fopen64, open, open64], cpu-reads: 0}
  - {function: [fgets, fgets_unlocked, __fgets_chk], cpu-writes: 0}
  - {function: [fread, fread_unlocked], cpu-writes: 0, size-argument: 1, count-argument: 2}
  - {function: __fread_chk, cpu-writes: 0, size-argument: 2, count-argument: 3}
  - {function: [fwrite, fwrite_unlocked], cpu-reads: 0, size-argument: 1, count-argument: 2}
  - {function: [read, pread, pread64, recv, recvfrom, __read_chk], cpu-writes: 1, size-argument: 2}
  - {function: [write, pwrite, pwrite64, send, sendto], cpu-reads: 1, size-argument: 2}

  # The process
  - returns: zero
    entries:
    - {function: [exit, _exit, _Exit, quick_exit], handler: exit}
    - {function: atexit, callback-argument: 0, callback-runs: at-exit}
    - {function: __cxa_atexit, callback-argument: 0, callback-data-argument: 1, callback-runs: at-exit}
    - {function: [setenv, putenv], handler: set-environment}
    - {function: [sleep, usleep, nanosleep, clock_nanosleep, sched_yield], threads: sleeps}
