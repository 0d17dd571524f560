libraries:
- library: cuRAND
  system-only: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  - {function: curandCreateGenerator, allocates: handle, pointer-argument: 0}
  # Such a generator does its work on the CPU.
  - function: curandCreateGeneratorHost
    handler: create-host-generator
    allocates: handle
    pointer-argument: 0
  - {function: curandSetStream, binds-stream-to: 0, stream-argument: 1}
  - {function: ["curand[GS]et*", "curandDestroy*", "curandCreate*"], may-change: all}
  - {function: curandGenerateSeeds, launches: true, stream-of: 0, gpu-may-use: 1..}
  - {function: "curandGenerate*", launches: true, stream-of: 0, gpu-writes: 1}
