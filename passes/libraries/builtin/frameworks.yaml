# Frameworks that are installed, so that only their headers are in view. Where
# their sources are given, those are analysed instead.
libraries:
- library: Kokkos
  uses-gpu: true
  keeps: []
  entries:
  # A record has the address of its memory right after its virtual table.
  - with-parameter: (string)
    pointer-argument: 0
    output-offset: 8
    may-change: 0
    entries:
    - function: Kokkos::Impl::SharedAllocationRecordCommon::SharedAllocationRecordCommon
      signature: "*RecordCommon<Kokkos::CudaUVMSpace>::*"
      allocates: managed
    - function: Kokkos::Impl::SharedAllocationRecordCommon::SharedAllocationRecordCommon
      signature: "*RecordCommon<Kokkos::CudaHostPinnedSpace>::*"
      allocates: pinned
    - function: Kokkos::Impl::SharedAllocationRecordCommon::SharedAllocationRecordCommon
      allocates: host
    - function: "Kokkos::Impl::HostInaccessibleSharedAllocationRecordCommon::HostInaccessible*"
      allocates: device
  - function: Kokkos::Impl::SharedAllocationRecord::SharedAllocationRecord
    with-parameter: arg_alloc_ptr
    may-change: 0
    returns-argument: arg_alloc_ptr
    output-argument: 0
    output-offset: 8
  - {function: "Kokkos::CudaUVMSpace::{,impl_}allocate", allocates: managed}
  - {function: "Kokkos::CudaSpace::{,impl_}allocate", allocates: device}
  - {function: "Kokkos::CudaHostPinnedSpace::{,impl_}allocate", allocates: pinned}
  - {function: "Kokkos::HostSpace::{,impl_}allocate", allocates: host}
  - {function: "Kokkos::Cuda{,UVM}Space::{,impl_}deallocate", frees-argument: "(void*)"}

  # A fence waits for the one instance, and a second instance is a gap.
  - {function: Kokkos::Cuda::Cuda, signature: "*CUstream_st*", handler: unmodelled, may-change: 0}
  - syncs: device
    function:
    - Kokkos::fence
    - Kokkos::finalize
    - "Kokkos::Cuda::{fence,impl_static_fence}"
    - Kokkos::Impl::CudaInternal::fence
    - "Kokkos::Impl::cuda_{device,stream}_synchronize"
  - {function: [Kokkos::Cuda::Cuda, Kokkos::Serial::Serial, Kokkos::OpenMP::OpenMP], may-change: 0, null-members: 8}
  - {function: Kokkos::Cuda::cuda_stream, returns: zero}
  - launches: true
    destination-argument: dst
    source-argument: src
    size-argument: n
    entries:
    - {function: Kokkos::Impl::DeepCopyCuda, syncs: stream, syncs-when: sometimes}
    - {function: Kokkos::Impl::DeepCopyAsyncCuda}
  - {function: "Kokkos::Impl::hostspace_parallel_deepcopy*", destination-argument: dst, source-argument: src, size-argument: n}
  - {function: "Kokkos::{Tools,Profiling}::profileLibraryLoaded", returns: zero}
  - {function: [Kokkos::is_initialized, Kokkos::Impl::CudaInternal::verify_is_initialized], returns: nonzero}
  - {function: [Kokkos::is_finalized, Kokkos::tune_internals], returns: zero}
  - {function: Kokkos::Impl::SharedAllocationRecord::increment}
  - {function: Kokkos::Impl::SharedAllocationRecord::decrement, returns-argument: 0}
  - may-change: all
    function:
    - "Kokkos::{initialize,print_configuration,show_warnings,device_id,num_devices,num_threads}"
    - "Kokkos::{Tools,Profiling}::*"
    - "Kokkos::{Cuda,Serial,OpenMP,HostSpace,CudaSpace,CudaUVMSpace,CudaHostPinnedSpace}::*"
    - "Kokkos::Impl::{CudaInternal,SerialInternal,*SharedAllocationRecord*}::*"
    - "Kokkos::Impl::{cuda_internal_*,cuda_prefetch_pointer,cuda_get_deep_copy_*,hostspace_fence,check_*,log_warning}"

