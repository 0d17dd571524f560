// Stands for a library of NVIDIA's. Each routine makes the launch it is given.

#define ROUTINE(Name)                                                          \
  void Name(void (*Launch)(void)) { Launch(); }

ROUTINE(cublasSgemm_v2)
ROUTINE(cublasSgemmStridedBatched)
ROUTINE(cublasSgemmBatched)
