/* The server for GDB's remote protocol. */
#pragma once

#include "debugger/debugger.h"

typedef enum {
    GDB_ENDED,  /* the program has, and the event says how */
    GDB_KILLED, /* at GDB's request */
    GDB_DETACHED,
    GDB_DROPPED, /* the connection has ended with none of those */
} GdbOutcome;

/* Serves one connection, which stays open. It leaves the program stopped, with no breakpoint. The guest must have a
 * Guest.remote. */
GdbOutcome gdb_serve(Debugger *debugger, int connection, TargetEvent *event);
