# MPI. The CPU is taken to touch the buffers when a transfer starts. Device
# memory is allowed, as it is with a CUDA-aware implementation.
libraries:
- library: MPI
  c-linkage: true
  accepts-device-memory: true
  returns: zero
  keeps: []
  entries:
  - cpu-uses: all
    entries:
    - {function: ["MPI_{S,Bs,Ss,Rs}end", MPI_Put, MPI_Accumulate], cpu-reads: 0}
    - {function: ["MPI_I{,b,s,r}send", "MPI_{S,Bs,Ss,Rs}end_init"], cpu-reads: 0, keeps: 0}
    - {function: [MPI_Recv, MPI_Mrecv, MPI_Get], cpu-writes: 0}
    - {function: [MPI_Irecv, MPI_Imrecv, MPI_Recv_init], cpu-writes: 0, keeps: 0}
    - {function: MPI_Sendrecv, cpu-reads: 0, cpu-writes: 5}
    - {function: "MPI_{Allreduce,Reduce_scatter,Reduce_scatter_block,Scan,Exscan}", cpu-reads: 0, cpu-writes: 1}
    - {function: "MPI_{Allgather,Allgatherv,Alltoall,Scatter}", cpu-reads: 0, cpu-writes: 3}
    - {function: "MPI_I{allreduce,reduce*,bcast,*gather*,scatter*,alltoall*,*scan}", keeps: all}
  - {function: [MPI_Win_create, MPI_Win_attach, MPI_Buffer_attach], may-change: all, keeps: all}
  - {function: [MPI_Get_address, MPI_Address], returns-argument: 0, output-argument: 1}
  - {function: MPI_Alloc_mem, allocates: host, size-argument: 0, pointer-argument: 2}
  - {function: MPI_Op_create, may-change: 2, callback-argument: 0}
  - {function: MPI_Abort, handler: exit}
  - {function: [MPI_Wtime, MPI_Wtick], returns: unknown}
  - {function: "MPI_[A-Z]*", cpu-uses: all}
