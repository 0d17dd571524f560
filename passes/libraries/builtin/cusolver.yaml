libraries:
- library: cuSOLVER
  system-only: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  - {function: "cusolver??Create", allocates: handle, pointer-argument: 0}
  - {function: "cusolver??SetStream", binds-stream-to: 0, stream-argument: 1}
  - {function: "cusolver??GetStream", returns-stream-of: 0, output-argument: 1}
  - function: ["cusolver*[bB]ufferSize*", "cusolver*Create*", "cusolver*Destroy*",
               "cusolver*[GS]et[A-Z]*"]
    may-change: all
  - {function: "cusolver*Host", cpu-uses: 1..}

  - launches: true
    stream-of: 0
    gpu-may-use: 1..
    entries:
    - {function: "cusolverSp*", syncs: stream}
    - function: ["cusolverRf*", "cusolverMg*", "cusolverDn?gesvd*", "cusolverDn??gesv", "cusolverDn??gels"]
      syncs: stream
      syncs-when: sometimes
    - {function: "cusolver*Batched*", gpu-may-reach: 1..}
    - {function: "cusolver[A-Z]*"}
