# OpenCV 4. The offsets are those of the member `data`.
libraries:
- library: OpenCV's CUDA modules
  uses-gpu: true
  legacy-stream: true
  keeps: []
  entries:
  # A `Stream` is taken to hold its CUDA stream, in place of its one pointer.
  - {function: cv::cuda::Stream::Stream, allocates: stream, pointer-argument: 0, null-members: 8}
  - {function: cv::cuda::Stream::Null, allocates: handle}
  - {function: cv::cuda::StreamAccessor::wrapStream, returns-argument: 0, null-members: 8}
  - stream-argument: 0
    stream-offset: 0
    entries:
    - {function: [cv::cuda::StreamAccessor::getStream, cv::cuda::Stream::cudaPtr], returns: stream}
    - {function: cv::cuda::Stream::waitForCompletion, syncs: stream}
    - {function: cv::cuda::Stream::queryIfComplete, syncs: stream, syncs-when: sometimes}
    - {function: cv::cuda::Stream::waitEvent, handler: unmodelled}
  - {function: cv::cuda::Event::waitForCompletion, syncs: device, syncs-when: sometimes}
  - {function: cv::cuda::setDevice, handler: set-device, device-argument: 0}
  - {function: cv::cuda::resetDevice, handler: reset-device, syncs: device, syncs-when: sometimes}

  - function: cv::cuda::GpuMat::GpuMat
    with-parameter: "(void*)"
    may-change: 0
    returns-argument: "(void*)"
    output-argument: 0
    output-offset: 24
  - function: cv::cuda::GpuMat::GpuMat
    with-parameter: (GpuMat)
    source-argument: 1
    destination-argument: 0
    value-size: 64
  # What such an allocator hands to the library is not followed.
  - {function: cv::cuda::GpuMat::setDefaultAllocator, handler: unmodelled}
  - may-change: all
    function:
    - "cv::cuda::GpuMat::{create,release,defaultAllocator,locateROI,adjustROI,updateContinuityFlag}"
    - "cv::cuda::{HostMem,DeviceInfo,TargetArchs,BufferPool,Event}::*"
    - "cv::cuda::{create,get,print,setBufferPool,ensureSizeIsEnough,deviceSupports}*"
  # An operation waits for the device, unless it is given a stream.
  - launches: true
    gpu-may-reach: all
    syncs: device
    entries:
    - function: "cv::cuda::*"
      with-parameter: (Stream)
      stream-argument: (Stream)
      stream-offset: 0
      syncs-when: on-default-stream
    - {function: "cv::cuda::GpuMat::{upload,download,copyTo,convertTo,setTo}", syncs: stream, syncs-when: by-custom}
    - {function: "cv::cuda::*", with-parameter: (InputArray), syncs: stream, syncs-when: sometimes}

- library: OpenCV
  keeps: []
  entries:
  - function: cv::Mat::Mat
    with-parameter: "(void*)"
    may-change: 0
    returns-argument: "(void*)"
    output-argument: 0
    output-offset: 16
  - function: [cv::Mat::Mat, cv::Mat::operator=]
    signature: "*(cv::Mat{ const&,&&}*"
    source-argument: 1
    destination-argument: 0
    value-size: 96
    returns-argument: 0
  - {function: "cv::Mat::{clone,copyTo,convertTo,setTo,operator=}", cpu-reaches: all, may-change: all}
  - {function: "cv::{,Mat::}{setDefaultAllocator,parallel_for_,setMouseCallback,createTrackbar}", handler: unmodelled}
  - {function: ["cv::Mat::{Mat,~Mat,create,release,deallocate,empty,total,step1,copySize,updateContinuityFlag,zeros,ones,eye,checkVector}",
                "cv::_{Input,Output}Array::*"], may-change: all}
  # Whatever takes an image is taken to touch its pixels.
  - {function: ["cv::[a-bd-zA-LN-Z]*", "cv::c[a-tv-z]*", "cv::MatExpr::*"], cpu-reaches: all, may-change: all}
