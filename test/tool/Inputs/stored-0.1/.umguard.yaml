# Every key of version 0.1, in the forms that it accepted.
platforms: [jetson, linux]
rules:
  - -multi-gpu-fallback, -oversubscription
  - umguard-migration-ping-pong
exclude: vendor
extra-flags: [-Iinclude, -D, "GREETING=\"a b\""]
strict: no
gpu-memory: 8G
budget: 1000000
baseline: >-
  baseline.json
libraries:
  - function: acme::create*
    allocates: true
    pointer-argument: 0
    size-argument: 1
  - {function: "acme::start", launches: yes, stream-argument: 1}
  - function: acme::finish
    syncs: stream
    stream-argument: 0
  - function: acme::finishAll
    syncs: device
  - function: acme::destroy
    frees-argument: 0
  - function: acme::log
    syncs: none
