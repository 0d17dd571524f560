libraries:
- library: cuSPARSE
  system-only: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  # A descriptor keeps the arrays that it is created with.
  - {function: "cusparseCreate*", allocates: handle, pointer-argument: 0, keeps: 1.., kept-by: 0}
  - {function: ["cusparse*SetValues", "cusparse*SetPointers"], handler: replace-pointers, keeps: 1.., kept-by: 0}
  - {function: cusparseSetStream, binds-stream-to: 0, stream-argument: 1}
  - {function: cusparseGetStream, returns: stream, stream-of: 0, output-argument: 1}
  - {function: cusparseSetPointerMode, handler: set-pointer-mode, subject-argument: 0, value-argument: 1}
  - {function: cusparseGetPointerMode, handler: get-pointer-mode, subject-argument: 0, output-argument: 1}
  - {function: "cusparseGetError*", returns: nonzero}
  - function: ["cusparse*[GS]et[A-Z]*", "cusparse*Get", "cusparse*[dD]estroy*",
               "cusparse*[cC]reate*", "cusparse*[bB]ufferSize*", "cusparseLogger*",
               "cusparse*_numericBoost", "cusparse*_getNumProducts"]
    may-change: all

  - launches: true
    stream-of: 0
    entries:
    - {function: cusparseSpMV, scalar-reads: [2, 5], gpu-reads: [3, 4, 6, 9], gpu-writes: [6, 9]}
    - {function: cusparseSpMM, scalar-reads: [3, 6], gpu-reads: [4, 5, 7, 10], gpu-writes: [7, 10]}
    - {function: cusparseSpVV, gpu-reads: [2, 3, 6], gpu-writes: 6, scalar-writes: 4}
    - function: ["cusparse*[nN]nz*", "cusparse*zeroPivot", "cusparse*analysis",
                 "cusparseSpGEMM*", "cusparse*preprocess", "cusparse?csrcolor"]
      scalar-reads: [alpha, beta]
      gpu-may-use: 1..
      syncs: stream
      syncs-when: sometimes
    - function: "cusparse[A-Z]*"
      scalar-reads: [alpha, beta, c_coeff, s_coeff]
      gpu-may-use: threshold
      gpu-uses: 1..
