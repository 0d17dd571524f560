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
  - {function: "cusolver??GetStream", returns: stream, stream-of: 0, output-argument: 1}
  - function: ["cusolver*[bB]ufferSize*", "cusolver*Create*", "cusolver*Destroy*",
               "cusolver*[GS]et[A-Z]*", "cusolverDnIRS{Params,Infos}*", "cusolverDnLogger*"]
    may-change: all
  - {function: "cusolver*Host", cpu-uses: 1..}

  - launches: true
    stream-of: 0
    entries:
    - {function: "cusolverSp*", gpu-may-use: 1.., syncs: stream}
    - {function: ["cusolverRf*", "cusolverMg*"], gpu-may-use: 1.., syncs: stream, syncs-when: sometimes}
    # All of a dense routine's arrays are the GPU's, its status too, but for these.
    - cpu-uses: [bufferOnHost, vl, vu, meig, meig64, iter, niters, h_err_sigma, h_R_nrmF]
      gpu-uses: 1..
      entries:
      - function: ["cusolverDn?gesvd*", "cusolverDn??{gesv,gels}", "cusolverDnIRSX*"]
        syncs: stream
        syncs-when: sometimes
      - {function: "cusolverDn?potr[fs]Batched", gpu-may-reach: 1..}
      - {function: "cusolverDn*"}
