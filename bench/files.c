/* Mostly system calls: small reads and writes of a file and a pipe, with a look at the clock between them. */
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 100000, RECORD_SIZE = 64, RECORDS = 1000 };

int main(void)
{
    FILE *stream = tmpfile();
    int ends[2];
    unsigned sum = 0;

    if (!stream || pipe(ends))
        return 1;
    for (int turn = 0, file = fileno(stream); turn < TURNS; turn++) {
        char record[RECORD_SIZE] = {(char)turn};
        off_t offset = (off_t)(turn % RECORDS) * RECORD_SIZE;
        struct stat status;
        struct timespec now;

        if (write(ends[1], record, sizeof record) < 0 || read(ends[0], record, sizeof record) < 0 ||
            pwrite(file, record, sizeof record, offset) < 0 || lseek(file, offset / 2, SEEK_SET) < 0 ||
            read(file, record, sizeof record) < 0 || fstat(file, &status) || clock_gettime(CLOCK_MONOTONIC, &now))
            return 1;
        sum = sum * 31 + (unsigned char)record[0] + (unsigned)status.st_size;
    }
    printf("%08x\n", sum);
    return 0;
}
