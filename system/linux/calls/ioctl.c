/* ioctl, for files, terminals and network interfaces. A request that has no row never reaches the host. */
#include <asm/termbits.h>
#include <linux/fs.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "system/linux/params.h"

static bool is_overlaid(const Thread *thread, const struct termios2 *modes)
{
    return thread->process->abi->vmin_overlays_veof && !(modes->c_lflag & ICANON);
}

/* The host's struct termios is the start of its struct termios2. */
static int64_t get_modes(Thread *thread, const Arg *arg)
{
    struct termios2 *modes = arg[2].p;

    if (ioctl((int)arg[0].i, arg[1].u, modes))
        return -errno;
    if (is_overlaid(thread, modes)) {
        modes->c_cc[VEOF] = modes->c_cc[VMIN];
        modes->c_cc[VEOL] = modes->c_cc[VTIME];
    }
    return 0;
}

static int64_t set_modes(Thread *thread, const Arg *arg)
{
    struct termios2 *modes = arg[2].p, old;

    if (modes && thread->process->abi->vmin_overlays_veof) {
        /* The pair that the guest cannot name keeps its values. */
        if (ioctl((int)arg[0].i, TCGETS2, &old))
            return -errno;
        modes->c_cc[VMIN] = is_overlaid(thread, modes) ? modes->c_cc[VEOF] : old.c_cc[VMIN];
        modes->c_cc[VTIME] = is_overlaid(thread, modes) ? modes->c_cc[VEOL] : old.c_cc[VTIME];
        if (is_overlaid(thread, modes)) {
            modes->c_cc[VEOF] = old.c_cc[VEOF];
            modes->c_cc[VEOL] = old.c_cc[VEOL];
        }
    }
    return syscall_blocking(thread, SYS_ioctl, arg);
}

static int64_t list_interfaces(Thread *thread, const Arg *arg)
{
    /* A name, and a union whose largest member is two longs and five bytes. */
    const size_t entry_size = IFNAMSIZ + 8 + (size_t)2 * thread->process->abi->word_size;
    struct ifconf *guest = arg[2].p, host = {0};
    size_t count;
    int error = 0;

    if (!guest)
        return -EFAULT;
    if (ioctl((int)arg[0].i, SIOCGIFCONF, &host))
        return -errno;
    if (guest->ifc_buf) {
        count = MIN(host.ifc_len / sizeof(struct ifreq), MAX(guest->ifc_len, 0) / entry_size);
        host.ifc_len = (int)(count * sizeof(struct ifreq));
        host.ifc_req = calloc(count + 1, sizeof(struct ifreq));
        error = !host.ifc_req ? -ENOMEM : (int)host_result(ioctl((int)arg[0].i, SIOCGIFCONF, &host));
    }
    count = host.ifc_len / sizeof(struct ifreq);
    for (size_t i = 0; host.ifc_req && i < count && !error; i++)
        error = guest_write(thread, (uintptr_t)guest->ifc_buf + i * entry_size, LAYOUT_IFREQ_ADDRESS, &host.ifc_req[i]);
    free(host.ifc_req);
    guest->ifc_len = (int)(count * entry_size);
    return error;
}

/* clang-format off */
#define IOCTL(request, traits, param) {request, FORWARDED(ioctl, traits, FD, UINT, param)}
#define IOCTL_BY(request, handler, param) {request, HANDLED(handler, PLAIN, FD, UINT, param)}

