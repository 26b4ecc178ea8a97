// What the files that define the Python module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "common/types.h"

namespace tilmach::python {

namespace nb = nanobind;
using namespace nb::literals;

using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using Vector = nb::ndarray<T, nb::numpy, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <class T, nb::ssize_t Columns = -1>
using Matrix = nb::ndarray<T, nb::numpy, nb::shape<-1, Columns>, nb::c_contig, nb::device::cpu>;

using Indexes = Vector<const std::uint32_t>;
using Floats = Vector<const float>;

// A matrix of 32-bit fields, with one struct in each row.
template <class Record>
using Records =
    Matrix<std::conditional_t<std::is_const_v<Record>, const std::uint32_t, std::uint32_t>,
           sizeof(Record) / sizeof(std::uint32_t)>;

// An array's memory as elements of T. It must outlive the span.
template <class T, class Array>
std::span<T> view_as(const Array& array) {
  if (array.size() == 0) return {};
  check_argument(reinterpret_cast<std::uintptr_t>(array.data()) % alignof(T) == 0,
                 "array is misaligned");
  return {reinterpret_cast<T*>(array.data()), array.nbytes() / sizeof(T)};
}

template <class Array>
auto view(const Array& array) {
  return view_as<std::remove_pointer_t<decltype(array.data())>>(array);
}

template <class T>
std::vector<T> to_vector(std::span<const T> values) {
  return {values.begin(), values.end()};
}

// Hands a vector's memory to NumPy.
template <class Array, class T>
Array to_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto* owned = new std::vector<T>(std::move(values));
  nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return {reinterpret_cast<typename Array::Scalar*>(owned->data()), shape, owner};
}

template <class Record>
Records<Record> to_records(std::vector<Record> records) {
  const std::size_t rows = records.size();
  return to_array<Records<Record>>(std::move(records),
                                   {rows, sizeof(Record) / sizeof(std::uint32_t)});
}

void bind_language_models(nb::module_& module);
void bind_decoder(nb::module_& module);
void bind_combiner(nb::module_& module);
void bind_completion(nb::module_& module);
void bind_evidence(nb::module_& module);
void bind_recognizer(nb::module_& module);
void bind_seq2seq(nb::module_& module);
void bind_training(nb::module_& module);

}  // namespace tilmach::python
