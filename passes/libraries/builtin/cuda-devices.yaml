# CUDA's runtime and driver: devices, contexts and errors.
libraries:
- library: CUDA
  system-only: true
  uses-gpu: true
  returns: zero
  keeps: []
  entries:
  - {function: [cudaDeviceSynchronize, cudaThreadSynchronize], syncs: device}
  - function: cuCtxSynchronize
    handler: synchronize-context
    syncs: device
    context-argument: 0
  - syncs: device
    syncs-when: sometimes
    entries:
    - {function: [cudaDeviceReset, cudaThreadExit], handler: reset-device}
    - {function: cuDevicePrimaryCtxReset, handler: reset-device, device-argument: 0}
    - {function: cuCtxDestroy, handler: destroy-context, context-argument: 0}
    - {function: [cuCheckpointProcessLock, cuCheckpointProcessCheckpoint]}
  - {function: cudaSetDevice, handler: set-device, device-argument: 0}
  - {function: cuCtxSetCurrent, handler: set-context, context-argument: 0}
  - {function: cuCtxPushCurrent, handler: push-context, context-argument: 0}
  - {function: [cudaMemGetInfo, cuMemGetInfo], handler: device-memory-size, output-argument: 1}

  - output-argument: 0
    entries:
    - function: [cudaDeviceGetAttribute, cuDeviceGetAttribute]
      handler: device-attribute
      value-argument: 1
      device-argument: 2
    - {function: cudaGetDeviceProperties, handler: device-properties}
    - {function: cuDeviceTotalMem, handler: device-memory-size}
    - {function: [cudaGetDevice, cuCtxGetDevice], handler: get-device}
    - {function: [cudaGetDeviceCount, cuDeviceGetCount], handler: count-devices}
    - {function: cuDeviceGet, handler: device-by-number, device-argument: 1}
    - function: [cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer]
      handler: can-access-peer
      device-argument: 1
      value-argument: 2
    - {function: cuCtxCreate, handler: create-context, device-argument: last}
    - {function: [cuGLCtxCreate, cuVDPAUCtxCreate], handler: create-context, device-argument: 2}
    - {function: cuGreenCtxCreate, handler: retain-context, device-argument: 2}
    - {function: cuCtxFromGreenCtx, returns-argument: 1}
    - {function: cuCtxPopCurrent, handler: pop-context}
    - {function: cuDevicePrimaryCtxRetain, handler: retain-context, device-argument: 1}
    - {function: [cuCtxGetCurrent, cuCtxAttach], handler: get-context}

  # Errors
  - {function: cudaGetLastError, handler: take-last-error, reads-last-error: true}
  - {function: cudaPeekAtLastError, handler: peek-last-error, reads-last-error: true}
  - {function: [cudaGetErrorString, cudaGetErrorName], handler: error-text, returns: nonzero}
  - {function: [cuGetErrorString, cuGetErrorName], handler: error-text}

  # The driver, reached by name
  - function: [cuGetProcAddress, cudaGetDriverEntryPoint, cudaGetDriverEntryPointByVersion]
    handler: look-up-function
    subject-argument: 0
    output-argument: 1
