// Reading the caller's arguments, and filling the caller's structs.
#pragma once

#include "capi/guard.hpp"
#include "capi/outputs.hpp"
#include "engine/handles.hpp"

#include <algorithm>

namespace markov {

template <class T>
T &required(T *pointer, std::string_view name) {
    if (pointer == nullptr)
        reject(name, " is NULL");
    return *pointer;
}

/// NULL reads as empty.
inline std::string_view optional_text(const char *value) {
    return value != nullptr ? value : "";
}

inline std::string read_path(const char *path) {
    if (required(path, "path") == '\0')
        reject("path is empty");
    return path;
}

/// Returns a struct's size, and refuses one that no release can have given it.
std::size_t checked_struct_size(const void *object, std::string_view name);

/// Refuses a struct from a newer release that uses a field beyond `known` bytes.
void require_zero_tail(const void *object, std::size_t known, std::string_view name);

/// Reads a struct of any release. The fields that it lacks, or all if it is NULL, are zero.
template <class Struct>
Struct read_struct(const Struct *given, std::string_view name) {
    Struct whole{};
    if (given != nullptr) {
        std::memcpy(&whole, given, std::min(checked_struct_size(given, name), sizeof whole));
        require_zero_tail(given, sizeof whole, name);
    }
    return whole;
}

/// A struct that the call fills, checked before the work begins. It may be NULL.
template <class Struct>
class StructOutput {
public:
    StructOutput(Struct *target, std::string_view name)
        : target_(target), size_(target != nullptr ? checked_struct_size(target, name) : 0) {}

    bool is_wanted() const { return target_ != nullptr; }

    /// Writes the fields that the caller's release has.
    void write(Struct value) const {
        value.struct_size = size_;
        if (is_wanted())
            std::memcpy(target_, &value, std::min(size_, sizeof value));
    }

private:
    Struct *target_;
    std::size_t size_;
};

/// Fills a zeroed char array, cutting the text short if it must.
template <class Field>
void copy_text(Field &field, std::string_view value) {
    value.copy(field, sizeof field - 1);
}

inline Workers workers_of(const std::shared_ptr<Engine> &engine) {
    return Workers(std::shared_ptr<ThreadPool>(engine, &engine->pool()));
}

/// NULL means a single process.
inline const Executor &executor_of(const markov_executor *handle) {
    return handle != nullptr ? *handle->executor : Executor::single();
}

void write_report(const StructOutput<markov_report> &report, const Context &context,
                  const Trace &trace);

/// `what` is "parameter" or "prior".
GivenParameters read_parameters(const markov_parameter *parameters, Index count,
                                std::string_view what = "parameter");

/// `what` is "column" or "symbol".
std::vector<std::string> read_names(const char *const *names, Index count, std::string_view what);

/// The data behind a handle, or the caller's arrays: read in place with `borrow`, else copied.
std::shared_ptr<const Resident<Data>> read_observations(const markov_observations *observations,
                                                        const Workers &workers, bool borrow = true);

} // namespace markov
