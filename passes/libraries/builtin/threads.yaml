# POSIX threads, and the parts of the C++ library that rest on them.
libraries:
- library: Threads
  system-only: true
  returns: zero
  keeps: []
  entries:
  - function: pthread_create
    handler: create-posix-thread
    threads: starts
    output-argument: 0
    callback-argument: 2
    callback-data-argument: 3
    callback-runs: on-thread
  - function: std::thread::_M_start_thread
    handler: start-thread
    threads: starts
    output-argument: 0
    callback-data-argument: 1
    callback-runs: on-thread
  - function: pthread_join
    handler: join-posix-thread
    threads: joins
    subject-argument: 0
    output-argument: 1
  - {function: std::thread::join, handler: join-thread, threads: joins, subject-argument: 0}
  - {function: std::thread::detach, handler: detach-thread, subject-argument: 0}
  - {function: pthread_exit, handler: exit-thread}
  - {function: pthread_once, handler: run-once, callback-argument: 1, callback-runs: now}
  - {function: std::thread::hardware_concurrency, handler: count-processors}
  - function:
    - "pthread_{mutex,cond,barrier,attr,spin,rwlock}_{init,destroy}"
    - pthread_detach
    - sem_destroy
    - "std::condition_variable::{condition_variable,~condition_variable}"
    - std::__atomic_futex_unsigned_base::_M_futex_notify_all

  - subject-argument: 0
    entries:
    - threads: locks
      function: ["pthread_mutex_{,try,timed,clock}lock", "pthread_spin_{,try}lock",
                 "pthread_rwlock_{,try}{rd,wr}lock"]
    - {function: "pthread_{mutex,spin,rwlock}_unlock", threads: unlocks}
    - function: [pthread_cond_wait, std::condition_variable::wait]
      handler: wait-for-condition
      threads: waits
    - {function: pthread_barrier_wait, handler: arrive-and-wait, threads: waits}
    - {function: "pthread_cond_{timed,clock}wait", handler: timed-wait-for-condition, threads: waits}
    - {function: sem_init, handler: init-semaphore, value-argument: 2}
    - {function: sem_wait, handler: take-semaphore, threads: waits}
    - {function: "sem_{timed,clock,try}wait", handler: try-semaphore, threads: waits}

    - replaces-body: true
      entries:
      - {function: "std::{latch,barrier}::arrive_and_wait", handler: arrive-and-wait, threads: waits}
      - {function: "std::{latch,barrier,atomic,__atomic_base}::wait", threads: waits}
      - {function: std::counting_semaphore::acquire, handler: take-semaphore, threads: waits}
      - threads: waits
        entries:
        - {function: "std::counting_semaphore::try_acquire{,_for,_until}", handler: try-semaphore}
        - {function: "std::condition_variable::wait_{for,until}", handler: timed-wait-for-condition}
        - {function: "std::__future_base::_State_baseV2::wait_{for,until}", handler: timed-wait-for-future}
      - {function: std::__atomic_futex_unsigned::_M_load_when_equal, handler: wait-for-future}
      - threads: signals
        function:
        - "pthread_cond_{signal,broadcast}"
        - sem_post
        - "std::condition_variable::notify_{one,all}"
        - std::latch::count_down
        - std::counting_semaphore::release
        - std::__atomic_futex_unsigned::_M_store_notify_all
  - {function: "std::this_thread::sleep_{for,until}", replaces-body: true, threads: sleeps}
