#include <criterion/criterion.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mem/memory.h"

#define PAGE UINT64_C(8192)
#define AT UINT64_C(0x100000)

enum { RW = MEMORY_READ | MEMORY_WRITE, RX = MEMORY_READ | MEMORY_EXECUTE };

static Memory *memory;
static uint64_t heard_start, heard_end;
static int heard;

static void listen(void *context, uint64_t start, uint64_t end)
{
    (void)context;
    heard_start = start;
    heard_end = end;
    heard++;
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    (void)context;
    if (signal == SIGBUS && memory_pad(memory, info->si_addr))
        return;
    memory_recover(info->si_addr, signal == SIGBUS);
    abort();
}

static void create(void)
{
    memory = memory_create(32, PAGE);
    cr_assert(memory);
    memory_listen(memory, listen, NULL);
}

static void destroy(void)
{
    memory_destroy(memory);
}

static void catch_faults(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};

    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    memory_expect_faults(memory);
}

static int map(uint64_t start, uint64_t pages, unsigned access, int file, bool shared)
{
    Mapping mapping = {.start = start, .end = start + pages * PAGE, .access = access, .shared = shared};

    return memory_map(memory, &mapping, file);
}

/* The byte at an address, or -1. */
static int peek(uint64_t address)
{
    uint8_t byte;

    return memory_read(memory, address, &byte, 1) ? byte : -1;
}

static bool poke(uint64_t address, uint8_t byte)
{
    return memory_write(memory, address, &byte, 1);
}

static int file_ending_in_x(off_t size)
{
    int file = memfd_create("test", 0);

    cr_assert_eq(pwrite(file, "x", 1, size - 1), 1);
    return file;
}

static bool is_reserved(uint64_t address)
{
    void *pointer;
    unsigned char resident;

    return memory_pointer(memory, address, 1, 0, &pointer) && !mincore(pointer, 1, &resident);
}

TestSuite(memory, .init = create, .fini = destroy);

static void check_copies(void)
{
    char two[2] = {0};

    cr_assert_eq(map(AT, 1, RW, -1, false), 0);
    cr_assert_eq(map(AT + PAGE, 1, MEMORY_EXECUTE, -1, false), 0);
    cr_assert_eq(map(AT + 2 * PAGE, 1, 0, -1, false), 0);
    cr_expect(poke(AT, 7));
    cr_expect_eq(peek(AT), 7);
    cr_expect_eq(peek(AT + PAGE), 0);
    cr_expect_not(memory_write(memory, AT + PAGE - 1, two, 2));
    cr_expect_eq(peek(AT + 2 * PAGE), -1);
    cr_expect_eq(peek(0), -1);
    cr_expect_eq(peek(AT + (UINT64_C(1) << 32)), -1);
    cr_expect_not(memory_read(memory, UINT64_MAX, two, 2));
}

Test(memory, copies_obey_the_map_without_a_handler)
{
    check_copies();
}

Test(memory, copies_obey_the_map_with_a_handler)
{
    catch_faults();
    check_copies();
}

Test(memory, a_second_space_is_separate)
{
    Memory *other = memory_create(64, PAGE);
    uint8_t byte = 1;

    cr_assert_eq(memory_map(other, &(Mapping){.start = AT, .end = AT + PAGE, .access = RW}, -1), 0);
    cr_assert_eq(map(AT, 1, RW, -1, false), 0);
    cr_expect(memory_write(other, AT, &byte, 1));
    cr_expect_eq(peek(AT), 0);
    memory_destroy(other);
}

Test(memory, the_map_agrees_with_an_array_of_pages)
{
    enum { PAGES = 200, UNMAPPED = 8 };
    unsigned model[PAGES];
    unsigned seed = 1;

    for (int i = 0; i < PAGES; i++)
        model[i] = UNMAPPED;
    for (int step = 0; step < 3000; step++) {
        unsigned first = rand_r(&seed) % (PAGES - 8);
        unsigned count = 1 + rand_r(&seed) % 8;
        unsigned access = rand_r(&seed) % 4;
        unsigned kind = rand_r(&seed) % 3;
        uint64_t start = AT + first * PAGE;

        if (kind == 0)
            cr_assert_eq(map(start, count, access, -1, false), 0);
        else if (kind == 1)
            cr_assert_eq(memory_unmap(memory, start, start + count * PAGE), 0);
        else
            memory_protect(memory, start, start + count * PAGE, access);
        for (unsigned i = first; i < first + count && (kind != 2 || model[i] != UNMAPPED); i++)
            model[i] = kind == 1 ? UNMAPPED : access;

        uint64_t want = 0;
        uint64_t got = 0;

        for (unsigned i = 0, run = 0; i < PAGES; i++) {
            Mapping found;
            bool mapped = memory_find(memory, AT + i * PAGE, &found) && found.start <= AT + i * PAGE;
            bool joined = !mapped || i == 0 || (found.start < AT + i * PAGE) == (model[i - 1] == model[i]);

            if ((mapped ? found.access : UNMAPPED) != model[i] || !joined)
                cr_assert_fail("step %d, page %u", step, i);
            run = mapped ? 0 : run + 1;
            if (run >= count)
                want = AT + (i + 1 - count) * PAGE;
        }
        memory_find_free(memory, AT, AT + PAGES * PAGE, count * PAGE, &got);
        cr_assert_eq(got, want, "step %d", step);
    }
}

