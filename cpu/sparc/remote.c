/* SPARC's registers as GDB numbers them. PSR and TSTATE are those that Linux shows a debugger. */
#include "cpu/remote.h"
#include "cpu/sparc/leon.h"
#include "cpu/sparc/registers.h"
#include "cpu/sparc/windows.h"

/* clang-format off */
#define ROWS(...) (const RemoteRegisters[]){__VA_ARGS__, {0}}
#define ROW(text, width, ...) {.names = (text), .bits = (width), .type = __VA_ARGS__}
#define INTEGERS(bits) \
    {.name = "org.gnu.gdb.sparc.cpu", .rows = ROWS( \
        ROW("g0 g1 g2 g3 g4 g5 g6 g7 o0 o1 o2 o3 o4 o5", bits, "int" #bits), ROW("sp", bits, "data_ptr"), \
        ROW("o7 l0 l1 l2 l3 l4 l5 l6 l7 i0 i1 i2 i3 i4 i5", bits, "int" #bits), ROW("fp", bits, "data_ptr"), \
        ROW("i7", bits, "int" #bits))}
#define SINGLES \
    ROW("f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19 f20 f21 f22 f23 f24 f25 f26 f27 f28 " \
        "f29 f30 f31", 32, "ieee_single")
#define DOUBLES ROW("f32 f34 f36 f38 f40 f42 f44 f46 f48 f50 f52 f54 f56 f58 f60 f62", 64, "ieee_double")
#define USER_PSR(bits) .parts = {{"cwp", 0, 0}, {"xcc", 0, 16}, {"icc", 0, 20}}, .ones = (bits)
#define FEATURES_32(...) \
    INTEGERS(32), \
    {.name = "org.gnu.gdb.sparc.fpu", .rows = ROWS(SINGLES)}, \
    {.name = "org.gnu.gdb.sparc.cp0", .rows = ROWS( \
        ROW("y", 32, "uint32"), \
        ROW("psr", 32, "uint32", __VA_ARGS__), \
        ROW("wim", 32, "uint32", .is_not_restored = true), /* the old one would revive windows that are gone */ \
        ROW("tbr", 32, "uint32"), ROW("pc npc", 32, "code_ptr"), ROW("fsr csr", 32, "uint32"))}

static const RemoteFeature features_v8[] = {FEATURES_32(USER_PSR(PSR_S)), {0}};
static const RemoteFeature features_leon[] = {
    FEATURES_32(.ones = 0), {.name = "org.tercet.sparc.leon", .rows = ROWS(ROW("asr17 asr18", 32, "uint32"))}, {0}};

/* GDB takes V8+ for V8. With the rest as registers too, it restores them after it has called a function. */
static const RemoteFeature features_v8plus[] = {
    FEATURES_32(USER_PSR(PSR_V8PLUS | PSR_S)),
    {.name = "org.tercet.sparc.v8plus", .rows = ROWS(
        DOUBLES,
        ROW("g1h g2h g3h g4h g5h g6h g7h o0h o1h o2h o3h o4h o5h o7h fsrh", 32, "uint32",
            .parts = {{"g1 g2 g3 g4 g5 g6 g7 o0 o1 o2 o3 o4 o5 o7 fsr", 32, 0}}),
        ROW("asi fprs", 32, "uint32"), ROW("gsr", 64, "uint64"))},
    {0},
};

static const RemoteFeature features_v9[] = {
    INTEGERS(64),
    {.name = "org.gnu.gdb.sparc.fpu", .rows = ROWS(SINGLES, DOUBLES)},
    {.name = "org.gnu.gdb.sparc.cp0", .rows = ROWS(
        ROW("pc npc", 64, "code_ptr"),
        ROW("state", 64, "uint64", .parts = {{"cwp", 0, 0}, {"asi", 0, 24}, {"ccr", 0, 32}}, .ones = TSTATE_IE),
        ROW("fsr fprs y", 64, "uint64"))},
    {.name = "org.tercet.sparc.vis", .rows = ROWS(ROW("gsr", 64, "uint64")), .needs = SPARC_VIS1},
    {0},
};
/* clang-format on */

#define REMOTE(name, list, images)                                                                    \
    {                                                                                                 \
        .architecture = (name), .features = (list), .windows = (images), .first_in_window = SPARC_L0, \
        .drop_windows = REG_DROP_WINDOWS, .thread_pointer = "g7"                                      \
    }

const GuestRemote sparc_remote = REMOTE("sparc", features_v8, sparc_window_images);
const GuestRemote sparc32plus_remote = REMOTE("sparc:v8plus", features_v8plus, sparc_window_images);
const GuestRemote sparc64_remote = REMOTE("sparc:v9", features_v9, sparc_window_images);
const GuestRemote leon3_remote = REMOTE("sparc", features_leon, leon_window_images);
