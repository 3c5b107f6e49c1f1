#include "decode/sparc/names.h"

#include "decode/sparc/sparc.h"

const SparcName sparc_register_names[32] = {
    "%g0", "%g1", "%g2", "%g3", "%g4", "%g5", "%g6", "%g7", "%o0", "%o1", "%o2", "%o3", "%o4", "%o5", "%sp", "%o7",
    "%l0", "%l1", "%l2", "%l3", "%l4", "%l5", "%l6", "%l7", "%i0", "%i1", "%i2", "%i3", "%i4", "%i5", "%fp", "%i7",
};

const SparcName sparc_cc_names[8] = {
    "%fcc0", "%fcc1", "%fcc2", "%fcc3", "%icc", [SPARC_XCC] = "%xcc",
};

const SparcName sparc_integer_conditions[16] = {
    "n", "e", "le", "l", "leu", "cs", "neg", "vs", "a", "ne", "g", "ge", "gu", "cc", "pos", "vc",
};

const SparcName sparc_float_conditions[16] = {
    "n", "ne", "lg", "ul", "l", "ug", "g", "u", "a", "e", "ue", "ge", "uge", "le", "ule", "o",
};

const SparcName sparc_coprocessor_conditions[16] = {
    "n", "123", "12", "13", "1", "23", "2", "3", "a", "0", "03", "02", "023", "01", "013", "012",
};

const SparcName sparc_branch_rconds[8] = {
    [1] = "z", "lez", "lz", [5] = "nz", "gz", "gez",
};

const SparcName sparc_move_rconds[8] = {
    [1] = "e", "lez", "lz", [5] = "ne", "gz", "gez",
};

const SparcName sparc_asr_names[32] = {
    "%y",   [2] = "%ccr", "%asi",         "%tick",          "%pc",      "%fprs",      [16] = "%pcr", "%pic",
    "%dcr", "%gsr",       "%softint_set", "%softint_clear", "%softint", "%tick_cmpr", "%stick",      "%stick_cmpr",
};

const SparcName sparc_privileged_names[32] = {
    "%tpc", "%tnpc",    "%tstate",     "%tt",       "%tick",     "%tba",    "%pstate", "%tl", "%pil",
    "%cwp", "%cansave", "%canrestore", "%cleanwin", "%otherwin", "%wstate", "%fq",     "%gl", [31] = "%ver",
};

const SparcName sparc_membar_names[7] = {
    "#LoadLoad", "#StoreLoad", "#LoadStore", "#StoreStore", "#Lookaside", "#MemIssue", "#Sync",
};

const SparcName sparc_prefetch_names[32] = {
    "#n_reads",
    "#one_read",
    "#n_writes",
    "#one_write",
    "#page",
    [16] = "#invalidate",
    "#unified",
    [20] = "#n_reads_strong",
    "#one_read_strong",
    "#n_writes_strong",
    "#one_write_strong",
};

const SparcName sparc_asi_names[256] = {
    [0x04] = "N",
    [0x0c] = "N_L",
    [0x10] = "AIUP",
    [0x11] = "AIUS",
    [0x18] = "AIUP_L",
    [0x19] = "AIUS_L",
    [0x80] = "P",
    [0x81] = "S",
    [0x82] = "PNF",
    [0x83] = "SNF",
    [0x88] = "P_L",
    [0x89] = "S_L",
    [0x8a] = "PNF_L",
    [0x8b] = "SNF_L",
    [0xc0] = "PST8_P",
    [0xc1] = "PST8_S",
    [0xc2] = "PST16_P",
    [0xc3] = "PST16_S",
    [0xc4] = "PST32_P",
    [0xc5] = "PST32_S",
    [0xc8] = "PST8_PL",
    [0xc9] = "PST8_SL",
    [0xca] = "PST16_PL",
    [0xcb] = "PST16_SL",
    [0xcc] = "PST32_PL",
    [0xcd] = "PST32_SL",
    [0xd0] = "FL8_P",
    [0xd1] = "FL8_S",
    [0xd2] = "FL16_P",
    [0xd3] = "FL16_S",
    [0xd8] = "FL8_PL",
    [0xd9] = "FL8_SL",
    [0xda] = "FL16_PL",
    [0xdb] = "FL16_SL",
    [0xe0] = "BLK_COMMIT_P",
    [0xe1] = "BLK_COMMIT_S",
    [0xe2] = "BLK_INIT_QUAD_LDD_P",
    [0xe3] = "TWINX_S",
    [0xea] = "TWINX_PL",
    [0xeb] = "TWINX_SL",
    [0xf0] = "BLK_P",
    [0xf1] = "BLK_S",
    [0xf2] = "STBI_PM",
    [0xf3] = "STBI_SM",
    [0xf8] = "BLK_PL",
    [0xf9] = "BLK_SL",
    [0xfa] = "STBI_PLM",
    [0xfb] = "STBI_SLM",
};
