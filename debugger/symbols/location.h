/* DWARF's expressions, which say where a variable or a saved register is. */
#pragma once

#include "debugger/symbols/internal.h"

typedef struct {
    const Subject *subject;
    const StackFrame *frame; /* NULL if the expression may use no register */
    const Module *module;
    Dwarf_Attribute *attribute; /* that the expression comes from, if any */
    const Dwarf_Op *frame_base;
    size_t frame_base_length;
    unsigned depth; /* of the caller that is being asked for an argument */
} LocationContext;

/* All of a value, or a part. */
typedef struct {
    enum {
        PIECE_LOST, /* optimised away, or described in a way that is not understood */
        PIECE_MEMORY,
        PIECE_REGISTER, /* `number` is DWARF's */
        PIECE_NUMBER,
        PIECE_BYTES, /* `number` of them */
    } kind;
    uint64_t number;
    const uint8_t *bytes;
    uint64_t size; /* 0 if it is all of the value */
} Piece;

/* Evaluates up to the end of the first piece, and returns how many operations that took. */
size_t location_evaluate(const LocationContext *context, const Dwarf_Op *ops, size_t length, Piece *piece);
/* For an expression that gives an address or a number, or names the register that holds one. */
bool location_number(const LocationContext *context, const Dwarf_Op *ops, size_t length, uint64_t *number);
/* For DW_OP_entry_value. In entry_values.c. */
bool location_entry_value(const LocationContext *context, const Dwarf_Op *op, uint64_t *value);
