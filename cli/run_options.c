#include "cli/run_options.h"

#include <stdio.h>

const char run_usage[] =
    "Usage: tercet run [OPTION...] PROGRAM [ARGUMENT...]\n"
    "       tercet run --board leon3 [OPTION...] IMAGE\n"
    "       tercet run --global X[,Y,Z] [OPTION...] (KERNEL.o | KERNEL.cl | SHADER.o)\n"
    "Runs a Linux program for sparc, sparc32plus, sparc64, i386 or x86_64, with your own rights,\n"
    "a bare-metal image on a LEON3 board, or a kernel or shader for the R600 family.\n\n"
    "  --engine NAME   auto (the default), interp, jit or lockstep\n"
    "  --cpu NAME      the processor model; the default is max\n"
    "  -L DIR          look for the guest's loader, libraries and other files in DIR first\n"
    "  -E VAR=VALUE    set a variable in the guest's environment\n"
    "  -0 NAME         pass NAME as the guest's argv[0]\n"
    "  --check         report findings: code that runs but breaks a rule\n"
    "  --strace        print each system call\n"
    "  --trace[=FILE]  print each instruction, with the registers that it changed\n"
    "  --stats         print counts and speed at the end\n"
    "  --limit N       stop after N instructions\n"
    "  --gdb WHERE     wait for GDB at a port of loopback, or at the path of a Unix socket\n"
    "  --perf-map      name generated code in /tmp/perf-PID.map\n\n"
    "A board takes --engine, --trace, --stats, --limit, --gdb, --perf-map, --screenshot, --display and:\n"
    "  --board NAME          the board, which is leon3; its UART is the standard input and output\n"
    "  --windows N           the number of register windows, from 2 to 32; the default is 8\n"
    "  --ram MIB             the size of the RAM, up to 1024; the default is 128\n"
    "  --load ADDRESS        where a raw image goes and starts; the default is the PROM, at 0\n\n"
    "Kernels and shaders take --engine, --cpu (the chip), --check, --trace, --stats, --limit and:\n"
    "  --kernel NAME         which function of the file to run\n"
    "  --global X[,Y,Z]      the number of work-items, pixels or vertices\n"
    "  --screenshot FILE     save the pixels, or the first out: buffer, as PNG\n"
    "  --display             show that picture in a window, until Escape closes it\n\n"
    "Kernels:\n"
    "  --local X[,Y,Z]       the size of a work-group\n"
    "  --offset X[,Y,Z]      the first global id\n"
    "  --size WIDTH,HEIGHT   of the picture, if not that of --global\n"
    "  --build-options TEXT  OpenCL's options for a .cl file, such as -DN=4\n"
    "  --arg SPEC            the next argument; a type is u8 to u64, i8 to i64, f16, f32 or OpenCL's name\n"
    "      i32:5  f32:1,2,3,4                      a scalar; a vector\n"
    "      in:f32:1,2,3  in:u8:from=FILE           a buffer with contents\n"
    "      out:f32x64  out:f32:1,2,3               a buffer that is printed afterwards\n"
    "      out:u8x64:to=FILE                       a buffer that is saved afterwards\n"
    "      local:256  local:f32x64  null           local memory; a null pointer\n\n"
    "Shaders, where a vector V is [TYPE:]X,Y,Z,W:\n"
    "  --input V[/V[/V]]     the next input of pixels: at the top left, and its change across and down\n"
    "  --input V/V...        the next attribute of vertices: one for each, or from=FILE\n"
    "  --constant [BUFFER:][INDEX=]V[/V...]\n"
    "  --texture [UNIT=]FILE.png[,linear][,repeat]\n"
    "  --target N            the colour export that makes the picture\n\n"
    "It ends as the guest ends, or with status 125 if it cannot go on.\n";

const struct option run_options[] = {
    {"engine", required_argument, NULL, OPTION_ENGINE},
    {"cpu", required_argument, NULL, OPTION_CPU},
    {"check", no_argument, NULL, OPTION_CHECK},
    {"strace", no_argument, NULL, OPTION_STRACE},
    {"trace", optional_argument, NULL, OPTION_TRACE},
    {"stats", no_argument, NULL, OPTION_STATS},
    {"limit", required_argument, NULL, OPTION_LIMIT},
    {"perf-map", no_argument, NULL, OPTION_PERF_MAP},
    {"gdb", required_argument, NULL, OPTION_GDB},
    {"board", required_argument, NULL, OPTION_BOARD},
    {"windows", required_argument, NULL, OPTION_WINDOWS},
    {"ram", required_argument, NULL, OPTION_RAM},
    {"load", required_argument, NULL, OPTION_LOAD},
    {"kernel", required_argument, NULL, OPTION_KERNEL},
    {"global", required_argument, NULL, OPTION_GLOBAL},
    {"local", required_argument, NULL, OPTION_LOCAL},
    {"offset", required_argument, NULL, OPTION_OFFSET},
    {"arg", required_argument, NULL, OPTION_ARG},
    {"build-options", required_argument, NULL, OPTION_BUILD},
    {"screenshot", required_argument, NULL, OPTION_SCREENSHOT},
    {"display", no_argument, NULL, OPTION_DISPLAY},
    {"size", required_argument, NULL, OPTION_SIZE},
    {"input", required_argument, NULL, OPTION_INPUT},
    {"constant", required_argument, NULL, OPTION_CONSTANT},
    {"texture", required_argument, NULL, OPTION_TEXTURE},
    {"target", required_argument, NULL, OPTION_TARGET},
    {"help", no_argument, NULL, 'h'},
    /* How a guest's execve passes descriptors and limits on. */
    {"program-fd", required_argument, NULL, OPTION_PROGRAM_FD},
    {"messages-fd", required_argument, NULL, OPTION_MESSAGES_FD},
    {"kept-limits", required_argument, NULL, OPTION_KEPT_LIMITS},
    {0},
};

const char *run_option_name(int id)
{
    static char name[32];

    snprintf(name, sizeof name, "-%c", id);
    for (const struct option *option = run_options; option->name; option++)
        if (option->val == id)
            snprintf(name, sizeof name, "--%s", option->name);
    return name;
}
