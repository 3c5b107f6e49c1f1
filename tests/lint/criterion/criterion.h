/* Criterion as clang-tidy sees it. Each real assertion has six ways through its own reporting, which use up the
 * analyser's budget before it gets far into a test. This one evaluates the same arguments, and has two. */
#pragma once

#include_next <criterion/criterion.h>

__attribute__((format(printf, 1, 2))) void report_failure(const char *format, ...);

#undef cr_assert_impl
#define cr_assert_impl(fail, condition, unused, kind, details, ...) \
    do {                                                            \
        if (!(condition)) {                                         \
            report_failure("failed: " __VA_ARGS__);                 \
            fail();                                                 \
        }                                                           \
    } while (0)
