# umguard_describe(NAME [PREFIX...]) builds builtin/NAME.yaml into the tool.
# Every function in the file starts with one of the prefixes, so that it is
# parsed only for a program that has such a name.
function(umguard_describe name)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/builtin/${name}.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  list(JOIN ARGN " " prefixes)
  set(literals "${literals}{\"${name}\", \"${prefixes}\", R\"yaml(${text})yaml\"},\n"
      PARENT_SCOPE)
endfunction()

# The first file that describes a function decides.
umguard_describe(cublas cublas)
umguard_describe(cufft cufft)
umguard_describe(curand curand)
umguard_describe(cusolver cusolver)
umguard_describe(cusparse cusparse)
umguard_describe(cudnn cudnn)
umguard_describe(cupti cupti)
umguard_describe(cutensor cutensor)
umguard_describe(nccl nccl)
umguard_describe(npp npp)
umguard_describe(nvjpeg nvjpeg)
umguard_describe(optix optix)
umguard_describe(vpi vpi)
umguard_describe(tensorrt nvinfer1:: nvonnxparser:: createInfer createNvOnnx
                 getInfer getPluginRegistry getBuilderPlugin initLibNvInfer)
umguard_describe(opencv cv::)
umguard_describe(mpi MPI_)
umguard_describe(frameworks Kokkos:: amrex:: rmm:: umpire::)
umguard_describe(host-libraries gl egl google:: spdlog:: fmt:: rapids_logger::
                 ros:: rcutils_ g_ nv pcl:: gz deflate inflate compress uncompress
                 crc32 adler32 ZSTD_ LZ4_ BZ2_ png_ jpeg_ tj TIFF stbi_ FreeImage_
                 sf_ H5 nc_ sqlite3_ xml yaml_ cJSON_ curl_ YAML:: Json::
                 tinyxml2:: pugi:: gflags:: boost:: cblas_ LAPACKE_ fftw gsl_
                 METIS_ numa_ hwloc_)
umguard_describe(hosts Py _Py _typeobject:: pybind11:: gst_ g_ _G ros:: rclcpp
                 tf2 message_filters:: image_transport::)
umguard_describe(thrust thrust:: cub::)
umguard_describe(cuda-memory cu)
umguard_describe(cuda-execution cu __cuda <<<)
umguard_describe(cuda-devices cu)
umguard_describe(cuda-other cu __cuda)
umguard_describe(openmp __kmpc_ omp_)
umguard_describe(testing testing:: Catch::)
umguard_describe(threads pthread_ sem_ std::)
umguard_describe(cxx std:: __cxa_ __dynamic_cast operator)
umguard_describe(libc)
umguard_describe(windows _ Acquire Close Create Delete Enter Exit Free Get
                 Initialize Leave Load Output Query Re Set Sleep Switch System
                 Try Virtual Wait Wake Write fopen_s fprintf_s fread_s gmtime_s
                 localtime_s memcpy_s memmove_s printf_s sprintf_s strcat_s
                 strcpy_s strncpy_s timeGetTime vsnprintf_s vsprintf_s)
file(CONFIGURE OUTPUT BuiltinFiles.inc CONTENT "@literals@" @ONLY)

add_library(umguard_libraries STATIC Builtin.cpp Catalog.cpp Description.cpp
            Fit.cpp Schema.cpp Signature.cpp Symbols.cpp)
target_include_directories(umguard_libraries PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(umguard_libraries PUBLIC umguard_ir umguard_ownership
                                               umguard_llvm)
