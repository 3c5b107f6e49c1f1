/* Registers and memory. GDB expects every register window to have been spilled, as a kernel does at each stop. That
 * would change the run, so live windows are only laid over the stack, until GDB writes to one. */
#include <string.h>
#include <sys/param.h>

#include "debugger/gdb/session.h"
#include "decode/basics.h"

enum { LEAST_PAGE = 4096 };

bool gdb_read_word(const Session *s, uint64_t address, size_t size, uint64_t *word)
{
    uint8_t bytes[sizeof *word];
    bool is_read = debugger_read(s->debugger, address, bytes, size);

    *word = is_read ? number_from_bytes(bytes, size, s->guest->big_endian) : 0;
    return is_read;
}

static unsigned live_windows(const Cpu *cpu, WindowImage windows[MOST_WINDOWS])
{
    return cpu->guest->remote->windows ? cpu->guest->remote->windows(cpu, windows) : 0;
}

/* Copies the bytes that two ranges of memory share, and says whether there are any. */
static bool copy_shared(uint64_t to_address, void *to, size_t to_size, uint64_t address, const void *from, size_t size)
{
    uint64_t start = MAX(to_address, address), skipped_to = start - to_address, skipped = start - address;

    if (skipped_to >= to_size || skipped >= size)
        return false;
    memcpy((char *)to + skipped_to, (const char *)from + skipped, MIN(to_size - skipped_to, size - skipped));
    return true;
}

static bool write_index(void *context, unsigned index, const void *value)
{
    return debugger_write_register(((Session *)context)->debugger, index, value);
}

/* Spills all of the selected thread's windows but the current one. If one has no stack, they all stay live. */
static bool spill_windows(Session *s)
{
    WindowImage windows[MOST_WINDOWS];
    unsigned count = live_windows(debugger_cpu(s->debugger), windows);

    for (unsigned i = 0; i + 1 < count; i++)
        if (!debugger_write(s->debugger, windows[i].address, windows[i].words, windows[i].size))
            return false;
    return count <= 1 || write_index(s, s->guest->remote->drop_windows, (uint8_t[DEBUGGER_VALUE_SIZE]){0});
}

static bool fill_window(Session *s, const WindowImage *window, const WindowImage *old)
{
    size_t size = window->size / WINDOW_REGISTERS;

    for (unsigned i = 0; i < WINDOW_REGISTERS; i++) {
        uint64_t value[DEBUGGER_VALUE_SIZE / 8] = {
            number_from_bytes((const uint8_t *)window->words + i * size, size, s->guest->big_endian)};

        if (memcmp((const char *)window->words + i * size, (const char *)old->words + i * size, size) != 0 &&
            !write_index(s, s->guest->remote->first_in_window + i, value))
            return false;
    }
    return true;
}

/* Makes way for a write of Session.data, and gives the current window its share. */
static bool write_windows(Session *s, const TargetThread *thread, uint64_t address, size_t size)
{
    WindowImage windows[MOST_WINDOWS];
    unsigned count = live_windows(thread->cpu, windows);
    bool is_touched = false;

    if (!count)
        return true;

    WindowImage current = windows[count - 1];

    for (unsigned i = 0; i < count; i++)
        is_touched |= copy_shared(windows[i].address, windows[i].words, windows[i].size, address, s->data, size);
    return !is_touched || (debugger_select_thread(s->debugger, thread->id) && spill_windows(s) &&
                           fill_window(s, &windows[count - 1], &current));
}

static bool write_memory(Session *s, void (*take)(Request *request, void *bytes, size_t size))
{
    uint64_t address = request_number(&s->request, ","), size = request_number(&s->request, ":");
    unsigned selected = debugger_thread(s->debugger);
    TargetThread thread;

    if (size > sizeof s->data)
        return false;
    take(&s->request, s->data, size);

    bool is_good = request_is_done(&s->request);

    for (size_t i = 0; is_good && debugger_thread_at(s->debugger, i, &thread); i++)
        is_good = write_windows(s, &thread, address, size);
    debugger_select_thread(s->debugger, selected);
    return is_good && (!size || debugger_write(s->debugger, address, s->data, size)) && reply_add(&s->reply, "OK");
}

bool gdb_write_memory_hex(Session *s)
{
    return write_memory(s, request_hex);
}

bool gdb_write_memory_binary(Session *s)
{
    return write_memory(s, request_binary);
}

/* Gives what comes before the first page that cannot be read. */
bool gdb_read_memory(Session *s)
{
    uint64_t address = request_number(&s->request, ","), wanted = request_number(&s->request, ""), size = 0;
    WindowImage windows[MOST_WINDOWS];
    TargetThread thread;

    if (!request_is_done(&s->request))
        return false;
    wanted = MIN(wanted, PACKET_DATA);
    while (size < wanted) {
        size_t piece = MIN(wanted - size, LEAST_PAGE - (address + size) % LEAST_PAGE);

        if (!debugger_read(s->debugger, address + size, s->data + size, piece))
            break;
        size += piece;
    }
    for (size_t i = 0; debugger_thread_at(s->debugger, i, &thread); i++)
        for (unsigned j = 0, count = live_windows(thread.cpu, windows); j < count; j++)
            copy_shared(address, s->data, size, windows[j].address, windows[j].words, windows[j].size);
    return size && reply_hex(&s->reply, s->data, size);
}

/* Reads all of them into Session.data, and finds the one that the request names. */
static const LayoutRegister *take_register(Session *s, const char *then)
{
    uint64_t number = request_number(&s->request, then);

    layout_read(&s->layout, debugger_cpu(s->debugger), s->data);
    return number < s->layout.count ? &s->layout.registers[number] : NULL;
}

bool gdb_read_registers(Session *s)
{
    layout_read(&s->layout, debugger_cpu(s->debugger), s->data);
    return request_is_done(&s->request) && reply_hex(&s->reply, s->data, s->layout.size);
}

bool gdb_read_one_register(Session *s)
{
    const LayoutRegister *r = take_register(s, "");

    return r && request_is_done(&s->request) && reply_hex(&s->reply, s->data + r->offset, r->size);
}

/* A new stack or frame pointer, as GDB's `return` sets, must find the callers' windows on the stack. */
static bool store_registers(Session *s)
{
    const Cpu *cpu = debugger_cpu(s->debugger);
    uint64_t pc = cpu->at.pc;
    uint8_t old[LAYOUT_SIZE];

    if (!request_is_done(&s->request))
        return false;
    layout_read(&s->layout, cpu, old);
    for (const LayoutRegister *r = s->layout.registers; r < s->layout.registers + s->layout.count; r++)
        if (strcmp(r->row->type, "data_ptr") == 0 && memcmp(old + r->offset, s->data + r->offset, r->size) != 0)
            spill_windows(s);
    if (!layout_write(&s->layout, cpu, s->data, write_index, s))
        return reply_add(&s->reply, "E.%s", debugger_error(s->debugger));
    s->has_jumped |= cpu->at.pc != pc;
    return reply_add(&s->reply, "OK");
}

bool gdb_write_registers(Session *s)
{
    request_hex(&s->request, s->data, s->layout.size);
    return store_registers(s);
}

bool gdb_write_one_register(Session *s)
{
    const LayoutRegister *r = take_register(s, "=");

    if (r)
        request_hex(&s->request, s->data + r->offset, r->size);
    return r && store_registers(s);
}
