/* What Tab offers. */
#include "debugger/console/session.h"
#include "decode/basics.h"

#include <readline/readline.h>

/* Readline's callbacks have no context. */
static struct {
    Console *console;
    const char *word;
    char **names;
    size_t count, next;
} offers;

/* A name with a control in it cannot be typed, and must not reach the terminal. */
static void offer(const char *prefix, const char *name)
{
    char *whole;

    if (asprintf(&whole, "%s%s", prefix, name) < 0)
        return;

    const char *end = whole;

    while (text_printable_length(end))
        end += text_printable_length(end);
    if (!*end && after_prefix(whole, offers.word))
        *APPEND(offers.names, offers.count) = whole;
    else
        free(whole);
}

static void offer_symbol(void *context, const char *name, uint64_t address)
{
    (void)context, (void)address;
    offer("", name);
}

static void offer_commands(const Command *table)
{
    for (; table->help; table++)
        if (table->name)
            offer("", table->name);
}

static void offer_registers(void)
{
    const GuestRegister *is;

    for (int number = 0; (is = guest_register(offers.console->guest, number)); number++)
        offer(*offers.word == '$' ? "$" : "", is->name);
}

static void offer_names(Takes takes, bool is_first)
{
    Console *console = offers.console;
    unsigned others = takes == TAKES_LOCATION ? SYMBOL_FILES : SYMBOL_VARIABLES;

    if (takes == TAKES_COMMAND) {
        offer_commands(console_commands);
    } else if (takes == TAKES_CATCH && is_first) {
        offer_commands(catch_commands);
    } else if (takes == TAKES_CATCH) {
        for (FindingKind kind = 0; kind < FINDING_KINDS && strstr(rl_line_buffer, " f"); kind++)
            offer("", finding_name(kind));
    } else if (takes == TAKES_INFO && is_first) {
        offer_commands(info_commands);
        for (size_t i = 0; view_at(console->guest, i); i++)
            offer("", view_at(console->guest, i)->name);
    } else if (takes == TAKES_INFO || *offers.word == '$') {
        offer_registers();
    } else if (takes == TAKES_LOCATION || takes == TAKES_EXPRESSION) {
        symbols_each(console->symbols, SYMBOL_FUNCTIONS | others, offers.word, offer_symbol, NULL);
        if (takes == TAKES_EXPRESSION)
            each_local(console->evaluator, &console->frame, offer_symbol, NULL);
    }
}

static char *next_offer(const char *word, int state)
{
    (void)word, (void)state;
    return offers.next < offers.count ? offers.names[offers.next++] : NULL;
}

static char **complete(const char *word, int start, int end)
{
    const char *line = rl_line_buffer + strspn(rl_line_buffer, " \t"), *here = rl_line_buffer + start;
    size_t length = strcspn(line, " \t/");
    const Command *command = command_find(console_commands, line, length);
    Takes takes = here <= line ? TAKES_COMMAND : command ? command->takes : TAKES_NOTHING;

    (void)end;
    if (takes == TAKES_FILE)
        return NULL;
    rl_attempted_completion_over = true;
    offers.word = word;
    offer_names(takes, here == line + length + strspn(line + length, " \t"));

    char **matches = rl_completion_matches(word, next_offer);

    free(offers.names);
    offers.names = NULL;
    offers.count = offers.next = 0;
    return matches;
}

void completion_open(Console *console)
{
    offers.console = console;
    rl_completer_word_break_characters = " \t\"'=<>|&!~+*%^?,:()[]{}";
    rl_attempted_completion_function = complete;
}
