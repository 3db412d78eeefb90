#include "allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if !defined(__GLIBC__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define KEEP_ALLOCATOR
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define KEEP_ALLOCATOR
#endif
#endif

static atomic_bool is_counting;
static _Thread_local bool is_spared;
static _Atomic int64_t requests, blocks;
static int64_t first_refused, last_refused;

void refuse_requests(int64_t first, int64_t last) {
    first_refused = first;
    last_refused = last;
    requests = 0;
    is_counting = true;
}

void spare_this_thread(void) {
    is_spared = true;
}

int64_t stop_refusing(void) {
    is_counting = false;
    return requests;
}

int64_t live_blocks(void) {
    return blocks;
}

#ifdef KEEP_ALLOCATOR

bool allocator_is_replaced(void) {
    return false;
}

void print_refusal(void) {}

#else

#include <execinfo.h>
#include <malloc.h>

enum { MOST_FRAMES = 12 };
static void *frames[MOST_FRAMES];
static int frame_count;

bool allocator_is_replaced(void) {
    backtrace(frames, 1); /* Its first call allocates. */
    return true;
}

void print_refusal(void) {
    backtrace_symbols_fd(frames, frame_count, STDERR_FILENO);
}

static bool is_refused(void) {
    if (!is_counting || is_spared) {
        return false;
    }
    const int64_t request = requests++;
    if (request < first_refused || request > last_refused) {
        return false;
    }
    if (request == first_refused) {
        frame_count = backtrace(frames, MOST_FRAMES);
    }
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-*): the names are glibc's. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

#pragma GCC visibility push(default)

void *malloc(size_t size) {
    return is_refused() ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return is_refused() ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size) {
    if (block == NULL) {
        return malloc(size);
    }
    return is_refused() ? NULL : __libc_realloc(block, size > 0 ? size : 1);
}

void *memalign(size_t alignment, size_t size) {
    return is_refused() ? NULL : counted(__libc_memalign(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = memalign(alignment, size);
    return *block == NULL ? ENOMEM : 0;
}

void free(void *block) {
    blocks -= block != NULL;
    __libc_free(block);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    static __typeof__(pthread_create) *create;
    if (create == NULL) {
        const void *symbol = dlsym(RTLD_NEXT, "pthread_create");
        memcpy((void *)&create, (const void *)&symbol, sizeof create);
    }
    return is_refused() ? EAGAIN : create(thread, attributes, run, argument);
}

#pragma GCC visibility pop
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-*) */

#endif
