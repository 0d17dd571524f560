libraries:
- library: NCCL
  c-linkage: true
  uses-gpu: true
  returns: zero
  keeps: []
  entries:
  - launches: true
    stream-argument: last
    entries:
    - function: [ncclAllReduce, ncclReduce, ncclReduceScatter, ncclBroadcast,
                 ncclAllGather, ncclGather, ncclScatter, ncclAlltoAll]
      gpu-reads: 0
      gpu-writes: 1
    - {function: ncclBcast, gpu-uses: 0}
    - {function: ncclSend, gpu-reads: 0}
    - {function: ncclRecv, gpu-writes: 0}
  - {function: ncclGroupStart, handler: start-group}
  - {function: ncclGroupEnd, handler: end-group, launches: true}
  - {function: ncclMemAlloc, allocates: device, pointer-argument: 0, size-argument: 1}
  - {function: [ncclMemFree, "ncclComm{Finalize,Destroy,Abort}"], syncs: device, syncs-when: sometimes}
  - {function: ["ncclComm{,Window}Register", ncclRedOpCreatePreMulSum], may-change: 2.., keeps: 1}
  - {function: "ncclGet{ErrorString,LastError}", returns: nonzero}
  - {function: ["nccl{Comm,Get,Group,RedOp}*"], may-change: all}
