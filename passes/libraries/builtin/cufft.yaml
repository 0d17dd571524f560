libraries:
- library: cuFFT
  system-only: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  # A plan is an `int`.
  - {function: [cufftCreate, "cufftPlan*"], allocates: handle, pointer-argument: 0, value-size: 4}
  - {function: cufftSetStream, binds-stream-to: 0, stream-argument: 1}
  - {function: [cufftSetWorkArea, cufftXtSetWorkArea, cufftXtSetCallback, cufftXtSetJITCallback], keeps: 1..}
  - function: ["cufft[GS]et*", "cufftReset*", "cufftXt{Malloc,Free,QueryPlan,ClearCallback}",
               "cufftMakePlan*", "cufftEstimate*", cufftDestroy,
               "cufftXtMakePlan*", "cufftXt[GS]et*"]
    may-change: all

  - launches: true
    stream-of: 0
    entries:
    # A complex-to-real transform overwrites its input.
    - {function: [cufftExecC2R, cufftExecZ2D], gpu-reads: 1, gpu-writes: [1, 2]}
    - {function: ["cufftExec*", cufftXtExec], gpu-reads: 1, gpu-writes: 2}
    - {function: cufftXtMemcpy, gpu-may-use: 1.., syncs: stream, syncs-when: sometimes}
    - {function: "cufftXt*", gpu-may-use: 1..}
