/* The guest's signal numbers, and the structures that hold them. */
#pragma once

#include "system/linux/record.h"

/* 0, and numbers that are no signal, stay as they are. */
int signal_to_host(const Process *process, int guest_signal);
int signal_to_guest(const Process *process, int signal);
/* The guest's name for a signal below 32, without "SIG"; otherwise NULL. */
const char *signal_name(const Process *process, int signal);
SignalSet signal_set_to_host(const Process *process, uint64_t guest_set);
uint64_t signal_set_to_guest(const Process *process, SignalSet set);

/* A stack_t. */
typedef struct {
    uint64_t base, size;
    int flags;
} StackRecord;

/* The caller's side of each has the host's numbers. */
void record_signal_set(Record *record, SignalSet *set);
void record_signal_info(Record *record, siginfo_t *info);
void record_signal_stack(Record *record, StackRecord *stack);

/* Copy a guest's sigset_t, of `size` bytes by its own account. */
int signal_set_read(const Process *process, uint64_t address, uint64_t size, SignalSet *set);
int signal_set_write(const Process *process, uint64_t address, SignalSet set);
int signal_info_read(const Process *process, uint64_t address, siginfo_t *info);
int signal_info_write(const Process *process, uint64_t address, const siginfo_t *info);
/* Reads a guest's struct sigevent, for timer_create and mq_notify. */
int signal_event_read(const Process *process, uint64_t address, struct sigevent *event);
/* Turns the records that were read from a signalfd into the guest's, in place. */
void signal_file_convert(const Process *process, uint64_t address, size_t size);
