# OptiX 7 to 9. Its functions call through a table, so the entries stand in for
# the bodies in optix_stubs.h.
libraries:
- library: OptiX
  replaces-body: true
  uses-gpu: true
  legacy-stream: true
  returns: zero
  keeps: []
  entries:
  # A trace can reach what earlier calls have built, so none of these says what
  # it touches.
  - launches: true
    keeps: 2..
    entries:
    - stream-argument: 1
      may-change: 2..
      function:
      - optixLaunch
      - "optixAccel{Build,Compact,Relocate,EmitProperty}"
      - "optix{Opacity,Displacement}MicromapArray{Build,Relocate}"
      - "optixDenoiser{Setup,Invoke,ComputeIntensity,ComputeAverageColor}"
      - optixClusterAccelBuild
      - optixCoopVecMatrixConvert
    - {function: optixPipelineSymbolMemcpyAsync, stream-argument: last}
  - {function: optixSbtRecordPackHeader, cpu-writes: 1}
  - {function: "optixGetError{Name,String}", returns: nonzero}
  - may-change: all
    function:
    - "optix{Init,InitWithHandle,UninitWithHandle,ConvertPointerToTraversableHandle}"
    - "optix{DeviceContext,Module,BuiltinISModule,Task,ProgramGroup,Pipeline}*"
    - "optix{Accel,Denoiser}{Create*,Destroy,Get*,Compute*}"
