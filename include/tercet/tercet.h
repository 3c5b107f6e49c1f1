/* libtercet runs machine code for SPARC, x86 and R600, and says exactly what it did.
 *
 *     TcMachine *machine = tc_create(tc_arch("sparc"), NULL);
 *     tc_load_snippet(machine, "\x90\x02\x20\x05", 4);    // add %o0, 5, %o0
 *     tc_set(machine, "o0", 2);
 *     TcStop stop = tc_run(machine, 1000);                // stop.reason is TC_STOP_END
 *     tc_get(machine, "o0", &result);                     // result is 7
 *
 * The library installs no signal handler, never prints or exits, and leaves the host's float state as it found it.
 * Guest code makes no system call and reaches only the memory that was mapped for it. Machines share nothing, so each
 * may run on its own thread. One machine is for one thread at a time, except for tc_stop. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TC_API __attribute__((visibility("default")))

enum { TC_TEXT_SIZE = 512 };

/* Such as "0.1.0". */
TC_API const char *tc_version(void);

/* ---- Architectures. They are constant, and live as long as the process. ---- */

typedef struct TcArch TcArch;

/* sparc, sparc32plus, sparc64, i386, x86_64, r600, r700, evergreen or cayman, in any case, or an alias such as
 * amd64 or sparcv9; otherwise NULL. */
TC_API const TcArch *tc_arch(const char *name);
/* Each of them in turn, and then NULL. */
TC_API const TcArch *tc_arch_at(unsigned index);
TC_API const char *tc_arch_name(const TcArch *arch);
TC_API unsigned tc_address_bits(const TcArch *arch);
/* Every instruction's length and address is a multiple of this. */
TC_API unsigned tc_code_unit(const TcArch *arch);
TC_API bool tc_is_big_endian(const TcArch *arch);
/* The name of each processor model in turn, and then NULL. The first is the default, which has every feature. */
TC_API const char *tc_model_at(const TcArch *arch, unsigned index);
/* Each name that TcStop.trap can have in turn, and then NULL. */
TC_API const char *tc_trap_at(const TcArch *arch, unsigned index);

/* ---- Machines ---- */

typedef struct TcMachine TcMachine;

/* All four give the same results. */
typedef enum {
    TC_ENGINE_AUTO,     /* interprets cold code and compiles hot code */
    TC_ENGINE_INTERP,   /* only interprets */
    TC_ENGINE_JIT,      /* compiles everything at first sight */
    TC_ENGINE_LOCKSTEP, /* checks compiled code against the interpreter */
} TcEngine;

typedef struct {
    const char *model; /* NULL for the default */
    TcEngine engine;
} TcOptions;

/* A machine with no memory, and its registers as after a reset. `options` may be NULL. Returns NULL with errno set:
 * EINVAL if `arch` is NULL or the model or engine is unknown, or ENOMEM. */
TC_API TcMachine *tc_create(const TcArch *arch, const TcOptions *options);
/* Accepts NULL. Not for use in a hook. */
TC_API void tc_destroy(TcMachine *machine);
TC_API const TcArch *tc_machine_arch(const TcMachine *machine);

/* A call that fails changes nothing, except that a restore or a load may stop half way for want of host memory. */
typedef enum {
    TC_OK,
    TC_ERROR_ARGUMENT, /* such as an unknown register, or a value that does not fit */
    TC_ERROR_UNMAPPED, /* part of the range is not memory */
    TC_ERROR_MAPPED,   /* part of the range is mapped already */
    TC_ERROR_RUNNING,  /* a hook or a device may not make this call */
    TC_ERROR_MEMORY,   /* the host has run out of it */
} TcStatus;

/* A sentence on the last call that failed, such as "x86_64 has no register 'rxa'; did you mean 'rax'?". */
TC_API const char *tc_error(const TcMachine *machine);

/* ---- Memory. Mappings are whole pages, anywhere in the address space. ---- */

enum { TC_PAGE_SIZE = 4096 };
enum { TC_READ = 1 << 0, TC_WRITE = 1 << 1, TC_EXECUTE = 1 << 2, TC_ALL = TC_READ | TC_WRITE | TC_EXECUTE };

