# TensorRT 8 and 10. Its classes forward each call to a hidden virtual function,
# so the entries stand in for the bodies in its headers.
libraries:
- library: TensorRT
  replaces-body: true
  uses-gpu: true
  keeps: []
  entries:
  - launches: true
    returns: nonzero
    entries:
    - {function: nvinfer1::IExecutionContext::enqueueV3, stream-argument: 1}
    - {function: nvinfer1::IExecutionContext::enqueueV2, cpu-reads: 1, stream-argument: 2}
    - {function: nvinfer1::IExecutionContext::enqueue, cpu-reads: 2, stream-argument: 3}
    - {function: nvinfer1::IExecutionContext::executeV2, cpu-reads: 1, syncs: stream}
    - {function: nvinfer1::IExecutionContext::execute, cpu-reads: 2, syncs: stream}
  - kept-by: 0
    entries:
    - {function: "nvinfer1::IExecutionContext::set{,Input,Output}TensorAddress", keeps: 2, returns: nonzero}
    - {function: "nvinfer1::IExecutionContext::setDeviceMemory{,V2}", keeps: 1}
  - {function: "nvinfer1::IExecutionContext::get{,Output}TensorAddress", returns-kept-by: 0}

  # Building an engine times its kernels, and frees their memory.
  - function: ["nvinfer1::IBuilder::build*"]
    syncs: device
    syncs-when: by-custom
  # Allocators, loggers and the like are called later.
  - function: "nvinfer1::I*::set{*Allocator,Profiler,ErrorRecorder,DebugListener,Int8Calibrator}"
    callback-argument: last
  - {function: nvinfer1::IPluginRegistry::registerCreator, callback-argument: 1}
  - {function: nvinfer1::IRuntime::deserializeCudaEngine, cpu-reads: 1}
  # Weights are read when the engine is built.
  - {function: ["nvinfer1::INetworkDefinition::add*", "nvinfer1::IRefitter::set*"], keeps: 1..}
  - may-change: 1..
    function:
    - "nvinfer1::I{Runtime,CudaEngine,ExecutionContext,EngineInspector,HostMemory,Refitter}::*"
    - "nvinfer1::I{Builder,BuilderConfig,NetworkDefinition,OptimizationProfile,TimingCache}::*"
    - "nvinfer1::I{Tensor,*Layer,PluginRegistry}::*"
    - "nvonnxparser::IParser{,Error}::*"
    - "createInfer{Runtime,Builder,Refitter}_INTERNAL"
    - createNvOnnxParser_INTERNAL
    - getInferLibVersion
    - getPluginRegistry
    - getBuilderPluginRegistry
    - initLibNvInferPlugins
