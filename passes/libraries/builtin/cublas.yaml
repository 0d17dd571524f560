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
  - {function: cublasGetStream, returns-stream-of: 0, output-argument: 1}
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
  - function: [cublasLtMatmul, cublasLtMatrixTransform]
    launches: true
    stream-argument: last
    gpu-may-reach: all
  - {function: ["cublasLt*", "cublas[GS]et*", "cublasLogger*"], may-change: all}
  - {function: "cublasXt?[a-z]*", launches: true, stream-of: 0, gpu-may-use: 1.., syncs: stream}
  - {function: "cublasXt*", may-change: all}

  - launches: true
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
    - {function: ["cublas*rotg*", "cublas*rotmg*"], gpu-may-use: 1.., syncs: stream, syncs-when: sometimes}
    - {function: "cublas*Batched*", gpu-may-use: 1.., gpu-may-reach: 1..}
    - {function: "cublas[A-Z]*", gpu-may-use: 1..}
