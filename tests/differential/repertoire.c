#include "tests/differential/repertoire.h"

#include <err.h>
#include <stdlib.h>

void repertoire_create(Repertoire *repertoire, const Catalogue *catalogue, const char *only, const char *skip)
{
    *repertoire = (Repertoire){.catalogue = catalogue};
    repertoire->forms = calloc(catalogue->form_count, sizeof(Form *));
    if (!repertoire->forms)
        err(2, "cannot list the forms");
    for (unsigned i = 0; i < catalogue->form_count; i++) {
        const Form *form = &catalogue->forms[i];
        const char *name = ZydisMnemonicGetString(form->mnemonic), *family = family_names[form->family];
        ZydisMnemonic *mnemonics = repertoire->families[form->family].mnemonics;
        unsigned *count = &repertoire->families[form->family].count;

        if ((only && !list_has(only, name) && !list_has(only, family)) || list_has(skip, name) ||
            list_has(skip, family))
            continue;
        repertoire->forms[repertoire->form_count++] = form;
        repertoire->chosen[form->mnemonic] = true;
        if (!*count || mnemonics[*count - 1] != form->mnemonic)
            mnemonics[(*count)++] = form->mnemonic;
    }
}

void repertoire_destroy(Repertoire *repertoire)
{
    free(repertoire->forms);
}

Family pick_family(const Repertoire *repertoire, Random *random)
{
    static const uint8_t shares[] = {FAMILY_INTEGER, FAMILY_INTEGER, FAMILY_INTEGER, FAMILY_X87,   FAMILY_X87,
                                     FAMILY_X87,     FAMILY_X87,     FAMILY_MMX,     FAMILY_SSE,   FAMILY_SSE,
                                     FAMILY_AVX,     FAMILY_AVX,     FAMILY_AVX512,  FAMILY_AVX512};

    for (;;) {
        Family family = PICK(random, shares);

        if (repertoire->families[family].count)
            return family;
    }
}

const Form *pick_form(const Repertoire *repertoire, Random *random, Family family)
{
    const Catalogue *catalogue = repertoire->catalogue;
    /* The common integer instructions are those with many forms. */
    bool by_form = family == FAMILY_INTEGER && one_in(random, 2);

    for (;;) {
        ZydisMnemonic mnemonic =
            repertoire->families[family].mnemonics[below(random, repertoire->families[family].count)];
        const Form *form =
            by_form ? repertoire->forms[below(random, repertoire->form_count)]
                    : &catalogue->forms[catalogue->first[mnemonic] + below(random, catalogue->count[mnemonic])];

        if (form->family == family)
            return form;
    }
}
