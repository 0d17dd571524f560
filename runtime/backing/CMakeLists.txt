add_library(umguard_backing STATIC Heap.cpp HostMemory.cpp Mapped.cpp Native.cpp
            Pager.cpp ServiceThread.cpp Twin.cpp)
target_link_libraries(umguard_backing PUBLIC umguard_driver umguard_support
                      Threads::Threads)
