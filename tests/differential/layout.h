/* The addresses that tests use, and the offsets in a State and a Wide. The sandbox's assembly includes this too. */
#pragma once

#define PAGE 4096

/* All else is unmapped, on the host and in the guest. */
#define CODE_ADDRESS 0x31570000
#define CODE_SIZE (16 * PAGE)
#define EXIT_ADDRESS 0x3a9d3000 /* one page: a program ends by jumping to one of the exits here */
#define EXIT_COUNT 3
#define EXIT_STRIDE 64
#define DATA_ADDRESS 0x24c65000 /* two writable pages, then a read-only one */
#define WRITABLE_SIZE (2 * PAGE)
#define DATA_SIZE (3 * PAGE)

#define STATE_R 832
#define STATE_RIP 960
#define STATE_FLAGS 968
#define STATE_FS_BASE 976
#define STATE_GS_BASE 984
#define STATE_SELECTORS 992
#define WIDE_HIGH 64
#define WIDE_MORE 576
