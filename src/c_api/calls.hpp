// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What every function of tercet.h shares: its status, and the handles that are alive.

#include <tercet/tercet.h>

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <functional>
#include <memory>

namespace tercet::c_api {

/// The base of each opaque type.
struct Object {
  virtual ~Object() = default;
};

/// A solve that ended above its residual.
class NotConverged : public Error {
public:
  using Error::Error;
};

/// Runs a function's body with Kokkos started, fences, and turns an exception into a status.
int call(const char* function, const std::function<void(const ExecutionSpace&)>& body) noexcept;

/// Keeps an object until tercet_destroy or the end of Kokkos.
void keep(const void* handle, std::unique_ptr<Object> object);

/// Null unless the handle is alive.
Object* object_at(const void* handle);

template <class T>
T* non_null(const char* name, T* pointer) {
  require(pointer != nullptr, name, ": expected an address, got NULL");
  return pointer;
}

/// Makes a handle, and stores it in `*place`.
template <class T, class... Arguments>
void create(const char* name, T** place, Arguments&&... arguments) {
  non_null(name, place);
  auto object = std::make_unique<T>(std::forward<Arguments>(arguments)...);
  T* const handle = object.get();
  keep(handle, std::move(object));
  *place = handle;
}

template <class T>
T& find(const char* name, const T* handle) {
  T* const object = dynamic_cast<T*>(object_at(handle));
  require(object != nullptr, name, ": expected a live ", T::name, ", got ",
          handle == nullptr ? "NULL" : "another address");
  return *object;
}

} // namespace tercet::c_api
