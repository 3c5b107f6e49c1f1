/* A stopped processor's stack, frame by frame. */
#pragma once

#include "cpu/registers.h"
#include "debugger/symbols/symbols.h"

/* A stopped processor, and the way to its memory. Each function returns false if it cannot. */
typedef struct {
    Symbols *symbols;
    const Cpu *cpu; /* NULL if nothing is running */
    unsigned lane;  /* the chosen work-item, where a register has a lane for each */
    void *context;
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
    bool (*write)(void *context, uint64_t address, const void *bytes, size_t size);
    RegisterWriter *write_register;
} Subject;

enum { FRAME_REGISTERS = 32 };

/* One of the general registers, as a frame will find it when control comes back. */
typedef struct {
    enum { KEPT_IN_REGISTER, KEPT_IN_MEMORY, KEPT_AS_VALUE, KEPT_NOWHERE } kept;
    uint64_t home; /* the processor's register, or the address */
    uint64_t value;
} FrameRegister;

typedef struct {
    unsigned level; /* 0 for the innermost */
    uint64_t pc;    /* where it goes on: in a caller, the return address */
    uint64_t site;  /* the address that names its function and line: in a caller, one within the call */
    uint64_t sp;
    /* The caller's stack pointer before the call, without any bias. It stays the same while the function runs, and is
     * higher in each caller on the same stack. It is 0 if unknown. */
    uint64_t cfa;
    /* An inlined function has a frame of its own, which differs from its caller's only in these two and the level. */
    unsigned inner_frames; /* how many are inlined in this one at the site */
    bool is_inlined;
    bool is_signal;      /* the trampoline to which a handler returns */
    bool is_interrupted; /* it is the innermost or was stopped by a signal or a trap, and so is not in a call */
    unsigned window;     /* how many register windows are newer than its own */
    FrameRegister registers[FRAME_REGISTERS]; /* by their index in Guest.registers */
    /* How many handlers lie within it, and the frame of one of them with the pc that it returns to. */
    unsigned handlers;
    uint64_t marked_cfa, marked_pc;
} StackFrame;

void stack_innermost(const Subject *subject, StackFrame *frame);
/* Returns false at the outermost frame, and where the stack makes no sense. The two may be the same object. */
bool stack_caller(const Subject *subject, const StackFrame *frame, StackFrame *caller);
/* The same, for the real function in which an inlined one lies. */
bool stack_real_caller(const Subject *subject, const StackFrame *frame, StackFrame *caller);
/* The same as the first, but a backtrace ends at main, as GDB's does. */
bool stack_caller_within_main(const Subject *subject, const StackFrame *frame, StackFrame *caller);

/* NULL if it has no name. */
const char *stack_function(const Subject *subject, const StackFrame *frame);
bool stack_line(const Subject *subject, const StackFrame *frame, SourceLine *line);
/* Copies out a register or view, numbered as in cpu/registers.h. Returns false if the frame's value has been lost. */
bool stack_read_register(const Subject *subject, const StackFrame *frame, unsigned number, void *value);
