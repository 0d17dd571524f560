# NVIDIA's Vision Programming Interface. A `VPIStream` stands for the CUDA
# stream on which it queues the work of its CUDA back end.
libraries:
- library: VPI
  c-linkage: true
  uses-gpu: true
  returns: zero
  keeps: []
  entries:
  - {function: vpiStreamCreate, allocates: stream, pointer-argument: last}
  - function: [vpiStreamCreateWrapperCUDA, vpiStreamCreateCUDAStreamWrapper]
    returns-argument: 0
    output-argument: last
  - {function: [vpiStreamSync, vpiStreamDestroy], syncs: stream, stream-argument: 0}
  - {function: vpiEventCreate, allocates: event, pointer-argument: last}
  - {function: vpiEventRecord, handler: record-event, event-argument: 0, stream-argument: 1}
  - {function: vpiEventSync, syncs: event, event-argument: 0}
  - {function: vpiStreamWaitEvent, handler: wait-event, stream-argument: 0, event-argument: 1}

  # A wrapper keeps the memory that it is made from.
  - function: ["vpi{Image,Array,Pyramid}Create*Wrapper", vpiImageCreateView]
    allocates: handle
    pointer-argument: last
    keeps: 0
    kept-by: last
  - {function: "vpi{Image,Array}Set{Wrapper,Wrapped*Mem}", keeps: 1, kept-by: 0}
  - launches: true
    stream-argument: 0
    gpu-may-reach: 1..
    entries:
    - {function: "vpiSubmit*", with-parameter: backend, handler: submit-to-backend, flags-argument: backend}
    - {function: "vpiSubmit*"}
  - {function: ["vpiStatusGetName"], returns: nonzero}
  - may-change: all
    function:
    - "vpi{Image,Array,Pyramid}{Create,Destroy,Get*,Lock*,Unlock,SetSize}"
    - "vpi{Create,Init,Context,Payload,WarpMap,GetLastStatus}*"
    - "vpi{EventDestroy,EventElapsedTimeMillis,StreamFlush,StreamGetFlags}"