/* The memory is zeroed, and costs the host little until it is touched. What can be written can also be read. */
TC_API TcStatus tc_map(TcMachine *machine, uint64_t address, uint64_t size, unsigned access);
/* Skips whatever part is not mapped. */
TC_API TcStatus tc_unmap(TcMachine *machine, uint64_t address, uint64_t size);
/* Not for devices. */
TC_API TcStatus tc_protect(TcMachine *machine, uint64_t address, uint64_t size, unsigned access);

/* Each load or store of the guest's calls one of these once, with 1, 2, 4 or 8 bytes as a number in the guest's byte
 * order. A wider access comes in pieces, lowest first. A callback that is NULL or returns false makes the access fault.
 * It may read registers, which are as before the instruction, use memory, and call tc_stop. Atomic accesses, window
 * spills and xsave fault on a device. */
typedef struct {
    bool (*read)(TcMachine *machine, uint64_t offset, unsigned size, uint64_t *value, void *context);
    bool (*write)(TcMachine *machine, uint64_t offset, unsigned size, uint64_t value, void *context);
    void *context;
} TcDevice;

TC_API TcStatus tc_map_device(TcMachine *machine, uint64_t address, uint64_t size, const TcDevice *device);

typedef struct {
    uint64_t address, size;
    unsigned access;
    bool is_device;
} TcMapping;

/* Finds the mapping that holds an address, or else the next one above it. */
TC_API bool tc_find_mapping(TcMachine *machine, uint64_t address, TcMapping *mapping);

/* These ignore protection, and do not reach devices. Code that is written takes effect at once. */
TC_API TcStatus tc_read(TcMachine *machine, uint64_t address, void *bytes, size_t size);
TC_API TcStatus tc_write(TcMachine *machine, uint64_t address, const void *bytes, size_t size);

/* ---- Registers. Each has a number, which holds for every machine of its architecture. ---- */

typedef enum {
    TC_REGISTER_INTEGER,
    TC_REGISTER_FLOAT, /* one number of 32, 64, 80 or 128 bits */
    TC_REGISTER_STATUS,
    TC_REGISTER_PC, /* SPARC's npc too */
    TC_REGISTER_VECTOR,
    TC_REGISTER_MASK, /* a bit for each lane of a vector */
} TcRegisterKind;

enum { TC_REGISTER_SIZE = 256 }; /* in bytes: no register is larger */

/* The whole registers come first, and hold the state once over. The rest are views of them, such as al, zf, xmm0 and
 * SPARC's d0. Writing a view changes only its own bits. */
typedef struct {
    const char *name;
    unsigned bits;
    unsigned lane_bits; /* of a vector that has a lane for each work-item; otherwise 0 */
    TcRegisterKind kind;
    bool is_view;
    int whole;     /* the first whole register that it lies in; -1 where that varies, as for mm0 */
    unsigned span; /* how many whole registers it lies in */
} TcRegister;

TC_API int tc_register_count(const TcArch *arch);
/* The name is NULL if there is no such number. */
TC_API TcRegister tc_register(const TcArch *arch, int number);
/* Takes any letter case, with or without % or $. "pc" and "sp" serve everywhere. Returns -1 if there is none. */
TC_API int tc_find_register(const TcArch *arch, const char *name);

enum {
    TC_ROLE_DATA = 1 << 0,      /* a general, float or vector register, or a condition code: it controls nothing */
    TC_ROLE_RESULT = 1 << 1,    /* a function may leave its result there */
    TC_ROLE_PRESERVED = 1 << 2, /* a function must leave it as it was */
};

/* No two registers that overlap have the same role. */
TC_API unsigned tc_register_roles(const TcArch *arch, int number);

/* A value is (bits + 7) / 8 bytes, least significant first. Bits that the processor fixes stay as they are. Writing
 * the pc cancels a pending delayed branch, so on SPARC write npc after it. */
