// targets: sparc32plus sparc64 i386 x86_64
// A thread that sees another's answer to its store must not then read back its own, older value.
#include "check.h"

#include <pthread.h>

enum { TURNS = 1000000 };

static volatile uint32_t question, answered, done, divisor = 3;

static void *answer(void *unused)
{
    while (!done) {
        uint32_t asked = question;

        if (asked && __sync_bool_compare_and_swap(&question, asked, 0))
            answered = asked;
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    uint32_t reordered = 0, delay = 1, by = divisor;

    require("pthread_create", pthread_create(&thread, NULL, answer, NULL), 0);
    for (uint32_t turn = 1; turn < TURNS; turn++) {
        question = turn;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) { /* time for the answer, with no branch or store */
            delay = ~delay / by;
            __asm__ volatile("" : "+r"(delay));
        }

        uint32_t seen = answered;
        reordered += (seen == turn) & (question == turn);
    }
    done = 1;
    pthread_join(thread, NULL);
    check("loads out of order", reordered, 0);
    return failed;
}
