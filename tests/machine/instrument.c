/* The library's tests watch code on checked memory. This watches it on direct memory. */
#include "cpu/ir/instrument.h"
#include "tests/machine/bench.h"

static uint64_t instructions, stores, stored, last_event;

static bool wants_all(const Instrument *instrument, uint64_t pc, CodeHook *sole)
{
    (void)instrument, (void)pc, (void)sole;
    return true;
}

static uint64_t on_code(Cpu *cpu, uint64_t count, uint64_t pc, uint64_t size)
{
    if (count >= cpu->heard) {
        cr_assert(count == instructions++ && pc == CODE + count % 3 * size && machine_locate(cpu) == count);
        cr_assert(cpu->at.pc == pc && *sparc_register((SparcCpu *)cpu, SPARC_O0) == (count + 2) / 3);
    }
    return 0;
}

static uint64_t on_access(Cpu *cpu, uint64_t event, uint64_t address, uint64_t value)
{
    (void)cpu;
    if (event > last_event) {
        last_event = event;
        stores += address == DATA && (event & EVENT_SIZE) == 4;
        stored += value;
    }
    return 0;
}

Test(instrument, serves_direct_memory)
{
    static const IrHelper code_helper = {"on_code", on_code}, access_helper = {"on_access", on_access};
    const uint32_t code[] = {immediate(SPARC_ADD, SPARC_O0, 1, SPARC_O0), branch_always(-1),
                             immediate(SPARC_STW, SPARC_O1, 0, SPARC_O0)};

    for (Engine engine = ENGINE_AUTO; engine <= ENGINE_LOCKSTEP; engine++) {
        Instrument instrument = {
            .wants = wants_all, .on_code = &code_helper, .watched = MEMORY_WRITE, .on_access = &access_helper};
        Bench bench =
            bench_create((MachineOptions){&sparc_guest, .engine = engine, .instrument = &instrument}, code, 3);

        instructions = stores = stored = last_event = 0;
        *sparc_register(bench.sparc, SPARC_O1) = DATA;
        cr_assert_eq(machine_run(bench.cpu, 9000), STOP_BUDGET);
        cr_expect(instructions == 9000 && stores == 3000 && stored == 3000 * 3001 / 2);
        instrument.stops[instrument.stop_count++] = CODE + 8;
        machine_forget_code(bench.machine, CODE + 8, CODE + 9);
        cr_expect_eq(machine_run(bench.cpu, 9000), STOP_ADDRESS);
        cr_expect_eq(bench.cpu->executed, 9002);
        bench_destroy(&bench);
    }
}
