/* The differential tester: compares the host's processor, the interpreter and the JIT on generated x86 code. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/differential/omissions.h"
#include "tests/differential/tester.h"

enum { STATUS_SKIPPED = 77 };

static const char usage[] =
    "Usage: differential [OPTION...]\n"
    "Compares this processor, Tercet's interpreter and its JIT on generated x86 instructions.\n\n"
    "  --count N      instructions to compare with the host, over all modes (1000000)\n"
    "  --seed N       (1)\n"
    "  --mode 32|64   (both)\n"
    "  --only LIST    mnemonics and families, with commas: integer, x87, mmx, sse, avx, avx512\n"
    "  --skip LIST    the same, to leave out\n"
    "  --length N     the longest sequence; 1 tests single instructions only\n"
    "  --states N     states for each program, up to 128 (128)\n"
    "  --cautious     let only an AMD host judge\n"
    "  --case N       run only this case\n"
    "  --show N       failures to print for each mnemonic (1)\n"
    "  --verbose      print each program before it runs\n"
    "  --rules        list what is left out or allowed to differ, and why\n";

static Tester tester;

static void on_signal(int signal_number, siginfo_t *info, void *context)
{
    if ((signal_number == SIGSEGV || signal_number == SIGBUS) && machine_recover(info, context))
        return;
    tester_print_case(&tester, "Tercet crashed:");
    fflush(stdout);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_signals(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER},
                  NULL);
}

static void print_rules(void)
{
    puts("Never run:");
    for (const Omission *row = omissions; row->name; row++)
        printf("  %s: %s\n      %s\n", row->name, row->reason, row->mnemonics ? row->mnemonics : "(any instruction)");
    puts("Allowed to differ:");
    for (const Latitude *row = latitudes; row->name; row++)
        printf("  %s: %s\n      %s\n", row->name, row->reason, row->mnemonics ? row->mnemonics : "(any instruction)");
}

static uint64_t parse_number(const char *name, uint64_t least, uint64_t most)
{
    char *end;

    errno = 0;
    uint64_t value = strtoull(optarg, &end, 0);
    if (errno || end == optarg || *end || strchr(optarg, '-') || value < least || value > most)
        errx(2, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, least, most, optarg);
    return value;
}

static bool is_known_name(const char *word)
{
    for (Family family = 0; family < FAMILIES; family++)
        if (strcasecmp(word, family_names[family]) == 0)
            return true;
    for (ZydisMnemonic mnemonic = 1; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++)
        if (strcasecmp(word, ZydisMnemonicGetString(mnemonic)) == 0)
            return true;
    return false;
}

static const char *parse_list(void)
{
    char *rest = strdupa(optarg);

    for (const char *word; (word = strsep(&rest, ", "));)
        if (*word && !is_known_name(word))
            errx(2, "'%s' is neither a family nor one of Zydis's mnemonics", word);
    return optarg;
}

/* Returns the mode, or 0 for both. */
static unsigned parse_options(int argc, char **argv, Options *options)
{
    static const struct option known[] = {
        {"count", 1, NULL, 'n'},   {"seed", 1, NULL, 's'},
        {"mode", 1, NULL, 'm'},    {"only", 1, NULL, 'o'},
        {"skip", 1, NULL, 'x'},    {"length", 1, NULL, 'l'},
        {"states", 1, NULL, 't'},  {"cautious", 0, NULL, 'a'},
        {"case", 1, NULL, 'c'},    {"show", 1, NULL, 'w'},
        {"verbose", 0, NULL, 'v'}, {"rules", 0, NULL, 'r'},
        {"help", 0, NULL, 'h'},    {0},
    };
    unsigned mode = 0;

    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (option) {
        case 'n': options->count = parse_number("count", 1, INT64_MAX); break;
        case 's': options->seed = parse_number("seed", 0, UINT64_MAX); break;
        case 'm': mode = parse_number("mode", 32, 64); break;
        case 'o': options->only = parse_list(); break;
        case 'x': options->skip = parse_list(); break;
        case 'l': options->longest = parse_number("length", 1, STEP_CAPACITY); break;
        case 't': options->states = parse_number("states", 1, BATCH_CAPACITY); break;
        case 'c': options->only_case = parse_number("case", 0, UINT32_MAX); break;
        case 'w': options->shown = parse_number("show", 0, UINT16_MAX); break;
        case 'a': options->is_cautious = true; break;
        case 'v': options->verbose = true; break;
        case 'r': print_rules(); exit(0);
        case 'h': fputs(usage, stdout); exit(0);
        default: exit(2);
        }
    }
    if (optind < argc)
        errx(2, "unexpected '%s'; try --help", argv[optind]);
    if (mode % 32)
        errx(2, "--mode takes 32 or 64");
    return mode;
}

/* Over both modes, since some mnemonics exist in only one. */
static struct {
    bool chosen, compared, engines_only, completed;
} coverage[MNEMONICS];

