/* x86's registers as GDB numbers them. */
#include "cpu/remote.h"
#include "cpu/x86/registers.h"

/* clang-format off */
#define FLAG(name, bit) "<field name='" #name "' start='" #bit "' end='" #bit "'/>"
#define LANES(name, type, count) "<vector id='" name "' type='" type "' count='" #count "'/>"
#define MEMBER(name) "<field name='" name "' type='" name "'/>"

static const char core_types[] =
    "<flags id='i386_eflags' size='4'>"
    FLAG(CF, 0) FLAG(PF, 2) FLAG(AF, 4) FLAG(ZF, 6) FLAG(SF, 7) FLAG(TF, 8) FLAG(IF, 9) FLAG(DF, 10) FLAG(OF, 11)
    FLAG(NT, 14) FLAG(AC, 18) FLAG(ID, 21) "</flags>";

#define VEC128 \
    LANES("v4_float", "ieee_single", 4) LANES("v2_double", "ieee_double", 2) LANES("v16_int8", "int8", 16) \
    LANES("v8_int16", "int16", 8) LANES("v4_int32", "int32", 4) LANES("v2_int64", "int64", 2) \
    "<union id='vec128'>" \
    MEMBER("v4_float") MEMBER("v2_double") MEMBER("v16_int8") MEMBER("v8_int16") MEMBER("v4_int32") MEMBER("v2_int64") \
    MEMBER("uint128") "</union>"

static const char avx512_types[] = VEC128 LANES("v2ui128", "uint128", 2);
static const char sse_types[] =
    VEC128
    "<flags id='i386_mxcsr' size='4'>"
    FLAG(IE, 0) FLAG(DE, 1) FLAG(ZE, 2) FLAG(OE, 3) FLAG(UE, 4) FLAG(PE, 5) FLAG(DAZ, 6) FLAG(IM, 7) FLAG(DM, 8)
    FLAG(ZM, 9) FLAG(OM, 10) FLAG(UM, 11) FLAG(PM, 12) FLAG(FZ, 15) "</flags>";

#define ROWS(...) (const RemoteRegisters[]){__VA_ARGS__, {0}}
#define ROW(text, width, ...) {.names = (text), .bits = (width), .type = __VA_ARGS__}
#define FILE_32(a, z) a "0" z " " a "1" z " " a "2" z " " a "3" z " " a "4" z " " a "5" z " " a "6" z " " a "7" z
#define FILE_64(a, z) FILE_32(a, z) " " a "8" z " " a "9" z " " a "10" z " " a "11" z " " a "12" z " " a "13" z " " \
    a "14" z " " a "15" z
#define LAST_16(a, z) a "16" z " " a "17" z " " a "18" z " " a "19" z " " a "20" z " " a "21" z " " a "22" z " " \
    a "23" z " " a "24" z " " a "25" z " " a "26" z " " a "27" z " " a "28" z " " a "29" z " " a "30" z " " a "31" z
#define YMM_UPPERS(FILE) ROW(FILE("ymm", "h"), 128, "uint128", .parts = {{FILE("ymm", ""), 128, 0}})
#define ZMM_UPPERS(FILE) ROW(FILE("zmm", "h"), 256, "v2ui128", .parts = {{FILE("zmm", ""), 256, 0}})
#define AVX512_32 ROW(FILE_32("k", ""), 64, "uint64"), ZMM_UPPERS(FILE_32)
#define AVX512_64 ROW(LAST_16("xmm", ""), 128, "vec128"), YMM_UPPERS(LAST_16), ROW(FILE_32("k", ""), 64, "uint64"), \
    ZMM_UPPERS(FILE_64), ZMM_UPPERS(LAST_16)
#define X87(names, from, shift) ROW(names, 32, "int32", "float", {{from, shift, 0}})

/* GDB 13 fails on its own feature for the segments' bases in a 32-bit Linux program. */
#define SEGMENTS_32 "org.tercet.i386.segments"
#define SEGMENTS_64 "org.gnu.gdb.i386.segments"

/* Linux saves the x87's pointers whole, so their upper halves stand where GDB has the selectors. GDB wants the number
 * of an interrupted system call too, and -1 says that there is none. */
#define FEATURES(bits, prefix, ...) { \
    {.name = "org.gnu.gdb.i386.core", .types = core_types, .rows = ROWS( \
        __VA_ARGS__, ROW(prefix "ip", bits, "code_ptr"), ROW("eflags", 32, "i386_eflags"), \
        ROW("cs ss ds es fs gs", 32, "int32"), ROW(FILE_32("st", ""), 80, "i387_ext"), \
        X87("fctrl fstat ftag", "fcw fsw ftw", 0), X87("fiseg", "fip", 32), X87("fioff", "fip", 0), \
        X87("foseg", "fdp", 32), X87("fooff fop", "fdp fop", 0))}, \
    {.name = "org.gnu.gdb.i386.sse", .types = sse_types, .rows = ROWS( \
        ROW(FILE_##bits("xmm", ""), 128, "vec128"), ROW("mxcsr", 32, "i386_mxcsr", "vector"))}, \
    {.name = "org.gnu.gdb.i386.linux", .rows = ROWS( \
        ROW("orig_" prefix "ax", bits, "int" #bits, "system", .ones = UINT64_MAX))}, \
    {.name = SEGMENTS_##bits, .rows = ROWS(ROW("fs_base gs_base", bits, "int" #bits))}, \
    {.name = "org.gnu.gdb.i386.avx", .needs = X86_HAS(AVX), .rows = ROWS(YMM_UPPERS(FILE_##bits))}, \
    {.name = "org.gnu.gdb.i386.avx512", .needs = X86_HAS(AVX512F), .types = avx512_types, \
     .rows = ROWS(AVX512_##bits)}, \
    {0}}

static const RemoteFeature features_32[] = FEATURES(32, "e",
    ROW("eax ecx edx ebx", 32, "int32"), ROW("esp ebp", 32, "data_ptr"), ROW("esi edi", 32, "int32"));
static const RemoteFeature features_64[] = FEATURES(64, "r",
    ROW("rax rbx rcx rdx rsi rdi", 64, "int64"), ROW("rbp rsp", 64, "data_ptr"),
    ROW("r8 r9 r10 r11 r12 r13 r14 r15", 64, "int64"));
/* clang-format on */

#define REMOTE(name, bits, base)                                                                \
    {                                                                                           \
        .architecture = (name), .features = features_##bits, .hidden = "fop fip fdp",           \
        .first_hidden = X86_REGISTER_COUNT_##bits + X86_MMX_REGISTERS, .thread_pointer = (base) \
    }

const GuestRemote x86_remote_32 = REMOTE("i386", 32, "gs_base");
const GuestRemote x86_remote_64 = REMOTE("i386:x86-64", 64, "fs_base");
