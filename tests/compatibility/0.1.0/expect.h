/* These programs stay as they were released, so they share no code with the other tests. */
#ifndef MARKOV_TESTS_EXPECT_H
#define MARKOV_TESTS_EXPECT_H

#include <markov/markov.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof *(array)))
#define VECTOR(array) markov_vector(array, MARKOV_FLOAT64, COUNT(array))

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: expected %s\nThe last error: %s\n", __FILE__,          \
                            __LINE__, #condition, markov_last_error()),                            \
                    exit(1)))
#define EXPECT_OK(call) EXPECT((call) == MARKOV_OK)
#define EXPECT_NEAR(actual, expected) EXPECT(fabs((actual) - (expected)) <= 1e-9)

#endif
