/* CMocka, with assertions for statuses and real numbers. */
#ifndef MARKOV_TESTS_CHECK_H
#define MARKOV_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <markov/markov.h>

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

/** Declares a zeroed struct with its `struct_size` set. */
#define SIZED(type, name) type name = {.struct_size = sizeof(type)}

/** Names the case in hand, for any failure that follows in this test. */
void describe_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Hands this thread's failures to `handler`, which does not return, in place of CMocka. */
typedef void (*failure_handler)(const char *file, int line, const char *message);
void divert_failures(failure_handler handler);

/** Fails the test with a printf message and the case in hand. */
#define fail_because(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)

/** Asserts `condition`; the other arguments are a printf message. */
#define assert_that(condition, ...) ((condition) ? (void)0 : fail_because(__VA_ARGS__))

/** Asserts that a call succeeds, and shows the library's message if it does not. */
#define assert_ok(call) check_status(__FILE__, __LINE__, (call), MARKOV_OK, NULL)

/** assert_fails(call, status, text...): the call returns `status`, with each text in its message.
 */
#define assert_fails(call, ...) check_status(__FILE__, __LINE__, (call), __VA_ARGS__, NULL)

/** assert_invalid(call, text...) is assert_fails() with MARKOV_ERROR_INVALID_ARGUMENT. */
#define assert_invalid(call, ...) assert_fails(call, MARKOV_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

/** Asserts is_near(). */
#define assert_near(actual, expected, tolerance)                                                   \
    check_near(__FILE__, __LINE__, #actual, (actual), (expected), (tolerance))

/** Asserts is_near() for each of `count` doubles. */
#define assert_all_near(actual, expected, count, tolerance)                                        \
    check_all_near(__FILE__, __LINE__, #actual, (actual), (expected), (count), (tolerance))

/** The tolerance is absolute. An infinity is near only itself, and NaN only NaN. */
bool is_near(double actual, double expected, double tolerance);

/** Zeroed memory for `count` elements, never NULL, to be given to free(). */
#define ALLOCATE(type, count) ((type *)allocate_zeroed((count), sizeof(type)))

void *allocate_zeroed(int64_t count, size_t size) __attribute__((returns_nonnull));
void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((noreturn, format(printf, 3, 4)));
void check_status(const char *file, int line, markov_status actual, int expected, ...);
void check_near(const char *file, int line, const char *name, double actual, double expected,
                double tolerance);
void check_all_near(const char *file, int line, const char *name, const double *actual,
                    const double *expected, int64_t count, double tolerance);

#endif
