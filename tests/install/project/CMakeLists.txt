cmake_minimum_required(VERSION 3.20)
project(user CXX)
find_package(mockgpu 0.2 REQUIRED)

add_executable(matmul)
mockgpu_target_cuda_sources(matmul ${EXAMPLES}/matmul.cu OPTIONS -O2)

enable_testing()
add_test(NAME matmul COMMAND mockgpu::cli run --gpus 2 $<TARGET_FILE:matmul>)
