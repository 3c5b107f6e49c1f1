/* A JavaScript engine (Duktape) at work: indirect branches, calls, allocation. */
#include <duktape.c> // NOLINT(bugprone-suspicious-include): Duktape ships as one source file

static const char program[] =
    "function tree(d) { return d ? {l: tree(d - 1), r: tree(d - 1)} : {}; }"
    "function count(t) { return t.l ? 1 + count(t.l) + count(t.r) : 1; }"
    "var sum = 0, words = {};"
    "for (var i = 0; i < 12; i++) sum += count(tree(13));"
    "for (var i = 0; i < 60000; i++) { var w = 'w' + i * 7919 % 4001; words[w] = (words[w] || 0) + 1; }"
    "sum += JSON.stringify(Object.keys(words).sort()).replace(/w1+/g, '').length;"
    "for (var i = 0; i < 400000; i++) sum = (sum * 31 + i) % 1000003;"
    "sum";

int main(void)
{
    duk_context *engine = duk_create_heap_default();
    duk_eval_string(engine, program);
    printf("%ld\n", (long)duk_get_int(engine, -1));
    duk_destroy_heap(engine);
    return 0;
}
