# The C library and POSIX.
libraries:
- library: C
  system-only: true
  c-linkage: true
  keeps: []
  entries:

  # Allocation
  - allocates: host
    entries:
    - {function: [malloc, valloc], size-argument: 0}
    - {function: calloc, handler: allocate-zeroed, size-argument: 1, count-argument: 0}
    - {function: [aligned_alloc, memalign], size-argument: 1}
    - {function: [mmap, mmap64], handler: map-memory, size-argument: 1, flags-argument: 3}
    - {function: posix_memalign, pointer-argument: 0, size-argument: 2, returns: zero}
    - {function: [getline, getdelim, __getdelim], c-linkage: true, pointer-argument: 0, may-change: 1, returns: unknown}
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
               wcsnlen, wcscmp, wcsncmp, wcscoll, wcsspn, wcscspn, wmemcmp, strverscmp, atof]
    handler: inspect
    cpu-reads: all
  - {function: [getenv, secure_getenv], handler: read-environment, cpu-reads: 0}
  - {function: [atoi, atol, atoll], handler: parse-integer, cpu-reads: 0}
  - {function: [strchr, strrchr, strstr, index, rindex], handler: search-string, cpu-reads: all, returns-within: 0}
  - function: [strchrnul, strcasestr, strpbrk, memmem,
               rawmemchr, basename, wcschr, wcsrchr, wcsstr, wcspbrk, wmemchr]
    cpu-reads: all
    returns-within: 0
  - {function: [memchr, memrchr], cpu-reads: 0, size-argument: 2, returns-within: 0}
  - function: [strtol, strtoul, strtoll, strtoull, strtoq, strtouq, strtoimax, strtoumax,
               strtod, strtof, strtold, strtod_l, strtof_l, strtold_l,
               wcstol, wcstoul, wcstoll, wcstoull, wcstod, wcstof, wcstold]
    cpu-reads: 0
    cpu-writes: 1
  - cpu-writes: 0
    returns-argument: 0
    entries:
    - {function: [strcpy, stpcpy, __strcpy_chk], cpu-reads: 1}
    - {function: [strncpy, __strncpy_chk], cpu-reads: 1, size-argument: 2}
    - {function: [strcat, strncat, __strcat_chk, __strncat_chk], cpu-reads: [0, 1]}
  - {function: [strtok, strtok_r], cpu-reads: [0, 1], cpu-writes: 0, keeps: 0}
  - {function: bcopy, source-argument: 0, destination-argument: 1, size-argument: 2}
  - function: [mempcpy, __mempcpy_chk]
    destination-argument: 0
    source-argument: 1
    size-argument: 2
    returns-within: 0
  - function: [wcscpy, wcsncpy, wcscat, wcsncat, wmemcpy, wmemmove, wmemset]
    cpu-uses: all
    cpu-writes: 0
    returns-argument: 0
  - {function: [stpncpy, memccpy, dirname], cpu-uses: all, returns-within: 0}
  - {function: [strdup, strndup, wcsdup], cpu-reads: 0, allocates: host}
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
    returns-within: 1
    callback-argument: 4
    callback-runs: now

  # Input and output. The subject of `print` is its format.
  - handler: print
    cpu-reads: all
    entries:
    - {function: printf, subject-argument: 0}
    - {function: [fprintf, dprintf, syslog, __printf_chk], subject-argument: 1}
    - {function: __fprintf_chk, subject-argument: 2}
    - {function: [sprintf, asprintf], cpu-writes: 0, subject-argument: 1}
    - {function: snprintf, cpu-writes: 0, subject-argument: 2}
    - {function: __sprintf_chk, cpu-writes: 0, subject-argument: 3}
    - {function: __snprintf_chk, cpu-writes: 0, subject-argument: 4}
  - handler: print-list
    cpu-reads: all
    entries:
    - {function: vprintf, subject-argument: 0}
    - {function: [vfprintf, vdprintf, vsyslog, __vprintf_chk], subject-argument: 1}
    - {function: __vfprintf_chk, subject-argument: 2}
    - {function: [vsprintf, vasprintf], cpu-writes: 0, subject-argument: 1}
    - {function: vsnprintf, cpu-writes: 0, subject-argument: 2}
    - {function: __vsprintf_chk, cpu-writes: 0, subject-argument: 3}
    - {function: __vsnprintf_chk, cpu-writes: 0, subject-argument: 4}
  - {function: scanf, handler: scan, subject-argument: 0, cpu-writes: 1..}
  - {function: fscanf, handler: scan, subject-argument: 1, cpu-writes: 2..}
  - {function: sscanf, cpu-reads: 0, cpu-writes: 2..}
  - {function: [puts, fputs, fputs_unlocked, perror, fopen, fopen64, open, open64], cpu-reads: 0}
  - {function: [fgets, fgets_unlocked, __fgets_chk], cpu-writes: 0}
  - {function: [fread, fread_unlocked], cpu-writes: 0, size-argument: 1, count-argument: 2}
  - {function: __fread_chk, cpu-writes: 0, size-argument: 2, count-argument: 3}
  - {function: [fwrite, fwrite_unlocked], handler: write-out, cpu-reads: 0, size-argument: 1, count-argument: 2}
  - {function: [read, pread, pread64, recv, recvfrom, __read_chk], cpu-writes: 1, size-argument: 2}
  - {function: [write, pwrite, pwrite64, send, sendto], handler: write-out, cpu-reads: 1, size-argument: 2}
  - {function: [writev, pwritev, pwritev64], handler: write-vector, cpu-reaches: 1, count-argument: 2}
  - {function: [readv, preadv, preadv64], handler: read-vector, cpu-reaches: 1, may-change: 1, count-argument: 2}

  # The process
  - returns: zero
    entries:
    - {function: dlsym, handler: look-up-function, subject-argument: 1, returns: unknown}
    - {function: exit, handler: exit}
    - {function: [_exit, _Exit, quick_exit], handler: exit-at-once}
    - {function: [longjmp, _longjmp, siglongjmp, __longjmp_chk], handler: long-jump}
    - {function: at_quick_exit, callback-argument: 0, callback-runs: as-interrupt}
    - {function: [signal, __sysv_signal], callback-argument: 1, callback-runs: as-interrupt, returns: unknown}
    - {function: sigaction, callback-argument: 1, callback-runs: as-interrupt, may-change: 2}
    - {function: atexit, callback-argument: 0, callback-runs: at-exit}
    - {function: __cxa_atexit, callback-argument: 0, callback-data-argument: 1, callback-runs: at-exit}
    - {function: __cxa_thread_atexit, callback-argument: 0, callback-data-argument: 1, callback-runs: at-thread-exit}
    - {function: setenv, handler: set-environment}
    - {function: unsetenv, handler: unset-environment}
    - {function: putenv, handler: set-environment, keeps: 0}
    - {function: [sleep, usleep, nanosleep, clock_nanosleep, sched_yield], threads: sleeps}

  # The rest use no GPU, keep nothing and throw nothing, unless an entry says so.
  # A function that is missing may do any of that.

  # The same arguments give the same result.
  - handler: inspect
    function:
    - "{,a}{sin,cos,tan}{,h}{,f,l}"
    - "{atan2,exp,exp2,exp10,expm1,log,log2,log10,log1p,logb,ilogb,pow,sqrt,cbrt,hypot}{,f,l}"
    - "{erf,erfc,tgamma,lgamma,j0,j1,jn,y0,y1,yn,fabs,fdim,fma,fmax,fmin,fmod,remainder}{,f,l}"
    - "{ceil,floor,trunc,round,lround,llround,rint,lrint,llrint,nearbyint}{,f,l}"
    - "{ldexp,scalbn,scalbln,copysign,nextafter,nexttoward,nan}{,f,l}"
    - "c{abs,arg,exp,log,pow,sqrt,proj,sin,cos,tan,sinh,cosh,tanh,asin,acos,atan}{,f,l}"
    - "is{,w}{alnum,alpha,blank,cntrl,digit,graph,lower,print,punct,space,upper,xdigit}"
    - "to{,w}{lower,upper}"
    - "{hton,ntoh}{s,l}"
    - "{,l,ll,imax}abs"
    - "ffs{,l,ll}"
  - {function: __errno_location, handler: locate-errno}
  - handler: inspect
    function: [ __ctype_b_loc, __ctype_tolower_loc, __ctype_toupper_loc,
               getpagesize, pthread_self, pthread_equal, difftime]

  # They are given an address, and do not touch what is there.
  - function: [mlock, munlock, madvise, posix_madvise, mprotect, msync, munmap,
               malloc_usable_size]
  - {function: [setbuf, setvbuf, setbuffer], keeps: 1}
  - {function: [fmemopen, open_memstream, openlog], keeps: all, cpu-uses: 1..}

  # The CPU touches all that they are given.
  - cpu-uses: all
    entries:
    - {function: [gmtime_r, localtime_r, asctime_r, ctime_r, realpath], returns-within: 1}
    - {function: [getcwd, mkdtemp, tmpnam, ctermid], returns-within: 0}
    - {function: inet_ntop, returns-within: 2}
    - {function: strsep, keeps: all}
    - {function: getopt, handler: parse-options, keeps: all}
    - {function: [getopt_long, getopt_long_only], handler: parse-options, subject-argument: 3, keeps: all}
    # Numbers
    - function: [frexp, frexpf, frexpl, modf, modff, modfl, remquo, remquof, remquol,
                 sincos, sincosf, sincosl, lgamma_r, lgammaf_r, div, ldiv, lldiv,
                 rand, rand_r, srand, random, srandom, drand48, erand48, lrand48, nrand48,
                 mrand48, jrand48, srand48, seed48, getrandom, getentropy,
                 fegetround, fesetround, feclearexcept, fetestexcept, feraiseexcept,
                 fegetenv, fesetenv, feenableexcept, fedisableexcept]
    # Text
    - function: [strerror, strerror_r, strsignal, strxfrm, strlcpy, strlcat, swab,
                 mblen, mbtowc, wctomb, mbstowcs, wcstombs, mbrlen, mbrtowc, wcrtomb,
                 mbsrtowcs, wcsrtombs, btowc, wctob, setlocale, localeconv, newlocale,
                 freelocale, uselocale, nl_langinfo, gettext, dgettext, fnmatch, glob,
                 globfree, regcomp, regexec, regerror, regfree]
    # Streams
    - function: [fclose, fflush, fflush_unlocked, feof, ferror, clearerr, fileno, fdopen,
                 freopen, tmpfile, popen, pclose, fseek, fseeko, fseeko64, ftell, ftello,
                 ftello64, rewind, fgetpos, fsetpos, fgetc, getc, getc_unlocked, getchar,
                 ungetc, fputc, putc, putc_unlocked, putchar, putchar_unlocked,
                 flockfile, funlockfile, setlinebuf, __uflow,
                 __overflow, fputws, fputwc, fgetws, fgetwc, wprintf, fwprintf, swprintf,
                 vswprintf, vscanf, vfscanf, vsscanf, closelog, warn, warnx]
    # Files
    - function: [openat, creat, close, lseek, lseek64, dup, dup2, pipe, pipe2, fsync,
                 fdatasync, ftruncate, truncate, flock, isatty, access, faccessat,
                 stat, stat64, lstat, lstat64, fstat, fstat64, fstatat, statvfs, statfs,
                 __xstat, __lxstat, __fxstat, chmod, fchmod, chown, umask, mkdir, mkfifo,
                 rmdir, chdir, remove, rename, unlink, link, symlink, readlink, mkstemp,
                 utime, utimes, opendir, readdir, readdir64, rewinddir, closedir,
                 posix_fadvise, posix_fallocate, shm_open, shm_unlink, tcgetattr,
                 tcsetattr, tcflush, cfsetispeed, cfsetospeed, cfmakeraw]
    # Sockets
    - function: [socket, socketpair, bind, listen, accept, connect, shutdown, getsockopt,
                 setsockopt, getsockname, getpeername, getaddrinfo, freeaddrinfo,
                 gai_strerror, gethostbyname, gethostname, inet_addr, inet_aton, inet_ntoa,
                 inet_pton, select, pselect, poll, ppoll, __fdelt_chk]
    # Time
    - function: [time, clock, clock_gettime, clock_getres, gettimeofday, timespec_get, times,
                 gmtime, localtime, mktime, timegm, asctime, ctime, strftime, strptime, tzset,
                 alarm]
    # The process
    - function: [getpid, getppid, gettid, getuid, geteuid, getgid, getegid, getlogin,
                 getpwuid, getpwnam, uname, sysconf, sysinfo, get_nprocs, getloadavg,
                 getrusage, getrlimit, setrlimit, getpriority, setpriority, nice,
                 system, wait, waitpid, kill, raise, sigemptyset, sigfillset, sigaddset,
                 sigdelset, sigprocmask, pthread_sigmask, sched_getcpu, sched_getaffinity,
                 sched_setaffinity, sched_setscheduler, sched_get_priority_max,
                 sched_get_priority_min, __sched_cpucount, backtrace, backtrace_symbols,
                 backtrace_symbols_fd, dlopen, dlclose, dlerror, malloc_trim, mallopt]
    - function: ["pthread_{attr,mutexattr,condattr}_[gs]et*", "pthread_{mutex,cond}attr_{init,destroy}",
                 "pthread_[gs]et{name_np,affinity_np,schedparam}", sem_getvalue]
