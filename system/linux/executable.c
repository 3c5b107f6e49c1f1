#include "system/linux/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "decode/basics.h"
#include "system/linux/paths.h"

static const LinuxArch *const architectures[] = {&linux_sparc, &linux_sparc32plus, &linux_sparc64, &linux_i386,
                                                 &linux_x86_64};

#define REFUSE(executable, code, ...) (snprintf((executable)->error, sizeof(executable)->error, __VA_ARGS__), -(code))

static const LinuxArch *arch_of(const Image *image)
{
    for (size_t i = 0; image && image->arch && i < COUNT_OF(architectures); i++)
        if (!strcmp(image->arch, architectures[i]->name))
            return architectures[i];
    return NULL;
}

static void prepend(Executable *executable, char *word)
{
    memmove(executable->words + 1, executable->words, executable->word_count++ * sizeof word);
    executable->words[0] = word;
}

/* As in Linux, all that follows the interpreter is one argument. Returns the interpreter, or NULL. */
static const char *read_script_line(Executable *executable, int file, char line[SCRIPT_LINE_SIZE])
{
    if (pread(file, line, SCRIPT_LINE_SIZE - 1, 0) < 2 || line[0] != '#' || line[1] != '!')
        return NULL;

    char *end = line + strcspn(line, "\n");

    while (end[-1] == ' ' || end[-1] == '\t')
        end--;
    *end = '\0';

    char *interpreter = line + 2 + strspn(line + 2, " \t");
    char *argument = interpreter + strcspn(interpreter, " \t");

    if (!*interpreter)
        return NULL;
    if (*argument) {
        *argument++ = '\0';
        prepend(executable, argument + strspn(argument, " \t"));
    }
    prepend(executable, interpreter);
    return interpreter;
}

/* Returns the descriptor of the first file that is no script. */
static int follow_scripts(Executable *executable, int file)
{
    for (int depth = 0; depth < SCRIPT_DEPTH; depth++) {
        const char *interpreter = read_script_line(executable, file, executable->lines[depth]);
        char path[PATH_MAX];

        if (!interpreter)
            break;
        close(file);
        snprintf(path, sizeof path, "%s", interpreter);
        sysroot_translate(&executable->sysroot, path, true);
        file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file < 0)
            return REFUSE(executable, ENOENT, "cannot open its interpreter %s: %m", interpreter);
    }
    return file;
}

static bool try_loader(Executable *executable, const char *root, const char *directory, const char *name)
{
    char path[PATH_MAX];
    char error[IMAGE_ERROR_SIZE];
    Image *loader =
        snprintf(path, sizeof path, "%s%s%s", root, directory, name) < PATH_MAX ? image_open(path, error) : NULL;
    const LinuxArch *arch = arch_of(loader);

    if (!arch ||
        (arch != executable->arch && arch != executable->arch->superset && arch->superset != executable->arch)) {
        image_close(loader);
        return false;
    }
    executable->loader = loader;
    if (arch == executable->arch->superset)
        executable->arch = arch;
    return true;
}

/* A sysroot with two word sizes keeps the 32-bit loader in lib32, whatever the program calls it. */
static bool search_sysroot(Executable *executable, const char *path)
{
    const char *root = executable->sysroot.path;

    return path[0] == '/' &&
           (try_loader(executable, root, "", path) || try_loader(executable, root, "/lib32", strrchr(path, '/')));
}

static int find_loader(Executable *executable, const GElf_Phdr *segment)
{
    char path[PATH_MAX];
    size_t size = segment->p_filesz;
    bool named = !executable->sysroot.libraries_only;

    if (size < 2 || size > sizeof path ||
        pread(executable->image->file, path, size, (off_t)segment->p_offset) != (ssize_t)size || path[size - 1])
        return REFUSE(executable, ENOEXEC, "inconsistent ELF file: the name of its loader is not valid");
    if (named && search_sysroot(executable, path))
        return 0;
    if (try_loader(executable, "", "", path)) {
        /* The host has this architecture installed, unless the program names a loader of its own. */
        if (!named && after_prefix(path, "/lib"))
            executable->sysroot.path = NULL;
        return 0;
    }
    if (!named && search_sysroot(executable, path))
        return 0;
    return REFUSE(executable, ENOENT, "cannot find its loader %s for %s in %s; name the guest's libraries with -L",
                  path, executable->arch->name, executable->sysroot.path);
}

int executable_open(Executable *executable, int file, const char *sysroot)
{
    memset(executable, 0, offsetof(Executable, error));
    executable->sysroot.path = sysroot;
    file = follow_scripts(executable, file);
    if (file < 0)
        return file;
    executable->image = image_adopt(file, executable->error);
    if (!executable->image)
        return -errno;

    const GElf_Ehdr *header = &executable->image->header;
    const GElf_Phdr *loader = image_segment(executable->image, PT_INTERP);

    executable->arch = arch_of(executable->image);
    if (!executable->arch)
        return REFUSE(executable, ENOEXEC,
                      "%s for another processor (ELF machine %u); Tercet runs SPARC and x86 programs",
                      executable->word_count ? "its interpreter is" : "a file", header->e_machine);
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return REFUSE(executable, ENOEXEC, "not a program but %s",
                      header->e_type == ET_REL ? "an object file; link it first" : "another kind of ELF file");
    if (!sysroot)
        executable->sysroot = (Sysroot){executable->arch->sysroot, true};
    return loader ? find_loader(executable, loader) : 0;
}

void executable_close(Executable *executable)
{
    image_close(executable->image);
    image_close(executable->loader);
    executable->image = executable->loader = NULL;
}
