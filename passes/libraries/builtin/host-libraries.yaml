# Libraries that leave the GPU's queues and managed memory alone.
libraries:
- keeps: []
  entries:
  - library: OpenGL
    c-linkage: true
    entries:
    # With no buffer bound, these keep the address of an array for later draws.
    - {function: "gl*Pointer", keeps: all}
    - {function: "glDebugMessageCallback*", callback-argument: 0, callback-data-argument: 1}
    - {function: ["gl[A-Z]*", "glu[A-Z]*", "glewI*", "glewGet*", "egl[A-Z]*"], cpu-uses: all}
  - library: GLFW
    c-linkage: true
    entries:
    - {function: "glfwSet{Error,Monitor,Joystick}Callback", callback-argument: 0}
    - {function: "glfwSet*Callback", callback-argument: 1, callback-data-argument: 0}
    - {function: glfwCreateWindow, allocates: handle, cpu-reads: 2}
    - {function: glfwSetWindowUserPointer, keeps: 1, kept-by: 0}
    - {function: glfwGetWindowUserPointer, returns-kept-by: 0}
    - {function: "glfw{Poll,Wait}Events*", runs-callbacks: true}
    - {function: "glfw{Init,Terminate,Get,Set,Make,Swap,Window,Destroy,Default,Show,Hide,Extension}*", cpu-uses: all}
  - library: GLUT
    c-linkage: true
    entries:
    - {function: glutTimerFunc, callback-argument: 1}
    - {function: ["glut*Func", glutCreateMenu], callback-argument: 0}
    - {function: "glutMainLoop*", runs-callbacks: true}
    - {function: "glut[A-Z]*", cpu-uses: all}
  # They compile code and read counters, and queue no work.
  - {library: NVIDIA's tools, c-linkage: true, function: "{nvrtc,nvml,nvJitLink}[A-Z]*", cpu-uses: all}

  - library: Logging
    cpu-uses: all
    function:
    - "google::{LogMessage,LogMessageFatal,InitGoogleLogging,ShutdownGoogleLogging}*"
    - "google::base::CheckOpMessageBuilder::*"
    - "spdlog::*"
    - "fmt::*"
    - "rapids_logger::*"
    - "ros::console::*"
    - "rcutils_{log,get_error,reset_error}*"
    - "g_{log,print,printerr,return_if_fail_warning,assertion_message*}"
    - "nvtx{Range,Mark,Name,Domain}*"
  - {library: PCL, function: ["pcl::{console,io}::*", "pcl::{PCD,PLY}{Reader,Writer}::*"], cpu-uses: all}

# These may keep what they are given, and call back on the caller's thread.
- cpu-uses: all
  system-only: true
  entries:
  - library: Files and formats
    function:
    - "{gz,deflate,inflate,compress,uncompress,crc32,adler32,ZSTD_,LZ4_,BZ2_}*"
    - "{png_,jpeg_,tj,TIFF,stbi_,FreeImage_,sf_}*"
    - "{H5,nc_,sqlite3_,xml,yaml_,cJSON_,curl_}*"
    - "{YAML,Json,tinyxml2,pugi,gflags,google::protobuf}::*"
    - "boost::{program_options,filesystem,system,chrono,archive}::*"
  - library: Numerics on the CPU
    function: ["{cblas_,LAPACKE_,fftw,gsl_,METIS_,numa_,hwloc_}*"]
