#include "system/linux/sparc/abi.h"

#include "cpu/sparc/sparc.h"
#include "system/linux/syscall.h"

#define BOTH(number, call) EACH(number, call, call)

static const uint16_t calls32[] = {
#define EACH(number, call32, call64) [number] = CALL_##call32,
#include "system/linux/sparc/numbers.def"
};

static const uint16_t calls64[] = {
#define EACH(number, call32, call64) [number] = CALL_##call64,
#include "system/linux/sparc/numbers.def"
};

/* clang-format off */
static const uint8_t errnos[LINUX_ERRNO_COUNT] = {
    [EINPROGRESS] = 36, [EALREADY] = 37, [ENOTSOCK] = 38, [EDESTADDRREQ] = 39, [EMSGSIZE] = 40, [EPROTOTYPE] = 41,
    [ENOPROTOOPT] = 42, [EPROTONOSUPPORT] = 43, [ESOCKTNOSUPPORT] = 44, [EOPNOTSUPP] = 45, [EPFNOSUPPORT] = 46,
    [EAFNOSUPPORT] = 47, [EADDRINUSE] = 48, [EADDRNOTAVAIL] = 49, [ENETDOWN] = 50, [ENETUNREACH] = 51, [ENETRESET] = 52,
    [ECONNABORTED] = 53, [ECONNRESET] = 54, [ENOBUFS] = 55, [EISCONN] = 56, [ENOTCONN] = 57, [ESHUTDOWN] = 58,
    [ETOOMANYREFS] = 59, [ETIMEDOUT] = 60, [ECONNREFUSED] = 61, [ELOOP] = 62, [ENAMETOOLONG] = 63, [EHOSTDOWN] = 64,
    [EHOSTUNREACH] = 65, [ENOTEMPTY] = 66, [EUSERS] = 68, [EDQUOT] = 69, [ESTALE] = 70, [EREMOTE] = 71, [ENOSTR] = 72,
    [ETIME] = 73, [ENOSR] = 74, [ENOMSG] = 75, [EBADMSG] = 76, [EIDRM] = 77, [EDEADLK] = 78, [ENOLCK] = 79,
    [ENONET] = 80, [ENOLINK] = 82, [EADV] = 83, [ESRMNT] = 84, [ECOMM] = 85, [EPROTO] = 86, [EMULTIHOP] = 87,
    [EDOTDOT] = 88, [EREMCHG] = 89, [ENOSYS] = 90, [ESTRPIPE] = 91, [EOVERFLOW] = 92, [EBADFD] = 93, [ECHRNG] = 94,
    [EL2NSYNC] = 95, [EL3HLT] = 96, [EL3RST] = 97, [ELNRNG] = 98, [EUNATCH] = 99, [ENOCSI] = 100, [EL2HLT] = 101,
    [EBADE] = 102, [EBADR] = 103, [EXFULL] = 104, [ENOANO] = 105, [EBADRQC] = 106, [EBADSLT] = 107, [EBFONT] = 109,
    [ELIBEXEC] = 110, [ENODATA] = 111, [ELIBBAD] = 112, [ENOPKG] = 113, [ELIBACC] = 114, [ENOTUNIQ] = 115,
    [ERESTART] = 116, [EILSEQ] = 122, [ELIBMAX] = 123, [ELIBSCN] = 124, [ENOMEDIUM] = 125, [EMEDIUMTYPE] = 126,
    [ECANCELED] = 127, [ENOKEY] = 128, [EKEYEXPIRED] = 129, [EKEYREVOKED] = 130, [EKEYREJECTED] = 131,
    [EOWNERDEAD] = 132, [ENOTRECOVERABLE] = 133, [ERFKILL] = 134, [EHWPOISON] = 135,
};
/* clang-format on */

static void set_o1(Cpu *cpu, uint64_t value)
{
    *sparc_register((SparcCpu *)cpu, SPARC_O0 + 1) = value;
}

const LinuxAbi sparc32_linux_abi = {
    .machine = "sparc",
    .word_size = 4,
    .int64_alignment = 8,
    .big_endian = true,
    .rlimit_infinity = INT32_MAX,
    .vmin_overlays_veof = true,
    .calls = calls32,
    .call_count = COUNT_OF(calls32),
    .errnos = errnos,
    .flag_sets = sparc_flag_sets,
    .layouts = sparc32_layouts,
    .set_second_result = set_o1,
};

const LinuxAbi sparc64_linux_abi = {
    .machine = "sparc64",
    .narrow = &sparc32_linux_abi,
    .word_size = 8,
    .int64_alignment = 8,
    .big_endian = true,
    .rlimit_infinity = UINT64_MAX,
    .vmin_overlays_veof = true,
    .calls = calls64,
    .call_count = COUNT_OF(calls64),
    .errnos = errnos,
    .flag_sets = sparc_flag_sets,
    .layouts = sparc64_layouts,
    .set_second_result = set_o1,
};
