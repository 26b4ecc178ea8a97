cmake_minimum_required(VERSION 3.18...4.1)
project(tilmach_native LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

file(GLOB core_sources CONFIGURE_DEPENDS
     src/common/*.cc src/decoder/*.cc src/combiner/*.cc src/completion/*.cc
     src/evidence/*.cc src/recognizer/*.cc src/seq2seq/*.cc src/training/*.cc)
add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC src)
target_compile_options(core PRIVATE -Wall -Wextra)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
file(GLOB binding_sources CONFIGURE_DEPENDS src/python/*.cc)
nanobind_add_module(tilmach_native NOMINSIZE ${binding_sources})
target_link_libraries(tilmach_native PRIVATE core)
install(TARGETS tilmach_native LIBRARY DESTINATION .)
install(FILES tilmach_native.pyi DESTINATION .)
