libraries:
- library: cuDNN
  c-linkage: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  - {function: cudnnCreate, allocates: handle, pointer-argument: 0}
  # The manual says that this synchronises the device.
  - {function: cudnnDestroy, syncs: device, syncs-when: by-custom}
  - {function: cudnnSetStream, binds-stream-to: 0, stream-argument: 1}
  - {function: cudnnGetStream, returns: stream, stream-of: 0, output-argument: 1}
  - {function: cudnnGetErrorString, returns: nonzero}
  - {function: "cudnnGet{,Cudart,MaxDevice}Version", returns: unknown}

  # Descriptors that keep the addresses of data
  - {function: cudnnBackendCreateDescriptor, allocates: handle, pointer-argument: 1}
  - {function: [cudnnBackendSetAttribute, "cudnnSetFusedOps*", cudnnRestoreDropoutDescriptor], keeps: 1..}
  - {function: cudnnSetDropoutDescriptor, launches: true, stream-of: 1, gpu-may-use: 3, keeps: 3}
  - {function: [cudnnBackendExecute, cudnnFusedOpsExecute], launches: true, stream-of: 0}

  - launches: true
    with-parameter: (cudnnHandle_t)
    stream-of: 0
    cpu-reads: [alpha, beta, alpha1, alpha2, alphaDataDiff, betaDataDiff, alphaParamDiff,
                betaParamDiff, alphaDgrid, betaDgrid, valuePtr, loWinIdx, hiWinIdx,
                hostLabels, hostLabelLengths, hostInputLengths]
    gpu-uses: "(void*)"
    gpu-may-use: "(int*)"
    entries:
    # These time each algorithm.
    - {function: "cudnnFind*", syncs: stream, syncs-when: sometimes, may-change: all}
    - function:
      - "cudnn{Transform,Add,Op,Reduce,Set,Scale}Tensor{,Ex}"
      - "cudnn{TransformFilter,Im2Col,ReorderFilterAndBias,CTCLoss,CTCLoss_v8}"
      - "cudnn[A-FH-Z]*{Forward,Backward}*"
  - {function: "cudnn[A-Z]*", may-change: all}
