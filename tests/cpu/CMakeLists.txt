ocelli_tests(cpu_tests LABEL unit LINK ocelli_cpu ocelli_conformance PkgConfig::highway)
