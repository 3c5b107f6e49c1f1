#include "system/linux/signal_formats.h"

#include <string.h>
#include <sys/signalfd.h>

#include "system/linux/signals.h"

int signal_to_guest(const Process *process, int signal)
{
    const uint8_t *numbers = process->arch->signals;

    return numbers && signal > 0 && signal < CLASSIC_SIGNALS && numbers[signal] ? numbers[signal] : signal;
}

int signal_to_host(const Process *process, int guest_signal)
{
    for (int signal = 1; signal < CLASSIC_SIGNALS; signal++)
        if (signal_to_guest(process, signal) == guest_signal)
            return signal;
    return guest_signal;
}

const char *signal_name(const Process *process, int signal)
{
    return signal == SIGSTKFLT ? process->arch->stack_fault_name : sigabbrev_np(signal);
}

static uint64_t convert_set(const Process *process, uint64_t set, bool to_guest)
{
    uint64_t converted = set & -SIGNAL_BIT(CLASSIC_SIGNALS);

    for (int signal = 1; set && signal < CLASSIC_SIGNALS; signal++) {
        int guest_signal = signal_to_guest(process, signal);

        if (set & SIGNAL_BIT(to_guest ? signal : guest_signal))
            converted |= SIGNAL_BIT(to_guest ? guest_signal : signal);
    }
    return converted;
}

SignalSet signal_set_to_host(const Process *process, uint64_t guest_set)
{
    return convert_set(process, guest_set, false);
}

uint64_t signal_set_to_guest(const Process *process, SignalSet set)
{
    return convert_set(process, set, true);
}

void record_signal_set(Record *record, SignalSet *set)
{
    size_t word = record->process->abi->word_size;
    uint64_t guest_set = record->mode == RECORD_WRITE ? signal_set_to_guest(record->process, *set) : 0;
    uint64_t words[] = {guest_set, guest_set >> 32};

    record_fields(record, word, words, sizeof *set / word);
    if (record->mode == RECORD_READ)
        *set = signal_set_to_host(record->process, words[0] | words[1] << 32);
}

int signal_set_read(const Process *process, uint64_t address, uint64_t size, SignalSet *set)
{
    Record record = record_at(process, RECORD_READ, address);

    record_signal_set(&record, set);
    return size == sizeof *set ? record_result(&record) : -EINVAL;
}

int signal_set_write(const Process *process, uint64_t address, SignalSet set)
{
    Record record = record_at(process, RECORD_WRITE, address);

    record_signal_set(&record, &set);
    return record_result(&record);
}

void record_signal_stack(Record *record, StackRecord *stack)
{
    record_word(record, &stack->base);
    record_int(record, &stack->flags);
    record_word(record, &stack->size);
}

static void record_signal(Record *record, int *signal)
{
    int number = signal_to_guest(record->process, *signal);

    record_int(record, &number);
    *signal = signal_to_host(record->process, number);
}

/* For the host's longs and pointers. A sigval travels as the guest's word. */
static void record_host_word(Record *record, size_t size, void *member)
{
    uint64_t value;

    memcpy(&value, member, sizeof value);
    record_field(record, size, &value);
    memcpy(member, &value, sizeof value);
}

static void record_sender(Record *record, siginfo_t *info)
{
    record_int(record, &info->si_pid);
    record_int(record, (int *)&info->si_uid);
}

static void record_child(Record *record, siginfo_t *info)
{
    size_t word = record->process->abi->word_size;

    record_sender(record, info);
    if (info->si_code == CLD_EXITED)
        record_int(record, &info->si_status);
    else
        record_signal(record, &info->si_status);
    record_host_word(record, word, &info->si_utime);
    record_host_word(record, word, &info->si_stime);
}

static void record_fault(Record *record, siginfo_t *info)
{
    int trap_number = info->si_addr_lsb;

    record_host_word(record, record->process->abi->word_size, &info->si_addr);
    record_int(record, &trap_number);
    info->si_addr_lsb = (short)trap_number;
}

