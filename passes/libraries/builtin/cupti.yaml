libraries:
- library: CUPTI
  c-linkage: true
  returns: zero
  keeps: []
  entries:
  - {function: cuptiSubscribe, may-change: 0, callback-argument: 1, callback-data-argument: 2,
     callback-runs: after-launches}
  - {function: cuptiActivityRegisterCallbacks, callback-argument: 0, callback-data-argument: 1}
  - function: [cuptiUnsubscribe, cuptiFinalize, "cupti{Enable,Get,Supported}*",
               "cuptiActivity{Enable,Disable,Flush,Get,Set,Push,Pop}*"]
    may-change: all
    returns: unknown
