#pragma once

#include <pthread.h>

#include <new>

namespace markov {

/// This thread's own T, made on first use and destroyed as the thread ends; null if there is no
/// memory for it. A thread_local with a destructor would make glibc end the process instead.
template <class T>
T *per_thread() noexcept {
    static pthread_key_t key;
    static const bool has_key =
        pthread_key_create(&key, [](void *value) { delete static_cast<T *>(value); }) == 0;
    if (!has_key)
        return nullptr;
    if (void *const existing = pthread_getspecific(key))
        return static_cast<T *>(existing);
    T *const made = new (std::nothrow) T;
    if (pthread_setspecific(key, made) == 0)
        return made;
    delete made;
    return nullptr;
}

} // namespace markov
