#include "tests/differential/host.h"

#include <asm/hwcap2.h>
#include <cpuid.h>
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/differential/forms.h"

enum { PATIENCE_MILLISECONDS = 120000 };

static bool has_bit(unsigned leaf, unsigned subleaf, unsigned reg, unsigned bit)
{
    unsigned r[4];

    return leaf && __get_cpuid_count(leaf, subleaf, &r[X86_RAX], &r[X86_RBX], &r[X86_RCX], &r[X86_RDX]) &&
           r[reg] >> bit & 1;
}

bool host_can_test(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("aes") && has_bit(1, 0, X86_RCX, __builtin_ctz(bit_F16C)) &&
           getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
}

uint64_t host_features(bool is_cautious)
{
    uint64_t features = HOST_JUDGES;

    if (is_cautious && !__builtin_cpu_is("amd"))
        return 0;
#define FEATURE(id, name, leaf, subleaf, reg, bit) features |= has_bit(leaf, subleaf, X86_##reg, bit) ? X86_HAS(id) : 0;
#include "cpu/x86/features.def"
#undef FEATURE
    /* The processor may have registers that the kernel does not save. */
    if (__builtin_cpu_supports("avx512bw"))
        return features;
    return features & (HOST_JUDGES | (X86_HAS(AVX512F) - 1));
}

void host_start(Host *host, unsigned bits)
{
    int file = memfd_create("differential", MFD_CLOEXEC), sockets[2];
    posix_spawn_file_actions_t actions;

    if (file < 0 || ftruncate(file, sizeof(Shared)) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
        err(2, "cannot prepare the sandbox");
    host->shared = mmap(NULL, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (host->shared == MAP_FAILED)
        err(2, "cannot share memory with the sandbox");
    host->shared->bits = bits;
    host->socket = sockets[0];

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], SANDBOX_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, file, SANDBOX_FILE);
    posix_spawn_file_actions_addclosefrom_np(&actions, SANDBOX_FILE + 1);
    errno = posix_spawn(&host->pid, SANDBOX_PATH, &actions, NULL, (char *[]){SANDBOX_PATH, NULL}, (char *[]){NULL});
    if (errno)
        err(2, "cannot start %s", SANDBOX_PATH);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    close(file);
}

void host_stop(Host *host)
{
    close(host->socket);
    waitpid(host->pid, NULL, 0);
    munmap(host->shared, sizeof(Shared));
}

void host_begin_batch(Host *host)
{
    /* If the sandbox has gone, host_end_batch finds out why. */
    send(host->socket, "", 1, MSG_NOSIGNAL);
}

const char *host_end_batch(Host *host)
{
    struct pollfd reply = {.fd = host->socket, .events = POLLIN};
    char token;
    int status = 0;

    if (!poll(&reply, 1, PATIENCE_MILLISECONDS))
        return "no answer";
    if (read(host->socket, &token, 1) == 1)
        return NULL;
    waitpid(host->pid, &status, 0);
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : strerror(WEXITSTATUS(status));
}
