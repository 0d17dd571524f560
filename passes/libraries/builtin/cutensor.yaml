libraries:
- library: cuTENSOR
  c-linkage: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  - function: "cutensor{Contract,Reduc,Permut,Elementwise}*"
    with-parameter: (cudaStream_t)
    launches: true
    stream-argument: (cudaStream_t)
    cpu-reads: [alpha, beta, gamma]
    gpu-may-use: "(void*)"
  - {function: "cutensor{Create,Destroy,Init,Estimate,Get}*", may-change: all}