/* Whatever changes a terminal may stop a background job, and so blocks. */
static const Command requests[] = {
    IOCTL_BY(TCGETS,      get_modes, OUT(TERMIOS)),
    IOCTL_BY(TCSETS,      set_modes, IN(TERMIOS)),
    IOCTL_BY(TCSETSW,     set_modes, IN(TERMIOS)),
    IOCTL_BY(TCSETSF,     set_modes, IN(TERMIOS)),
    IOCTL_BY(TCGETS2,     get_modes, OUT(TERMIOS2)),
    IOCTL_BY(TCSETS2,     set_modes, IN(TERMIOS2)),
    IOCTL_BY(TCSETSW2,    set_modes, IN(TERMIOS2)),
    IOCTL_BY(TCSETSF2,    set_modes, IN(TERMIOS2)),
    IOCTL(TCSBRK,         BLOCKS, INT),
    IOCTL(TCSBRKP,        BLOCKS, INT),
    IOCTL(TIOCSBRK,       BLOCKS, VOID),
    IOCTL(TIOCCBRK,       BLOCKS, VOID),
    IOCTL(TCXONC,         BLOCKS, INT),
    IOCTL(TCFLSH,         BLOCKS, INT),
    IOCTL(TIOCGWINSZ,     PLAIN,  OUT(WINSIZE)),
    IOCTL(TIOCSWINSZ,     PLAIN,  IN(WINSIZE)),
    IOCTL(TIOCGPGRP,      PLAIN,  OUT(INT)),
    IOCTL(TIOCSPGRP,      BLOCKS, IN(INT)),
    IOCTL(TIOCGSID,       PLAIN,  OUT(INT)),
    IOCTL(TIOCSCTTY,      PLAIN,  INT),
    IOCTL(TIOCNOTTY,      PLAIN,  VOID),
    IOCTL(TIOCEXCL,       PLAIN,  VOID),
    IOCTL(TIOCNXCL,       PLAIN,  VOID),
    IOCTL(TIOCGEXCL,      PLAIN,  OUT(INT)),
    IOCTL(TIOCGETD,       PLAIN,  OUT(INT)),
    IOCTL(TIOCSETD,       BLOCKS, IN(INT)),
    IOCTL(TIOCGDEV,       PLAIN,  OUT(INT)),
    IOCTL(TIOCOUTQ,       PLAIN,  OUT(INT)),
    IOCTL(TIOCMGET,       PLAIN,  OUT(INT)),
    IOCTL(TIOCMSET,       PLAIN,  IN(INT)),
    IOCTL(TIOCMBIS,       PLAIN,  IN(INT)),
    IOCTL(TIOCMBIC,       PLAIN,  IN(INT)),
    IOCTL(TIOCGPTN,       PLAIN,  OUT(INT)),
    IOCTL(TIOCGPTLCK,     PLAIN,  OUT(INT)),
    IOCTL(TIOCSPTLCK,     PLAIN,  IN(INT)),
    IOCTL(TIOCGPTPEER,    PLAIN,  FLAGS(OPEN)),
    IOCTL(TIOCPKT,        PLAIN,  IN(INT)),
    IOCTL(TIOCGPKT,       PLAIN,  OUT(INT)),
    IOCTL(TIOCSIG,        PLAIN,  SIGNAL),

    IOCTL(FIONREAD,       PLAIN,  OUT(INT)),
    IOCTL(FIONBIO,        PLAIN,  IN(INT)),
    IOCTL(FIOASYNC,       PLAIN,  IN(INT)),
    IOCTL(FIOCLEX,        PLAIN,  VOID),
    IOCTL(FIONCLEX,       PLAIN,  VOID),
    IOCTL(FIOQSIZE,       PLAIN,  OUT(INT64)),
    IOCTL(FIGETBSZ,       PLAIN,  OUT(INT)),
    IOCTL(FICLONE,        PLAIN,  FD),
    IOCTL(FS_IOC_GETFLAGS, PLAIN,  OUT(INT)),
    IOCTL(FS_IOC_SETFLAGS, PLAIN,  IN(INT)),

    IOCTL(SIOCATMARK,     PLAIN,  OUT(INT)),
    IOCTL(SIOCGPGRP,      PLAIN,  OUT(INT)),
    IOCTL(SIOCSPGRP,      PLAIN,  IN(INT)),
    IOCTL(SIOCGIFNAME,    PLAIN,  INOUT(IFREQ_INT)),
    IOCTL(SIOCGIFINDEX,   PLAIN,  INOUT(IFREQ_INT)),
    IOCTL(SIOCGIFMTU,     PLAIN,  INOUT(IFREQ_INT)),
    IOCTL(SIOCGIFMETRIC,  PLAIN,  INOUT(IFREQ_INT)),
    IOCTL(SIOCGIFTXQLEN,  PLAIN,  INOUT(IFREQ_INT)),
    IOCTL(SIOCGIFFLAGS,   PLAIN,  INOUT(IFREQ_SHORT)),
    IOCTL(SIOCGIFADDR,    PLAIN,  INOUT(IFREQ_ADDRESS)),
    IOCTL(SIOCGIFDSTADDR, PLAIN,  INOUT(IFREQ_ADDRESS)),
    IOCTL(SIOCGIFBRDADDR, PLAIN,  INOUT(IFREQ_ADDRESS)),
    IOCTL(SIOCGIFNETMASK, PLAIN,  INOUT(IFREQ_ADDRESS)),
    IOCTL(SIOCGIFHWADDR,  PLAIN,  INOUT(IFREQ_ADDRESS)),
    IOCTL_BY(SIOCGIFCONF, list_interfaces, INOUT(IFCONF)),
};
/* clang-format on */

int64_t sys_ioctl(Thread *thread, const Arg *arg)
{
    int64_t result = -ENOTTY;
    uint32_t request;

    if (flags_to_host(thread->process->abi, FLAGS_IOCTL, arg[1].u, &request))
        result = syscall_run_command(thread, requests, COUNT_OF(requests), request, ENOTTY,
                                     (uint64_t[SYSCALL_ARGS]){arg[0].u, request, arg[2].u});
    return result == -ENOTTY && fcntl((int)arg[0].i, F_GETFD) < 0 ? -EBADF : result;
}
