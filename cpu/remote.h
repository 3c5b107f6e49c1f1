/* A guest as GDB's remote protocol knows it. */
#pragma once

#include "cpu/cpu.h"

/* Some bits of one of GDB's registers. */
typedef struct {
    const char *from; /* one of the guest's registers for each name in the row; NULL for the same names */
    uint16_t shift;   /* in the guest's register */
    uint16_t at;      /* in GDB's */
} RemotePart;

enum { REMOTE_PARTS = 3 };

/* A row of like registers. A part takes as many bits as both sides have, and a name that the guest lacks takes none. */
typedef struct {
    const char *names; /* with a space between each two */
    uint16_t bits;
    const char *type, *group; /* the group may be NULL */
    RemotePart parts[REMOTE_PARTS];
    uint64_t ones;        /* the bits that are always set */
    bool is_not_restored; /* after GDB has called a function */
} RemoteRegisters;

typedef struct {
    const char *name;
    const RemoteRegisters *rows; /* up to one with no names */
    const char *types;           /* XML, or NULL */
    uint64_t needs;              /* of Cpu.features */
} RemoteFeature;

enum { WINDOW_REGISTERS = 16, MOST_WINDOWS = 32 };

/* A register window, as it would be spilled. */
typedef struct {
    uint64_t address;
    unsigned size;
    uint64_t words[WINDOW_REGISTERS];
} WindowImage;

typedef struct GuestRemote {
    const char *architecture;
    const RemoteFeature *features; /* in the order of the `g` packet, up to one with no name */
    /* More names for the rows: registers of 64 bits that only a debugger sees, and the index of the first. */
    const char *hidden;
    unsigned first_hidden;
    const char *thread_pointer; /* the register from which a Linux program finds its thread-local storage */

    /* If set, lists the live windows, the current one last, and returns their number. */
    unsigned (*windows)(const Cpu *cpu, WindowImage images[MOST_WINDOWS]);
    unsigned first_in_window; /* the register that a window's first word holds */
    unsigned drop_windows;    /* a write to this index leaves only the current one live */
} GuestRemote;