static void print_failures(const Score *score)
{
    for (unsigned key = 0; key <= SEQUENCES; key++)
        if (score->mnemonics[key].host_failures || score->mnemonics[key].jit_failures)
            printf("  %-18s %5u differ from their judge, %5u between the engines\n",
                   key == SEQUENCES ? "(sequences)" : ZydisMnemonicGetString(key), score->mnemonics[key].host_failures,
                   score->mnemonics[key].jit_failures);
}

/* Returns whether the mode passed. */
static bool summarise(void)
{
    const Score *score = &tester.score;
    const Engines *engines = &tester.engines;
    double compiled = 1 - (double)engines->jit_interpreted / (double)(engines->jit_executed + !engines->jit_executed);
    bool jit_ran = compiled >= 0.5 || tester.options->only || tester.options->only_case != ALL_CASES;

    printf("\n%u-bit: %" PRIu64 " of %" PRIu64 " cases failed, from %u forms\n", tester.catalogue.bits,
           score->failed_cases, score->cases, tester.repertoire.form_count);
    print_failures(score);
    printf("  %" PRIu64 " instructions compared with the host, %" PRIu64 " of them x87; %" PRIu64
           " more between the engines only\n",
           score->compared, score->compared_x87, score->engines_only);
    printf("  %" PRIu64 " compared with the references in tests/simde\n", score->modelled);
    printf("  %" PRIu64 " runs ended in a fault; the JIT ran %.1f%% of its share as compiled code%s\n", score->faults,
           100 * compiled, jit_ran ? "" : ", which is too little");
    printf("  allowed:");
    for (unsigned i = 0; latitudes[i].name; i++)
        if (score->latitude_uses[i])
            printf(" %s %" PRIu64, latitudes[i].name, score->latitude_uses[i]);
    putchar('\n');
    for (unsigned i = 1; i < MNEMONICS; i++) {
        coverage[i].chosen |= tester.repertoire.chosen[i];
        coverage[i].compared |= score->mnemonics[i].compared;
        coverage[i].engines_only |= score->mnemonics[i].engines_only;
        coverage[i].completed |= score->mnemonics[i].completed;
    }
    return !score->failed_cases && jit_ran;
}

typedef enum { COVERED, OMITTED, HOST_LACKS, ALWAYS_FAULTED, NEVER_REACHED, GAPS } Gap;

static Gap gap_of(ZydisMnemonic mnemonic, bool is_filtered)
{
    if (!x86_is_implemented(mnemonic) || (is_filtered && !coverage[mnemonic].chosen))
        return COVERED;
    if (coverage[mnemonic].compared)
        return coverage[mnemonic].completed ? COVERED : ALWAYS_FAULTED;
    return coverage[mnemonic].engines_only ? HOST_LACKS : mnemonic_is_omitted(mnemonic) ? OMITTED : NEVER_REACHED;
}

/* Returns whether every implemented mnemonic was reached. */
static bool print_coverage(bool is_filtered)
{
    static const char *const headings[GAPS] = {NULL, "Left out (see --rules)", "Compared between the engines only",
                                               "Always faulted", "Never reached"};
    unsigned count = 0;

    for (Gap gap = OMITTED; gap < GAPS; gap++) {
        count = 0;
        for (ZydisMnemonic mnemonic = 1; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++) {
            if (gap_of(mnemonic, is_filtered) != gap)
                continue;
            if (!count++)
                printf("%s:", headings[gap]);
            printf(" %s", ZydisMnemonicGetString(mnemonic));
        }
        if (count)
            putchar('\n');
    }
    return !count;
}

int main(int argc, char **argv)
{
    Options options = {argv[0],
                       .seed = 1,
                       .count = 1000000,
                       .only_case = ALL_CASES,
                       .states = BATCH_CAPACITY,
                       .longest = STEP_CAPACITY,
                       .shown = 1,
                       .skip = ""};
    unsigned mode = parse_options(argc, argv, &options);
    bool passed = true, swept = true, ran = false;

    if (!host_can_test())
        errx(STATUS_SKIPPED, "this host lacks AES, AVX2, BMI2, F16C, FMA or FSGSBASE");
    setvbuf(stdout, NULL, _IOLBF, 0);
    catch_signals();
    for (unsigned bits = mode ? mode : 32; bits <= (mode ? mode : 64); bits += 32) {
        const Score *score = &tester.score;
        uint64_t goal = mode ? options.count : (options.count + 1) / 2;

        tester_start(&tester, &options, bits);
        if (tester.repertoire.form_count && options.only_case != ALL_CASES)
            tester_run_case(&tester, options.only_case);
        else
            while (tester.repertoire.form_count && score->compared < goal && score->engines_only < goal)
                tester_run_case(&tester, score->cases);
        tester_stop(&tester);
        passed &= summarise();
        swept &= score->cases >= (uint64_t)SWEEP_PERIOD * tester.repertoire.form_count;
        ran |= score->cases > 0;
        repertoire_destroy(&tester.repertoire);
        catalogue_destroy(&tester.catalogue);
    }
    if (!ran)
        errx(2, "no instruction that can be tested is chosen");
    if (swept)
        passed &= print_coverage(mode || options.only || *options.skip);
    else if (options.only_case == ALL_CASES)
        puts("The run was too short to try every form; raise --count or lower --states.");
    return !passed;
}
