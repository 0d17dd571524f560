# CUDA's runtime and driver: allocations, copies, memsets and hints.
libraries:
- library: CUDA
  system-only: true
  uses-gpu: true
  returns: zero
  keeps: []
  entries:

  # Allocations
  - pointer-argument: 0
    allocates: managed
    entries:
    - function: [cudaMallocManaged, cuMemAllocManaged]
      handler: malloc-managed
      size-argument: 1
      flags-argument: 2
    - {function: [cudaMalloc, cuMemAlloc], allocates: device, size-argument: 1}
    - function: [cudaMallocPitch, cuMemAllocPitch, cudaMalloc3D]
      allocates: device
      may-change: all
    - function: [cudaMallocAsync, cuMemAllocAsync]
      allocates: device
      size-argument: 1
      stream-argument: 2
    - function: [cudaMallocFromPoolAsync, cuMemAllocFromPoolAsync]
      allocates: pooled
      size-argument: 1
      subject-argument: 2
      stream-argument: 3
    - function: [cudaMallocHost, cudaHostAlloc, cuMemAllocHost, cuMemHostAlloc]
      allocates: pinned
      size-argument: 1
    - function: [cudaLibraryGetManaged, cuLibraryGetManaged]
      may-change: 1
    - function: [cudaLibraryGetGlobal, cuLibraryGetGlobal, cuModuleGetGlobal]
      allocates: device
      may-change: 1
    - function: [cudaMemPoolCreate, cuMemPoolCreate]
      handler: create-pool
      allocates: handle
      parameters-argument: 1
    - function: [cudaMemGetDefaultMemPool, cudaMemGetMemPool,
                 cuMemGetDefaultMemPool, cuMemGetMemPool]
      handler: create-pool
      allocates: handle
      value-argument: last

  - {function: [cudaFree, cuMemFree], frees-argument: 0}
  - function: [cudaFreeAsync, cuMemFreeAsync]
    handler: free-async
    frees-argument: 0
    stream-argument: 1
  - {function: [cudaFreeHost, cuMemFreeHost], frees-argument: 0, frees: pinned}
  - function: [cudaFreeArray, cudaFreeMipmappedArray, cuArrayDestroy, cuMipmappedArrayDestroy]
    syncs: device
    syncs-when: sometimes

  - function: [cudaHostRegister, cuMemHostRegister]
    handler: register-host
    memory-argument: 0
    size-argument: 1
  - function: [cudaHostUnregister, cuMemHostUnregister]
    handler: register-host
    memory-argument: 0
  - function: [cudaHostGetDevicePointer, cuMemHostGetDevicePointer]
    returns-argument: 1
    output-argument: 0
  - function: cudaGetSymbolAddress
    handler: symbol-address
    returns-argument: 1
    output-argument: 0
  - function: cudaPointerGetAttributes
    handler: pointer-attributes
    output-argument: 0
    memory-argument: 1
  - function: cuPointerGetAttribute
    handler: pointer-attribute
    output-argument: 0
    value-argument: 1
    memory-argument: 2
  - function: cuPointerGetAttributes
    handler: pointer-attribute-list
    count-argument: 0
    value-argument: 1
    output-argument: 2
    memory-argument: 3

  # Copies that may wait. Whether one does depends on the kinds of its memory.
  - launches: true
    syncs: stream
    syncs-when: sometimes
    entries:
    - destination-argument: 0
      entries:
      - {function: cudaMemcpy, source-argument: 1, size-argument: 2, direction-argument: 3}
      - {function: cuMemcpy, source-argument: 1, size-argument: 2}
      - {function: cuMemcpyHtoD, source-argument: 1, size-argument: 2, direction: host-to-device}
      - {function: cuMemcpyDtoH, source-argument: 1, size-argument: 2, direction: device-to-host}
      - {function: cuMemcpyDtoD, source-argument: 1, size-argument: 2, direction: device-to-device}
      - function: [cudaMemcpyPeer, cuMemcpyPeer]
        handler: copy-peer
        device-argument: 1
        subject-argument: 3
        source-argument: 2
        size-argument: 4
        direction: device-to-device
      - {function: cudaMemcpy2D, source-argument: 2, direction-argument: 6}
      - function: cudaMemcpyToSymbol
        source-argument: 1
        size-argument: 2
        destination-offset-argument: 3
        direction-argument: 4
      - function: cudaMemcpyFromSymbol
        source-argument: 1
        size-argument: 2
        source-offset-argument: 3
        direction-argument: 4
      - {function: cudaMemcpyFromArray, size-argument: 4, direction-argument: 5}
      - {function: cudaMemcpy2DFromArray, direction-argument: 7}
      - {function: cuMemcpyAtoH, size-argument: 3}
      - {function: cuMemcpyAtoD, size-argument: 3, direction: device-to-device}
      # These copy between arrays, which are no memory of the program's.
      - function: [cudaMemcpyArrayToArray, cudaMemcpy2DArrayToArray, cuMemcpyAtoA]
        direction: device-to-device
      - {function: [cudaMemset, cuMemsetD8], value-argument: 1, size-argument: 2}
      - {function: [cuMemsetD16, cuMemsetD32], value-argument: 1}
      - {function: [cudaMemset2D, cuMemsetD2D8, cuMemsetD2D16, cuMemsetD2D32], value-argument: 2}
    - {function: cudaMemcpyToArray, source-argument: 3, size-argument: 4, direction-argument: 5}
    - {function: cudaMemcpy2DToArray, source-argument: 3, direction-argument: 7}
    - {function: cuMemcpyHtoA, source-argument: 2, size-argument: 3}
    - {function: cuMemcpyDtoA, source-argument: 2, size-argument: 3, direction: device-to-device}
    - {function: cudaMemset3D, handler: memset-3d, parameters-argument: 0}
    - {function: cudaMemcpy3DPeer, handler: copy-3d-peer, parameters-argument: 0}
    - {function: cudaMemcpy3D, handler: copy-3d, parameters-argument: 0}
    - {function: [cuMemcpy2D, cuMemcpy2DUnaligned], handler: driver-copy-2d, parameters-argument: 0}
    - {function: [cuMemcpy3D, cuMemcpy3DPeer], handler: driver-copy-3d, parameters-argument: 0}

  # Their asynchronous twins
  - launches: true
    stream-argument: last
    entries:
    - destination-argument: 0
      entries:
      - {function: cudaMemcpyAsync, source-argument: 1, size-argument: 2, direction-argument: 3}
      - {function: cuMemcpyAsync, source-argument: 1, size-argument: 2}
      - {function: cuMemcpyHtoDAsync, source-argument: 1, size-argument: 2, direction: host-to-device}
      - {function: cuMemcpyDtoHAsync, source-argument: 1, size-argument: 2, direction: device-to-host}
      - {function: cuMemcpyDtoDAsync, source-argument: 1, size-argument: 2, direction: device-to-device}
      - function: [cudaMemcpyPeerAsync, cuMemcpyPeerAsync]
        source-argument: 2
        size-argument: 4
        direction: device-to-device
      - {function: cudaMemcpy2DAsync, source-argument: 2, direction-argument: 6}
      - function: cudaMemcpyToSymbolAsync
        source-argument: 1
        size-argument: 2
        destination-offset-argument: 3
        direction-argument: 4
      - function: cudaMemcpyFromSymbolAsync
        source-argument: 1
        size-argument: 2
        source-offset-argument: 3
        direction-argument: 4
      - {function: cudaMemcpyFromArrayAsync, size-argument: 4, direction-argument: 5}
      - {function: cudaMemcpy2DFromArrayAsync, direction-argument: 7}
      - {function: cuMemcpyAtoHAsync, size-argument: 3}
      - {function: [cudaMemsetAsync, cuMemsetD8Async], value-argument: 1, size-argument: 2}
      - {function: [cuMemsetD16Async, cuMemsetD32Async], value-argument: 1}
      - function: [cudaMemset2DAsync, cuMemsetD2D8Async, cuMemsetD2D16Async, cuMemsetD2D32Async]
        value-argument: 2
      - function: [cudaMemcpyBatchAsync, cuMemcpyBatchAsync]
        handler: copy-batch
        source-argument: 1
        gpu-may-reach: [0, 1]
    - {function: cudaMemcpyToArrayAsync, source-argument: 3, size-argument: 4, direction-argument: 5}
    - {function: cudaMemcpy2DToArrayAsync, source-argument: 3, direction-argument: 7}
    - {function: cuMemcpyHtoAAsync, source-argument: 2, size-argument: 3}
    - {function: cudaMemcpy3DAsync, handler: copy-3d, parameters-argument: 0}
    - {function: cuMemcpy2DAsync, handler: driver-copy-2d, parameters-argument: 0}
    - {function: [cuMemcpy3DAsync, cuMemcpy3DPeerAsync], handler: driver-copy-3d, parameters-argument: 0}
    - {function: cudaMemset3DAsync, handler: memset-3d, parameters-argument: 0}
    - {function: cudaMemcpy3DPeerAsync, handler: copy-3d-peer, parameters-argument: 0}
    - function: [cudaMemcpy3DBatchAsync, cuMemcpy3DBatchAsync, cuMemBatchDecompressAsync]
      gpu-may-reach: all

  # Hints. In a batch, which has a count, the memory and the size are arrays.
  - memory-argument: 0
    size-argument: 1
    entries:
    - function: [cudaMemPrefetchAsync, cuMemPrefetchAsync]
      handler: prefetch
      hint: prefetch
      device-argument: 2
      stream-argument: last
    - function: [cudaMemPrefetchBatchAsync, cuMemPrefetchBatchAsync]
      handler: prefetch
      hint: prefetch
      count-argument: 2
      device-argument: 3
      stream-argument: last
    - function: [cudaMemDiscardBatchAsync, cuMemDiscardBatchAsync]
      handler: discard
      hint: discard
      count-argument: 2
      stream-argument: last
    - function: [cudaMemDiscardAndPrefetchBatchAsync, cuMemDiscardAndPrefetchBatchAsync]
      handler: discard
      hint: discard-and-prefetch
      count-argument: 2
      stream-argument: last
    - function: [cudaMemAdvise, cuMemAdvise]
      handler: advise
      hint: advise
      flags-argument: 2
      device-argument: 3
  - function: [cudaStreamAttachMemAsync, cuStreamAttachMemAsync]
    handler: attach
    hint: attach
    stream-argument: 0
    memory-argument: 1
    size-argument: 2
    flags-argument: 3
