// targets: sparc32plus sparc64 i386 x86_64
// flags: -pie
// Children are made, replaced and waited for, and what they inherit survives execve.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { REPLACED = 33 };

static char *child_argv[] = {"another name", "--child", "", NULL};
static char *child_envp[] = {"A=1", "LD_NOTHING=2", NULL};

static int be_the_child(int argc, char **argv)
{
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    check("argc", argc, 3);
    check("argv[0]", strcmp(argv[0], child_argv[0]), 0);
    check("environment", !strcmp(environ[0], "A=1") && !strcmp(environ[1], "LD_NOTHING=2") && !environ[2], 1);
    check("inherited mask", sigismember(&mask, SIGUSR1) && sigismember(&mask, SIGSEGV), 1);
    check("SIGUSR2 stays ignored", signal(SIGUSR2, SIG_DFL) == SIG_IGN, 1);
    check("SIGBUS stays ignored", signal(SIGBUS, SIG_DFL) == SIG_IGN, 1);
    check("no descriptor leaks", fcntl(3, F_GETFD) < 0 && fcntl(4, F_GETFD) < 0, 1);
    return failed ? 1 : REPLACED;
}

static int status_of(pid_t child)
{
    int status = -1;

    check("waitpid", waitpid(child, &status, WUNTRACED), child);
    return status;
}

/* Gives the program's status, or the negated error. */
static int spawn(const char *path, char **argv)
{
    pid_t child;
    int error = posix_spawn(&child, path, NULL, NULL, argv, child_envp);

    return error ? -error : WEXITSTATUS(status_of(child));
}

static int spawn_text(const char *text, mode_t mode)
{
    char path[] = "/tmp/tercet-script-XXXXXX";
    int file = mkstemp(path);

    require("write", write(file, text, strlen(text)), strlen(text));
    fchmod(file, mode);
    close(file);

    int result = spawn(path, (char *[]){"script", "last", NULL});

    unlink(path);
    return result;
}

static void programs(void)
{
    char self[200] = "";
    char line[256];
    pid_t child;

    require("readlink", readlink("/proc/self/exe", self, sizeof self - 1) > 0, 1);
    check("guest program", spawn(self, child_argv), REPLACED);
    check("through /proc", spawn("/proc/self/exe", child_argv), REPLACED);
    check("host program", spawn("/bin/sh", (char *[]){"sh", "-c", "exit $((A + LD_NOTHING))", NULL}), 3);
    check("missing program", spawn("/no/such/program", child_argv), -ENOENT);
    check("directory", spawn("/", child_argv), -EACCES);
    snprintf(line, sizeof line, "#! %s  one argument \nrest", self);
    check("guest interpreter", spawn_text(line, 0700), 4);
    check("script that may not run", spawn_text(line, 0600), -EACCES);
    check("host interpreter", spawn_text("#!/bin/sh\nexit 5", 0700), 5);
    check("plain text", spawn_text("text", 0700), -ENOEXEC);
    if (!(child = fork()))
        _exit(fexecve(open(self, O_RDONLY | O_CLOEXEC), child_argv, child_envp));
    check("fexecve", status_of(child), W_EXITCODE(REPLACED, 0));
}

static void vfork_shares_memory(void)
{
    static volatile int mark;
    pid_t child = vfork();

    if (!child) {
        mark = 1;
        signal(SIGUSR2, SIG_DFL);
        _exit(6);
    }
    check("the child's store", mark, 1);
    check("the child's status", status_of(child), W_EXITCODE(6, 0));
    check("the child's actions were its own", signal(SIGUSR2, SIG_IGN) == SIG_IGN, 1);
}

static void statuses(void)
{
    siginfo_t info;
    pid_t child = fork();

    if (!child)
        _exit(pause());
    kill(child, SIGSTOP);
    check("stopped", status_of(child), W_STOPCODE(SIGSTOP));
    kill(child, SIGCONT);
    kill(child, SIGIO);
    check("waitid", waitid(P_PID, child, &info, WEXITED | WNOWAIT), 0);
    check("si_signo", info.si_signo, SIGCHLD);
    check("si_code", info.si_code, CLD_KILLED);
    check("si_pid", info.si_pid, child);
    check("si_status", info.si_status, SIGIO);
    check("killed", status_of(child), SIGIO);
    check("no child is left", wait(NULL) < 0 ? errno : 0, ECHILD);
}

int main(int argc, char **argv)
{
    sigset_t mask;

    if (argc > 1 && !strcmp(argv[1], "--child"))
        return be_the_child(argc, argv);
    if (argc > 1)
        return !strcmp(argv[1], "one argument") && strstr(argv[2], "script") && !strcmp(argv[3], "last") ? argc : 1;
    closefrom(3);
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    sigaddset(&mask, SIGSEGV);
    sigprocmask(SIG_BLOCK, &mask, NULL);
    signal(SIGUSR2, SIG_IGN);
    signal(SIGBUS, SIG_IGN);
    programs();
    vfork_shares_memory();
    statuses();
    return failed;
}
