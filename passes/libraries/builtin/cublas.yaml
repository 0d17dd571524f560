libraries:
- library: cuBLAS
  system-only: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  - {function: cublasCreate, allocates: handle, pointer-argument: 0}
  # The manual says that this synchronises the device, as `cudaFree` does.
  - {function: cublasDestroy, syncs: device, syncs-when: by-custom}
  - {function: cublasSetStream, binds-stream-to: 0, stream-argument: 1}
  - {function: cublasSetKernelStream, binds-stream-to: library, stream-argument: 0}
  - {function: cublasGetStream, returns: stream, stream-of: 0, output-argument: 1}
  - {function: cublasSetPointerMode, handler: set-pointer-mode, subject-argument: 0, value-argument: 1}
  - {function: cublasGetPointerMode, handler: get-pointer-mode, subject-argument: 0, output-argument: 1}

  # Copies
  - launches: true
    entries:
    - source-argument: 2
      destination-argument: 4
      entries:
      - {function: cublasSetVector, direction: host-to-device, syncs: stream, syncs-when: sometimes}
      - {function: cublasGetVector, direction: device-to-host, syncs: stream, syncs-when: sometimes}
      - {function: cublasSetVectorAsync, direction: host-to-device, stream-argument: last}
      - {function: cublasGetVectorAsync, direction: device-to-host, stream-argument: last}
    - source-argument: 3
      destination-argument: 5
      entries:
      - {function: cublasSetMatrix, direction: host-to-device, syncs: stream, syncs-when: sometimes}
      - {function: cublasGetMatrix, direction: device-to-host, syncs: stream, syncs-when: sometimes}
      - {function: cublasSetMatrixAsync, direction: host-to-device, stream-argument: last}
      - {function: cublasGetMatrixAsync, direction: device-to-host, stream-argument: last}

  - {function: "cublasGetStatus*", returns: nonzero}
  # An attribute of the operation says where its scalars are.
  - function: [cublasLtMatmul, cublasLtMatrixTransform]
    launches: true
    stream-argument: last
    gpu-uses: [A, B, C, D]
    gpu-may-use: [alpha, beta, workspace]
  - {function: [cublasSetWorkspace, "cublasLt*SetAttribute"], keeps: 1..}
  - {function: ["cublasLt*", "cublas[GS]et*", "cublasLogger*"], may-change: all}
  - function: ["cublasXt{Create,Destroy,DeviceSelect,MaxBoards}", "cublasXt[GS]et*",
               cublasInit, cublasShutdown, cublasXerbla, cublasMigrateComputeType]
    may-change: all
  # cuBLASXt takes any memory, works on streams of its own, and waits for them.
  - function: "cublasXt*"
    launches: true
    stream-of: 0
    syncs: stream
    cpu-reads: [alpha, beta]
    gpu-may-use: 1..

  - launches: true
    with-parameter: (cublasHandle_t)
    stream-of: 0
    entries:
    - {function: "cublas?axpy", scalar-reads: 2, gpu-reads: [3, 5], gpu-writes: 5}
    - {function: ["cublas?scal", "cublas??scal"], scalar-reads: 2, gpu-reads: 3, gpu-writes: 3}
    - {function: "cublas?copy", gpu-reads: 2, gpu-writes: 4}
    - {function: "cublas?swap", gpu-reads: [2, 4], gpu-writes: [2, 4]}
    - {function: ["cublas?dot", "cublas?dot[uc]"], gpu-reads: [2, 4], scalar-writes: 6}
    - {function: ["cublas*nrm2", "cublas*asum", "cublasI?amax", "cublasI?amin"], gpu-reads: 2, scalar-writes: 4}
    - {function: [cublasDotEx, cublasDotcEx], gpu-reads: [2, 5], scalar-writes: 8}
    - {function: [cublasNrm2Ex, cublasAsumEx, cublasIamaxEx, cublasIaminEx], gpu-reads: 2, scalar-writes: 5}
    - {function: "cublas?gemv", scalar-reads: [4, 9], gpu-reads: [5, 7, 10], gpu-writes: 10}
    - {function: ["cublas?symv", "cublas?hemv"], scalar-reads: [3, 8], gpu-reads: [4, 6, 9], gpu-writes: 9}
    - {function: ["cublas?ger", "cublas?ger[uc]"], scalar-reads: 3, gpu-reads: [4, 6, 8], gpu-writes: 8}
    - {function: ["cublas?gemm", "cublas?gemm3m"], scalar-reads: [6, 11], gpu-reads: [7, 9, 12], gpu-writes: 12}
    - {function: "cublas?gemmBatched", scalar-reads: [6, 11], gpu-reads: [7, 9, 12], gpu-writes: 12, gpu-may-reach: [7, 9, 12]}
    - function: ["cublas?gemmStridedBatched", cublasGemmEx, cublasSgemmEx]
      scalar-reads: [6, 13]
      gpu-reads: [7, 10, 14]
      gpu-writes: 14
    - {function: "cublas?geam", scalar-reads: [5, 8], gpu-reads: [6, 9], gpu-writes: 11}
    - {function: ["cublas?syrk", "cublas?herk"], scalar-reads: [5, 8], gpu-reads: [6, 9], gpu-writes: 9}
    - {function: ["cublas?symm", "cublas?hemm"], scalar-reads: [5, 10], gpu-reads: [6, 8, 11], gpu-writes: 11}
    - {function: "cublas?trsm", scalar-reads: 7, gpu-reads: [8, 10], gpu-writes: 10}
    - {function: ["cublas*[rR]otg*", "cublas*[rR]otmg*"], scalar-writes: 1.., gpu-may-use: 1..}
    # The rest go by the names of their parameters.
    - function: "cublas*GroupedBatched*"
      cpu-reads: [transa_array, transb_array, m_array, n_array, k_array, alpha_array,
                  beta_array, lda_array, ldb_array, ldc_array, group_size]
      gpu-uses: 1..
      gpu-may-reach: 1..
    - function: "cublas?{geqrf,gels,getrs}Batched"
      cpu-writes: info
      gpu-uses: 1..
      gpu-may-reach: 1..
    - scalar-reads: [alpha, beta, c, s, param]
      scalar-writes: $result
      gpu-uses: 1..
      entries:
      - {function: "cublas*StridedBatched*"}
      - {function: "cublas*Batched*", gpu-may-reach: 1..}
      - {function: "cublas[A-Z]*"}

  # The legacy interface has no handle, and takes scalars by value.
  - {function: cublasAlloc, allocates: device, count-argument: 0, size-argument: 1, pointer-argument: 2}
  - {function: cublasFree, frees-argument: 0}
  - {function: ["cublas?rotg", "cublas?rotmg"], cpu-uses: all}
  - launches: true
    stream-of: library
    cpu-reads: sparam
    gpu-uses: all
    returns: unknown
    entries:
    - {function: ["cublas?dot*", "cublas*nrm2", "cublas*asum", "cublasI?am{ax,in}"], syncs: stream}
    - {function: "cublas[SDCZ][a-z]*"}
