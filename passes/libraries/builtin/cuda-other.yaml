# CUDA's runtime and driver: the calls that neither queue work nor wait for it,
# and that allocate nothing which the CPU could touch. A test reads the toolkit's
# headers, and fails if a function is in none of the cuda-* files.
libraries:
- library: CUDA
  system-only: true
  uses-gpu: true
  returns: zero
  keeps: []
  entries:

  - function: [cudaIpcGetMemHandle, cuIpcGetMemHandle]
    handler: export-memory
    memory-argument: 1
    may-change: 0
    keeps: 1

  # These fail on a machine that lacks something.
  - cpu-uses: all
    entries:
    - {function: [cudaDeviceEnablePeerAccess, cuCtxEnablePeerAccess], fails-with: 217}
    - {function: [cudaFuncSetAttribute, cuFuncSetAttribute, cudaDeviceSetLimit, cuCtxSetLimit], fails-with: 1}
    - {function: [cuModuleLoad, cuModuleLoadData, cuModuleLoadDataEx, cuModuleGetFunction], fails-with: 209}
    - fails-with: 801
      function: [cudaDeviceGetDefaultMemPool, cudaImportExternalMemory, cuMemCreate, cudaSetDeviceFlags,
                 cudaGraphicsGLRegisterBuffer, cudaGraphicsGLRegisterImage, cudaGraphicsEGLRegisterImage]
    - {function: [cudaMallocArray, cudaMalloc3DArray, cuArrayCreate, cuArray3DCreate], fails-with: 2}
  - {function: [cudaIpcOpenMemHandle, cuIpcOpenMemHandle], may-change: all, keeps: all, fails-with: 801}

  # The GPU can reach the memory that these are given through what they make.
  - may-change: all
    keeps: all
    function:
    - "cudaCreate{Texture,Surface}Object"
    - "cu{Tex,Surf}ObjectCreate"
    - "cudaBind*"
    - "cuTexRefSetAddress{,2D}"
    - "cuTensorMap*"
    - "cudaIpc*"
    - "cuIpc*"
    - "cuMulticastBind*"
    - "cudaMemPoolExportPointer"
    - "cuMemPoolExportPointer"
    - cudaSetupArgument
  - {function: [cudaUserObjectCreate, cuUserObjectCreate], may-change: 0, callback-argument: 2, callback-data-argument: 1}
  - function: [cudaDeviceRegisterAsyncNotification, cuDeviceRegisterAsyncNotification]
    may-change: 3
    callback-argument: 1
    callback-data-argument: 2
  - function: [cudaLogsRegisterCallback, cuLogsRegisterCallback]
    may-change: 2
    callback-argument: 0
    callback-data-argument: 1

  # These are given addresses, and do not touch what is there.
  - may-change: all
    function:
    - cudaGetSymbolSize
    - cudaHostGetFlags
    - "cudaMemRangeGetAttribute{,s}"
    - "cuMemRangeGetAttribute{,s}"
    - "cuMem{HostGetFlags,GetAddressRange,GetHandleForAddressRange,RetainAllocationHandle}"
    - cuPointerSetAttribute
    - "cuda{Stream,GraphKernelNode}SetAttribute"
    - "cu{Stream,GraphKernelNode}SetAttribute"
    - "cudaGLUnmapBufferObject{,Async}"
    - "cudaGet{Texture,Surface}Reference"
    - cudaGetTextureAlignmentOffset
    - cudaUnbindTexture
    - "__cuda*"

  # The CPU reads the parameters of these, and writes their results.
  - cpu-uses: all
    function:
    # Devices and contexts
    - "cudaDevice{Get,Set,Enable,Disable,Flush,Unregister}*"
    - "cuDevice{Get,Set,Unregister}*"
    - "cuda{Thread,Device}{Get,Set}{Limit,CacheConfig}"
    - "cuda{ChooseDevice,InitDevice,SetValidDevices,SetDeviceFlags,GetDeviceFlags}"
    - "cuda{DriverGetVersion,RuntimeGetVersion,GetExportTable,CtxResetPersistingL2Cache}"
    - "cu{Init,DriverGetVersion,GetExportTable,FlushGPUDirectRDMAWrites}"
    - "cuDevice{ComputeCapability,GraphMemTrim}"
    - cudaDeviceGraphMemTrim
    - "cuDevicePrimaryCtx{Release,SetFlags,GetState}"
    - "cuCtx{Get,Set,Reset,Enable,Disable,Detach}*"
    - "cuGreenCtx{Get,Destroy}*"
    - "cuDev{SmResource,Resource}*"
    # Streams
    - "cudaStream{Get,CopyAttributes,UpdateCaptureDependencies}*"
    - "cuStream{Get,CopyAttributes,UpdateCaptureDependencies}*"
    # Kernels and modules
    - "cuda{Func,Occupancy,Library,Kernel}*"
    - "cu{Func,Occupancy,Library,Kernel,Module,Link}*"
    - "cuParamSet{Size,f,TexRef}"
    # Pools, virtual memory and external memory
    - "cudaMem{Pool,SetMemPool}*"
    - "cuMem{Pool,SetMemPool,Address,Create,Release,Map,Unmap,SetAccess,GetAccess}*"
    - "cuMem{ExportTo,ImportFrom,GetAllocation}*"
    - "cuMulticast*"
    - "cuda{Import,Destroy,}External*"
    - "cu{Import,Destroy,}External*"
    # Arrays, textures and surfaces
    - "cudaMalloc{,3D,Mipmapped}Array"
    - "cuda{,Mipmapped}Array*"
    - "cu{,Mipmapped}Array*"
    - "cudaGet{MipmappedArrayLevel,ChannelDesc}"
    - cudaCreateChannelDesc
    - "cuda{Get,Destroy}{Texture,Surface}Object*"
    - "cu{Tex,Surf}{Ref,Object}*"
    # Graphs
    - "cudaGraph{Get,*NodeGet,ExecGet,KernelNodeCopy,Debug,Conditional}*"
    - "cuGraph{Get,*NodeGet,ExecGet,KernelNodeCopy,Debug,Conditional}*"
    - "cu{,da}Graph{,Exec}{BatchMemOp,ExternalSemaphores*}NodeSetParams"
    - "cudaGraph{,Exec}Destroy"
    - "cuGraph{,Exec}Destroy"
    - "cuda{UserObjectRe*,GraphRe*UserObject}"
    - "cu{UserObjectRe*,GraphRe*UserObject}"
    # Graphics, and tools
    - "cuda{Graphics,GL,WGL,EGL,VDPAU,Profiler,Logs}*"
    - "cu{Graphics,GL,WGL,EGL,VDPAU,Profiler,Logs,Coredump,Checkpoint}*"

  # Calls of other releases that may queue work or wait
  - function: ["cuda*Synchronize*", "cu[A-Z]*Synchronize*", "cudaLaunch*", "cuLaunch*",
               "cudaMemcpy*", "cuMemcpy*", "cudaMemset*"]
    handler: unmodelled
    launches: true
    keeps: all
