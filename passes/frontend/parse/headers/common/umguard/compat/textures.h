// Texture and surface references, which CUDA 12 removed. Fetches have no
// bodies, so a kernel that makes one has an unknown footprint.

#pragma once

#if CUDART_VERSION >= 12000
struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  int sRGB;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};
struct surfaceReference {
  cudaChannelFormatDesc channelDesc;
};

template <class T, int = 1, cudaTextureReadMode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
};
template <class T, int = 1>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {
};

#define UMGUARD_HOST_CALL(Name)                                                \
  template <class... Arguments> cudaError_t Name(const Arguments &...) {       \
    return cudaSuccess;                                                        \
  }
UMGUARD_HOST_CALL(cudaBindTexture)
UMGUARD_HOST_CALL(cudaBindTexture2D)
UMGUARD_HOST_CALL(cudaBindTextureToArray)
UMGUARD_HOST_CALL(cudaBindTextureToMipmappedArray)
UMGUARD_HOST_CALL(cudaBindSurfaceToArray)
UMGUARD_HOST_CALL(cudaUnbindTexture)
UMGUARD_HOST_CALL(cudaGetTextureAlignmentOffset)
#undef UMGUARD_HOST_CALL

namespace __umguard {
template <class T, cudaTextureReadMode> struct Texel {
  typedef T Type;
};
template <class T> auto normalized(T *__p) -> decltype(__p->w, float4());
template <class T> auto normalized(const T *__p) -> decltype(__p->y, float2());
float normalized(...);
template <class T> struct Texel<T, cudaReadModeNormalizedFloat> {
  typedef decltype(normalized((T *)0)) Type;
};
} // namespace __umguard

#define UMGUARD_FETCH(Name)                                                    \
  template <class T, int Kind, cudaTextureReadMode Mode, class... Position>    \
  __device__ typename __umguard::Texel<T, Mode>::Type Name(                    \
      texture<T, Kind, Mode>, Position...);
UMGUARD_FETCH(tex1Dfetch)
UMGUARD_FETCH(tex1D)
UMGUARD_FETCH(tex2D)
UMGUARD_FETCH(tex3D)
UMGUARD_FETCH(tex1DLayered)
UMGUARD_FETCH(tex2DLayered)
UMGUARD_FETCH(texCubemap)
UMGUARD_FETCH(tex2DLod)
#undef UMGUARD_FETCH

#define UMGUARD_SURFACE_CALL(Name)                                             \
  template <class T, int Kind, class... Position>                              \
  __device__ void Name(T, surface<void, Kind>, Position...);
UMGUARD_SURFACE_CALL(surf1Dread)
UMGUARD_SURFACE_CALL(surf2Dread)
UMGUARD_SURFACE_CALL(surf3Dread)
UMGUARD_SURFACE_CALL(surf1Dwrite)
UMGUARD_SURFACE_CALL(surf2Dwrite)
UMGUARD_SURFACE_CALL(surf3Dwrite)
#undef UMGUARD_SURFACE_CALL
#endif
