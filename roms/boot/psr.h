/* The fields of the processor state register, for C and for assembly. */
#pragma once

#define PSR_CWP 0x1f
#define PSR_ET 0x20
#define PSR_PS 0x40
#define PSR_S 0x80
#define PSR_PIL 0xf00
#define PSR_EF 0x1000
#define PSR_ICC 0xf00000