- library: AMReX
  uses-gpu: true
  keeps: []
  entries:
  # An option makes the default arena managed, and the CPU can use it only then.
  - {function: "amrex::The_{,Managed_}Arena", allocates: managed-pool}
  - {function: ["amrex::The_{Async_,Device_,Comms_,Pinned_,Cpu_}Arena"], allocates: handle}
  - function: amrex::Arena::alloc
    handler: allocate-from-framework
    allocates: pooled
    subject-argument: 0
    size-argument: 1
  # An arena keeps what it gets back, and the call does not wait.
  - {function: amrex::Arena::free}
  # Outside an `MFIter`, AMReX uses one stream. Choosing another is a gap.
  - {function: "amrex::Gpu::Device::{setStreamIndex,setStream}", handler: unmodelled}
  - function: ["amrex::Gpu::Device::{synchronize,streamSynchronize,streamSynchronizeAll}",
               amrex::Finalize, amrex::MFIter::Finalize, amrex::MFIter::~MFIter]
    syncs: device
  - may-change: all
    function:
    - "amrex::{Initialize,Initialized,Verbose,second,ErrorStream,OutStream,Warning_host}"
    - "amrex::{ParmParse,BoxArray,DistributionMapping,Geometry,MFIter}::*"
    - "amrex::Gpu::Device::*"

- library: rmm
  uses-gpu: true
  keeps: []
  entries:
  # A stream and a view of one are taken to hold the CUDA stream at their start.
  - {function: rmm::cuda_stream_view::cuda_stream_view, returns-argument: 1, output-argument: 0}
  - function: rmm::cuda_stream::cuda_stream
    allocates: stream
    pointer-argument: 0
    flags-argument: 1
    null-members: [16, 32]
  - stream-argument: 0
    stream-offset: 0
    entries:
    - {function: "rmm::cuda_stream{,_view}::{value,view,operator*}", returns: stream}
    - {function: "rmm::cuda_stream{,_view}::synchronize{,_no_throw}", syncs: stream}
  # A buffer's first member is its memory.
  - {function: rmm::device_buffer::device_buffer, signature: "*device_buffer&&*", source-argument: 1, destination-argument: 0, value-size: 56}
  - {function: rmm::device_buffer::operator=, source-argument: 1, destination-argument: 0, value-size: 56, returns-argument: 0}
  - function: rmm::device_buffer::device_buffer
    with-parameter: mr
    handler: allocate-from-framework
    allocates: pooled
    subject-argument: mr
    pointer-argument: 0
    may-change: 0
  - {function: "rmm::align_{up,down}", handler: inspect}
  - function: ["rmm::device_buffer::{device_buffer,~device_buffer}", "rmm::cuda_set_device_raii::*",
               "rmm::{get_current_cuda_device,get_num_cuda_devices,available_device_memory}",
               "rmm::{percent_of_free_device_memory,is_pow2,is_supported_alignment,is_aligned}",
               "rmm::{is_pointer_aligned,default_logger,prefetch}", "rmm::*_error::*",
               "rmm::{bad_alloc,out_of_memory}::*", "rmm::cuda_stream{,_view}::is_*"]
    may-change: 0

# Umpire's allocators do their work in its library, so even those functions that
# have a body are described.
- library: Umpire
  uses-gpu: true
  replaces-body: true
  keeps: []
  entries:
  - function: "umpire::ResourceManager::{get,make}Allocator"
    handler: find-umpire-allocator
    allocates: managed-pool
    subject-argument: 1
  - function: umpire::Allocator::allocate
    handler: allocate-from-framework
    allocates: pooled
    subject-argument: 0
    size-argument: last
  - {function: ["umpire::{Allocator,ResourceManager}::deallocate"], syncs: device, syncs-when: sometimes}
  - launches: true
    syncs: stream
    syncs-when: sometimes
    destination-argument: 1
    entries:
    - {function: umpire::ResourceManager::copy, source-argument: 2}
    - {function: umpire::ResourceManager::memset, value-argument: 2}
  - function: ["umpire::ResourceManager::{getInstance,getSize,hasAllocator,isAllocator}",
               "umpire::Allocator::get*"]