Test(memory, no_change_leaves_a_hole)
{
    int ends[2];

    cr_assert_eq(pipe(ends), 0);
    cr_assert_eq(map(AT, 3, RW, -1, false), 0);
    cr_assert(poke(AT, 1));
    cr_expect_lt(map(AT, 1, RW, ends[0], false), 0);
    cr_expect_eq(peek(AT), 1);
    cr_expect_eq(memory_unmap(memory, AT + PAGE, AT + 2 * PAGE), 0);
    cr_expect_eq(memory_move(memory, AT + 2 * PAGE, AT + 3 * PAGE, 2 * AT), 0);
    cr_expect(is_reserved(AT + PAGE) && is_reserved(AT + 2 * PAGE));
}

Test(memory, a_mapping_keeps_its_bytes_as_it_grows_and_moves)
{
    uint64_t at = AT;

    cr_assert_eq(map(at, 1, RW, -1, false), 0);
    for (uint64_t pages = 1; pages < 12; pages++, at += AT) {
        cr_assert(poke(at + pages * PAGE - 1, pages));
        cr_assert_eq(memory_move(memory, at, at + pages * PAGE, at + AT), 0);
        cr_assert_eq(memory_extend(memory, at + AT + pages * PAGE, at + AT + pages * PAGE, PAGE), 0);
        cr_assert_eq(peek(at), -1);
    }
    for (uint64_t page = 1; page < 12; page++)
        cr_expect_eq(peek(at + page * PAGE - 1), (int)page);
}

Test(memory, an_extension_shows_more_of_the_file)
{
    int file = file_ending_in_x(2 * PAGE);

    for (uint64_t at = AT; at <= 2 * AT; at += AT) {
        cr_assert_eq(map(at, 1, RW, file, at == AT), 0);
        cr_assert(poke(at + PAGE - 1, at / AT));
        cr_assert_eq(memory_extend(memory, at + PAGE, at + PAGE, PAGE), 0);
        cr_expect_eq(peek(at + PAGE - 1), (int)(at / AT));
        cr_expect_eq(peek(at + 2 * PAGE - 1), 'x');
    }
}

Test(memory, the_last_page_of_a_file_is_whole)
{
    int file = file_ending_in_x(100);

    catch_faults();
    for (uint64_t at = AT; at <= 2 * AT; at += AT) {
        cr_assert_eq(map(at, 2, RW, file, at == AT), 0);
        cr_expect_eq(peek(at + 99), 'x');
        cr_expect_eq(peek(at + PAGE - 1), 0);
        cr_expect_eq(peek(at + PAGE), -1);
        cr_expect_eq(peek(at + 2 * PAGE - 1), -1);
    }
    cr_assert_eq(pwrite(file, "y", 1, PAGE - 1), 1);
    memory_unpad(memory);
    cr_expect_eq(peek(AT + PAGE - 1), 'y');
}

Test(memory, the_listener_hears_of_code_after_the_outermost_unlock)
{
    cr_assert_eq(map(AT, 2, RW, -1, false), 0);
    cr_expect_eq(heard, 0);
    memory_lock(memory);
    cr_assert_eq(memory_protect(memory, AT, AT + PAGE, RX), 0);
    cr_expect_eq(heard, 0);
    memory_unlock(memory);
    cr_expect(heard == 1 && heard_start == AT && heard_end == AT + PAGE);
    cr_assert_eq(memory_advise(memory, AT, AT + 2 * PAGE, MADV_DONTNEED), 0);
    cr_assert_eq(memory_unmap(memory, AT, AT + 2 * PAGE), 0);
    cr_expect(heard == 3 && heard_start == AT && heard_end == AT + PAGE);
}

Test(memory, code_is_volatile_while_its_file_is_mapped_shared)
{
    int file = file_ending_in_x(PAGE);

    cr_expect_eq(memory_code(memory, AT), MEMORY_CODE_NONE);
    cr_assert_eq(map(AT, 1, RX, file, false), 0);
    cr_expect_eq(memory_code(memory, AT), MEMORY_CODE_FIXED);
    cr_assert_eq(map(2 * AT, 1, RW, file, true), 0);
    cr_expect(heard == 2 && heard_start == AT);
    cr_expect_eq(memory_code(memory, AT), MEMORY_CODE_VOLATILE);
    cr_assert_eq(map(2 * AT, 1, RX, -1, true), 0);
    cr_expect_eq(memory_code(memory, AT), MEMORY_CODE_FIXED);
    cr_expect_eq(memory_code(memory, 2 * AT), MEMORY_CODE_VOLATILE);
}

Test(memory, bad_ranges_are_refused)
{
    cr_expect_eq(map(AT + 4096, 1, RW, -1, false), -EINVAL);
    cr_expect_eq(map(AT, 0, RW, -1, false), -EINVAL);
    cr_expect_eq(map((UINT64_C(1) << 32) - PAGE, 2, RW, -1, false), -ENOMEM);
    cr_expect_eq(memory_protect(memory, AT, AT + PAGE, RW), -ENOMEM);
}
