# CUDA's runtime and driver: streams, events, launches and graphs.
libraries:
- library: CUDA
  system-only: true
  uses-gpu: true
  returns: zero
  keeps: []
  entries:

  # Streams
  - {function: cudaStreamCreate, allocates: stream, pointer-argument: 0}
  - function: [cudaStreamCreateWithFlags, cudaStreamCreateWithPriority,
               cuStreamCreate, cuStreamCreateWithPriority]
    allocates: stream
    pointer-argument: 0
    flags-argument: 1
  - {function: cuGreenCtxStreamCreate, allocates: stream, pointer-argument: 0, flags-argument: 2}
  - {function: [cudaStreamDestroy, cuStreamDestroy], frees-argument: 0, frees: stream}
  - stream-argument: 0
    entries:
    - {function: [cudaStreamSynchronize, cuStreamSynchronize], syncs: stream}
    - {function: [cudaStreamQuery, cuStreamQuery], syncs: stream, syncs-when: on-success}
    - function: [cudaStreamWaitEvent, cuStreamWaitEvent]
      handler: wait-event
      event-argument: 1
      flags-argument: 2
    - {function: [cuStreamWriteValue32, cuStreamWriteValue64], handler: write-value}
    - {function: [cuStreamWaitValue32, cuStreamWaitValue64], handler: wait-value}
    - function: [cudaLaunchHostFunc, cuLaunchHostFunc]
      callback-argument: 1
      callback-data-argument: 2
      callback-runs: on-stream
    - function: [cudaStreamAddCallback, cuStreamAddCallback]
      handler: add-stream-callback
      callback-argument: 1
      callback-data-argument: 2
      callback-runs: on-stream
    - {function: cuStreamBatchMemOp, handler: wait-value}
    - function: [cudaStreamBeginCapture, cuStreamBeginCapture]
      handler: begin-capture
      flags-argument: 1
    - function: [cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph]
      handler: begin-capture
      graph-argument: 1
      count-argument: 4
      flags-argument: 5
    - function: [cudaStreamEndCapture, cuStreamEndCapture]
      handler: end-capture
      output-argument: 1
    - function: [cudaStreamIsCapturing, cuStreamIsCapturing,
                 cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo]
      handler: capture-status
      output-argument: 1
  - function: [cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode]
    handler: exchange-capture-mode
    output-argument: 0
  # These are ordered in their stream, and touch no memory of the program's.
  - stream-argument: last
    entries:
    - function: [cudaSignalExternalSemaphoresAsync, cuSignalExternalSemaphoresAsync,
                 cudaGraphicsMapResources, cudaGraphicsUnmapResources,
                 cuGraphicsMapResources, cuGraphicsUnmapResources,
                 cudaGraphUpload, cuGraphUpload, cuMemMapArrayAsync]
      handler: write-value
    - function: [cudaWaitExternalSemaphoresAsync, cuWaitExternalSemaphoresAsync]
      handler: wait-value

  # Events
  - function: [cudaEventCreate, cudaEventCreateWithFlags, cuEventCreate,
               cudaEventCreateFromEGLSync, cuEventCreateFromEGLSync]
    allocates: event
    pointer-argument: 0
  - {function: [cudaEventDestroy, cuEventDestroy], frees-argument: 0, frees: event}
  - handler: record-event
    event-argument: 0
    stream-argument: 1
    entries:
    - {function: [cudaEventRecord, cuEventRecord]}
    - {function: [cudaEventRecordWithFlags, cuEventRecordWithFlags], flags-argument: 2}
  - context-argument: 0
    event-argument: 1
    entries:
    - {function: [cuCtxRecordEvent, cuGreenCtxRecordEvent], handler: record-context-event}
    # What this orders is not followed, so it may order anything.
    - {function: [cuCtxWaitEvent, cuGreenCtxWaitEvent], handler: unmodelled}
  - {function: [cudaEventSynchronize, cuEventSynchronize], syncs: event, event-argument: 0}
  - function: [cudaEventQuery, cuEventQuery]
    syncs: event
    syncs-when: on-success
    event-argument: 0
  - function: [cudaEventElapsedTime, cuEventElapsedTime]
    handler: elapsed-time
    output-argument: 0

  # Kernels. `<<<>>>` pushes its configuration, and the kernel's stub pops it.
  - function: [__cudaPushCallConfiguration, cudaConfigureCall]
    handler: push-configuration
    stream-argument: last
  - {function: __cudaPopCallConfiguration, handler: pop-configuration}
  - launches: true
    entries:
    # This name stands for any kernel whose source is not in view.
    - {function: "<<<>>>", handler: launch-undefined}
    - function: [cudaLaunchKernel, cudaLaunchCooperativeKernel, __cudaLaunchKernel]
      handler: launch
      kernel-argument: 0
      stream-argument: last
    - function: [cuLaunchKernel, cuLaunchCooperativeKernel]
      handler: launch-from-driver
      kernel-argument: 0
      stream-argument: 8
      kernel-arguments-argument: 9
    - function: [cudaLaunchKernelExC, cuLaunchKernelEx]
      handler: launch-with-configuration
      parameters-argument: 0
      stream-argument: 0
      stream-offset: 32
      kernel-argument: 1
      kernel-arguments-argument: 2
    - {function: cuLaunchCooperativeKernelMultiDevice, handler: unmodelled}
    # The parameters of these launches are set by calls of their own.
    - {function: [cuLaunch, cuLaunchGrid]}
    - {function: cuLaunchGridAsync, stream-argument: last}
  - {function: [cuParamSeti, cuParamSetv], keeps: all}
  - function: [cuModuleGetFunction, cuLibraryGetKernel, cudaLibraryGetKernel]
    handler: find-kernel
    pointer-argument: 0
    subject-argument: 2
  - function: [cudaGetFuncBySymbol, cudaGetKernel, __cudaGetKernel, cuKernelGetFunction]
    returns-argument: 1
    output-argument: 0

  # Graphs
  - {function: [cudaGraphCreate, cuGraphCreate], handler: create-graph, pointer-argument: 0}
  - pointer-argument: 0
    graph-argument: 1
    keeps: 2..
    entries:
    - parameters-argument: 4
      entries:
      - {function: [cudaGraphAddKernelNode, cuGraphAddKernelNode], handler: kernel-node}
      - function: [cudaGraphAddHostNode, cuGraphAddHostNode]
        handler: host-node
        callback-runs: on-stream
      - {function: cudaGraphAddMemcpyNode, handler: copy-node}
      - {function: cuGraphAddMemcpyNode, handler: driver-copy-node}
      - {function: [cudaGraphAddMemsetNode, cuGraphAddMemsetNode], handler: memset-node}
      - {function: [cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode], handler: child-node}
    - event-argument: 4
      entries:
      - {function: [cudaGraphAddEventRecordNode, cuGraphAddEventRecordNode], handler: record-node}
      - {function: [cudaGraphAddEventWaitNode, cuGraphAddEventWaitNode], handler: wait-node}
    - function: [cudaGraphAddMemcpyNode1D, cudaGraphAddMemcpyNodeToSymbol,
                 cudaGraphAddMemcpyNodeFromSymbol]
      handler: copy-node
      destination-argument: 4
      source-argument: 5
      size-argument: 6
    - function: [cudaGraphAddNode, cuGraphAddNode]
      handler: any-node
      parameters-argument: last
      callback-runs: on-stream
    - function: ["cudaGraphAdd{Empty,MemAlloc,MemFree,ExternalSemaphores*}Node",
                 "cuGraphAdd{Empty,MemAlloc,MemFree,BatchMemOp,ExternalSemaphores*}Node"]
      handler: empty-node
      may-change: 4..
    - function: [cudaGraphClone, cuGraphClone, "cudaGraphInstantiate*", "cuGraphInstantiate*"]
      handler: instantiate-graph
  - function: [cudaGraphExecUpdate, cuGraphExecUpdate]
    fails-with: 910
    handler: instantiate-graph
    subject-argument: 0
    graph-argument: 1
  - graph-argument: 0
    count-argument: last
    entries:
    - {function: [cudaGraphAddDependencies, cuGraphAddDependencies], handler: add-edges}
    - {function: [cudaGraphRemoveDependencies, cuGraphRemoveDependencies], handler: remove-edges}
  - {function: [cudaGraphDestroyNode, cuGraphDestroyNode], handler: destroy-node, subject-argument: 0}
  - function: [cudaGraphNodeFindInClone, cuGraphNodeFindInClone]
    returns-argument: 1
    output-argument: 0
  # These change a node of an executable graph.
  - graph-argument: 0
    subject-argument: 1
    keeps: 2..
    entries:
    - parameters-argument: 2
      entries:
      - {function: "cu{,da}GraphExecKernelNodeSetParams", handler: kernel-node}
      - {function: "cu{,da}GraphExecHostNodeSetParams", handler: host-node}
      - {function: cudaGraphExecMemcpyNodeSetParams, handler: copy-node}
      - {function: cuGraphExecMemcpyNodeSetParams, handler: driver-copy-node}
      - {function: "cu{,da}GraphExecMemsetNodeSetParams", handler: memset-node}
      - {function: "cu{,da}GraphExecChildGraphNodeSetParams", handler: child-node}
      - {function: "cu{,da}GraphExecNodeSetParams", handler: any-node}
    - function: "cudaGraphExecMemcpyNodeSetParams{1D,ToSymbol,FromSymbol}"
      handler: copy-node
      destination-argument: 2
      source-argument: 3
      size-argument: 4
    - {function: "cu{,da}GraphExecEventRecordNodeSetEvent", handler: record-node, event-argument: 2}
    - {function: "cu{,da}GraphExecEventWaitNodeSetEvent", handler: wait-node, event-argument: 2}
    - {function: "cu{,da}GraphNodeSetEnabled", handler: enable-node, value-argument: 2}
  # And these a node of any other graph.
  - subject-argument: 0
    keeps: 1..
    entries:
    - parameters-argument: 1
      entries:
      - {function: "cu{,da}GraphKernelNodeSetParams", handler: kernel-node}
      - {function: "cu{,da}GraphHostNodeSetParams", handler: host-node}
      - {function: cudaGraphMemcpyNodeSetParams, handler: copy-node}
      - {function: cuGraphMemcpyNodeSetParams, handler: driver-copy-node}
      - {function: "cu{,da}GraphMemsetNodeSetParams", handler: memset-node}
      - {function: "cu{,da}GraphNodeSetParams", handler: any-node}
    - function: "cudaGraphMemcpyNodeSetParams{1D,ToSymbol,FromSymbol}"
      handler: copy-node
      destination-argument: 1
      source-argument: 2
      size-argument: 3
    - {function: "cu{,da}GraphEventRecordNodeSetEvent", handler: record-node, event-argument: 1}
    - {function: "cu{,da}GraphEventWaitNodeSetEvent", handler: wait-node, event-argument: 1}
  - function: [cudaGraphLaunch, cuGraphLaunch]
    handler: launch-graph
    launches: true
    graph-argument: 0
    stream-argument: 1
