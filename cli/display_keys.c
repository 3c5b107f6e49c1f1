/* Scan code set 2. A key goes by its place on the keyboard, whatever the host's layout. */
#include <string.h>

#include "cli/display_sdl.h"

enum { RELEASE = 0xf0 };

#define KEY(name, code) [SDL_SCANCODE_##name] = code

/* clang-format off */
static const uint16_t make_codes[SDL_NUM_SCANCODES] = {
    KEY(A, 0x1c), KEY(B, 0x32), KEY(C, 0x21), KEY(D, 0x23), KEY(E, 0x24), KEY(F, 0x2b), KEY(G, 0x34), KEY(H, 0x33),
    KEY(I, 0x43), KEY(J, 0x3b), KEY(K, 0x42), KEY(L, 0x4b), KEY(M, 0x3a), KEY(N, 0x31), KEY(O, 0x44), KEY(P, 0x4d),
    KEY(Q, 0x15), KEY(R, 0x2d), KEY(S, 0x1b), KEY(T, 0x2c), KEY(U, 0x3c), KEY(V, 0x2a), KEY(W, 0x1d), KEY(X, 0x22),
    KEY(Y, 0x35), KEY(Z, 0x1a),
    KEY(1, 0x16), KEY(2, 0x1e), KEY(3, 0x26), KEY(4, 0x25), KEY(5, 0x2e), KEY(6, 0x36), KEY(7, 0x3d), KEY(8, 0x3e),
    KEY(9, 0x46), KEY(0, 0x45),
    KEY(F1, 0x05), KEY(F2, 0x06), KEY(F3, 0x04), KEY(F4, 0x0c), KEY(F5, 0x03), KEY(F6, 0x0b), KEY(F7, 0x83),
    KEY(F8, 0x0a), KEY(F9, 0x01), KEY(F10, 0x09), KEY(F11, 0x78), KEY(F12, 0x07),
    KEY(KP_0, 0x70), KEY(KP_1, 0x69), KEY(KP_2, 0x72), KEY(KP_3, 0x7a), KEY(KP_4, 0x6b), KEY(KP_5, 0x73),
    KEY(KP_6, 0x74), KEY(KP_7, 0x6c), KEY(KP_8, 0x75), KEY(KP_9, 0x7d), KEY(KP_PERIOD, 0x71), KEY(KP_PLUS, 0x79),
    KEY(KP_MINUS, 0x7b), KEY(KP_MULTIPLY, 0x7c), KEY(KP_DIVIDE, 0xe04a), KEY(KP_ENTER, 0xe05a),
    KEY(GRAVE, 0x0e), KEY(MINUS, 0x4e), KEY(EQUALS, 0x55), KEY(LEFTBRACKET, 0x54), KEY(RIGHTBRACKET, 0x5b),
    KEY(BACKSLASH, 0x5d), KEY(NONUSHASH, 0x5d), KEY(NONUSBACKSLASH, 0x61), KEY(SEMICOLON, 0x4c), KEY(APOSTROPHE, 0x52),
    KEY(COMMA, 0x41), KEY(PERIOD, 0x49), KEY(SLASH, 0x4a),
    KEY(SPACE, 0x29), KEY(TAB, 0x0d), KEY(RETURN, 0x5a), KEY(BACKSPACE, 0x66), KEY(ESCAPE, 0x76), KEY(CAPSLOCK, 0x58),
    KEY(NUMLOCKCLEAR, 0x77), KEY(SCROLLLOCK, 0x7e),
    KEY(LSHIFT, 0x12), KEY(RSHIFT, 0x59), KEY(LCTRL, 0x14), KEY(RCTRL, 0xe014), KEY(LALT, 0x11), KEY(RALT, 0xe011),
    KEY(LGUI, 0xe01f), KEY(RGUI, 0xe027), KEY(APPLICATION, 0xe02f),
    KEY(INSERT, 0xe070), KEY(DELETE, 0xe071), KEY(HOME, 0xe06c), KEY(END, 0xe069), KEY(PAGEUP, 0xe07d),
    KEY(PAGEDOWN, 0xe07a), KEY(UP, 0xe075), KEY(DOWN, 0xe072), KEY(LEFT, 0xe06b), KEY(RIGHT, 0xe074),
};
/* clang-format on */

static size_t encode(uint16_t make, bool is_down, uint8_t *code)
{
    size_t length = 0;

    if (make >> 8)
        code[length++] = make >> 8;
    if (!is_down)
        code[length++] = RELEASE;
    code[length++] = (uint8_t)make;
    return length;
}

size_t scan_code_of(SDL_Scancode key, bool is_down, uint8_t code[LONGEST_SCAN_CODE])
{
    static const uint8_t pause[] = {0xe1, 0x14, 0x77, 0xe1, RELEASE, 0x14, RELEASE, 0x77};

    if (key == SDL_SCANCODE_PAUSE && is_down) {
        memcpy(code, pause, sizeof pause);
        return sizeof pause;
    }
    if (key == SDL_SCANCODE_PRINTSCREEN) {
        size_t length = encode(is_down ? 0xe012 : 0xe07c, is_down, code);

        return length + encode(is_down ? 0xe07c : 0xe012, is_down, code + length);
    }
    return key < SDL_NUM_SCANCODES && make_codes[key] ? encode(make_codes[key], is_down, code) : 0;
}