static void record_poll(Record *record, siginfo_t *info)
{
    const Process *process = record->process;
    uint64_t band = flags_to_guest(process->abi, FLAGS_POLL, info->si_band);
    uint32_t host_band = 0;

    record_field(record, process->arch->int_band ? sizeof(int) : process->abi->word_size, &band);
    record_int(record, &info->si_fd);
    flags_to_host(process->abi, FLAGS_POLL, band, &host_band);
    info->si_band = host_band;
}

void record_signal_info(Record *record, siginfo_t *info)
{
    size_t word = record->process->abi->word_size;

    record_align(record, word);

    uint64_t end = record->size + SIGINFO_SIZE;

    record_signal(record, &info->si_signo);
    record_int(record, &info->si_errno);
    record_int(record, &info->si_code);
    record_zeros(record, word - sizeof(int));

    int signal = info->si_signo;
    bool from_kernel = info->si_code > SI_USER && info->si_code < SI_KERNEL && signal > 0 && signal <= SIGNAL_COUNT;

    if (from_kernel && signal == SIGCHLD) {
        record_child(record, info);
    } else if (from_kernel && (TRAP_SIGNALS | SIGNAL_BIT(SIGSTKFLT)) & SIGNAL_BIT(signal)) {
        record_fault(record, info);
    } else if (from_kernel || info->si_code == SI_SIGIO) {
        record_poll(record, info);
    } else {
        record_sender(record, info); /* A timer has its id and overrun here. */
        record_host_word(record, word, &info->si_value);
    }
    record_zeros(record, end - record->size);
}

int signal_info_read(const Process *process, uint64_t address, siginfo_t *info)
{
    Record record = record_at(process, RECORD_READ, address);

    memset(info, 0, sizeof *info);
    record_signal_info(&record, info);
    return record_result(&record);
}

int signal_info_write(const Process *process, uint64_t address, const siginfo_t *info)
{
    Record record = record_at(process, RECORD_WRITE, address);
    siginfo_t copy = *info;

    record_signal_info(&record, &copy);
    return record_result(&record);
}

int signal_event_read(const Process *process, uint64_t address, struct sigevent *event)
{
    Record record = record_at(process, RECORD_READ, address);

    memset(event, 0, sizeof *event);
    record_host_word(&record, process->abi->word_size, &event->sigev_value);
    record_signal(&record, &event->sigev_signo);
    record_int(&record, &event->sigev_notify);
    record_int(&record, &event->_sigev_un._tid);
    return record_result(&record);
}

static void write_file_info(const Process *process, uint64_t address, const struct signalfd_siginfo *info)
{
    const LinuxAbi *abi = process->abi;
    Record record = record_at(process, RECORD_WRITE, address);
    bool status_is_signal = info->ssi_signo == SIGCHLD && info->ssi_code != CLD_EXITED;
    uint64_t ints[] = {
        signal_to_guest(process, (int)info->ssi_signo),
        info->ssi_errno,
        info->ssi_code,
        info->ssi_pid,
        info->ssi_uid,
        info->ssi_fd,
        info->ssi_tid,
        flags_to_guest(abi, FLAGS_POLL, info->ssi_band),
        info->ssi_overrun,
        info->ssi_trapno,
        status_is_signal ? signal_to_guest(process, info->ssi_status) : info->ssi_status,
        abi->big_endian && abi->word_size == 8 ? info->ssi_ptr >> 32 : info->ssi_ptr,
    };
    uint64_t longs[] = {info->ssi_ptr, info->ssi_utime, info->ssi_stime, info->ssi_addr};

    record_fields(&record, sizeof(uint32_t), ints, COUNT_OF(ints));
    record_fields(&record, sizeof(uint64_t), longs, COUNT_OF(longs));
}

void signal_file_convert(const Process *process, uint64_t address, size_t size)
{
    struct signalfd_siginfo info;

    for (size_t done = 0; done < size && memory_read(process->memory, address + done, &info, sizeof info);
         done += sizeof info)
        write_file_info(process, address + done, &info);
}
