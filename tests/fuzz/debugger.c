/* Lines for the debugger: commands and expressions for its console, or packets for its GDB server. The first byte
 * chooses which, and the second what is debugged. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "debugger/gdb/server.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/patient.h"

enum { HEADER_SIZE = 2 };

/* seeds.py builds these. After them come its image for the board, and an R600 snippet. */
static const char *const programs[] = {"sparc", "sparc32plus", "sparc64", "i386", "x86_64"};
static const char shader[] = "ADD T0.X, T1.X, 1.0 || MOV T0.Y, 7; ALU_PUSH_BEFORE; PRED_SETGT _, T0.X, 0.5 UPDATE_EXEC;"
                             "LDS_WRITE 0, T0.X; POP; EXPORT_DONE PIXEL[0], T0.XYZ1";

enum { BOARD = sizeof programs / sizeof *programs, SHADER };

static bool choose_patient(Patient *patient, unsigned choice)
{
    switch (choice) {
    case BOARD: patient_of_board(patient, "leon3"); return true;
    case SHADER: return patient_of_assembly(patient, "evergreen", shader);
    default: return patient_of_program(patient, programs[choice]);
    }
}

/* Each line becomes a packet with the right checksum. One that starts with ! is sent as it is. */
static void send_packets(int connection, const char *line, const char *end)
{
    FILE *out = surely(fdopen(dup(connection), "w"));

    for (const char *next; line < end; line = next + 1) {
        bool is_raw = *line == '!';
        uint8_t sum = 0;

        next = memchr(line, '\n', end - line) ?: end;
        for (const char *c = line; c < next; c++)
            sum += *c;
        fputs(is_raw ? "" : "$", out);
        fwrite(line, 1, next - line, out);
        if (!is_raw)
            fprintf(out, "#%02x", sum);
    }
    fclose(out);
}

/* The socket does not block, so the server drops the replies that do not fit, and ends with the input. */
static void serve(Patient *patient, const char *packets, size_t size)
{
    char error[CONSOLE_ERROR_SIZE];
    Debugger *debugger = debugger_create(surely(patient->debuggee.start(patient, false, error)), &(DebuggerOptions){0});
    TargetEvent ending;
    int ends[2];

    REQUIRE(debugger && socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "no server: %m");
    send_packets(ends[0], packets, packets + size);
    gdb_serve(debugger, ends[1], &ending);
    close(ends[0]);
    close(ends[1]);
    debugger_destroy(debugger);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < HEADER_SIZE)
        return 0;

    const bool is_for_gdb = data[0] % 2;
    char *text = surely(strndup((const char *)data + HEADER_SIZE, size - HEADER_SIZE));
    Patient patient = {0};

    REQUIRE(choose_patient(&patient, data[1] % (SHADER + !is_for_gdb)),
            "there is nothing to debug; scripts/fuzz prepares it");
    if (is_for_gdb)
        serve(&patient, (const char *)data + HEADER_SIZE, size - HEADER_SIZE);
    else
        patient_examine(&patient, text);
    patient_free(&patient);
    free(text);
    return 0;
}
