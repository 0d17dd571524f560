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
    - {function: [cudaStreamBeginCapture, cuStreamBeginCapture], handler: begin-capture}
    - function: [cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph]
      handler: begin-capture
      graph-argument: 1
    - function: [cudaStreamEndCapture, cuStreamEndCapture]
      handler: end-capture
      output-argument: 1
    - function: [cudaStreamIsCapturing, cuStreamIsCapturing,
                 cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo]
      handler: capture-status
      output-argument: 1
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
    - function: [cudaGraphAddKernelNode, cuGraphAddKernelNode]
      handler: add-kernel-node
      parameters-argument: 4
    - function: [cudaGraphAddHostNode, cuGraphAddHostNode]
      handler: add-host-node
      parameters-argument: 4
      callback-runs: on-stream
    - {function: cudaGraphAddMemcpyNode, handler: add-copy-node, parameters-argument: 4}
    - {function: cuGraphAddMemcpyNode, handler: add-driver-copy-node, parameters-argument: 4}
    - function: [cudaGraphAddEventRecordNode, cuGraphAddEventRecordNode]
      handler: add-record-node
      event-argument: 4
    - function: [cudaGraphAddEventWaitNode, cuGraphAddEventWaitNode]
      handler: add-wait-node
      event-argument: 4
    - function: [cudaGraphAddMemcpyNode1D, cudaGraphAddMemcpyNodeToSymbol,
                 cudaGraphAddMemcpyNodeFromSymbol]
      handler: add-copy-node
      destination-argument: 4
      source-argument: 5
      size-argument: 6
    - function: [cudaGraphAddMemsetNode, cuGraphAddMemsetNode]
      handler: add-memset-node
      parameters-argument: 4
    - function: [cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode,
                 cudaGraphAddNode, cuGraphAddNode]
      handler: add-child-graph
      subject-argument: last
    - function: [cudaGraphClone, cuGraphClone, "cudaGraphInstantiate*", "cuGraphInstantiate*"]
      handler: instantiate-graph
  - function: [cudaGraphExecUpdate, cuGraphExecUpdate]
    handler: instantiate-graph
    subject-argument: 0
    graph-argument: 1
  - function: ["cudaGraphExec*NodeSetParams*", "cuGraphExec*NodeSetParams*",
               cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled]
    handler: change-node
    graph-argument: 0
    keeps: all
  - function: ["cudaGraph*NodeSetParams*", "cuGraph*NodeSetParams*",
               cudaGraphDestroyNode, cuGraphDestroyNode]
    handler: change-node
    keeps: all
  - {function: ["cudaGraph*NodeSetEvent", "cuGraph*NodeSetEvent"], handler: unmodelled}
  - function: [cudaGraphLaunch, cuGraphLaunch]
    handler: launch-graph
    launches: true
    graph-argument: 0
    stream-argument: 1
