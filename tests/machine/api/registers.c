#include "tests/machine/api/common.h"

Test(api_registers, each_is_found_by_its_name)
{
    for (unsigned i = 0; tc_arch_at(i); i++) {
        const TcArch *arch = tc_arch_at(i);

        for (int number = 0; number < tc_register_count(arch); number++) {
            TcRegister is = tc_register(arch, number);
            int found = tc_find_register(arch, is.name);

            cr_assert(found == number || (is.is_view && found == is.whole), "%s %s", tc_arch_name(arch), is.name);
            cr_assert(is.bits && is.bits <= 8 * TC_REGISTER_SIZE && tc_register(arch, found).bits == is.bits);
        }
        cr_expect_null(tc_register(arch, tc_register_count(arch)).name);
        cr_expect_eq(tc_register(arch, tc_find_register(arch, "$PC")).kind, TC_REGISTER_PC);
        cr_expect_eq(tc_find_register(arch, "%"), -1);
    }
}

Test(api_registers, sparc_shows_y_and_the_flags)
{
    TcMachine *machine = machine_with("sparc64", TC_ENGINE_AUTO, "smulcc %o0, %o1, %o2; faddd %f0, %f0, %f34");

    OK(tc_set(machine, "%O0", 0x40000000));
    OK(tc_set(machine, "r9", 6));
    OK(tc_set(machine, "d0", 0x3ff0000000000001));
    RUN(TC_STOP_END);
    EXPECT("y", 1);
    EXPECT("icc", 8);
    EXPECT("icc.n", 1);
    EXPECT("xcc", 0);
    EXPECT("f0", 0x3ff00000);
    EXPECT("f1", 1);
    EXPECT("d34", 0x4000000000000001);

    uint64_t quad[2];
    OK(tc_read_register(machine, tc_find_register(tc_arch("sparc64"), "q32"), quad));
    cr_expect(quad[0] == 0x4000000000000001 && quad[1] == 0);
    OK(tc_set(machine, "g0", 5));
    EXPECT("g0", 0);
    tc_destroy(machine);
}

Test(api_registers, x86_views_change_only_their_bits)
{
    TcMachine *machine = machine_with("x86_64", TC_ENGINE_AUTO, "adc bl, ah; movq rdx, mm3");

    OK(tc_set(machine, "rax", 0x1122334455667788));
    OK(tc_set(machine, "AH", -2));
    OK(tc_set(machine, "cf", 1));
    OK(tc_set(machine, "mm3", 77));
    RUN(TC_STOP_END);
    EXPECT("rax", 0x112233445566fe88);
    EXPECT("eax", 0x5566fe88);
    EXPECT("bl", 0xff);
    EXPECT("sf", 1);
    EXPECT("rflags", 0x286);
    EXPECT("rdx", 77);
    EXPECT("sp", get(machine, "rsp"));
    tc_destroy(machine);
}

Test(api_registers, writing_an_x87_register_fills_it)
{
    static const uint8_t one_and_a_half[10] = {[7] = 0xc0, 0xff, 0x3f}, three[10] = {[7] = 0xc0, 0, 0x40};
    TcMachine *machine = machine_with("i386", TC_ENGINE_AUTO, "fadd st0, st0");
    int st0 = tc_find_register(tc_arch("i386"), "st(0)");
    uint8_t result[10];

    cr_expect(tc_is_empty(machine, st0));
    OK(tc_write_register(machine, st0, one_and_a_half));
    RUN(TC_STOP_END);
    OK(tc_read_register(machine, st0, result));
    cr_expect_arr_eq(result, three, sizeof three);
    cr_expect(!tc_is_empty(machine, st0) && tc_is_empty(machine, st0 + 1));
    EXPECT("ftw", 0xfffc);
    tc_destroy(machine);
}

Test(api_registers, mistakes_are_refused_with_a_reason)
{
    TcMachine *machine = tc_create(tc_arch("x86_64"), NULL);

    cr_expect_eq(tc_set(machine, "eflgas", 1), TC_ERROR_ARGUMENT);
    cr_expect_str_eq(tc_error(machine), "x86_64 has no register 'eflgas'; did you mean 'eflags'?");
    cr_expect_eq(tc_set(machine, "al", 256), TC_ERROR_ARGUMENT);
    cr_expect_str_eq(tc_error(machine), "0x100 does not fit in the 8 bits of al");
    cr_expect_eq(tc_set(machine, "al", -129), TC_ERROR_ARGUMENT);
    cr_expect_eq(tc_set(machine, "xmm0", 1), TC_ERROR_ARGUMENT);
    cr_expect_eq(tc_write_register(machine, -1, ""), TC_ERROR_ARGUMENT);
    EXPECT("rax", 0);
    tc_destroy(machine);
}

Test(api_registers, one_value_stands_for_every_lane)
{
    TcMachine *machine = machine_with("cayman", TC_ENGINE_AUTO, "ADD_INT T1.X, T0.X, 5");
    uint32_t lanes[64] = {[63] = 1};

    OK(tc_set(machine, "t0.x", -7));
    RUN(TC_STOP_END);
    EXPECT("t1.x", 0xfffffffe);
    cr_expect_eq(tc_set(machine, "t0.x", 1ULL << 32), TC_ERROR_ARGUMENT);
    OK(tc_write_register(machine, tc_find_register(tc_arch("cayman"), "t0.x"), lanes));
    cr_expect_eq(tc_get(machine, "t0.x", &(uint64_t){0}), TC_ERROR_ARGUMENT);
    cr_expect_str_eq(tc_error(machine), "the lanes of t0.x differ; use tc_read_register");
    tc_destroy(machine);
}
