# CUDA's runtime and driver: devices, contexts, errors and all other calls.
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
  - function: [cudaDeviceReset, cudaThreadExit, cuCtxDestroy, cuDevicePrimaryCtxReset]
    handler: reset-device
    syncs: device
    syncs-when: sometimes
  - {function: cudaSetDevice, handler: set-device, device-argument: 0}
  - {function: [cuCtxSetCurrent, cuCtxPushCurrent], handler: set-context, context-argument: 0}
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
    - {function: cuDevicePrimaryCtxRetain, handler: retain-context, device-argument: 1}
    - {function: cuCtxGetCurrent, handler: get-context}

  # Errors
  - {function: cudaGetLastError, handler: take-last-error, reads-last-error: true}
  - {function: cudaPeekAtLastError, handler: peek-last-error, reads-last-error: true}
  - {function: [cudaGetErrorString, cudaGetErrorName], handler: error-text, returns: nonzero}
  - {function: [cuGetErrorString, cuGetErrorName], handler: error-text}

  # Calls that may queue work or wait, and that nothing above describes
  - function: ["cuda*Synchronize*", "cu[A-Z]*Synchronize*", "cudaLaunch*", "cuLaunch*",
               "cudaMemcpy*", "cuMemcpy*", "cudaMemset*"]
    handler: unmodelled
    launches: true
    keeps: all
  # Texture objects and the like keep the pointers in their descriptions.
  - function: ["{cuda,cu}{,[A-Z]*}{Create,Bind,Ipc}*"]
    may-change: all
    keeps: all
  - {function: ["cuda[A-Z]*", "cu[A-Z]*", "__cuda*"], may-change: all}
