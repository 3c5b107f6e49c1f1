/* What GNU syntax calls the values of fields. A value without a name has an empty one. */
#pragma once

typedef char SparcName[20];

extern const SparcName sparc_register_names[32];
extern const SparcName sparc_cc_names[8];
extern const SparcName sparc_integer_conditions[16];
extern const SparcName sparc_float_conditions[16];
extern const SparcName sparc_coprocessor_conditions[16];
extern const SparcName sparc_branch_rconds[8];
extern const SparcName sparc_move_rconds[8];
extern const SparcName sparc_asr_names[32]; /* All but %y are V9's. */
extern const SparcName sparc_privileged_names[32];
extern const SparcName sparc_membar_names[7]; /* By bit. */
extern const SparcName sparc_prefetch_names[32];
/* What follows "#ASI_", for the spaces that V9 defines and those that a program may use. */
extern const SparcName sparc_asi_names[256];
