// targets: sparc32plus sparc64 i386 x86_64
// Names and directories, as a program without large-file support sees them.
#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

#include "calls.h"

enum { ENTRIES = 1500 };

static void names(void)
{
    char text[PATH_MAX + 2] = "";
    struct stat status;
    int directory;

    EQUAL(mkdir("a", 0700), 0);
    directory = open("a", O_RDONLY | O_DIRECTORY);
    EQUAL(mkfifoat(directory, "fifo", 0600) + symlinkat("fifo", directory, "link"), 0);
    EQUAL(readlink("a/link", text, 3), 3);
    EQUAL(strcmp(text, "fif"), 0);
    FAILS(readlink("a/link", text, 0), EINVAL);
    HOLDS(!lstat("a/link", &status) && S_ISLNK(status.st_mode));
    HOLDS(!fstatat(directory, "link", &status, 0) && S_ISFIFO(status.st_mode));
    FAILS(rmdir("a"), ENOTEMPTY);
    FAILS(renameat2(directory, "fifo", directory, "link", RENAME_NOREPLACE), EEXIST);
    EQUAL(rename("a/fifo", "moved") + access("moved", R_OK | W_OK), 0);
    FAILS(faccessat(directory, "link", F_OK, 0), ENOENT);
    EQUAL(faccessat(directory, "link", F_OK, AT_SYMLINK_NOFOLLOW), 0);
    EQUAL(fchdir(directory), 0);
    HOLDS(getcwd(text, sizeof text) && !strcmp(strrchr(text, '/'), "/a"));
    FAILS(syscall(SYS_getcwd, text, 2), ERANGE);
    EQUAL(unlink("link") + chdir("..") + unlinkat(AT_FDCWD, "a", AT_REMOVEDIR), 0);
    memset(text, '/', PATH_MAX);
    FAILS(chdir(text), ENAMETOOLONG);
}

static void listing(void)
{
    static long positions[ENTRIES + 2];
    static ino_t inodes[ENTRIES + 2];
    DIR *directory = opendir("many");
    const struct dirent *entry;
    int count = 0, sum = 0;

    errno = 0;
    for (long at = 0; (entry = readdir(directory)) && count < ENTRIES + 2; at = telldir(directory)) {
        positions[count] = at;
        inodes[count++] = entry->d_ino;
        sum += (int)strtol(entry->d_name, NULL, 10);
    }
    EQUAL(errno, 0);
    EQUAL(count, ENTRIES + 2);
    EQUAL(sum, ENTRIES * (ENTRIES - 1) / 2);
    for (int i = count - 1; i >= 0; i -= 97) {
        /* Entries whose hashes collide share a position. */
        if (i && positions[i] == positions[i - 1])
            continue;
        seekdir(directory, positions[i]);
        entry = readdir(directory);
        HOLDS(entry && entry->d_ino == inodes[i]);
    }
    closedir(directory);
}

static void old_listing(void)
{
    typedef struct {
        unsigned long inode, position;
        unsigned short size;
        char name[];
    } Entry;
    long buffer[100], size;
    int directory = open("many", O_RDONLY), count = 0, wrong = 0;

    FAILS(syscall(SYS_getdents, directory, buffer, 8), EINVAL);
    FAILS(syscall(SYS_getdents, directory, NULL, sizeof buffer), EFAULT);
    while ((size = syscall(SYS_getdents, directory, buffer, sizeof buffer)) > 0) {
        for (char *at = (char *)buffer; at < (char *)buffer + size; at += ((Entry *)at)->size, count++) {
            const Entry *entry = (Entry *)at;
            struct stat status;

            wrong += fstatat(directory, entry->name, &status, 0) || status.st_ino != entry->inode ||
                     at[entry->size - 1] != (char)IFTODT(status.st_mode);
        }
    }
    EQUAL(size, 0);
    EQUAL(count, ENTRIES + 2);
    EQUAL(wrong, 0);
}

int main(void)
{
    enter_scratch_directory();
    names();
    EQUAL(mkdir("many", 0700), 0);
    for (int i = 0; i < ENTRIES; i++) {
        char name[64];

        snprintf(name, sizeof name, "many/%d%.*s", i, i % 17, "-----------------");
        close(creat(name, 0600));
    }
    listing();
    old_listing();
    return failed;
}
