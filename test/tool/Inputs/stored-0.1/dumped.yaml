platforms: [jetson, linux]
rules:
  - "-*"
  - host-access-while-gpu-active
  - host-gpu-race
  - gpu-access-to-pageable
  - wrong-stream-access
  - invalid-attach
  - unguarded-hint
  - use-after-discard
  - use-after-free
  - managed-dealloc-mismatch
  - migration-ping-pong
exclude: ["vendor"]
extra-flags: ["-Iinclude", "-D", "GREETING=\"a b\""]
strict: false
gpu-memory: 8589934592
budget: 1000000
libraries:
  - function: "acme::create*"
    allocates: true
    pointer-argument: 0
    size-argument: 1
  - function: "acme::start"
    launches: true
    stream-argument: 1
  - function: "acme::finish"
    syncs: stream
    stream-argument: 0
  - function: "acme::finishAll"
    syncs: device
  - function: "acme::destroy"
    frees-argument: 0
  - function: "acme::log"