TC_API TcStatus tc_read_register(TcMachine *machine, int number, void *value);
TC_API TcStatus tc_write_register(TcMachine *machine, int number, const void *value);
/* Whether it is an x87 register whose tag is empty. Writing one fills it. */
TC_API bool tc_is_empty(TcMachine *machine, int number);

/* The same by name, for a register of at most 64 bits. A negative value that fits is accepted. For an R600 GPR, one
 * value stands for every lane, and tc_get fails if the lanes differ. */
TC_API TcStatus tc_get(TcMachine *machine, const char *name, uint64_t *value);
TC_API TcStatus tc_set(TcMachine *machine, const char *name, uint64_t value);

/* ---- Snippets and calls ---- */

enum {
    TC_SNIPPET_ADDRESS = 0x10000,
    TC_SNIPPET_LIMIT = 1 << 24, /* in bytes */
    TC_STACK_TOP = 0x7fff0000,
    TC_STACK_SIZE = 1 << 20,
    TC_RETURN_ADDRESS = 0x7ffff000, /* where tc_call's function returns to; it needs no mapping */
};

/* Puts code at TC_SNIPPET_ADDRESS, points the pc at it and the stack pointer a little below TC_STACK_TOP. It maps what
 * the code and the stack lack, and clears what is left of a longer snippet. Other registers stay as they are. From now
 * on, a run stops with TC_STOP_END when control reaches the end of the code. The rest of its last page may hold data,
 * but does not run unless tc_write has been there. */
TC_API TcStatus tc_load_snippet(TcMachine *machine, const void *code, size_t size);

/* Makes the state that of a function which has just been called under the guest's ABI, with these integer arguments,
 * at most 64, on a fresh stack as above. The next run starts it, and stops with TC_STOP_RETURN when it has returned. */
TC_API TcStatus tc_call(TcMachine *machine, uint64_t function, const uint64_t *arguments, size_t count);
/* The number of the register in which a function leaves an integer result, or -1. */
TC_API int tc_result_register(const TcArch *arch);

/* ---- Running ---- */

typedef enum {
    TC_STOP_END,      /* control reached the end of the snippet */
    TC_STOP_RETURN,   /* the function of tc_call returned */
    TC_STOP_ADDRESS,  /* control reached the address of tc_run_to */
    TC_STOP_LIMIT,    /* as many instructions as were allowed have run */
    TC_STOP_TRAP,     /* the instruction at the pc trapped, and has changed nothing */
    TC_STOP_REQUEST,  /* tc_stop was called */
    TC_STOP_MISMATCH, /* TC_ENGINE_LOCKSTEP found a fault in Tercet */
    TC_STOP_ERROR,    /* nothing can run: a hook asked for the run, or the host is out of memory */
} TcStopReason;

/* Whatever the reason, the state is exactly that after `executed` whole instructions, and the next run goes on from
 * there, also between a branch and its delay slot. An annulled instruction does not count. Each turn of a `rep` does.
 */
typedef struct {
    TcStopReason reason;
    uint64_t pc;
    uint64_t executed; /* in this run */
    const char *trap;  /* NULL, or a stable name such as "illegal-instruction" or "access-fault" */
    uint64_t value;    /* of a trap: the address that faulted, or the number of a software trap */
} TcStop;

#define TC_NO_LIMIT UINT64_MAX

/* Runs at most `limit` instructions. If the last of them reaches the end or an address, that is the reason given. */
TC_API TcStop tc_run(TcMachine *machine, uint64_t limit);
/* Also stops before the instruction at `address`, even if that is the first. */
TC_API TcStop tc_run_to(TcMachine *machine, uint64_t address, uint64_t limit);
TC_API TcStop tc_step(TcMachine *machine);
/* A sentence on the last stop, such as "write to 0x2000, which is read-only". Ask before changing the machine. */
TC_API const char *tc_stop_message(TcMachine *machine);
/* From a hook, stops the run before the hook's instruction; the next run does not repeat the hooks that were called.
 * From a device, stops it after the instruction. From another thread or a signal handler, stops it soon, or else stops
 * the next run at once. */
