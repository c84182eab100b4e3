ocelli_tests(cuda_tests LABEL gpu
  LINK ocelli_cuda ocelli_cpu ocelli_conformance ocelli_synthetic opencv PkgConfig::gstreamer CUDA::cudart_static)
