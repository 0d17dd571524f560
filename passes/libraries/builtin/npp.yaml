libraries:
- library: NPP
  c-linkage: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  - {function: nppSetStream, binds-stream-to: library, stream-argument: 0}
  - {function: nppGetStream, returns: stream, stream-of: library}
  # The stream is the first member of a context.
  - {function: nppGetStreamContext, may-change: 0, returns: stream, stream-of: library, output-argument: 0}
  - {function: "nppGet*", may-change: all, returns: unknown}
  - {function: "npp[is]Malloc_*", allocates: device, may-change: all}
  - {function: [nppiFree, nppsFree], frees-argument: 0}
  - function: ["npp[is]Get*", "npp[is]*Get*Size*", "npp[is]*Buffer*Size*", "nppiEvenLevelsHost*"]
    may-change: all

  # Planes, constants and coefficients come in arrays of the CPU's, so only the
  # functions on interleaved images say for sure what the GPU touches.
  - launches: true
    gpu-may-reach: all
    entries:
    - with-parameter: (NppStreamContext)
      stream-argument: (NppStreamContext)
      stream-offset: 0
      entries:
      - {function: "nppi*_{C1,C3,C4,AC4}{R,IR,MR}{,Sfs}_Ctx", gpu-uses: [pSrc, pSrc1, pSrc2, pDst, pSrcDst]}
      - {function: "npps*", gpu-uses: [pSrc, pSrc1, pSrc2, pDst, pSrcDst]}
      - {function: "nppi*"}
    - stream-of: library
      entries:
      - {function: "nppi*_{C1,C3,C4,AC4}{R,IR,MR}{,Sfs}", gpu-uses: [pSrc, pSrc1, pSrc2, pDst, pSrcDst]}
      - {function: "npps*", gpu-uses: [pSrc, pSrc1, pSrc2, pDst, pSrcDst]}
      - {function: "nppi*"}