TC_API void tc_stop(TcMachine *machine);
/* How many instructions the machine has run in all. */
TC_API uint64_t tc_executed(TcMachine *machine);

/* ---- Hooks ----
 * A hook sees the exact state before its instruction. It may change registers, memory, mappings and hooks, and the
 * instruction then runs on the new state; if it moves the pc, the run goes on from there. It must return. */

typedef void TcCodeHook(TcMachine *machine, uint64_t address, unsigned size, void *context);

typedef struct {
    uint64_t address;
    unsigned size;
    unsigned access; /* TC_READ, TC_WRITE, or both for an atomic one */
    bool has_value;  /* a plain store of at most 8 bytes */
    uint64_t value;
} TcAccess;

/* Called before the access, even one that will fault. Fetching code is no access, and spilling a window is one. */
typedef void TcMemoryHook(TcMachine *machine, const TcAccess *access, void *context);

typedef enum {
    TC_TRAP_STOP,   /* ask the next hook, and then stop with TC_STOP_TRAP */
    TC_TRAP_RESUME, /* go on at the pc: the hook has moved it, or removed the cause */
    TC_TRAP_SKIP,   /* count the instruction and go on after it, as after a system call */
} TcTrapAction;

typedef TcTrapAction TcTrapHook(TcMachine *machine, const TcStop *trap, void *context);

typedef struct TcHook TcHook;

/* Code and memory hooks hear of what touches the addresses from `first` to `last`, both included. Hooks are called in
 * the order in which they were added. These return NULL on failure. */
TC_API TcHook *tc_hook_code(TcMachine *machine, uint64_t first, uint64_t last, TcCodeHook *hook, void *context);
TC_API TcHook *tc_hook_memory(TcMachine *machine, uint64_t first, uint64_t last, unsigned access, TcMemoryHook *hook,
                              void *context);
TC_API TcHook *tc_hook_traps(TcMachine *machine, TcTrapHook *hook, void *context);
TC_API void tc_unhook(TcMachine *machine, TcHook *hook);

/* ---- Snapshots ---- */

typedef struct TcSnapshot TcSnapshot;

/* Saves the registers, the count, the mappings and their contents, and the snippet's end; not the hooks, nor what is
 * inside a device. Returns NULL on failure. */
TC_API TcSnapshot *tc_snapshot(TcMachine *machine);
/* Takes a snapshot of this machine, any number of times. Going back to the one last taken or restored costs only the
 * pages that have been written since. */
TC_API TcStatus tc_restore(TcMachine *machine, const TcSnapshot *snapshot);
/* Accepts NULL. A snapshot may outlive its machine. */
TC_API void tc_free_snapshot(TcSnapshot *snapshot);

/* ---- Text ---- */

typedef struct {
    size_t offset;         /* into the text */
    unsigned line, column; /* both from 1; the column counts bytes */
    char message[TC_TEXT_SIZE];
} TcAssemblyError;

typedef struct {
    const char *name;
    uint64_t address;
} TcLabel;

enum { TC_ASSEMBLY_TEXT_LIMIT = 1 << 30, TC_ASSEMBLY_ERROR_LIMIT = 20 };

typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t code_size; /* of .text, which comes first; any other sections follow it */
    uint64_t origin;  /* as it was given, unless the text is a listing with addresses of its own */
    TcLabel *labels;  /* the named ones, in the order of the text */
    size_t label_count;
    const TcAssemblyError *errors; /* in the order of the text; the assembler gives up at the limit */
    size_t error_count;
} TcAssembly;

/* Assembles `length` bytes of text, in the syntax of `tercet asm`, for the address `origin`. Gives true and the bytes,
 * or false and at least one error. Either way the caller ends with tc_free_assembly. */
TC_API bool tc_assemble(const TcArch *arch, const char *text, size_t length, uint64_t origin, TcAssembly *assembly);
TC_API void tc_free_assembly(TcAssembly *assembly);
/* Prints the instruction at an address. Returns its length, or 0 if it is not in memory. */
TC_API size_t tc_disassemble(TcMachine *machine, uint64_t address, char text[TC_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif
