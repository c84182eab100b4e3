ocelli_tests(cuda_tests LABEL gpu LINK ocelli_cuda ocelli_conformance ocelli_pipeline opencv CUDA::cudart_static)
