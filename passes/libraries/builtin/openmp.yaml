# OpenMP, as Clang lowers it.
libraries:
- library: OpenMP
  system-only: true
  returns: zero
  keeps: []
  entries:
  - function: __kmpc_fork_call
    handler: fork-team
    threads: starts
    callback-argument: 2
    callback-runs: on-thread
    keeps: 3..
  - {function: omp_set_num_threads, handler: set-team-size, value-argument: last}
  - {function: __kmpc_push_num_threads, handler: set-next-team-size, value-argument: last}
  - {function: omp_get_num_threads, handler: team-size}
  - {function: omp_get_max_threads, handler: max-threads}
  - {function: omp_get_thread_num, handler: thread-number}

  # Loops, whose counters have 4 or 8 bytes
  - {function: "__kmpc_for_static_init_4*", handler: share-loop, output-argument: 3, value-size: 4}
  - {function: "__kmpc_for_static_init_8*", handler: share-loop, output-argument: 3}
  - {function: "__kmpc_dispatch_init_*", handler: begin-dispatch}
  - {function: "__kmpc_dispatch_next_4*", handler: next-chunk, output-argument: 2, value-size: 4}
  - {function: "__kmpc_dispatch_next_8*", handler: next-chunk, output-argument: 2}

  - {function: [__kmpc_single, __kmpc_master, __kmpc_masked], handler: is-first-in-team}
  - {function: __kmpc_barrier, handler: team-barrier}
  - {function: [__kmpc_critical, __kmpc_critical_with_hint], threads: locks, subject-argument: 2}
  - {function: __kmpc_end_critical, threads: unlocks, subject-argument: 2}
  - {function: [omp_set_lock, omp_set_nest_lock], threads: locks, subject-argument: 0}
  - {function: [omp_unset_lock, omp_unset_nest_lock], threads: unlocks, subject-argument: 0}
  - {function: [__kmpc_reduce, __kmpc_reduce_nowait], handler: reduce}
  - {function: __kmpc_omp_task_alloc, handler: allocate-task, allocates: host, callback-argument: last}
  - {function: [__kmpc_omp_task, __kmpc_omp_task_with_deps, __kmpc_taskloop], handler: run-task}
  - {function: "__kmpc_*"}
  - function: ["omp_{init,destroy}_{,nest_}lock", "omp_get_w{time,tick}", omp_get_num_procs,
               "omp_[gs]et_{dynamic,nested,schedule,max_active_levels}"]
    cpu-uses: all
    returns: unknown
